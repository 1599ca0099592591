/* Tells how a task ended. */
#pragma once

#include "user/monitor/task/task.h"

/* Logs the `exit` record, and a note if it ended badly. Returns whether it ended well. */
bool task_log_exit(const struct task *task);
