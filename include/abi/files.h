/*
 * A task's descriptors. All of this lies in the monitor's memory, and the monitor changes it at
 * will while the job is parked. The kernel follows it to serve read, write, their vector and
 * positioned forms, and lseek. Whatever it cannot serve is an upcall.
 */
#pragma once

#include <stdint.h>

#define ABI_DESCRIPTORS 1024

/* No abi_node or abi_open_file may cross a page, so allocate them with this alignment. */
#define ABI_FILE_ALIGNMENT 64

/*
 * Contents. A write to a memory file that would end beyond `room` is an upcall, and the bytes from
 * `size` to `room` are zero. If `address` starts a page, a mapping borrows the monitor's pages,
 * which must then stay while it lasts; mremap may move them.
 */
struct abi_node {
    _Alignas(ABI_FILE_ALIGNMENT) uint64_t address;
    uint64_t size;    /* of a pipe or an event: all that was ever written */
    uint64_t room;    /* 0 if the bytes must not change; a pipe's ring has this many */
    uint64_t taken;   /* of a pipe or an event: all that was ever read */
    uint64_t writes;  /* how many the kernel has served */
    uint64_t wanted;  /* the end of the last write that had no room */
    uint32_t readers; /* of a pipe: its open ends */
    uint32_t writers;
};

enum abi_file_kind {
    ABI_FILE_MONITOR, /* every call on it is an upcall */
    ABI_FILE_MEMORY,
    ABI_FILE_STREAM, /* the job's output, or its channel */
    ABI_FILE_PIPE,
    ABI_FILE_EVENT,
    ABI_FILE_SEMAPHORE, /* an event that is read one at a time */
    ABI_FILE_NULL,
    ABI_FILE_ZERO,
    ABI_FILE_RANDOM,
    ABI_FILE_KINDS,
};

/* What open() makes, and dup() shares. */
struct abi_open_file {
    _Alignas(ABI_FILE_ALIGNMENT) struct abi_node *node;
    uint64_t offset;
    uint32_t kind;   /* enum abi_file_kind */
    uint32_t flags;  /* the kernel heeds O_ACCMODE, O_APPEND and O_NONBLOCK */
    uint32_t stream; /* enum abi_stream */
};

/* Each change to a pipe or an event wakes the threads that wait with this bit. */
static inline uint64_t abi_node_bit(const struct abi_node *node)
{
    return UINT64_C(1) << ((uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}
