/* kprof's histogram of the PC over one text. Its size follows the text, never the run. */
#pragma once

#include "user/monitor/task/task.h"

/* Starts zeroed, which covers the first task's text. */
struct histogram {
    bool of_kernel;
    uint64_t start, end; /* as loaded */
    uint64_t *buckets;   /* NULL until the text is known */
    json_t *owner;       /* the text's `name`; a task's also has `path`, `build_id` and `base` */
    bool foreign;        /* the present task has another text */

    uint64_t outside, lost, ns;
    bool logged;
};

/* Empties it, and chooses its text. */
void histogram_clear(struct histogram *histogram, bool of_kernel);

/* Call this before the samples of each task. */
void histogram_meet(struct histogram *histogram, const struct task *task);

/* A sampler's consume(), whose context is the histogram. */
void histogram_add(void *context, const struct abi_sample *sample);

/* Writes the `kprof` record. Takes over `fields`, which say what was sampled. */
void histogram_log(struct histogram *histogram, json_t *fields);
