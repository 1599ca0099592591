#pragma once

#include "kernel/base.h"

/* Loads the monitor from the image, and runs it on this stack. */
noreturn void monitor_start(void);
