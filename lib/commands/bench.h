#pragma once

#include "lib/job/job.h"

OPTION_TABLE(bench_options, list, event, sweep, threads, runs, iterations, passes, no_prefetch,
             no_turbo, pin_clock, verbose, file);
