/*
 * The line to the monitor. docs/api.md has the protocol.
 *
 * A request is one line, "VERB WORD...", and gets one line back: "ok WORD..." or "error SENTENCE".
 * A verb registers itself in the monitor with CHANNEL_VERB (user/monitor/task/task.h), and answers
 * through user/monitor/verbs/reply.h.
 */
#pragma once

#include <stdbool.h>

#include "lib/channel/wire.h"
#include "user/runtime/error.h"

/* False for a program that runs on Linux by itself. */
bool bmrt_has_monitor(void);

/* Returns what follows "ok ", which the caller frees, or fails with the monitor's sentence. */
__attribute__((format(printf, 1, 2))) char *bmrt_ask(const char *format, ...);
