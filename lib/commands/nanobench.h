#pragma once

#include "lib/channel/snippet.h"
#include "lib/job/job.h"

OPTION_TABLE(nanobench_options, assembly, asm_init, asm_late_init, asm_one_time_init, code,
             code_init, code_late_init, code_one_time_init, config, msr_config, fixed_counters,
             n_measurements, unroll_count, loop_count, warm_up_count, initial_warm_up_count,
             alignment_offset, avg, median, min, max, range, basic_mode, no_mem, no_normalization,
             remove_empty_events, df, usr, os, verbose, debug);

OPTION_TABLE(snippet_options, event, r14_size, name, titled, unassembled);

/* The two options that can give a part of the snippet, and what messages call it. */
struct part_names {
    const struct option_spec *source, *file;
    const char *phrase;
};

extern const struct part_names part_names[PARTS];

bool nanobench_wants_ring0(const struct job *job);
