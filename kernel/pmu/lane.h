/*
 * A lane is a sampling counter and its ring, lent to an architecture's short overflow path. That
 * serves an overflow only if the cursor is below the limit, and the skid below `latest`.
 */
#pragma once

#include <stdint.h>

#include "kernel/pmu/lane_layout.h"

struct cpu;

struct lane {
    uint64_t cursor, limit;
    uint64_t tag; /* the word of a record that follows its address */
    uint64_t latest, least, spread;
    uint64_t periods;                   /* the sum of those drawn */
    uint64_t taken;                     /* may stay 0 while no record has a stack */
    uint64_t reader, writer, high, bit; /* the architecture's, which reach the counter */
    const struct unwind_cache *cache;   /* NULL unless records have stacks */
    uint64_t first;
};

/* Fills a lane for each sampling counter, in order. Returns how many: 0 unless all can be lent. */
uint32_t lanes_lend(struct cpu *cpu, struct lane lanes[MOST_LANES]);
void lanes_reclaim(struct cpu *cpu, const struct lane lanes[MOST_LANES]);
