#include "kernel/linux/threads.h"

#include <asm/signal.h>
#include <linux/futex.h>
#include <linux/sched.h>
#include <linux/time.h>

#include "kernel/linux/time.h"
#include "kernel/pmu/unwind.h"
#include "kernel/scheduler.h"

#define THREAD_FLAGS (CLONE_VM | CLONE_FILES | CLONE_THREAD)
#define UNBLOCKABLE  (BIT(SIGKILL - 1) | BIT(SIGSTOP - 1))

int64_t linux_clone(uint64_t flags, uint64_t sp, uint64_t parent_id, uint64_t fourth,
                    uint64_t fifth)
{
    const struct thread *const parent = current_thread();
    const uint64_t tls = CLONE_TLS_IS_LAST ? fifth : fourth;
    const uint64_t child_id = CLONE_TLS_IS_LAST ? fourth : fifth;
    if (parent->task != &job || (flags & THREAD_FLAGS) != THREAD_FLAGS)
        return CALL_ASKS; /* which refuses a child process by name */
    if (flags & CLONE_SETTLS && tls >= USER_END)
        return -EPERM;
    struct thread *const child = thread_new();
    if (!child)
        return -EAGAIN;
    unwind_expect_threads();
    child->name = parent->name;
    child->blocked_signals = parent->blocked_signals;
    child->clear_id_address = flags & CLONE_CHILD_CLEARTID ? child_id : 0;
    memcpy(child->affinity, parent->affinity, sizeof child->affinity);
    arch_context_fork(&child->context, sp, flags & CLONE_SETTLS ? &tls : NULL);
    thread_make_ready(child); /* it cannot run while we hold the lock */
    if (flags & CLONE_PARENT_SETTID)
        put(parent_id, &child->id, sizeof child->id);
    if (flags & CLONE_CHILD_SETTID)
        put(child_id, &child->id, sizeof child->id);
    return child->id;
}

int64_t linux_exit_group(uint32_t status)
{
    if (current_task() == &monitor)
        panic("the monitor exited with status %u", status);
    job_end(ABI_EXITED, status & 0xff, registers_ip(&current_thread()->context.registers));
    return CALL_WAITS;
}

int64_t linux_exit(uint32_t status)
{
    struct thread *const thread = current_thread();
    if (thread->task == &monitor || job.living == 1)
        return linux_exit_group(status);
    const bool cleared = thread->clear_id_address &&
                         put(thread->clear_id_address, &(uint32_t){0}, sizeof(uint32_t)) == 0;
    thread_end(thread);
    if (cleared && thread->clear_id_address % sizeof(uint32_t) == 0)
        threads_wake(thread->clear_id_address, ALL_BITS, 1);
    return CALL_WAITS;
}

static int64_t futex_check(uint64_t address, uint32_t expected)
{
    const uint32_t *const word = space_reach(&job.space, address, MAP_READ);
    return !word ? -EFAULT : LOAD(*word) != expected ? -EAGAIN : 0;
}

static int64_t futex_wait(uint64_t address, uint32_t operation, uint32_t expected, uint64_t timeout,
                          uint32_t bits)
{
    struct thread *const thread = current_thread();
    if (thread->wait.again)
        return thread->wait.timed_out ? -ETIMEDOUT : 0;
    thread->wait.deadline = NEVER;
    const uint32_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    const bool absolute = (operation & (uint32_t)FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
    return (timeout ? time_set_deadline(clock, absolute, timeout) : 0)
               ?: futex_check(address, expected) ?: thread_wait(thread, address, bits, true);
}

int64_t linux_futex(uint64_t address, uint32_t operation, uint32_t value, uint64_t timeout,
                    uint64_t other, uint32_t third)
{
    (void)other;
    const uint32_t command = operation & (uint32_t)FUTEX_CMD_MASK;
    const bool has_bits = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
    const uint32_t bits = has_bits ? third : FUTEX_BITSET_MATCH_ANY;
    if (address % sizeof value || !bits)
        return -EINVAL;
    if (current_task() == &monitor)
        return 0; /* it has one thread, and only ever wakes */
    switch (command) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        return futex_wait(address, operation, value, timeout, bits);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        return threads_wake(address, bits, value ?: 1);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        /* Waiters must allow for waking early, so waking them all will do. */
        return (command == FUTEX_CMP_REQUEUE ? futex_check(address, third) : 0)
                   ?: threads_wake(address, bits, UINT32_MAX);
    default:
        return CALL_ASKS;
    }
}

int64_t linux_sched_yield(void)
{
    struct cpu *const cpu = this_cpu();
    if (job_thread(cpu) && cpu->ready_count > 1) {
        cpu->turn_end = 0;
        cpu->look = true;
    }
    spin_pause();
    return 0;
}

int64_t linux_set_tid_address(uint64_t address)
{
    current_thread()->clear_id_address = address;
    return linux_gettid();
}

int64_t linux_gettid(void)
{
    return current_thread()->id;
}

int64_t linux_getcpu(uint64_t cpu_address, uint64_t node_address)
{
    return (cpu_address ? put(cpu_address, &this_cpu()->index, sizeof(uint32_t)) : 0)
               ?: node_address ? put(node_address, &(uint32_t){0}, sizeof(uint32_t))
                               : 0;
}

int64_t linux_sigprocmask(uint32_t how, uint64_t set_address, uint64_t old_address, uint64_t size)
{
    struct thread *const thread = current_thread();
    const uint64_t old = thread->blocked_signals;
    uint64_t set = old;
    if (size != sizeof set || (set_address && how > SIG_SETMASK))
        return -EINVAL;
    if (set_address && !copy_in(&set, set_address, sizeof set))
        return -EFAULT;
    if (set_address && how != SIG_SETMASK)
        set = how == SIG_BLOCK ? old | set : old & ~set;
    thread->blocked_signals = set & ~UNBLOCKABLE;
    const int64_t status = old_address ? put(old_address, &old, sizeof old) : 0;
    /* The call is done: the monitor only answers 0, and delivers what may now come. */
    return status ?: old & ~set & job.watch.pending_signals ? CALL_ASKS : 0;
}
