/* What the parser needs of the commands' tables. */
#pragma once

#include "lib/job/job.h"

/* Carries a job's line through the host's rewriting. */
OPTION_TABLE(hidden_options, as_typed);

/* The command's tables in turn, then those of the boot; NULL past the last. */
const struct option_spec *command_table(const struct command *command, size_t index, bool *of_boot);

bool option_is_of_boot(const struct command *command, const struct option_spec *option);

/* Converts and checks the value of a numeric option. */
bool option_number(const struct option_spec *option, const char *text, uint64_t *number,
                   struct error *err);

/* The remedy for a perf option that `command` lacks, or with no `command` for a perf command.
 * NULL if there is none. */
const char *job_advice(const char *command, const char *word);
