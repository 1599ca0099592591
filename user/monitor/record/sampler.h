/* Samples one event of a task: keeps the samples until it ends, and logs the sampling records. */
#pragma once

#include "user/monitor/record/event.h"

struct sampler;

/* Creates the endpoint, and copies `config`. One sampler may serve several tasks in turn. */
struct sampler *sampler_new(const struct sampler_config *config, struct error *err);

/* For a task's start, drain and finish hooks; or at any time between those. The second drains
 * only rings that are full. */
bool sampler_start(struct sampler *sampler, struct task *task, struct error *err);
void sampler_attend(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);

/* Those three as hooks, for a task whose `context` is the sampler. */
extern const struct task_hooks sampler_hooks;

/* How many more samples to take before the task is stopped; 0 for no limit. */
void sampler_limit(struct sampler *sampler, uint64_t samples);

/* Logs the samples that have been drained, without waiting for a whole record of them. */
void sampler_flush(struct sampler *sampler);

/* Samples taken so far, drained or not. */
uint64_t sampler_gathered(const struct sampler *sampler);

/* Overflows that left no sample. */
uint64_t sampler_lost(const struct sampler *sampler);

/* The first open sampler whose samples go to the log, or NULL. */
struct sampler *sampler_of_log(void);

/* If it is sampling just what `second` asks for, second->consume() sees its samples too, until a
 * call with NULL. */
bool sampler_share(struct sampler *sampler, const struct sampler_config *second);

/* Logs the totals, and frees the endpoint. */
void sampler_close(struct sampler *sampler);
