/* Endpoints: one ring per CPU, written by that CPU's interrupt and read by the creator. */
#pragma once

#include "abi/calls.h"
#include "abi/unwind.h"
#include "abi/upcall.h"

#define ABI_MAX_FRAMES       128
#define ABI_ENDPOINT_STACKS  1u
#define ABI_ENDPOINT_STREAM  2u /* the monitor's: the rings hold struct abi_record */
#define ABI_TOP_WORDS        64
#define ABI_KERNEL_TOP_WORDS 2

struct abi_endpoint {
    uint32_t records; /* per ring, of 16 bytes in a stream; a power of two, at least 2 */
    uint32_t flags;

    /* Set by the kernel. CPU n's struct abi_ring is at address + n * ring_bytes. */
    uint64_t address, ring_bytes;
    uint32_t record_bytes, rings;
};

/* Record n follows this header, at (n % records) * record_bytes. */
struct abi_ring {
    uint64_t head; /* records ever put */
    uint64_t lost; /* overflows that found the ring full */
    uint64_t tail; /* the reader's: records ever taken */
    uint64_t wake; /* the monitor's: park the job at this many outstanding; starts at 3/4 */
    uint64_t reserved[4];
};

struct abi_sample {
    uint64_t ip;
    char task[ABI_NAME_BYTES]; /* padded with NULs, not terminated */
};

/* The record of an endpoint with ABI_ENDPOINT_STACKS that is no stream. */
struct abi_stack_sample {
    struct abi_sample sample;
    uint32_t depth;     /* of `callers` */
    uint32_t top_words; /* 0: this and the next two are unused */
    uint64_t link, top[ABI_TOP_WORDS];
    uint64_t callers[ABI_MAX_FRAMES - 1];                   /* as in struct abi_record */
    uint64_t kernel_link, kernel_top[ABI_KERNEL_TOP_WORDS]; /* its hints */
};

/*
 * In a stream, records have a length, and `head`, `tail` and `wake` count 8-byte words. It never
 * wraps: the next record lies head - tail words past the header, and the reader takes all at once,
 * while the job is parked. `wake` starts at the size asked for, and there is room beyond that.
 */
enum abi_record_kind {
    /* `value` is the interrupted address. `rest` has the hints, the callers, and then any detail.
     */
    ABI_RECORD_SAMPLE,
    /* The samples that follow are of the thread with the ID `value`. `rest` is its name. */
    ABI_RECORD_THREAD,
};

struct abi_record {
    uint64_t value;
    uint16_t words; /* of the whole record */
    uint16_t kind;  /* enum abi_record_kind */
    /* Return addresses, innermost first. In a system call: the kernel's, the task's IP, then the
     * task's. The last is 0 if the stack is cut. */
    uint16_t callers;
    /* In a system call there are ABI_KERNEL_HINTS: the kernel's link register, and the words from
     * its stack pointer up, each 0 unless it points into its code. A leaf's caller is among them.
     */
    uint16_t hints;
    uint64_t rest[];
};

#define ABI_KERNEL_HINTS      (1 + ABI_KERNEL_TOP_WORDS)
#define ABI_MOST_CALLERS      4096
#define ABI_MOST_DETAIL_WORDS 128
/* A sample, with the record of its thread before it. */
#define ABI_RECORD_MOST_WORDS (6 + ABI_KERNEL_HINTS + ABI_MOST_CALLERS + ABI_MOST_DETAIL_WORDS)

_Static_assert(sizeof(struct abi_sample) == 16, "tasks read this layout");
