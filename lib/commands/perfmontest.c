#include "lib/job/job.h"

static const struct option_spec options[] = {
    {"period", 'c', OPTION_NUMBER, "PERIOD", "cycles a sample (default 250000)", 1, 0},
    {"samples", 'n', OPTION_NUMBER, "N", "samples in all (default 10000)", 1, 1000000},
    {"task", 0, OPTION_TEXT, "NAME", "keep only the samples of task ping, or of pong", 0, 0},
    {0},
};

static const struct command perfmontest = {
    .name = "perfmontest",
    .summary = "sample two built-in tasks, and print as Barrelfish's perfmontest does",
    .example = "perfmontest -c 10000 -n 100",
    .flags = COMMAND_JOB,
    .options = OPTION_TABLES(options, task_options),
};

COMMAND(perfmontest);
