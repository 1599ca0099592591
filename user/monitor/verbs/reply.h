/* A verb answers each request with exactly one of these. lib/channel/wire.h reads and writes its
 * words. */
#pragma once

#include "lib/channel/wire.h"
#include "user/monitor/task/task.h"

/* `words` is empty, or has a space before each word, as wire_put() leaves them. */
void reply_ok(struct task *task, const char *words);

__attribute__((format(printf, 2, 3))) void reply_error(struct task *task, const char *format, ...);
