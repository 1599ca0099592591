/* What the monitor asks the tool about the host's files. Both ends are little-endian. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "abi/calls.h"

/*
 * A request is its kind, its view and a text with its NUL. A path is absolute, and the monitor has
 * followed the links on the way. An answer is an errno, or 0 and bytes.
 */
enum file_request {
    FILE_LOOK_UP = 'L', /* a path -> its entry */
    FILE_LIST = 'D',    /* a directory -> its entries, in the host's order */
    FILE_READ = 'R',    /* a regular file -> all of it */
    FILE_INPUT = 'I',   /* a number from 0 -> that piece of standard input; empty at its end */
    FILE_KEEP = 'K',    /* what --keep named; then a path below that, a file_piece and its bytes */
};

/* It only tells recorded answers apart: the tool goes by the job. */
#define FILE_VIEW_OPEN     'o'
#define FILE_VIEW_HERMETIC 'h'
#define FILE_TEXT_AT       2

#define FILE_PIECE_BYTES (1 << 20)

struct file_piece {
    uint64_t offset, file_bytes, mode;
};

struct file_status {
    uint64_t device, inode, size, blocks;
    int64_t modified_ns, changed_ns;
    uint32_t mode, links, user, group;
};

struct file_entry {
    struct file_status status;
    const char *name;
    const char *target; /* empty unless it is a symbolic link */
};

struct file_answer {
    int error;
    struct abi_bytes bytes;
};

/* Each takes its item from the front of `rest`, and fails if it is not all there. */
bool file_take(struct abi_bytes *rest, void *out, size_t size);
const char *file_take_text(struct abi_bytes *rest);
bool file_take_entry(struct abi_bytes *rest, struct file_entry *entry);

void file_put_entry(FILE *out, const struct file_entry *entry);

/* What a directory may hold: not empty, "." or "..", and with no slash. */
bool file_is_name(const char *name);

/*
 * A machine with no host finds answers among the files of its boot. That to FILE_READ is a file
 * named FILE_PREFIX and the path. The others are in FILE_INDEX, each after its request.
 */
#define FILE_PREFIX "host:"
#define FILE_INDEX  FILE_PREFIX "index"

const char *file_take_answer(struct abi_bytes *rest, struct file_answer *answer);
void file_put_answer(FILE *out, const char *request, const struct file_answer *answer);

/*
 * QEMU shares a window of memory with the tool, and this is its start. The monitor fills in a
 * request, adds one to `asked`, and sends FILE_BELL, which no log holds, on the serial port.
 * Answers stay where they are, so that QEMU's translations of their code never go stale.
 */
struct file_mailbox {
    uint64_t asked, answered;
    uint64_t request_bytes;
    uint64_t error, offset, size;
    char request[FILE_PIECE_BYTES + (16 << 10)];
};

#define FILE_BELL        '\5'
#define FILE_WINDOW_UNIT (UINT64_C(2) << 20) /* the mailbox has the first */
