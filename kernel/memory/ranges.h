/* A set of free addresses. It serves both physical memory and a task's address space. */
#pragma once

#include "kernel/base.h"

struct range {
    uint64_t start, end; /* the end is excluded */
};

/* Sorted, and no two touch. */
struct ranges {
    struct range *at;
    size_t count, capacity;
};

/* The index of the first that ends above the address, of sorted items that begin as a range does.
 */
static inline size_t ranges_search(const void *items, size_t count, size_t item_bytes,
                                   uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_bytes +
                                offsetof(struct range, end)) > address)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Both return false, and change nothing, if the set would need more than its capacity. */
bool ranges_add(struct ranges *set, uint64_t start, uint64_t end);
bool ranges_remove(struct ranges *set, uint64_t start, uint64_t end);

/* How many addresses from start to end are in the set. */
uint64_t ranges_overlap(const struct ranges *set, uint64_t start, uint64_t end);

/* Removes the lowest aligned block that starts at `lowest` or above, and returns it; or 0. */
uint64_t ranges_take(struct ranges *set, uint64_t lowest, uint64_t size, uint64_t alignment);
