/*
 * A task's signals. The kernel keeps only each thread's mask. Every signal begins in an upcall,
 * when all threads are parked, so it is delivered there and then by rewriting a thread's registers.
 */
#pragma once

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/frame.h"

#define SIGNALS 64

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define UNBLOCKABLE        (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

/* Each signal that is sent adds one to this, and wakes the threads that wait with that bit. */
extern uint64_t signals_sent;
#define SIGNALS_WAKE_BIT UINT64_C(1)

void signals_reset(void);

/* After each upcall: runs the handlers that may now run. */
void signals_deliver(void);

/* Makes it pending, for one thread or with 0 for any. False if too many are. */
bool signal_send(uint32_t thread, const siginfo_t *info);

/* As if from kill(). */
siginfo_t signal_from_self(int number, int code);

/* Those that are pending for the thread. */
uint64_t signals_pending(uint32_t thread);

/* Takes the first of those that is in the set. */
bool signal_take(uint32_t thread, uint64_t set, siginfo_t *info);

/* The pending signal of that POSIX timer, or NULL. */
siginfo_t *signal_of_timer(int id);

/* Returns the old action, and sets the new one unless that is NULL. */
struct signal_action signal_exchange_action(int number, const struct signal_action *action);

/* As sigaltstack. `stack` may be NULL. */
int signal_exchange_stack(uint32_t thread, const stack_t *stack, stack_t *old);

/* Has the caller wait, as ABI_WAIT does, and returns CALL_LATER or an error. If `mask_address` is
 * not 0, that mask holds until the call is interrupted or signals_end_wait(). */
int64_t signals_wait(const struct call *call, uint64_t mask_address, uint64_t bits,
                     uint64_t deadline_ns, uint64_t wake_ns);
void signals_end_wait(const struct call *call);

/* Asks for ABI_UPCALL_ALARM at this time. */
void signals_set_alarm(uint64_t ns);
