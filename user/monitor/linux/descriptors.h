/* A task's descriptors, and what each kind of them does when the kernel passes a call up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "abi.h"

struct call;
struct description_ops;

/* What open() makes and dup() shares. A kind of file puts it first in a struct of its own. */
struct description {
    struct abi_open_file file;
    const struct description_ops *ops;
    uint32_t references, size;
    uint64_t serial;   /* no other of the task's has the same */
    uint64_t identity; /* its inode's number, where it has no inode; a pipe's ends share one */
};

struct readiness {
    uint32_t events;  /* POLLIN and the like */
    uint64_t changes; /* differs after each edge */
    uint64_t bits;    /* ABI_WAKE gets one of these when it may have changed */
    uint64_t due_ns;  /* it may also change by itself at this time; or ABI_NEVER */
};

/* Any may be NULL. Results are a system call's. */
struct description_ops {
    uint32_t mode; /* for fstat, where no inode says more */
    /* Its last descriptor has gone. It is freed after this. */
    void (*close)(struct description *description);

    /* For ABI_FILE_MONITOR. A vector's pieces come one at a time. With `seek`, they are at
     * file.offset. */
    int64_t (*read)(struct description *description, struct call *call, uint64_t address,
                    uint64_t size);
    int64_t (*write)(struct description *description, struct call *call, uint64_t address,
                     uint64_t size);
    /* Takes a vector whole, where a write may have to wait. */
    int64_t (*write_vector)(struct description *description, struct call *call,
                            const struct abi_bytes *pieces, size_t count);
    int64_t (*seek)(struct description *description, int64_t offset, int whence);

    /* For ABI_FILE_MEMORY: gives the node `room` up to `end` at least, or returns an error. */
    int64_t (*grow)(struct description *description, uint64_t end);

    /* These get the commands that are not the same for all descriptors. */
    int64_t (*ioctl)(struct description *description, struct call *call);
    int64_t (*fcntl)(struct description *description, struct call *call);
    int64_t (*map)(struct description *description, struct call *call);

    /* Without it, it is always ready, and epoll refuses it. */
    struct readiness (*poll)(struct description *description);
};

/* Zeroed and aligned, of `size` bytes. `flags` are open()'s. */
void *description_new(size_t size, const struct description_ops *ops, enum abi_file_kind kind,
                      uint32_t flags);

/* Gives it the lowest free descriptor. On -EMFILE, one that had no other is closed. */
int64_t descriptor_add(struct description *description, bool close_on_exec);
/* Both or neither, with their numbers written to the task's int[2] at `address`. */
int descriptor_add_pair(struct description *first, struct description *second, bool close_on_exec,
                        uint64_t address);
bool descriptor_is_free(void);
void descriptor_set(uint32_t fd, struct description *description);
int64_t descriptor_close(uint32_t fd);

/* NULL unless it is open. Only the low 32 bits count, as on Linux. */
struct description *descriptor_get(uint64_t fd);

struct readiness description_poll(struct description *description);

/* For a read or write that cannot go on: -EAGAIN, or CALL_LATER to try again when poll changes. */
int64_t description_block(struct description *description, const struct call *call);

/* For an ioctl that knows only FIONREAD. */
int64_t description_tell_unread(const struct call *call, uint64_t bytes);

/* RLIMIT_NOFILE: new descriptors lie below it. descriptors_close_all() resets it. */
extern uint32_t descriptors_limit;

/* For abi_spawn.descriptors. */
uint64_t descriptors_table(void);
void descriptors_close_all(void);
