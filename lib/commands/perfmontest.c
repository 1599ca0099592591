#include "lib/commands/perfmontest.h"
#include "lib/job/job.h"
#include "lib/job/options.h"

const union perfmontest_options perfmontest_options = {
    .period = {"period", 'c', OPTION_NUMBER, "PERIOD", "cycles a sample (default 250000)", 1, 0},
    .samples = {"samples", 'n', OPTION_NUMBER, "N", "samples in all (default 10000)", 1, 1000000},
    .task = {"task", 0, OPTION_TEXT, "NAME", "keep only the samples of task ping, or of pong", 0,
             0},
};

static const struct command perfmontest = {
    .name = "perfmontest",
    .summary = "sample two built-in tasks, and print as Barrelfish's perfmontest does",
    .example = "perfmontest -c 10000 -n 100",
    .flags = COMMAND_JOB,
    .options = OPTION_TABLES(perfmontest_options.rows, task_options.rows),
};

COMMAND(perfmontest);
