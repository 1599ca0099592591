/* One event that a task has opened with perf_event_open, to count its own threads. */
#pragma once

#include "user/monitor/linux/descriptors.h"
#include "user/monitor/perf/seats.h"

#define PERF_READ_LOST (1u << 4) /* PERF_FORMAT_LOST, which older headers lack */

struct perf_totals {
    uint64_t count, enabled_ns, running_ns;
};

struct perf_event {
    struct description description;
    struct task *task; /* NULL once that has ended */
    struct perf_event_attr attr;
    struct event hardware;            /* unless the type is PERF_TYPE_SOFTWARE */
    struct perf_event *next, *leader; /* of all the task's, in the order of their opening */

    /* It counts `thread`, or with `inherit` all threads but the others that there were at first. */
    uint32_t *strangers;
    size_t stranger_count;
    uint32_t thread;

    bool enabled;
    bool active;                       /* so is its leader */
    bool running;                      /* and its whole group has counters */
    const struct abi_counter *counter; /* while it runs, if it needs one */
    struct perf_totals totals;
    uint64_t last_count, last_ns; /* the kernel's figures when `totals` were right */
    struct abi_node *page;        /* once it is mapped */
};

/* event.c */
extern struct perf_event *perf_events;

#define FOR_EACH_MEMBER(member, first)                                                             \
    for (struct perf_event * (member) = (first); (member); (member) = (member)->next)              \
        if ((member)->leader == (first))

/* Brings the totals of a group up to date. */
void perf_group_update(struct perf_event *leader);
/* Then, after any change: takes or leaves its counters, and rewrites its pages. */
void perf_group_settle(struct perf_event *leader);

/* descriptor.c */
extern const struct description_ops perf_event_ops;
void perf_pages_free(void);
