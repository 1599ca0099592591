/*
 * A task's signals. The kernel keeps only each thread's mask. Every signal begins in an upcall,
 * when all threads are parked, so it is delivered there and then by rewriting a thread's registers.
 */
#pragma once

#include "user/monitor/linux/handlers.h"

#define SIGNALS 64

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

/* Asks for ABI_UPCALL_ALARM at this time. */
void signals_set_alarm(uint64_t ns);
