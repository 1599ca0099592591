/* Linux's calls for threads: starting and ending them, futexes, and affinity. */
#include <asm/unistd.h>
#include <linux/futex.h>
#include <linux/sched.h>

#include "kernel/cpu.h"
#include "kernel/syscall.h"

#define THREAD_FLAGS (CLONE_VM | CLONE_FILES | CLONE_THREAD)

static bool set_has(const struct cpu_set *set, const struct cpu *cpu)
{
    return set->word[cpu->index / 64] & BIT(cpu->index % 64);
}

/* A free CPU of the set, if possible of the job's core type, whose events mean the same. */
static struct cpu *find_free(const struct cpu_set *set)
{
    const struct cpu *const first = cpus[job.spawn.cpu];
    for (;;) {
        struct cpu *found = NULL;
        bool changing = false;
        for (uint32_t i = 1; i <= cpu_count; i++) {
            struct cpu *const cpu = cpus[(first->index + i) % cpu_count];
            const enum thread_state state = LOAD(cpu->thread.state);
            changing |= state == THREAD_LEAVING;
            if (state != THREAD_FREE || !set_has(set, cpu))
                continue;
            if (cpu->info.core_type == first->info.core_type)
                return cpu;
            found = found ?: cpu;
        }
        /* A thread that was just joined may not have left its CPU yet. */
        if (!changing)
            return found;
        thread_checkpoint();
        spin_pause();
    }
}

static void warn_of_core_type(const struct cpu *cpu)
{
    const struct cpu *const first = cpus[job.spawn.cpu];
    if (cpu->info.core_type != first->info.core_type &&
        first->counters.shared & ~cpu->counters.shared)
        job_notice(NOTICE_CORE_TYPE,
                   "a thread runs on CPU %u, of another core type than CPU %u, where some events "
                   "are not counted",
                   cpu->index, first->index);
}

static int64_t clone(uint64_t flags, uint64_t sp, uint64_t parent_id, uint64_t child_id,
                     uint64_t tls)
{
    const struct thread *const parent = this_cpu()->current;
    if (parent->task != &job || (flags & THREAD_FLAGS) != THREAD_FLAGS)
        return -ENOSYS; /* there are no child processes */
    if (flags & CLONE_SETTLS && tls >= USER_END)
        return -EPERM;
    /* A thread cannot share its parent's CPU, so it looks beyond a parent that is pinned. */
    struct cpu_set all;
    memset(&all, 0xff, sizeof all);
    struct cpu *const cpu = find_free(&parent->affinity) ?: find_free(&all);
    if (!cpu) {
        job_notice(NOTICE_NO_CPU,
                   "a thread could not start: each needs a CPU of its own, and all %u are taken. "
                   "Raise --cpus, or start fewer threads",
                   cpu_count);
        return -EAGAIN;
    }
    warn_of_core_type(cpu);

    struct thread *const child = &cpu->thread;
    *child = (struct thread){
        .task = &job,
        .id = ++job.last_thread_id,
        .name = parent->name,
        .affinity = set_has(&parent->affinity, cpu) ? parent->affinity : all,
        .clear_id_address = flags & CLONE_CHILD_CLEARTID ? child_id : 0,
    };
    arch_context_fork(&child->context, sp, flags & CLONE_SETTLS ? &tls : NULL);
    if (flags & CLONE_PARENT_SETTID)
        put(parent_id, &child->id, sizeof child->id);
    if (flags & CLONE_CHILD_SETTID)
        put(child_id, &child->id, sizeof child->id);
    thread_launch(cpu);
    return child->id;
}

static int64_t futex_wake(uint64_t address, uint32_t most, uint32_t bits)
{
    uint32_t woken = 0;
    /* From the next CPU on, so that no waiter is always last. */
    for (uint32_t i = 1; i < cpu_count && woken < most; i++) {
        struct cpu *const cpu = cpus[(this_cpu()->index + i) % cpu_count];
        struct thread *const thread = &cpu->thread;
        if (thread->state == THREAD_LIVE && thread->futex_address == address &&
            thread->futex_bits & bits) {
            STORE(thread->futex_address, 0);
            arch_kick(cpu);
            woken++;
        }
    }
    return woken;
}

static int64_t futex_wait(uint64_t address, uint32_t expected, uint64_t timeout, bool absolute,
                          uint32_t bits)
{
    struct thread *const thread = this_cpu()->current;
    uint64_t tick = NEVER;
    const int64_t status = timeout ? time_read_deadline(timeout, absolute, &tick) : 0;
    const uint32_t *const word = space_peek(&thread->task->space, address, MAP_READ);
    if (status < 0 || !word)
        return status ?: -EFAULT;
    if (LOAD(*word) != expected)
        return -EAGAIN;
    thread->futex_address = address;
    thread->futex_bits = bits;
    const bool in_time = thread_sleep(tick, &thread->futex_address);
    return SWAP(thread->futex_address, 0) && !in_time ? -ETIMEDOUT : 0;
}

