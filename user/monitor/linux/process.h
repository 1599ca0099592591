/* The job's task as a Linux process: what it starts with, and what it leaves. */
#pragma once

#include "abi.h"
#include "lib/job/job.h"
#include "user/monitor/tree/tree.h"

struct task;

/* Who runs the processes, and hears of them. The self-test leaves it all NULL. */
struct process_owner {
    struct task *task;
    const struct job *job;
    const char *file;              /* the executable's real path on the host, or NULL */
    struct abi_bytes surroundings; /* empty if it inherits nothing */
    void (*warn)(struct task *task, const char *sentence);
    void (*mapped)(struct task *task, const char *path, struct abi_bytes file, uint64_t start,
                   uint64_t end, uint64_t offset);
};

struct process {
    struct process_owner owner; /* the caller's to set, before process_start() */
    struct abi_spawn spawn;
    const struct abi_run *run;                 /* of the latest upcall */
    struct inode *program, *interpreter;       /* the latter is NULL for a static program */
    struct inode *directory, *first_directory; /* NULL until process_directory() */
    struct abi_bytes auxiliary;                /* the vector, in the task's memory */
    uint64_t heap_start;
    bool uses_tiles; /* it has asked for AMX */
};

extern struct process process;

/* As ABI_SPAWN and ABI_REAP, with the loader and the task's files. */
bool process_start(struct abi_spawn *spawn, struct error *err);
void process_end(void);

/* The working directory, which is looked up only when it is first needed. */
struct inode *process_directory(void);

/* Where it starts. */
const char *process_first_path(void);

/* Tells the owner of the files whose code is mapped in this range. */
void process_list_code(uint64_t start, uint64_t end);
