/* The event names that a job may use. */
#pragma once

#include "lib/commands/event_options.h"

/* Those of `cpu`, and of the job's --events. The caller frees it; NULL on failure. */
struct event_catalog *job_catalog(const struct job *job, const struct abi_cpu *cpu,
                                  struct error *err);

/* The files of the boot's archives. */
extern const struct event_files archived_files;
