/* Reads and writes, on the descriptors that the monitor keeps: see include/abi/files.h. */
#pragma once

#include "kernel/base.h"

int64_t linux_read(uint32_t fd, uint64_t address, uint64_t size);
int64_t linux_write(uint32_t fd, uint64_t address, uint64_t size);
int64_t linux_readv(uint32_t fd, uint64_t vectors, uint64_t count);
int64_t linux_writev(uint32_t fd, uint64_t vectors, uint64_t count);
int64_t linux_pread(uint32_t fd, uint64_t address, uint64_t size, uint64_t offset);
int64_t linux_pwrite(uint32_t fd, uint64_t address, uint64_t size, uint64_t offset);
int64_t linux_preadv(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset);
int64_t linux_pwritev(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset);
int64_t linux_preadv2(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset,
                      uint64_t unused, uint32_t flags);
int64_t linux_pwritev2(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset,
                       uint64_t unused, uint32_t flags);
int64_t linux_lseek(uint32_t fd, uint64_t distance, uint32_t whence);
int64_t linux_getrandom(uint64_t address, uint64_t size, uint32_t flags);
