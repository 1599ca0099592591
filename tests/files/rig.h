/* The monitor's side of a task, in a process of the host, with a model in the kernel's place. */
#pragma once

#include "host/files/server.h"
#include "user/monitor/linux/calls.h"

/* The task's memory, for the arguments of calls. */
#define RIG_ADDRESS UINT64_C(0x8000)
extern char rig_memory[0x8000];

/* What the loader has asked of the kernel. */
struct rig_task {
    struct abi_mapping mappings[64];
    size_t mapping_count;
    uint64_t ip, sp, heap;
    uint64_t stack[512]; /* the words below ABI_STACK_TOP */
};

extern struct rig_task rig_task;

/* A server for the job on this line, which the task then asks. It starts in our directory. */
struct file_server *rig_serve(const char *line, const struct job **job);

/* Loads an executable; an empty one stands for the least that loads. */
bool rig_start(struct abi_bytes executable, struct error *err);
/* Ends the task, if it has started, and the server, if there is one. */
void rig_end(void);

#define RIG_CALL(name, ...) rig_call(__NR_##name, (const uint64_t[6]){__VA_ARGS__})
int64_t rig_call(uint64_t number, const uint64_t *arg);

/* Copies a text into the task's memory, where it lasts for the next few. */
uint64_t rig_text(const char *text);
