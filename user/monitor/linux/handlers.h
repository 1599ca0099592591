/* A thread's way into a signal's handler and back: its stacks and its masks. */
#pragma once

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/frame.h"

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define UNBLOCKABLE        (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

void handlers_reset(void);

/* Ends the task if there is no room for the frame. */
void handler_enter(struct abi_thread *thread, const struct signal_action *action,
                   const siginfo_t *info);

/* As sigaltstack. `stack` may be NULL. */
int signal_exchange_stack(uint32_t thread, const stack_t *stack, stack_t *old);

/* Has the caller wait, as ABI_WAIT does, and returns CALL_LATER or an error. If `mask_address` is
 * not 0, that mask holds until the call is interrupted or signals_end_wait(). */
int64_t signals_wait(const struct call *call, uint64_t mask_address, uint64_t bits,
                     uint64_t deadline_ns, uint64_t wake_ns);
void signals_end_wait(const struct call *call);
