/* `nanobench`: has a task of its own measure one snippet, and logs the result. */
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/commands/nanobench.h"
#include "lib/job/options.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/nanobench/snippet.h"

#define RUNNER_STACK_BYTES (128 << 10)

static void log_result(const struct job *job, json_t *result)
{
    log_record(&monitor.log, "result", json_incref(result));
    if (monitor.text) {
        struct text text;
        nanobench_print(job, result, text_open(&text));
        json_t *remarks = nanobench_remarks(result), *unused;
        const char *sentence;
        json_object_foreach (remarks, sentence, unused)
            fprintf(text.out, "note: %s\n", sentence);
        json_decref(remarks);
        monitor_say("%s", text_close(&text));
        free(text.bytes);
    }
    json_decref(result);
}

/* Config files are written for a whole family, so one counted event of theirs will do. */
static bool counted_enough(const struct snippet_job *snippet)
{
    size_t listed = 0, counted = 0;
    for (size_t i = 0; i < snippet->line_count; i++) {
        const struct line *line = &snippet->lines[i];
        if (line->origin == FROM_NAME && line->unsupported)
            return false;
        listed += line->origin == FROM_FILE;
        counted += line->origin == FROM_FILE && !line->unsupported;
    }
    return !listed || counted;
}

/* Only now is it known which counter the watchdog has left. */
static bool start(struct task *task, struct error *err)
{
    task->refused = !snippet_make_probes(task->context, task->spawn.slots, err);
    return !task->refused;
}

static enum status measure(struct snippet_job *snippet, struct error *err)
{
    static char runner[] = "builtin:snippet";
    static char *const argv[] = {runner, NULL};
    static const struct task_hooks hooks = {.start = start};
    struct task task;
    if (!task_init(&task, snippet->job, argv, err))
        return STATUS_REFUSED;
    task.name = "snippet";
    task.hooks = &hooks;
    task.context = snippet;
    task.explains_exit = true;
    task.spawn.stack_bytes = RUNNER_STACK_BYTES;
    task.spawn.flags = 0;
    if (snippet->privileged)
        task.spawn.flags |=
            ABI_SPAWN_RING0 | (snippet_can_spare_counter(snippet) ? ABI_SPAWN_WATCHDOG : 0);
    if (!task.spawn.timeout_ns)
        task.spawn.timeout_ns = snippet->cpu->pmu.source == ABI_SOURCE_EMULATED
                                    ? NANOBENCH_EMULATED_TIMEOUT_NS
                                    : NANOBENCH_TIMEOUT_NS;

    snippet_listen(snippet);
    enum status status = task_run(&task, err);
    snippet_listen(NULL);
    if (!err->text[0]) {
        log_result(snippet->job, snippet_result(snippet, &task));
        status = snippet->done && counted_enough(snippet) ? STATUS_GOOD : STATUS_FAILED;
    }
    task_free(&task);
    return status;
}

static void snippet_free(struct snippet_job *snippet)
{
    for (size_t i = 0; i < snippet->line_count; i++) {
        free(snippet->lines[i].unsupported);
        for (enum side side = 0; side < SIDES; side++)
            free(snippet->lines[i].readings[side]);
    }
    free(snippet->lines);
    plan_close(&snippet->plan);
    config_free(&snippet->config);
    free(snippet->probes);
    free(snippet->writes);
    free(snippet->spans);
    free(snippet->error);
    json_decref(snippet->registers);
}

static enum status run(const struct job *job, struct error *err)
{
    if (job_has(job, &snippet_options.unassembled)) {
        log_result(job, nanobench_failure(job, job_text(job, &snippet_options.unassembled, "")));
        return STATUS_REFUSED;
    }
    /* Under another system, ring 0 is no default, and is refused. */
    const bool hosted = backend->host != NULL;
    struct snippet_job snippet = {
        .job = job,
        .arch = nanobench_arch(monitor.arch, err),
        .cpu = monitor_cpu(job, err),
        .privileged = nanobench_wants_ring0(job) && (!hosted || job_has(job, &task_options.ring)),
        .registers = json_object(),
    };
    bool ready = snippet.arch && snippet.cpu && snippet_choose_lines(&snippet, err) &&
                 snippet_make_request(&snippet, err);
    enum status status = ready ? measure(&snippet, err) : STATUS_REFUSED;

    /* Among many, a refused snippet has its row too. */
    if (err->text[0] && job_has(job, &snippet_options.titled)) {
        log_result(job, nanobench_failure(job, err->text));
        err->text[0] = '\0';
    }
    snippet_free(&snippet);
    return status;
}

static const struct monitor_job nanobench = {.name = "nanobench", .run = run};

MONITOR_JOB(nanobench);
