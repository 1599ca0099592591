/* Walks the job's stacks by the monitor's tables. No stack and no rule can make it fault. */
#pragma once

#include <stdbool.h>

#include "abi.h"
#include "kernel/pmu/lane_layout.h"

/* A rule is sought by a key: a return address, or 1 more than an interrupted one. */
struct cached_rule {
    _Alignas(32) uint64_t key; /* inverted unless the rule is ABI_UNWIND_SP, the quick case */
    struct abi_unwind_rule rule;
    uint64_t step; /* on x86-64: from one return address to the next, and so never 0 */
};

/* Each CPU's. A short overflow path may follow it too. */
struct unwind_cache {
    struct cached_rule rules[CACHED_RULES]; /* by key / INSTRUCTION_ALIGN */
    /* The page table of the latest stack, and its number in the space. Tables outlast their pages.
     */
    uint64_t region;
    const uint64_t *entries;
    /* 0 while the task has one thread: then no page can go meanwhile, and its stack may be read at
     * its own addresses, which the TLB has already. Otherwise all ones. */
    uint64_t detour;
};

/* The registers that a walk starts from. */
struct unwind_start {
    uint64_t ip, sp, fp, spare, link;
};

/* Until this or a table, there are no caches, and every stack is cut. False if memory is short. */
bool unwind_prepare(void);
int64_t unwind_add_table(uint64_t address, uint64_t bytes);
void unwind_drop_tables(void);
void unwind_expect_threads(void); /* before the task's second one starts */

struct unwind_cache *unwind_cache(uint32_t cpu);
void unwind_fill(struct cached_rule *cached, uint64_t key);

/* Writes return addresses, then a 0 if the stack is cut. Returns how many in all, `room` at most.
 */
uint64_t unwind(const struct unwind_start *from, uint64_t *callers, uint64_t room,
                struct unwind_cache *cache);
