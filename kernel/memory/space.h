/*
 * Address spaces: four levels of 512 entries, level 0 being the 4 KiB pages.
 *
 * The kernel never touches a task's address directly. It walks the tables, so a bad pointer is an
 * error and never a fault. The long loops here let the job park.
 */
#pragma once

#include "kernel/memory/frames.h"

struct space {
    uint64_t root;   /* physical */
    bool privileged; /* its task runs in the kernel's ring */

    /* mappings.c's. */
    const struct space *files; /* where the mapped nodes lie; NULL for the monitor's own */
    struct abi_mapping *mappings;
    size_t count;
    uint64_t first_room; /* the memory that was free for it at its start */
};

extern struct space kernel_space;

static inline uint64_t level_bytes(unsigned level)
{
    return PAGE_BYTES << 9 * level;
}

static inline uint64_t next_entry(uint64_t address, unsigned level)
{
    return align_down(address, level_bytes(level)) + level_bytes(level);
}

/* The entry at which the walk to `address` ends: a page, or 0. It maps level_bytes(*level). */
static ALWAYS_INLINE uint64_t *space_entry(const struct space *space, uint64_t address,
                                           unsigned *level)
{
    uint64_t table = space->root;
#pragma GCC unroll 3
    for (*level = 3; *level > 0; --*level) {
        uint64_t *const entry = (uint64_t *)physical(table) + address / level_bytes(*level) % 512;
        if (!entry_is_table(*entry))
            return entry;
        table = entry_address(*entry);
    }
    return (uint64_t *)physical(table) + address / PAGE_BYTES % 512;
}

/* The kernel's pointer to a task's byte, or NULL unless it has the `needed` MAP_* flags. */
static ALWAYS_INLINE void *space_peek(const struct space *space, uint64_t address, unsigned needed)
{
    if (address >= USER_END)
        return NULL;
    unsigned level;
    const uint64_t entry = *space_entry(space, address, &level);
    if (!entry || (entry_flags(entry) & needed) != needed)
        return NULL;
    return physical(entry_address(entry) + address % level_bytes(level));
}

/* Zeroed, or 0. */
uint64_t space_new_page(const struct space *space);
bool space_create(struct space *space);
void space_destroy(struct space *space);

/* Maps one page unless something is there. Returns the size of what is there now, or 0. */
uint64_t space_set(struct space *space, uint64_t address, uint64_t frame, unsigned level,
                   unsigned flags);

/* As space_entry, but adds tables down to level `wanted`. NULL if memory is out. */
uint64_t *space_make_entry(const struct space *space, uint64_t address, unsigned wanted,
                           unsigned *level);

/* These act on the pages that are there. */
void space_protect(const struct space *space, uint64_t start, uint64_t end, unsigned flags);
void space_drop_borrowed(const struct space *space, uint64_t start, uint64_t end);
void space_unmap(struct space *space, uint64_t start, uint64_t end);
bool space_move(struct space *space, uint64_t from, uint64_t to, uint64_t size);
void space_zero(const struct space *space, uint64_t start, uint64_t end);

/* Whether a large page reaches across the address, so that no range can end there. */
bool space_splits_page(const struct space *space, uint64_t address);

/* Hooks, which turns.c and interrupts.c answer. The first may park the job, and never returns if
 * that has ended. */
void hook_long_call(void);
void hook_space_changed(const struct space *space); /* every CPU must forget its translations */
