/* What a task has from the user's shell, and what it leaves for it. */
#pragma once

#include "lib/base/executable.h"
#include "user/monitor/task/task.h"

/* Checks the files that the job names, and sets task->file. */
bool inheritance_open(struct task *task, struct error *err);

/* Sets the spawn's environment, which the caller frees, and its date. */
void inheritance_pass(struct task *task, const struct executable *executable);

/* After its end: logs what was fetched, and does what --keep asks. False if that fails. */
bool inheritance_settle(struct task *task);
