/*
 * The upcall: a system call that the kernel does not serve parks the job, and ABI_RUN returns
 * ABI_CALLING. The thread then waits until the monitor gives it ABI_REPLY, ABI_WAIT or a new
 * context. The monitor may change the task after ABI_SPAWN and after ABI_CALLING; at other times a
 * thread may be parked in the middle of a call, and it may only look.
 *
 * Times are the job's running time, which stands still while it is parked. That is also its
 * CLOCK_MONOTONIC.
 */
#pragma once

#include "abi/calls.h"

#define ABI_NEVER UINT64_MAX

/* Upcalls that are no system call. */
#define ABI_UPCALL_FAULT (UINT64_MAX - 1) /* (signal, has an address, address): see abi_watch */
#define ABI_UPCALL_ALARM UINT64_MAX       /* ABI_WATCH's time has come; from no thread */

struct abi_upcall {
    uint64_t number, arg[6];
    uint64_t ip;
    uint64_t deadline_ns; /* if `again`: that wait's */
    uint32_t thread;      /* its ID; the first thread's is ABI_PROCESS_ID */
    uint32_t again;       /* the same call, after a wait */
};

#define ABI_PROCESS_ID 1

/* A thread's, or the sum over all that a job has had. */
struct abi_usage {
    uint64_t cpu_ns;
    uint64_t waits, preemptions; /* their sum is perf's context-switches */
    uint64_t migrations, page_faults;
};

#define ABI_THREAD_NAME_BYTES 16

struct abi_thread {
    /* ABI_THREAD_SET takes these three. */
    char name[ABI_THREAD_NAME_BYTES];
    uint64_t affinity[ABI_MAX_CPUS / 64];
    uint64_t blocked_signals; /* bit n: signal n + 1 */

    uint32_t id, cpu;
    uint32_t calling; /* it is in `call`; with `call.again`, where a signal interrupts that */
    struct abi_upcall call;
    uint64_t progress; /* bytes that an unfinished write has moved */
    struct abi_usage usage;
};

/* What the monitor's signals need of the kernel. */
struct abi_watch {
    uint64_t pending_signals; /* an rt_sigprocmask that unblocks one of these is an upcall */
    uint64_t caught_signals;  /* a fault with one of these is an upcall, and does not end the job */
    uint64_t alarm_ns;        /* or ABI_NEVER */
};

/* Where an AArch64 handler returns to, unless it has SA_RESTORER: `mov x8, #139; svc #0`. */
#define ABI_SIGNAL_RETURN UINT64_C(0x6ffffffff000)

#define ABI_MAPPING_SHARED    1u
#define ABI_MAPPING_STACK     2u
#define ABI_MAPPING_SPARSE    4u  /* if memory is short, its pages come when they are touched */
#define ABI_MAPPING_LENT      8u  /* the kernel's memory, such as an endpoint */
#define ABI_MAPPING_READ_ONLY 16u /* it may never become writable */

struct abi_node;

struct abi_mapping {
    uint64_t start, end;
    struct abi_node *node; /* NULL: anonymous */
    uint64_t offset;
    uint32_t protection; /* PROT_* */
    uint32_t flags;      /* ABI_MAPPING_* */
};
