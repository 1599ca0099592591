/* The source of a task's files while the tool is on the serial line. */
#pragma once

#include "user/monitor/tree/source.h"

/* `serve` does a request of the tool's that comes before the answer. */
const struct source *asking_source(void (*serve)(const char *message, size_t size));
