/*
 * A task's mappings: sorted records of a range, its rights and what backs it. The page tables
 * follow them. Pages are there from the start, so that no fault lands in a measurement.
 */
#pragma once

#include "kernel/memory/space.h"

#define USER_START (64 * KIB)
#define MAP_AREA   UINT64_C(0x700000000000) /* where mmap looks first */

/* Free memory that only the monitor may take, and only for itself. */
extern uint64_t memory_reserve;

uint64_t memory_for_tasks(void);

bool mappings_create(struct space *space);
void mappings_destroy(struct space *space);

/* The first that ends above the address, or NULL. It lasts until the next change. */
const struct abi_mapping *mapping_above(const struct space *space, uint64_t address);

/* What lies of it between two addresses. */
struct abi_mapping mapping_part(const struct abi_mapping *whole, uint64_t start, uint64_t end);

/* The lowest free addresses from `lowest` on that suit pages of that level, or 0. */
uint64_t mappings_find_gap(const struct space *space, uint64_t lowest, uint64_t size,
                           unsigned level);

/* These return false when memory or records run out. An addition replaces what was there. */
bool mapping_add(struct space *space, const struct abi_mapping *mapping);
bool mappings_remove(struct space *space, uint64_t start, uint64_t end);

/* Maps frames in one piece. Unless they are lent, they become the space's even on failure. */
bool mapping_add_frames(struct space *space, const struct abi_mapping *mapping, uint64_t frame,
                        unsigned level);

/* Records the mapping, and makes the pages that are in its range, or are missing, agree. */
bool mapping_update(struct space *space, const struct abi_mapping *mapping);

/* Moves the pages of `size` bytes at `from`, or as many as `to` has room for, and drops the rest.
 */
bool mapping_move(struct space *space, uint64_t from, uint64_t size, const struct abi_mapping *to);

/* Whether the address is mapped with these MAP_* rights, be its page there or not. */
bool mapping_allows(const struct space *space, uint64_t address, unsigned needed);

/* These are as space_peek, but first bring in a page that is mapped and not yet there. */
void *space_bring_in(const struct space *space, uint64_t address, unsigned needed);

static ALWAYS_INLINE void *space_reach(const struct space *space, uint64_t address, unsigned needed)
{
    return space_peek(space, address, needed) ?: space_bring_in(space, address, needed);
}

/* Copies between spaces, NULL being the kernel's own pointers. False at a bad address. */
bool space_copy(const struct space *to_space, uint64_t to, const struct space *from_space,
                uint64_t from, uint64_t size);
