/* Linux's calls for threads: starting and ending them, futexes, and the signal mask. */
#pragma once

#include "kernel/base.h"

/* The order of the last two arguments differs between architectures. */
int64_t linux_clone(uint64_t flags, uint64_t sp, uint64_t parent_id, uint64_t fourth,
                    uint64_t fifth);
int64_t linux_exit(uint32_t status);
int64_t linux_exit_group(uint32_t status);
int64_t linux_futex(uint64_t address, uint32_t operation, uint32_t value, uint64_t timeout,
                    uint64_t other, uint32_t third);
int64_t linux_sched_yield(void);
int64_t linux_set_tid_address(uint64_t address);
int64_t linux_gettid(void);
int64_t linux_getcpu(uint64_t cpu_address, uint64_t node_address);
int64_t linux_sigprocmask(uint32_t how, uint64_t set_address, uint64_t old_address, uint64_t size);
