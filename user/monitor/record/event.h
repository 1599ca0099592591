/* What a sampler samples: chooses its counter, and starts and stops that. */
#pragma once

#include "user/monitor/core/plan.h"
#include "user/monitor/task/task.h"

#define SAMPLER_MOST_EVENTS 12 /* in one run: each takes an endpoint */

struct sampler_config {
    const char *event, *source; /* for the log */
    struct abi_counter counter; /* all but `endpoint`; the slot may be ABI_SLOT_TIMER */
    uint32_t records;           /* a ring; 0 for its share of the machine's memory */
    size_t others;              /* samplers that take such a share too */
    bool stacks;
    const char *filter; /* keep only the samples of this thread name; or NULL */
    uint64_t limit;     /* stop the task once this many are taken; or 0 */

    /* May be NULL. Sees each sample that is kept. */
    void (*consume)(void *context, const struct abi_sample *sample);
    void *context;
    bool unlogged; /* the samples go to consume() alone, and no record is written */

    /* The job has counters of its own: take whichever of `slots` is free, and share the timer. */
    bool beside_job;
    uint64_t slots;
};

/* Finds counters on which the plan's events can be sampled together. */
enum status sampler_seat(struct counter_plan *plan, const struct job *job, struct error *err);

/* Fills `event`, `source`, `counter` and `slots` for one of those events, unless it is unsupported.
 * A period of 0 is the default. */
bool sampler_configure(struct sampler_config *config, const struct counter_plan *plan, size_t index,
                       const struct job *job, uint64_t period, struct error *err);

/* Both of those, for one event (NULL for cycles). The caller frees config->event. */
enum status sampler_choose(struct sampler_config *config, const struct job *job, const char *event,
                           uint64_t period, struct error *err);

/* `count_before` is set where it takes over a timer that the job has started. */
bool sampler_counter_start(struct sampler_config *config, struct task *task, uint64_t *count_before,
                           struct error *err);
struct abi_count sampler_counter_stop(const struct sampler_config *config, struct task *task);
