/* Which events a job counts, in which round, and on which counter. */
#pragma once

#include "lib/events/events.h"
#include "lib/job/job.h"

struct counter_plan {
    const struct abi_cpu *cpu;
    struct event_catalog *catalog;
    bool sampled; /* set it before adding events, or :p is dropped as it is for any count */
    struct event_list list;
    struct event_schedule schedule; /* once seated */
};

/* An empty plan, with the names of `cpu` and of the job's --events. Close it even on failure. */
bool plan_open(struct counter_plan *plan, const struct job *job, const struct abi_cpu *cpu,
               struct error *err);
void plan_close(struct counter_plan *plan);

/* Adds the events of one -e, or of all the job's. */
bool plan_add(struct counter_plan *plan, const char *text, struct error *err);
bool plan_add_named(struct counter_plan *plan, const struct job *job, struct error *err);

/* Shares out `free_slots`, as events_schedule() does. */
bool plan_seat(struct counter_plan *plan, uint64_t free_slots, struct error *err);

/* The counter of a seated event, and its round; NULL if it is unsupported. */
const struct abi_counter *plan_counter(const struct counter_plan *plan, size_t event,
                                       size_t *round);

/* Starts a round's counters for the job's task, and takes their slots out of `*free_slots`. An
 * event that the backend refuses becomes unsupported. */
void plan_start(struct counter_plan *plan, size_t round, uint64_t *free_slots);

/* The log's name for where the event's counts come from. */
const char *monitor_event_source(const struct abi_cpu *cpu, const struct event *event);
