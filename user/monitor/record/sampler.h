/* Samples a task on overflow: owns the endpoint, drains it, and logs the sampling records. */
#pragma once

#include "user/monitor/task/task.h"

struct sampler;

struct sampler_config {
    const char *event;          /* its name, for the log */
    struct abi_counter counter; /* all but `endpoint`; the slot may be ABI_SLOT_TIMER */
    uint32_t records;           /* a ring; 0 for the default */
    bool stacks;
    const char *filter; /* keep only the samples of this task name; or NULL */
    uint64_t limit;     /* stop the task once this many are taken; or 0 */

    /* May be NULL. Sees each sample that is kept; with `stacks` it is an abi_stack_sample. */
    void (*consume)(void *context, const struct abi_sample *sample, uint32_t cpu);
    void *context;
    bool unlogged; /* the samples go to consume() alone, and no record is written */

    /* The job has counters of its own: take whichever of `slots` is free, and share the timer. */
    bool beside_job;
    uint64_t slots;

    bool unsupported; /* sampler_choose() failed for the CPU's sake, not for bad input */
};

/* Fills `event` and `counter` from an event's name (NULL for cycles) and a period (0 for the
 * default). With no PMU, cycles become the timer, and a note says so. */
bool sampler_choose(struct sampler_config *config, const struct job *job, const char *event,
                    uint64_t period, struct error *err);

/* Creates the endpoint, and copies `config`. One sampler may serve several tasks in turn. */
struct sampler *sampler_new(const struct sampler_config *config, struct error *err);

/* For a task's start, drain and finish hooks; or at any time between those. */
bool sampler_start(struct sampler *sampler, struct task *task, struct error *err);
void sampler_drain(struct sampler *sampler, struct task *task);
void sampler_stop(struct sampler *sampler, struct task *task);

/* Those three as hooks, for a task whose `context` is the sampler. */
extern const struct task_hooks sampler_hooks;

/* How many more samples to take before the task is stopped; 0 for no limit. */
void sampler_limit(struct sampler *sampler, uint64_t samples);

/* Overflows that found a ring full. */
uint64_t sampler_lost(const struct sampler *sampler);

/* The open sampler whose samples go to the log, or NULL. A job's records have room for one. */
struct sampler *sampler_of_log(void);

/* If it is sampling just what `second` asks for, second->consume() sees its samples too, until a
 * call with NULL. */
bool sampler_share(struct sampler *sampler, const struct sampler_config *second);

/* Logs the totals, and frees the endpoint. */
void sampler_close(struct sampler *sampler);
