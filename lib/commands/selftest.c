#include "abi.h"
#include "lib/job/job.h"

static const struct option_spec options[] = {
    {"cpu", 0, OPTION_NUMBER, "N", "test this CPU (default: the first of each core type)", 0,
     ABI_MAX_CPUS - 1},
    {0},
};

static const struct command selftest = {
    .name = "selftest",
    .summary = "prove the target's counters, interrupts and clock, and print TAP",
    .details = "It fails where there is no working PMU, and says why.\n"
               "Its output has the raw register values that a bug report needs.",
    .example = "selftest --target emulator:amd-v2",
    .flags = COMMAND_JOB,
    .options = OPTION_TABLES(options),
};

COMMAND(selftest);
