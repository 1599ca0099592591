#include "lib/job/job.h"
#include "lib/job/options.h"

static const struct command exec = {
    .name = "exec",
    .operands = "PROGRAM [ARG...]",
    .summary = "run a program, and measure only what it asks for itself",
    .details = PROGRAM_DETAILS,
    .example = "exec --file notes.txt /bin/busybox sha256sum notes.txt",
    .flags = COMMAND_JOB | COMMAND_PROGRAM,
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .options = OPTION_TABLES(program_options.rows, task_options.rows),
};

COMMAND(exec);
