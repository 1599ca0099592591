#include "lib/commands/stat.h"
#include "lib/commands/event_options.h"
#include "lib/commands/topdown.h"
#include "lib/job/options.h"

#define MAX_REPEATS     100000
#define MAX_INTERVAL_MS 86400000

const union stat_options stat_options = {
    .event = {"event", 'e', OPTION_TEXT, "EVENTS", "events to count, by comma; may be repeated", 0,
              0},
    .repeat = {"repeat", 'r', OPTION_NUMBER, "N", "run N times, and show the mean and its spread",
               1, MAX_REPEATS},
    .field_separator = {"field-separator", 'x', OPTION_TEXT, "SEP", "print fields split by SEP", 0,
                        0},
    .json = {"json", 'j', OPTION_FLAG, NULL, "print a JSON object for each event", 0, 0},
    .metric = {"metric", 0, OPTION_TEXT, "NAME=EXPR", "derive a value with + - * / and ( )", 0, 0},
    .per_cpu = {"per-cpu", 0, OPTION_FLAG, NULL, "show the counts of each CPU that a thread ran on",
                0, 0},
    .interval_print = {"interval-print", 'I', OPTION_NUMBER, "MS",
                       "show the counts of every MS milliseconds, in place of the totals", 1,
                       MAX_INTERVAL_MS},
    .detailed = {"detailed", 'd', OPTION_FLAG, NULL,
                 "add the data caches; -dd also the instruction cache and TLBs", 0, 0},
};

static bool check(const struct job *job, struct error *err)
{
    if (job_has(job, &stat_options.json) && job_has(job, &stat_options.field_separator))
        return fail(err, "-x and -j are two forms of output: choose one");
    if (job_has(job, &stat_options.interval_print) &&
        (job_has(job, &stat_options.per_cpu) || job_number(job, &stat_options.repeat, 1) > 1))
        return fail(err, "-I follows one run over all its CPUs: leave out -r and --per-cpu");
    return *job_text(job, &stat_options.field_separator, ",") ||
           fail(err, "-x needs a separator, such as ','");
}

static const struct command stat = {
    .name = "stat",
    .operands = "PROGRAM [ARG...]",
    .summary = "count events over a whole program",
    .details = PROGRAM_DETAILS
    "\nWith more events than counters, it runs again for the rest; nothing is scaled.",
    .example = "stat -e instructions:u,branches:u -r 5 ./program input.txt",
    .flags = COMMAND_JOB | COMMAND_PROGRAM,
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .options = OPTION_TABLES(stat_options.rows, topdown_options.rows, event_file_options.rows,
                             program_options.rows, task_options.rows),
    .check = check,
};

COMMAND(stat);
