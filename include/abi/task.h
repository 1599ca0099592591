/* The job's task: how the monitor starts it, runs it and learns of its end. */
#pragma once

#include "abi/cpu.h"
#include "abi/upcall.h"

#define ABI_SPAWN_RING0     1u
#define ABI_SPAWN_REGISTERS 2u /* may call ABI_REGISTER_*; ring 0 always may */
#define ABI_SPAWN_WATCHDOG  4u /* a spare counter enforces the timeout with interrupts off */

/* A task's descriptor to the monitor. Writes join its output; a read waits for a reply. */
#define ABI_CHANNEL_FD 255

/* Everything that this points at stays in place until ABI_REAP. */
struct abi_spawn {
    /* The monitor's loader uses the first four, and sets the next three. The kernel does not. */
    struct abi_bytes executable;
    struct abi_bytes arguments, environment; /* strings, each with its NUL */
    struct abi_bytes input;                  /* standard input */
    uint64_t base; /* added to the executable's addresses: 0 unless position-independent */
    uint64_t code_start, code_end; /* the span of its executable segments, as loaded */

    struct abi_bytes output; /* filled with abi_chunks; 4 KiB or more */
    uint64_t timeout_ns;     /* of running time; 0 for none */
    uint64_t stack_bytes;    /* 0 for 8 MiB, which the loader sets */
    uint32_t flags, cpu;
    char name[ABI_THREAD_NAME_BYTES]; /* of its first thread; the last byte is ignored */
    uint64_t descriptors; /* struct abi_open_file *[ABI_DESCRIPTORS]; NULL where none is open */
    uint64_t date_ns;     /* CLOCK_REALTIME at its start */
    uint32_t user;        /* what getuid returns */

    uint64_t slots;    /* set by the backend: those that the task's counters may use */
    uint64_t hwcap[2]; /* set by the kernel */
};

enum abi_stream {
    ABI_STDOUT = 1,
    ABI_STDERR,
    ABI_CHANNEL,
};

/* Its bytes follow, and the next chunk follows those, unaligned. */
struct abi_chunk {
    uint32_t stream, size;
};

/* The kernel maps the stack, of `stack_bytes`, below this, and leaves a guard below the stack. */
#define ABI_STACK_TOP   UINT64_C(0x7ffffffff000)
#define ABI_STACK_GUARD (UINT64_C(1) << 30)

enum abi_state {
    ABI_PARKED,  /* an endpoint or the output wants draining */
    ABI_ASKING,  /* it reads ABI_CHANNEL_FD, and no reply is left */
    ABI_CALLING, /* an upcall */
    ABI_EXITED,  /* this and the later ones are final */
    ABI_SIGNALLED,
    ABI_FAULTED,
    ABI_TIMED_OUT,
};

struct abi_run {
    struct abi_bytes reply; /* if not empty: what the channel's reads now return */
    uint64_t park_after_ns; /* if not 0: it parks once its running time has reached this */

    /* Set by the kernel. */
    uint32_t state;        /* enum abi_state */
    uint32_t code;         /* exit status, or signal number (for a fault, the one Linux sends) */
    uint64_t output_bytes; /* of chunks; the next run empties it, unless this one is an upcall */
    uint64_t ip, address;  /* where it ended; for a page fault, the address it touched */
    uint32_t has_address, cpu;
    char cause[48];               /* of a fault: "page fault on write", "invalid opcode" */
    uint64_t refused_bytes;       /* its last request for memory that failed, or 0 */
    uint64_t refused_ip;          /* where it asked */
    uint64_t cpus_used[4];        /* bit n: a thread of it ran on CPU n */
    struct abi_activity activity; /* on its first CPU, summed over its runs */
    uint64_t now_ns;              /* its running time */
    struct abi_upcall call;       /* with ABI_CALLING */
    struct abi_usage usage;
    uint32_t threads;    /* ever started */
    uint32_t unlike_cpu; /* one more than a CPU that ran it and lacks some of its counters; or 0 */
    uint32_t read_clock; /* it has read a clock, or waited for a time */
};
