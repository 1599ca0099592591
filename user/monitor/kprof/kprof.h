/* kprof: a histogram and a stream of backtraces, which watch whatever tasks run while they are on.
 */
#pragma once

#include "user/monitor/task/task.h"

/* Carries out a `kprof` job. `task` is the parked one that asked for it, or NULL between jobs. */
enum status kprof_control(const struct job *job, struct task *task, struct error *err);

/* Stops what is still on, and forgets the histogram. */
void kprof_close(void);
