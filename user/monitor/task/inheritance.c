#include "user/monitor/task/inheritance.h"

#include <envz.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/channel/wire.h"
#include "lib/files/surroundings.h"
#include "lib/job/options.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/changes.h"
#include "user/monitor/tree/source.h"

#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text)   #text

#define NS_PER_S     1000000000
#define FIXED_DATE_S 1577836800 /* the start of 2020: some formats hold no date before 1980 */

static struct abi_bytes surroundings(const struct task *task)
{
    struct abi_bytes bytes = {0};
    if (!text_begins(task->argv[0], FILES_BUILTIN))
        files_find(SURROUNDINGS_FILE, &bytes, &(struct error){""});
    return bytes;
}

bool inheritance_open(struct task *task, struct error *err)
{
    for (const struct setting *path = NULL;
         (path = job_next(task->job, &program_options.file, path));) {
        struct abi_bytes rest = surroundings(task);
        if (!surroundings_find(&rest, SURROUNDING_TREE, path->text) &&
            !files_find(path->text, &rest, err))
            return false;
    }
    struct abi_bytes rest = surroundings(task);
    surroundings_find(&rest, SURROUNDING_PROGRAM, task->argv[0]);
    task->file = surroundings_take(&rest, SURROUNDING_REAL_PATH);
    return true;
}

/* The last setting of a name wins. */
static struct abi_bytes pack_environment(const struct job *job, struct abi_bytes inherited,
                                         enum reach reach)
{
    char *bytes = NULL;
    size_t size = 0;
    for (const char *pair; (pair = surroundings_take(&inherited, SURROUNDING_VARIABLE));)
        if (surroundings_reach(pair) <= reach)
            argz_add(&bytes, &size, pair);
    for (const struct setting *pair = NULL; (pair = job_next(job, &program_options.env, pair));)
        envz_merge(&bytes, &size, pair->text, strlen(pair->text) + 1, true);
    envz_add(&bytes, &size, WIRE_VARIABLE, TEXT_OF(ABI_CHANNEL_FD));
    return (struct abi_bytes){(uintptr_t)bytes, size};
}

static void warn(struct task *task, const char *sentence)
{
    task_note_once(task, "warning", "%s %s", task->name, sentence);
}

void inheritance_pass(struct task *task, const struct executable *executable)
{
    const bool hermetic = job_has(task->job, &program_options.hermetic);
    struct abi_bytes rest = hermetic ? (struct abi_bytes){0} : surroundings(task);
    task->spawn.environment =
        pack_environment(task->job, rest, executable->interpreter ? REACH_THIS_HOST : REACH_STATIC);
    const char *date = executable->interpreter ? surroundings_take(&rest, SURROUNDING_DATE) : NULL;
    task->spawn.date_ns = (date ? strtoull(date, NULL, 10) : FIXED_DATE_S) * NS_PER_S;
    process.owner = (struct process_owner){
        task, task->job, task->file, surroundings(task), warn, task_add_module,
    };
}

bool inheritance_settle(struct task *task)
{
    if (backend->host)
        return true;
    json_t *fetched = source_take_fetched();
    if (fetched) {
        json_object_set_new(fetched, "task", json_integer((json_int_t)task->id));
        log_record(&monitor.log, "fetched", fetched);
    }
    /* A repeated run writes the same again. */
    if (task->drop_output)
        return true;

    bool kept = true;
    struct error text;
    for (const struct setting *path = NULL;
         (path = job_next(task->job, &program_options.keep, path));) {
        process_directory();
        if (changes_keep(process.first_directory, path->text, &text))
            continue;
        task_note_once(task, "error", "%s", text.text);
        kept = false;
    }
    if (changes_describe(process.first_directory, task->name, &text))
        task_note_once(task, "info", "%s", text.text);
    return kept;
}
