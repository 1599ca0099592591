/* What the timer, and a kick from another CPU, lead to. */
#pragma once

#include "kernel/arch.h"

void interrupt_from_timer(const struct registers *interrupted);

/* At the end of any interrupt but an overflow: whether to take the thread out of its task. */
bool interrupt_finish(void);
