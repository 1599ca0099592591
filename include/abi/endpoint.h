/* Endpoints: one ring per CPU, written by that CPU's interrupt and read by the creator. */
#pragma once

#include "abi/calls.h"

#define ABI_MAX_FRAMES       128
#define ABI_ENDPOINT_STACKS  1u
#define ABI_TOP_WORDS        64
#define ABI_KERNEL_TOP_WORDS 2

struct abi_endpoint {
    uint32_t records; /* per ring; a power of two, at least 2 */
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

/* The record of an endpoint with ABI_ENDPOINT_STACKS. */
struct abi_stack_sample {
    struct abi_sample sample;
    uint32_t depth;     /* of `callers` */
    uint32_t top_words; /* of `top` */
    uint64_t link;      /* the task's link register, where there is one */
    /* The words from the task's stack pointer up, where unwind tables find frameless callers. */
    uint64_t top[ABI_TOP_WORDS];
    /* Innermost first. In a system call: the kernel's, the task's IP, then the task's. */
    uint64_t callers[ABI_MAX_FRAMES - 1];
    /* In a system call: as `link` and `top`, but the kernel's, and 0 for what is not its code. */
    uint64_t kernel_link, kernel_top[ABI_KERNEL_TOP_WORDS];
};

_Static_assert(sizeof(struct abi_sample) == 16, "tasks read this layout");
