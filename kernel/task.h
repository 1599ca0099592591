/* Tasks. There are two: the monitor, and the job's. */
#pragma once

#include "kernel/linux/files.h"
#include "kernel/memory/ranges.h"
#include "kernel/memory/space.h"

#define MAP_AREA   UINT64_C(0x700000000000) /* where mmap looks first */
#define STACK_TOP  UINT64_C(0x7ffffffff000)
#define USER_START (64 * KIB)

enum notice {
    NOTICE_NO_CPU,
    NOTICE_AFFINITY,
    NOTICE_CORE_TYPE,
};

struct task {
    struct space space;
    bool exists, locked, privileged;
    struct abi_spawn spawn; /* its addresses are the monitor's */

    struct ranges free_addresses;
    uint64_t heap_start, heap_end;
    struct files files;
    uint64_t random_seed;
    uint32_t last_thread_id;

    /* The rest is for the job only. */
    bool ended;
    struct abi_run run; /* what the monitor is told next */
    uint64_t ticks_left;
    uint64_t deadline;          /* NEVER unless the job is running */
    uint64_t unknown_calls[16]; /* bit n: call n was reported */
    uint64_t notices;           /* bit n: that notice was given */
};

extern struct task monitor, job;

static inline bool job_has_ended(void)
{
    return LOAD(job.ended);
}

/* Loads the monitor from the image, and runs it. */
noreturn void monitor_start(void);

/* The monitor's calls. */
int64_t job_spawn(uint64_t spawn_address);
int64_t job_run(uint64_t run_address);
int64_t job_reap(void);

/* Ends the job, and returns whether this was the first reason to. Safe in any interrupt. */
bool job_end(enum abi_state state, uint32_t code, uint64_t ip);
void job_check_deadline(const struct registers *interrupted);

/* From a trap: the current task cannot go on. `address` is NULL unless it touched memory. */
void task_fault(const char *cause, uint32_t signal, uint64_t ip, const uint64_t *address);

/* From a system call: tells the user, once a job. */
PRINTF(2) void job_notice(enum notice kind, const char *pattern, ...);
