/*
 * A task's files. Those that it was given stay in the monitor's memory. Those that it writes live
 * in an address space of their own, which serves as their block map. There are no directories.
 */
#pragma once

#include "kernel/memory/space.h"

#define MAX_DESCRIPTORS 256
#define MAX_NODES       256
#define MAX_PATH        1024
#define MAX_OWN_PATH    200 /* of a file that the task writes or removes */

struct task;

struct node {
    const struct space *space;
    uint64_t address, size;
    uint64_t number; /* its inode */
    uint32_t opens;
    bool removed;            /* the path hides a given file */
    char path[MAX_OWN_PATH]; /* empty unless the task wrote it and it is still linked */
};

enum device {
    DEVICE_NULL,
    DEVICE_ZERO,
    DEVICE_RANDOM,
    DEVICE_URANDOM,
};

struct open_file {
    struct node *node; /* NULL for a stream or a device */
    enum device device;
    enum abi_stream stream;
    uint32_t descriptors, flags;
    uint64_t offset;
};

struct files {
    struct space written;
    struct open_file *descriptor[MAX_DESCRIPTORS];
    struct open_file open[MAX_DESCRIPTORS];
    struct node nodes[MAX_NODES];
    uint64_t last_number;
};

/* files.c */
void files_init(struct task *task);
void files_destroy(struct task *task);
int64_t files_poll(uint64_t address, uint32_t count, uint64_t until_tick);

/* nodes.c. `path` is the task's pointer. node_open takes O_* flags, and counts an open; for a
 * device it gives no node, and returns which it is. */
int64_t node_open(uint64_t path, uint32_t flags, struct node **node);
void node_close(struct node *node);
int64_t node_resize(struct node *node, uint64_t size);
int64_t node_remove(uint64_t path);
int64_t node_rename(uint64_t from, uint64_t to);

/* streams.c: the job's output and channel, and the monitor's console. */
int64_t stream_write(enum abi_stream stream, const struct space *space, uint64_t address,
                     uint64_t size);
int64_t stream_read_reply(uint64_t address, uint64_t size);
