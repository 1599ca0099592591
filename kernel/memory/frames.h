/* Physical memory, and the kernel's view of it. */
#pragma once

#include "kernel/arch.h"

/* All RAM is mapped here. Until memory_init, so is everything below 4 GiB. */
static inline void *physical(uint64_t address)
{
    return (void *)(DIRECT_MAP + address);
}

void memory_init(void);

/* Maps firmware tables (with no flags) or a device (MAP_DEVICE, MAP_COMBINE). For boot only. */
void *memory_map(uint64_t address, uint64_t size, unsigned flags);

/* Before each task: its memory comes from that CPU's node for as long as that has any. */
void memory_prefer(uint32_t cpu);

/* Contiguous, and not zeroed; 0 if there is none. */
uint64_t memory_take(uint64_t size, uint64_t alignment);
uint64_t memory_take_for_task(uint64_t size, uint64_t alignment);
void memory_give(uint64_t address, uint64_t size);
uint64_t memory_free_bytes(void);
