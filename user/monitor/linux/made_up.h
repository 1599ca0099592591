/* /dev, /proc and /sys, which describe the target and never the host. */
#pragma once

#include "user/monitor/tree/tree.h"

#define MADE_UP_RELEASE "6.1.0"

/* A table of these ends with {0}. */
struct made_up_file {
    const char *path; /* from the directory that it is added to */
    void (*describe)(FILE *out, uint32_t number);
    const char *text; /* if there is no `describe` */
};

/* Each is filled when it is first looked into. */
void made_up_mount(void);

/* `number` is passed to each file's function. */
void made_up_add(struct inode *directory, const struct made_up_file *files, uint32_t number);

/* Finds or makes a directory that the task cannot change. `refresh` may be NULL. */
struct inode *made_up_directory(struct inode *parent, const char *name,
                                void (*refresh)(struct inode *directory));

/* Makes a link, or changes it. With `jump`, it leads there whatever its text says. */
void made_up_link(struct inode *directory, const char *name, const char *text, struct inode *jump);

/* For a `refresh` that fills its directory once: true the first time. */
bool made_up_is_empty(const struct inode *directory);

uint64_t made_up_free_bytes(void);

/* The `refresh` of /proc/self, of /proc and of /sys. */
void made_up_process(struct inode *directory);
void made_up_proc(struct inode *directory);
void made_up_sys(struct inode *directory);
