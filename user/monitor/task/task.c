#include "user/monitor/task/task.h"

#include <argz.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/executable.h"
#include "lib/base/text.h"
#include "lib/job/options.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/task/exit.h"
#include "user/monitor/task/inheritance.h"
#include "user/monitor/task/modules.h"
#include "user/monitor/task/streams.h"
#include "user/monitor/tree/source.h"

#define MOST_NOTES 200 /* a task could cause new ones without end */

REGISTRY(task_observers, task_hooks);

static const char *default_name(const char *path)
{
    return basename(text_begins(path, FILES_BUILTIN) ? path + strlen(FILES_BUILTIN) : path);
}

bool task_init(struct task *task, const struct job *job, char *const *argv, struct error *err)
{
    *task = (struct task){
        .job = job,
        .argv = argv,
        .name = job_text(job, &program_options.name, default_name(argv[0])),
        .spawn = {.timeout_ns = job_number(job, &task_options.timeout, 0),
                  .stack_bytes = job_number(job, &program_options.stack, 0),
                  .cpu = (uint32_t)job_number(job, &task_options.cpu, 0)},
    };
    if (job_number(job, &task_options.ring, 3) == 0)
        task->spawn.flags = ABI_SPAWN_RING0 | (task->spawn.timeout_ns ? ABI_SPAWN_WATCHDOG : 0);

    const char *input = job_text(job, &program_options.input, NULL);
    if (!monitor_cpu(job, err) || !files_find(argv[0], &task->spawn.executable, err) ||
        (input && !files_find(input, &task->spawn.input, err)) || !inheritance_open(task, err))
        return false;
    source_open(job_has(job, &program_options.hermetic));
    task->notes = json_object();
    return true;
}

void task_free(struct task *task)
{
    source_close();
    json_decref(task->notes);
    *task = (struct task){0};
}

void task_note_once(const struct task *task, const char *level, const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (json_object_get(task->notes, text) || json_object_size(task->notes) == MOST_NOTES)
        return;
    monitor_note(level, "%s", text);
    json_object_set_new_nocheck(task->notes, text, json_true());
}

/* The task's own hooks, then each observer's. */
static const struct task_hooks *hooks_at(const struct task *task, size_t index)
{
    static const struct task_hooks none;
    return index ? REGISTRY_AT(task_observers, index - 1) : task->hooks ? task->hooks : &none;
}

#define FOR_EACH_HOOK(task, hook, ...)                                                             \
    for (size_t i = 0; i <= REGISTRY_COUNT(task_observers); i++)                                   \
        if (hooks_at(task, i)->hook)                                                               \
    hooks_at(task, i)->hook(__VA_ARGS__)

void task_add_module(struct task *task, const char *path, struct abi_bytes file, uint64_t start,
                     uint64_t end, uint64_t offset)
{
    const struct task_module *module = modules_add(task, path, file, start, end, offset);
    if (!module)
        return;
    /* The samples so far may lie in code that this replaces. */
    if (task->run.state == ABI_CALLING)
        FOR_EACH_HOOK(task, drain, task);
    if (task->has_run)
        FOR_EACH_HOOK(task, mapped, task, module);
    modules_log(task, module);
    modules_drop_replaced(task);
}

/* Returns how many of the hooks started. */
static size_t start_hooks(struct task *task, struct error *err)
{
    size_t i = 0;
    while (i <= REGISTRY_COUNT(task_observers) &&
           (!hooks_at(task, i)->start || hooks_at(task, i)->start(task, err)))
        i++;
    return i;
}

static void drain(struct task *task)
{
    FOR_EACH_HOOK(task, drain, task);
    streams_drain(task);
}

static bool run_to_end(struct task *task, struct error *err)
{
    do {
        task->run.reply =
            task->run.state == ABI_ASKING ? streams_take_reply(task) : (struct abi_bytes){0};
        FOR_EACH_HOOK(task, resume, task);
        if (!backend->run(&task->run, err))
            return false;
        task->has_run = true;
        FOR_EACH_HOOK(task, pause, task);
        if (task->run.state == ABI_CALLING)
            calls_serve(&task->run);
        else
            drain(task);
    } while (task->run.state < ABI_EXITED && !task->stop);
    return true;
}

static void log_task(struct task *task, const struct executable *executable)
{
    task->id = ++monitor.tasks;
    task->build_id = executable->build_id;
    log_record(&monitor.log, "task",
               json_pack("{sI so so so* ss so si si}", "task", (json_int_t)task->id, "name",
                         log_string(task->name), "path", log_string(task->argv[0]), "file",
                         task->file ? log_string(task->file) : NULL, "build_id",
                         executable->build_id, "base", log_hex(task->spawn.base), "ring",
                         task->spawn.flags & ABI_SPAWN_RING0 ? 0 : 3, "cpu", (int)task->spawn.cpu));
}

static enum status supervise(struct task *task, struct error *err)
{
    task->run = (struct abi_run){.state = ABI_PARKED};
    task->stop = task->refused = task->has_run = task->has_tables = false;
    if (!backend->host)
        process_list_code(0, UINT64_MAX);
    size_t started = start_hooks(task, err);
    bool ready = started > REGISTRY_COUNT(task_observers);
    bool ran = ready && run_to_end(task, err);
    for (size_t i = 0; i < started; i++)
        if (hooks_at(task, i)->finish)
            hooks_at(task, i)->finish(task);
    if (!ran)
        return task->refused ? STATUS_REFUSED : STATUS_FAILED;
    const bool settled = inheritance_settle(task);
    return task_log_exit(task) && settled ? STATUS_GOOD : STATUS_FAILED;
}

static struct abi_bytes pack_arguments(char *const *argv)
{
    char *bytes;
    size_t size;
    argz_create(argv, &bytes, &size);
    return (struct abi_bytes){(uintptr_t)bytes, size};
}

enum status task_run(struct task *task, struct error *err)
{
    struct abi_spawn *spawn = &task->spawn;
    struct executable executable;
    err->text[0] = '\0';
    if (!executable_inspect((const void *)spawn->executable.address, spawn->executable.size,
                            monitor.arch, &executable, err)) {
        fail_within(err, "cannot run %s", task->argv[0]);
        return STATUS_REFUSED;
    }

    spawn->arguments = pack_arguments(task->argv);
    inheritance_pass(task, &executable);
    memset(spawn->name, 0, sizeof spawn->name);
    memcpy(spawn->name, task->name, strnlen(task->name, sizeof spawn->name));
    streams_open(task);

    enum status status = STATUS_FAILED;
    if (backend->spawn(spawn, err)) {
        log_task(task, &executable);
        modules_add_program(task, &executable);
        status = supervise(task, err);
        modules_free(task);
        backend->reap();
    } else {
        fail_within(err, "cannot run %s", task->argv[0]);
    }
    process.owner = (struct process_owner){0};
    streams_close(task);
    free((void *)spawn->arguments.address);
    free((void *)spawn->environment.address);
    return status;
}
