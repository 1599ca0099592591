/*
 * The built-in benchmarks. The files here are portable. user/suite/ARCH/ adds insn/, whatever else
 * needs assembly, and suite_streams().
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "baremeter/bench.h"

#define SUITE_LINE  64
#define SUITE_CHUNK 4096 /* bytes that a stream moves in one call */

/* Repeats a statement with no loop around it. `copy` counts from 0. */
#define SUITE_TIMES(count) _Pragma("GCC unroll 256") for (int copy = 0; copy < (count); copy++)

/* Marsaglia's xorshift. The state starts at SUITE_SEED, so that runs repeat. */
#define SUITE_SEED UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t suite_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

/* The parameter, or a failure if --sweep has put it out of range. */
uint64_t suite_parameter(const struct bench *bench, int64_t least, int64_t most);

bool suite_emulated(void);

/* BENCH_LOOP that warms up once its counters run, as simulated caches see nothing before that. */
#define SUITE_LOOP_WARMED_BY(warm_up)                                                              \
    for (bool warm_ = false;                                                                       \
         bench_next_run_(bench, 0) && (warm_ || ((void)(warm_up), warm_ = true));)                 \
    BENCH_RUN_

/* These skip the benchmark on Linux, and with --threads. */
void suite_needs_kernel(void);
void suite_needs_one_thread(const struct bench *bench);

/* For a cost that is a difference, and so has no BENCH_LOOP: `measure` returns it in ticks. */
void suite_report_ticks(double (*measure)(void *context), void *context);

/* Each moves SUITE_CHUNK bytes. */
struct suite_streams {
    void (*read)(const char *chunk);
    void (*write)(char *chunk);
};

/* Those with this CPU's widest vectors. */
const struct suite_streams *suite_streams(void);

/* Defines a `struct suite_streams` for vectors of that many bytes, which need GCC's `feature`. */
#define SUITE_STREAMS(name, bytes, feature)                                                        \
    typedef uint64_t name##_vector __attribute__((vector_size(bytes), may_alias));                 \
    static __attribute__((target(feature))) void name##_read(const char *chunk)                    \
    {                                                                                              \
        SUITE_TIMES (SUITE_CHUNK / (bytes)) {                                                      \
            (void)((const volatile name##_vector *)chunk)[copy];                                   \
        }                                                                                          \
    }                                                                                              \
    static __attribute__((target(feature))) void name##_write(char *chunk)                         \
    {                                                                                              \
        const name##_vector fill = (name##_vector){0} + SUITE_SEED;                                \
        SUITE_TIMES (SUITE_CHUNK / (bytes)) {                                                      \
            ((volatile name##_vector *)chunk)[copy] = fill;                                        \
        }                                                                                          \
    }                                                                                              \
    static const struct suite_streams name = {name##_read, name##_write}

/* Streams round a buffer of that many bytes, as the benchmark's loop. */
void suite_stream(struct bench *bench, uint64_t bytes, bool write);
