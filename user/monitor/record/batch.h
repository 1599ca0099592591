/* Gathers one event's samples into `samples` records. */
#pragma once

#include "user/monitor/record/details.h"
#include "user/monitor/record/stream.h"
#include "user/monitor/task/task.h"

struct sample_batch;

/* `index` is the event's among those sampled together. Takes over `details`, which may be NULL. */
struct sample_batch *sample_batch_new(uint32_t index, struct details *details);

/* Logs a record whenever there is enough for one. `name` is the thread's, in full. */
void sample_batch_add(struct sample_batch *batch, const struct task *task, struct sample_run run,
                      const char *name);

/* Logs what is left. A record holds the samples of one task. These two take NULL. */
void sample_batch_flush(struct sample_batch *batch, const struct task *task);
void sample_batch_free(struct sample_batch *batch);

/* The value of a record's `index`, which is NULL for the first event. */
static inline json_t *sample_index(uint32_t index)
{
    return index ? json_integer(index) : NULL;
}
