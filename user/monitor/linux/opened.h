/* Descriptors of the files in the task's tree, and the paths that calls give beside descriptors. */
#pragma once

#include "lib/base/text.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/descriptors.h"
#include "user/monitor/tree/path.h"

struct opened {
    struct description description;
    struct inode *inode;
    int lock;         /* flock's LOCK_SH or LOCK_EX, or 0 */
    struct text text; /* of a made-up file, as it was at the last read from its start */
};

/* The minor numbers of Linux's memory devices, which are their inodes' `number`. */
enum device {
    DEVICE_NULL = 3,
    DEVICE_ZERO = 5,
    DEVICE_FULL = 7,
    DEVICE_RANDOM,
    DEVICE_URANDOM,
};

/* `flags` are open()'s, and a regular file is loaded. */
struct description *opened_new(struct inode *inode, uint32_t flags);

/* NULL if it is of another kind, or is NULL. */
struct opened *opened_of(struct description *description);

/* As /proc shows it. The caller frees it. */
char *opened_path(const struct inode *inode);

/* What fstat says of a pipe or the like. */
struct file_status opened_stand_in(const struct description *description);

/* What a descriptor stands for. A pipe or the like gets an inode that lasts until the next. */
int opened_inode(uint64_t fd, struct inode **inode);

/* Walks the task's path at `address`, from the directory `fd` or AT_FDCWD. */
int opened_walk(uint64_t fd, uint64_t address, unsigned flags, struct place *place);

/* Likewise, for what must exist. `at_flags` may hold AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
int opened_find(uint64_t fd, uint64_t address, uint64_t at_flags, struct inode **inode);
