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

/* Both return false, and change nothing, if the set would need more than its capacity. */
bool ranges_add(struct ranges *set, uint64_t start, uint64_t end);
bool ranges_remove(struct ranges *set, uint64_t start, uint64_t end);

/* How many addresses from start to end are in the set. */
uint64_t ranges_overlap(const struct ranges *set, uint64_t start, uint64_t end);

/* Removes the lowest aligned block that starts at `lowest` or above, and returns it; or 0. */
uint64_t ranges_take(struct ranges *set, uint64_t lowest, uint64_t size, uint64_t alignment);
