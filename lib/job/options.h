/* The options that commands share. */
#pragma once

#include "lib/job/job.h"

/* For every command that runs a task. */
OPTION_TABLE(task_options, timeout, cpu, ring);

/* For those that run the user's PROGRAM. */
OPTION_TABLE(program_options, file, hermetic, keep, input, env, stack, name);

/* For a whole boot. */
OPTION_TABLE(boot_options, output, target, arch, root, cpus, memory, qemu, qemu_args, boot,
             silence);
