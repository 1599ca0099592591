/* A thread. docs/architecture.md draws its states. */
#pragma once

#include "kernel/pmu/counters.h"

struct task;

enum thread_state {
    THREAD_READY, /* in its CPU's queue, whose first thread runs */
    THREAD_WAITING,
    THREAD_ENDED,
};

/* What a call has waited for. The call is then made again, and finds this as it was left. */
struct wait {
    uint64_t key, bits;
    uint64_t deadline;    /* in the job's ticks */
    uint64_t deadline_ns; /* kept for the monitor */
    uint64_t progress;    /* bytes already moved */
    bool again;           /* it has blocked as it would on Linux, where a signal interrupts it */
    bool timed, timed_out;
};

struct fault {
    const char *cause; /* NULL: there is none */
    uint32_t signal;
    unsigned access; /* of a page fault: the MAP_* right that it lacked */
    bool has_address;
    uint64_t ip, address;
};

struct thread_counters {
    const struct cpu *cpu; /* where they last ran */
    uint64_t own;          /* the slots that it started itself */
    uint64_t timer_due;
    struct counter slot[ABI_SLOTS]; /* of the job's slots, only `total` and `mask` */
};

struct thread {
    struct context context;
    struct task *task;
    struct cpu *cpu;
    struct thread *next;    /* in its queue */
    struct thread *younger; /* in the job's list */
    enum thread_state state;
    uint32_t id;
    bool in_kernel; /* the context is saved, and the CPU runs on its behalf */
    bool calling;   /* its system call has no result yet */
    bool kept;      /* the monitor may read its counts after its end */
    struct wait wait;
    struct fault fault;
    union {
        char text[ABI_THREAD_NAME_BYTES];
        uint64_t tag; /* what a sample carries */
    } name;
    const void *run_frame; /* where a walk of the kernel stack ends */
    uint64_t clear_id_address;
    uint64_t affinity[ABI_MAX_CPUS / 64];
    uint64_t blocked_signals;
    uint64_t ticks;         /* of CPU time, up to its last pause */
    struct abi_usage usage; /* but for `cpu_ns` */
    struct thread_counters counters;
    char why[200];
};
