/* What each kind of descriptor does with one piece of a read or a write. */
#pragma once

#include "kernel/arch.h"

struct piece {
    const struct abi_open_file *file;
    struct abi_node *node;
    uint64_t address, size, offset;
};

struct file_ops {
    /* They return the bytes moved, an error, CALL_WAITS or CALL_ASKS. -EAGAIN: it would block. */
    int64_t (*read)(const struct piece *piece);
    int64_t (*write)(const struct piece *piece);
    bool seeks;
    bool insists; /* a short write is tried again */
};

extern const struct file_ops file_ops[ABI_FILE_KINDS];

/* The monitor's only file. */
int64_t console_write_piece(const struct piece *piece);
