#pragma once

#include "lib/job/job.h"

/* Fails for events, metrics and periods that no CPU of `arch` could take. It needs no target. */
bool job_check_events(const struct job *job, const char *arch, struct error *err);
