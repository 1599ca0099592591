#include <string.h>

#include "lib/commands/details.h"
#include "lib/commands/event_options.h"
#include "lib/commands/record.h"
#include "lib/job/options.h"
#include "lib/log/log.h"

const union record_options record_options = {
    .event = {"event", 'e', OPTION_TEXT, "EVENTS", "the events to sample (default cycles)", 0, 0},
    .period = {"period", 'c', OPTION_NUMBER, "PERIOD",
               "events, or ns of the timer, a sample (default 100000)", 1, 0},
    .call_graph = {"call-graph", 'g', OPTION_FLAG, NULL, "record each sample's callers", 0, 0},
    .samples = {"samples", 'n', OPTION_NUMBER, "N", "end the task after N samples", 1,
                LOG_MAX_SAMPLES},
    .endpoint = {"endpoint", 0, OPTION_NUMBER, "RECORDS",
                 "drain after so many samples, not at the end", 2, 1 << 24},
    .no_jitter = {"no-jitter", 0, OPTION_FLAG, NULL, "keep every period exactly the same", 0, 0},
    .task = {"task", 0, OPTION_TEXT, "NAME", "keep only the samples of threads with this name", 0,
             0},
};

/* perf's --call-graph takes one of these, which would be our PROGRAM. */
static bool is_unwinder(const char *word)
{
    return !strcmp(word, "fp") || !strcmp(word, "lbr") || !strcmp(word, "dwarf") ||
           !strncmp(word, "dwarf,", strlen("dwarf,"));
}

static bool check(const struct job *job, struct error *err)
{
    uint64_t records = job_number(job, &record_options.endpoint, 2);
    if (records & (records - 1))
        return fail(err, "--endpoint must be a power of two, not %s",
                    job_text(job, &record_options.endpoint, NULL));
    if (job_has(job, &record_options.call_graph) && is_unwinder(job->operands[0]))
        return fail(err, "-g always unwinds whole stacks: leave out '%s', or run ./%s",
                    job->operands[0], job->operands[0]);
    return job_branch_flags(job, 0, &(uint32_t){0}, err);
}

static const struct command record = {
    .name = "record",
    .operands = "PROGRAM [ARG...]",
    .summary = "sample a program on counter overflow, and show its hot functions",
    .details = PROGRAM_DETAILS "\nWith no PMU, a timer takes the place of cycles.",
    .example = "record -e instructions:u -c 20000 ./program input.txt",
    .flags = COMMAND_JOB | COMMAND_PROGRAM,
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .options = OPTION_TABLES(record_options.rows, detail_options.rows, event_file_options.rows,
                             program_options.rows, task_options.rows),
    .check = check,
};

COMMAND(record);
