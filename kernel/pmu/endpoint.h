/* Endpoints: a ring of samples for each CPU, in memory that the reader shares. */
#pragma once

#include "kernel/task.h"

/* The kernel's side. The reader can write all of `shared`, so no address depends on it. */
struct ring {
    struct abi_ring *shared;
    /* In records of `record_bytes`. A stream counts words, and may pass its capacity by a record.
     */
    uint64_t head, capacity, record_bytes;
    bool stacks, stream;
    bool parks; /* the monitor reads it, so the job must stop for it to be drained */
    uint32_t cpu;
    uint32_t thread_id; /* these two are what a stream's last ABI_RECORD_THREAD said */
    uint64_t thread_name[ABI_THREAD_NAME_BYTES / 8];
};

int64_t endpoint_create(uint64_t address);
int64_t endpoint_destroy(uint64_t id);
void endpoints_destroy(const struct task *owner);

/* NULL unless the endpoint is the caller's own. */
struct ring *endpoint_ring(uint64_t id, uint32_t cpu);

static inline struct ring *ring_beside(struct ring *ring, uint32_t cpu)
{
    return ring - ring->cpu + cpu;
}

/* Pairs with the reader's release of `tail`: those records are free again. */
static inline uint64_t ring_outstanding(const struct ring *ring)
{
    return ring->head - __atomic_load_n(&ring->shared->tail, __ATOMIC_ACQUIRE);
}

/* The sole producer is this CPU's interrupt, so there are no locks. */
static inline void *ring_next(const struct ring *ring)
{
    const uint64_t index =
        ring->stream ? ring_outstanding(ring) : ring->head & (ring->capacity - 1);
    return (char *)(ring->shared + 1) + index * ring->record_bytes;
}

/* Publishes what lies from ring_next() on, and parks the job if the monitor wants it now. */
static inline void ring_commit(struct ring *ring, uint64_t bytes)
{
    ring->head += bytes / ring->record_bytes;
    __atomic_store_n(&ring->shared->head, ring->head, __ATOMIC_RELEASE);
    if (ring->parks && ring_outstanding(ring) >= ring->shared->wake)
        threads_stop();
}

static inline bool ring_knows(const struct ring *ring, const struct thread *thread)
{
    uint64_t name[2]; /* as words, since memcmp() goes a byte at a time */
    __builtin_memcpy(name, thread->name.text, sizeof name);
    return !ring->stream || (ring->thread_id == thread->id && ring->thread_name[0] == name[0] &&
                             ring->thread_name[1] == name[1]);
}
