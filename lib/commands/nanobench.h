#pragma once

#include "lib/job/job.h"

OPTION_TABLE(nanobench_options, assembly, asm_init, asm_late_init, asm_one_time_init, code,
             code_init, code_late_init, code_one_time_init, config, msr_config, fixed_counters,
             n_measurements, unroll_count, loop_count, warm_up_count, initial_warm_up_count,
             alignment_offset, avg, median, min, max, range, basic_mode, no_mem, no_normalization,
             remove_empty_events, df, usr, os, verbose, debug);

OPTION_TABLE(snippet_options, event, r14_size, name, titled, unassembled);
