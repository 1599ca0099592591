/* What a task writes: its output and its channel. */
#pragma once

#include "user/monitor/task/task.h"

void streams_open(struct task *task);

/* Logs or answers the chunks of the latest run. */
void streams_drain(struct task *task);

/* The reply for a task that is ABI_ASKING. It stays in place until the next is taken. */
struct abi_bytes streams_take_reply(struct task *task);

void streams_close(struct task *task);
