/* The monitor's calls that make, run and free the job's task. include/abi/calls.h has each. */
#pragma once

#include "kernel/base.h"

int64_t job_spawn(uint64_t spawn_address);
int64_t job_start(uint64_t ip, uint64_t sp, uint64_t heap);
int64_t job_run(uint64_t run_address);
int64_t job_reap(void);