static int64_t futex(const uint64_t *arg)
{
    const uint32_t value = (uint32_t)arg[2], bits = (uint32_t)arg[5];
    if (arg[0] % sizeof value || !arg[0])
        return -EINVAL;
    switch ((int)arg[1] & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
        return futex_wait(arg[0], value, arg[3], false, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET:
        return futex_wait(arg[0], value, arg[3], true, bits);
    case FUTEX_WAKE:
        return futex_wake(arg[0], value, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
        return futex_wake(arg[0], value, bits);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        /* Waiters must allow for waking early, so waking them all will do. */
        return futex_wake(arg[0], UINT32_MAX, FUTEX_BITSET_MATCH_ANY);
    default:
        return -ENOSYS;
    }
}

static noreturn void exit_thread(uint32_t status, bool whole_task)
{
    const struct thread *const thread = this_cpu()->current;
    if (thread->task == &monitor)
        panic("the monitor exited with status %u", status);
    bool others = false;
    FOR_EACH_CPU (cpu)
        others |= cpu != this_cpu() && cpu->thread.state == THREAD_LIVE;
    if (whole_task || !others) {
        job_end(ABI_EXITED, status & 0xff, registers_ip(&thread->context.registers));
    } else if (thread->clear_id_address) {
        put(thread->clear_id_address, &(uint32_t){0}, sizeof(uint32_t));
        futex_wake(thread->clear_id_address, 1, FUTEX_BITSET_MATCH_ANY);
    }
    thread_exit();
}

static struct cpu *find_thread(uint32_t id)
{
    if (!id)
        return this_cpu();
    FOR_EACH_CPU (cpu)
        if (cpu->thread.state == THREAD_LIVE && cpu->thread.id == id)
            return cpu;
    return NULL;
}

/* Sends a thread to a free CPU. One other than the caller's has left when this returns. */
static void send(struct cpu *from, struct cpu *to)
{
    warn_of_core_type(to);
    to->thread.state = THREAD_CLAIMED;
    STORE(from->thread.destination, to);
    arch_kick(from);
    while (from != this_cpu() && LOAD(from->thread.destination))
        thread_sleep(0, NULL); /* only to let go of the lock */
}

static int64_t set_affinity(uint32_t id, uint64_t size, uint64_t address)
{
    struct cpu_set set = {0};
    if (!copy_in(&set, address, min(size, sizeof set)))
        return -EFAULT;
    if (current_task() != &job)
        return -EPERM;
    /* Each turn moves one thread, which lets go of the lock, so everything is looked at anew. */
    for (;;) {
        struct cpu *const home = find_thread(id);
        if (!home)
            return -ESRCH;
        if (home->thread.destination)
            return home == this_cpu() ? 0 : -EBUSY;
        struct cpu *from = home, *to = set_has(&set, home) ? home : find_free(&set);
        if (to)
            home->thread.affinity = set;
        if (to == home)
            return 0;
        /* Failing a free CPU, make room by moving a thread that may run elsewhere. */
        FOR_EACH_CPU (cpu)
            if (!to && cpu != this_cpu() && set_has(&set, cpu) && !cpu->thread.destination &&
                cpu->thread.state == THREAD_LIVE)
                to = find_free(&(from = cpu)->thread.affinity);
        if (!to)
            break;
        send(from, to);
    }
    job_notice(NOTICE_AFFINITY,
               "a thread could not be pinned: the CPUs that it asked for are taken or absent, and "
               "each thread needs its own. This machine has %u",
               cpu_count);
    return -EINVAL;
}

static int64_t get_affinity(uint32_t id, uint64_t size, uint64_t address)
{
    const struct cpu *const home = find_thread(id);
    const uint64_t bytes = align_up(cpu_count, 64) / 8;
    struct cpu_set set = {0};
    if (!home || size < bytes)
        return home ? -EINVAL : -ESRCH;
    FOR_EACH_CPU (cpu)
        if (set_has(id ? &home->thread.affinity : &home->current->affinity, cpu))
            set.word[cpu->index / 64] |= BIT(cpu->index % 64);
    return put(address, &set, bytes) ?: (int64_t)bytes;
}

int64_t thread_call(uint64_t number, const uint64_t *arg)
{
    struct cpu *const cpu = this_cpu();
    switch (number) {
    case __NR_clone:
        return clone(arg[0], arg[1], arg[2], arg[CLONE_CHILD_ID_ARG], arg[CLONE_TLS_ARG]);
    case __NR_exit:
    case __NR_exit_group:
        exit_thread((uint32_t)arg[0], number == __NR_exit_group);
    case __NR_futex:
        return futex(arg);
    case __NR_set_tid_address:
        cpu->current->clear_id_address = arg[0];
        return cpu->current->id;
    case __NR_gettid:
        return cpu->current->id;
    case __NR_sched_setaffinity:
        return set_affinity((uint32_t)arg[0], (uint32_t)arg[1], arg[2]);
    case __NR_sched_getaffinity:
        return get_affinity((uint32_t)arg[0], (uint32_t)arg[1], arg[2]);
    case __NR_sched_yield:
        spin_pause();
        return 0;
    case __NR_getcpu:
        return (arg[0] ? put(arg[0], &cpu->index, sizeof cpu->index) : 0)
                   ?: arg[1] ? put(arg[1], &(uint32_t){0}, sizeof(uint32_t))
                             : 0;
    default:
        return -ENOSYS;
    }
}
