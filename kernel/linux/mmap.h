/* The calls on a task's memory. */
#pragma once

#include "kernel/base.h"

int64_t linux_brk(uint64_t end);
int64_t linux_mmap(uint64_t hint, uint64_t size, uint32_t protection, uint32_t flags, uint64_t fd,
                   uint64_t offset);
int64_t linux_munmap(uint64_t start, uint64_t size);
int64_t linux_mremap(uint64_t start, uint64_t size, uint64_t new_size, uint32_t flags,
                     uint64_t target);
int64_t linux_mprotect(uint64_t start, uint64_t size, uint32_t protection);
int64_t linux_madvise(uint64_t start, uint64_t size, uint32_t advice);

/* ABI_MAP_CONTIGUOUS and ABI_MAP. */
int64_t map_contiguous(uint64_t size, uint64_t page_bytes);
int64_t map_for_job(uint64_t hint, uint64_t size, uint32_t protection, uint32_t flags,
                    uint64_t node, uint64_t offset);
