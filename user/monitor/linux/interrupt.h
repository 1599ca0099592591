#pragma once

#include "abi.h"
#include "user/monitor/linux/frame.h"

/* Takes a thread out of its call before a handler runs, with the result that Linux would give. */
void interrupt_call(const struct abi_thread *thread, struct context *context, bool may_restart);
