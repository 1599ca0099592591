/* What every system call uses: its caller, the caller's memory, and the ways to fail. */
#pragma once

#include <linux/errno.h>

#include "kernel/task.h"

/* Two results that no task sees. */
#define CALL_WAITS (-4096) /* it has no result yet, and will be made again */
#define CALL_ASKS  (-4097) /* pass it up to the monitor */

static inline struct thread *current_thread(void)
{
    return this_cpu()->current;
}

static inline struct task *current_task(void)
{
    return current_thread()->task;
}

/* These check every address. `put` is for a call's last step: it gives 0 or -EFAULT. */
bool copy_in(void *to, uint64_t from, uint64_t size);
int64_t put(uint64_t to, const void *from, uint64_t size);

/* Keeps the sentence for ABI_WHY, and returns -error. */
PRINTF(2) int64_t refuse(int error, const char *pattern, ...);
int64_t bad_address(void);
