/* An event list, resolved and split into rounds: by the monitor, or on Linux alone by ourselves. */
#pragma once

#include <stddef.h>

#include "user/runtime/alloc.h"
#include "user/runtime/counters.h"

struct bmrt_event {
    char *name;
    char *unsupported; /* why it cannot be counted, or NULL */
    unsigned round;
    bool simulated;
    struct bmrt_counter counter; /* closed, and ready for bmrt_counter_open() */
    uint64_t slots;              /* where else it could go */
    uint64_t blocks;             /* other slots that it keeps empty */
};

struct bmrt_plan {
    struct bmrt_event *events;
    size_t count;
    unsigned rounds; /* at least 1 */
};

/* Plans for this thread's CPU, using none of the slots `taken`. */
bool bmrt_plan_make(struct bmrt_plan *plan, const char *events, uint64_t taken);
void bmrt_plan_free(struct bmrt_plan *plan);

/* Marks an event unsupported, unless it already is. */
void bmrt_event_refuse(struct bmrt_event *event, const char *reason);

/* Between plan.c and plan_alone.c. */
struct bmrt_event *bmrt_plan_add(struct bmrt_plan *plan, const char *name);
bool bmrt_plan_alone(struct bmrt_plan *plan, const char *events, uint64_t taken);
