/* An event that takes no counter, and that `stat` reads for a whole program. */
#pragma once

#include "lib/base/registry.h"
#include "lib/events/events.h"

struct task;

struct gauge {
    const char *pattern; /* of the canonical names that it answers to, for fnmatch */
    const char *unit;
    const char *source; /* NULL for that of the CPU's counters */

    /* Before each run; may be NULL. Either may fail, with the reason for <not supported>. */
    bool (*start)(struct task *task, const struct event *event, struct error *err);
    /* The total since start(), while the task is parked or has just ended. */
    bool (*read)(struct task *task, const struct event *event, double *total, struct error *err);
};

#define GAUGE(object) REGISTER(gauges, object)
