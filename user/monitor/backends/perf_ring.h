/* The ring in which Linux leaves the records of one event on one CPU. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct perf_ring {
    struct perf_event_mmap_page *page;
    size_t bytes;
    int descriptor;
};

/* A record of perf's, as linux/perf_event.h lays it out for the fields that we ask for. */
struct perf_record {
    struct perf_event_header header;
    union {
        struct {
            uint64_t ip;
            uint32_t process, thread;
            uint64_t time, depth, chain[];
        } sample;
        struct {
            uint32_t process, thread;
            uint64_t start, bytes, offset;
            char path[];
        } map;
        struct {
            uint32_t process, thread;
            char name[];
        } comm;
        struct {
            uint32_t process, parent_process, thread, parent;
        } fork;
    };
};

/* Takes over the descriptor, even if it fails. */
bool perf_ring_open(struct perf_ring *ring, int descriptor);
void perf_ring_close(struct perf_ring *ring);

/* Whether Linux may have found no room for a record. */
bool perf_ring_is_full(const struct perf_ring *ring);

/* A copy of the oldest record, which the caller frees; NULL if there is none. */
struct perf_record *perf_ring_take(struct perf_ring *ring, uint64_t *time);
