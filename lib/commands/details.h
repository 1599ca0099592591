#pragma once

#include "lib/job/job.h"

/* What `record` can add to each sample. */
OPTION_TABLE(detail_options, branch_any, branch_filter, data, weight);

/* The ABI_COUNT_*_BRANCHES that the job asks for; `rings` are those of its event. */
bool job_branch_flags(const struct job *job, uint32_t rings, uint32_t *flags, struct error *err);

bool job_wants_data(const struct job *job);
