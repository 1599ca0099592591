/* Gathers samples into `samples` records. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "user/monitor/task/task.h"

/* Records that follow each other in one CPU's ring. */
struct sample_run {
    const char *records;
    size_t count;
    uint32_t record_bytes, cpu;
};

static inline const struct abi_sample *sample_run_at(const struct sample_run *run, size_t index)
{
    return (const struct abi_sample *)(run->records + index * run->record_bytes);
}

struct sample_batch;

struct sample_batch *sample_batch_new(bool stacks);

/* Logs a record whenever there is enough for one. With stacks, each is an abi_stack_sample. */
void sample_batch_add(struct sample_batch *batch, const struct task *task, struct sample_run run);

/* Logs what is left. A record holds the samples of one task. */
void sample_batch_flush(struct sample_batch *batch, const struct task *task);

void sample_batch_free(struct sample_batch *batch);
