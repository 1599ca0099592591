/* Gives the kernel an unwind table for each module of a task. */
#pragma once

#include "user/monitor/task/task.h"

/* From now until the task ends, for those that it has and those that it maps. */
void unwinding_begin(struct task *task);
