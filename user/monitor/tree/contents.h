/* The bytes of regular files. They are borrowed until the task first changes them. */
#pragma once

#include "user/monitor/tree/tree.h"

/* Fetches them, if they are the host's. */
int contents_load(struct inode *inode);

/* The bytes stay the caller's, and in place. */
void contents_borrow(struct inode *inode, struct abi_bytes bytes);

/* Makes them the task's own, with room up to `end`. */
int contents_reserve(struct inode *inode, uint64_t end);

int contents_resize(struct inode *inode, uint64_t size);
/* The bytes may be the file's own only if it has room for them already. */
int contents_write(struct inode *inode, uint64_t offset, const void *bytes, size_t size);

/* Brings the status up to date with the writes that the kernel has served. */
const struct file_status *contents_status(struct inode *inode);

/* Frees them if nothing can reach them any more. */
void contents_release(struct inode *inode);
void contents_free(struct inode *inode);
