/*
 * The counters behind a task's perf events. Each runs for the whole job, and the kernel keeps its
 * total for each thread, so events of any threads that count the same share one.
 */
#pragma once

#include <linux/perf_event.h>

#include "lib/events/events.h"
#include "user/monitor/task/task.h"

/* The hardware event that `attr` describes, unsupported or not. False if it is malformed. */
bool seats_resolve(const struct task *task, const struct perf_event_attr *attr, struct event *event,
                   struct error *err);

/* Whether these could run at once, were the task counting nothing else. */
bool seats_suffice(const struct task *task, const struct event *const *events, size_t count);

/* A running counter for the event, or NULL: none is free, or the event is now unsupported. */
const struct abi_counter *seat_take(struct task *task, struct event *event);
void seat_leave(const struct abi_counter *counter);

void seats_forget(void); /* the task has ended */
