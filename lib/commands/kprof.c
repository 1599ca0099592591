#include "lib/commands/kprof.h"

#include <string.h>

#include "abi.h"
#include "lib/commands/event_options.h"

#define VERB_LIST "startclr, start, stop, opstart and opstop"

const union kprof_options kprof_options = {
    .event = {"event", 'e', OPTION_TEXT, "EVENT",
              "what drives it (default cycles; cpu-clock is the timer)", 0, 0},
    .period = {"period", 'c', OPTION_NUMBER, "PERIOD", "events, or ns, a sample (default 100000)",
               1, 0},
    .text = {"text", 0, OPTION_TEXT, "kernel|task",
             "whose code the histogram covers (default kernel)", 0, 0},
    .cpu = {"cpu", 0, OPTION_NUMBER, "N",
            "on a hybrid machine, a CPU of the type that the tasks use", 0, ABI_MAX_CPUS - 1},
};

enum kprof_verb kprof_verb(const struct job *job)
{
    static const char *const names[KPROF_VERBS] = {
        [KPROF_STARTCLR] = "startclr", [KPROF_START] = "start",   [KPROF_STOP] = "stop",
        [KPROF_OPSTART] = "opstart",   [KPROF_OPSTOP] = "opstop",
    };
    enum kprof_verb verb = 0;
    while (verb < KPROF_VERBS && strcmp(names[verb], job->operands[0]) != 0)
        verb++;
    return verb;
}

bool kprof_has_choices(const struct job *job)
{
    return job_has(job, &kprof_options.event) || job_has(job, &kprof_options.period) ||
           job_has(job, &kprof_options.text);
}

static bool check(const struct job *job, struct error *err)
{
    if (job->operand_count != 1)
        return fail(err, "kprof takes one verb: they are " VERB_LIST);
    const enum kprof_verb verb = kprof_verb(job);
    const char *text = job_text(job, &kprof_options.text, "kernel");
    if (verb == KPROF_VERBS)
        return fail(err, "kprof has no verb '%s': they are " VERB_LIST, job->operands[0]);
    if (strcmp(text, "kernel") != 0 && strcmp(text, "task") != 0)
        return fail(err, "--text is kernel or task, not '%s'", text);
    if (verb == KPROF_OPSTART && job_has(job, &kprof_options.text))
        return fail(err, "--text is for the histogram: opstart samples all code");
    if ((verb == KPROF_STOP || verb == KPROF_OPSTOP) && kprof_has_choices(job))
        return fail(err, "kprof %s takes no options", job->operands[0]);
    return true;
}

static const struct command kprof = {
    .name = "kprof",
    .operands = "VERB",
    .summary = "in a job file: profile the jobs that follow, as Plan 9's kprof does",
    .details = "  startclr   clear the histogram of the PC, and start it\n"
               "  start      carry on with it\n"
               "  stop       stop it, and write it to the log\n"
               "  opstart    start logging a backtrace for each sample\n"
               "  opstop     stop that",
    .example = "run - <<< 'kprof startclr; stat ./program; kprof stop'",
    .flags = COMMAND_JOB,
    .max_operands = ANY_OPERANDS,
    .options = OPTION_TABLES(kprof_options.rows, event_file_options.rows),
    .check = check,
};

COMMAND(kprof);
