/* The list of the code that a task has mapped. */
#pragma once

#include "lib/base/executable.h"
#include "user/monitor/task/task.h"

/* The first, which the `task` record describes. */
void modules_add_program(struct task *task, const struct executable *executable);

/* NULL if the bytes are no ELF file, or if the list has this mapping already. */
const struct task_module *modules_add(struct task *task, const char *path, struct abi_bytes file,
                                      uint64_t start, uint64_t end, uint64_t offset);

void modules_log(const struct task *task, const struct task_module *module);
/* Forgets the libraries that the newest covers, so that endless loading takes no more memory. */
void modules_drop_replaced(struct task *task);

void modules_free(struct task *task);
