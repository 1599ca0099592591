/* The memory in which the kernel gathers one event's samples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "abi.h"
#include "lib/base/error.h"

struct sample_thread {
    uint32_t id, cpu;
    char name[ABI_THREAD_NAME_BYTES + 1];
};

/* Samples that one thread left one after another. */
struct sample_run {
    const struct sample_thread *thread;
    const struct abi_record *first;
    size_t count;
};

static inline const struct abi_record *record_after(const struct abi_record *record)
{
    return (const struct abi_record *)((const uint64_t *)record + record->words);
}

struct stream {
    struct abi_endpoint endpoint;
    uint32_t id;
    struct sample_thread *threads; /* the latest of each CPU */
    uint64_t most_outstanding;     /* samples, in one ring */
};

/* Each ring has room for about so many samples; with 0, for its share of the machine's memory,
 * which `sharers` streams divide. */
bool stream_open(struct stream *stream, uint32_t samples, bool stacks, size_t sharers,
                 struct error *err);
void stream_close(struct stream *stream);
uint32_t stream_samples(const struct stream *stream); /* that room */

/* The rest is for while the job is parked. */
bool stream_is_full(const struct stream *stream);
uint64_t stream_lost(const struct stream *stream);
void stream_drain(struct stream *stream, void (*take)(void *context, struct sample_run run),
                  void *context);

/* Parks the job when a ring is full, or at the latest when it has gained so many samples. */
void stream_wake_within(struct stream *stream, uint64_t samples);
