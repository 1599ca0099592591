/*
 * What passes between the monitor and the runner, the task that measures one snippet.
 *
 * The runner writes lines of "snippet WORD NUMBER...". Only the first has a reply:
 *   plan                        a snippet_request, its probes, their writes, then each part's code
 *   program                     other code is about to run, and the spans so far are void
 *   span PART OFFSET ADDRESS SIZE STRIDE COPIES   where a piece of the user's code now is
 *   readings LINE SIDE VALUE... the next differences of a probe
 *   unsupported LINE TEXT       a probe cannot be read
 *   clock TICKS                 SNIPPET_CLOCK_CYCLES core cycles take so many ticks just now
 *   register NAME HEX           with SNIPPET_DEBUG: a register after the last copy
 *   error TEXT                  it cannot go on
 *   done
 */
#pragma once

#include <stdint.h>

#include "abi.h"

enum part {
    PART_BODY,
    PART_INIT,
    PART_LATE_INIT,
    PART_ONE_TIME_INIT,
    PARTS,
};

/* Each probe is read around two programs, and the figure is their difference. */
enum side {
    SIDE_BASE,
    SIDE_MAIN,
    SIDES,
};

/* In the body, these eight bytes stand for a reading. */
#define SNIPPET_PAUSE  UINT64_C(0xf0b513b1c2813f04)
#define SNIPPET_RESUME UINT64_C(0xe0b513b1c2813f04)

#define SNIPPET_AREAS      5 /* each has a register that points into it */
#define SNIPPET_AREA_BYTES (UINT64_C(1) << 20)

/* The most code that the runner adds, on any architecture. */
#define SNIPPET_MARK_BYTES    256   /* for a pause or a resume */
#define SNIPPET_HARNESS_BYTES 16384 /* for the rest: half before the copies, half after */

#define SNIPPET_CLOCK_CYCLES 1000000

#define SNIPPET_BASIC    1u /* the base has no copies and no loop */
#define SNIPPET_NO_MEM   2u
#define SNIPPET_DRAIN    4u
#define SNIPPET_DEBUG    8u
#define SNIPPET_ESTIMATE 16u /* time the core's clock around round 0 */

struct snippet_request {
    uint64_t unroll, loop, alignment_offset;
    uint64_t measurements, warm_ups, initial_warm_ups;
    uint64_t large_area_bytes; /* replaces the first area; or 0 */
    uint64_t code_bytes;       /* room for the longest program */
    uint64_t part_bytes[PARTS];
    uint64_t probe_count, write_count;
    uint64_t flags;
};

enum probe_kind {
    PROBE_COUNTER,
    PROBE_TICKS,
    PROBE_REGISTER,
};

/* Probes of one round are neighbours, ABI_SLOTS at most. */
struct snippet_probe {
    uint32_t kind, round, line;
    uint32_t write_count; /* the next so many writes set it up */
    uint64_t register_number;
    struct abi_counter counter;
};

struct register_write {
    uint64_t number, value;
};

/* The offset of the first pause or resume from `from` on, or `size`. */
static inline uint64_t snippet_next_mark(const uint8_t *body, uint64_t size, uint64_t from,
                                         uint64_t *mark)
{
    for (; from + sizeof *mark <= size; from++) {
        __builtin_memcpy(mark, body + from, sizeof *mark);
        if (*mark == SNIPPET_PAUSE || *mark == SNIPPET_RESUME)
            return from;
    }
    return size;
}
