/* The plans of the counters that tasks start for themselves. */
#pragma once

#include "user/monitor/core/plan.h"

/* The log's source for what a task has counted under that name. */
const char *task_event_source(uint32_t cpu, const char *name);

/* A job that tells its tasks to ask for `text` lends them its own plan, seated on all its CPU's
 * slots. Plans then outlast each task, until the job forgets them. */
void task_plans_offer(const struct counter_plan *plan, const char *text);
void task_plans_forget(void);
