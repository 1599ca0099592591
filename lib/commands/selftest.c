#include "lib/commands/selftest.h"
#include "abi.h"
#include "lib/job/job.h"

const union selftest_options selftest_options = {
    .cpu = {"cpu", 0, OPTION_NUMBER, "N", "test this CPU (default: the first of each core type)", 0,
            ABI_MAX_CPUS - 1},
};

static const struct command selftest = {
    .name = "selftest",
    .summary = "prove the target's counters, interrupts and clock, and print TAP",
    .details = "It fails where there is no working PMU, and says why.\n"
               "Its output has the raw register values that a bug report needs.",
    .example = "selftest --target emulator:amd-v2",
    .flags = COMMAND_JOB,
    .options = OPTION_TABLES(selftest_options.rows),
};

COMMAND(selftest);
