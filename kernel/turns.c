#include "kernel/turns.h"

#include "kernel/deadline.h"
#include "kernel/faults.h"
#include "kernel/pmu/registers.h"
#include "kernel/pmu/thread_counters.h"
#include "kernel/scheduler.h"

#define HARD_KICK_NS 10000000

/* CPU 0 has two stacks: the monitor's, and a worker's like every other CPU's. */
static void *monitor_stack, *worker_stack;

static bool locked;
static _Atomic uint32_t running; /* CPUs that are neither parked nor idle */
static _Atomic uint32_t in_call; /* CPUs that are parked in the middle of a call */

static noreturn void worker(void);

static bool monitor_may_run(void)
{
    if (!job_has_ended())
        return (LOAD(job.stop) || (LOAD(job.asks) && !in_call)) && !running;
    FOR_EACH_CPU (cpu)
        if (LOAD(cpu->joined))
            return false;
    return true;
}

/* CPU 0 decides when it is the monitor's turn, so it must hear of each change. */
static void tell_cpu_0(void)
{
    if (this_cpu()->index != 0 && job_must_park())
        arch_kick(cpus[0]);
}

static void idle(const struct cpu *cpu)
{
    if (cpu->index == 0 && (job.parked || monitor_may_run())) {
        arch_switch(&worker_stack, monitor_stack);
        return;
    }
    if (cpu->index == 0 && job_has_ended() && job.privileged) {
        job_kick_others(arch_kick_hard); /* it may have turned interrupts off */
        clock_set(DUE_THREADS, clock_after(HARD_KICK_NS));
    }
    wait_for_interrupt();
}

static void resume(struct cpu *cpu, struct thread *thread)
{
    STORE(cpu->current, thread); /* first: see hook_space_changed */
    if (SWAP(cpu->stale_translations, false))
        arch_space_load(job.space.root);
    cpu->used = true;
    arch_context_load(&thread->context);
    counters_enter(cpu);
}

static void suspend(struct cpu *cpu)
{
    counters_leave(cpu);
    arch_context_save(&cpu->current->context);
    STORE(cpu->current, NULL);
}

/* Tidies up after the job, and drops whatever call the CPU was in. */
static noreturn void leave_job(struct cpu *cpu)
{
    void *unused;
    if (job.privileged)
        arch_cpu_repair();
    arch_space_load(kernel_space.root);
    counters_release(cpu);
    registers_restore(cpu);
    STORE(cpu->joined, false);
    tell_cpu_0();
    arch_begin(&unused, cpu->worker_stack + COUNT(cpu->worker_stack), worker);
    __builtin_unreachable();
}

/* A call that was cut short must end before an upcall, so it heeds only `stop`. */
static bool may_run(bool has_call)
{
    return !LOAD(job.parked) && !LOAD(job.stop) && (has_call || !LOAD(job.asks));
}

static void await_turn(struct cpu *cpu, bool has_call)
{
    for (;; idle(cpu)) {
        if (!LOAD(cpu->joined))
            continue;
        if (job_has_ended())
            leave_job(cpu);
        if (!may_run(has_call))
            continue;
        /* Count first and look again, so that the monitor never starts beside us. */
        running++;
        if (may_run(has_call))
            break;
        running--;
        tell_cpu_0();
    }
    cpu->look = true;
    clock_set(DUE_RESET, deadline_next_tick()); /* the monitor may have put it off */
}

static void stop_running(void)
{
    if (job_must_park())
        clock_set(DUE_THREADS, NEVER);
    running--;
    tell_cpu_0();
}

static __attribute__((noinline)) void park_in_call(struct cpu *cpu)
{
    struct thread *const thread = cpu->current;
    const bool counting = cpu->counters.running;
    interrupts_off();
    if (thread)
        suspend(cpu);
    in_call++;
    stop_running();
    await_turn(cpu, true);
    in_call--;
    if (thread)
        resume(cpu, thread);
    if (thread && !counting)
        counters_leave(cpu);
    interrupts_on();
}

void hook_long_call(void)
{
    if (UNLIKELY(LOAD(job.stop)) && !job.parked)
        park_in_call(this_cpu());
}

/* Under the lock, so that no other CPU takes up a thread whose state is still in this one. */
static void switch_threads(struct cpu *cpu, const void *run_frame)
{
    struct thread *const old = cpu->current, *const new =
                                                 job_must_park() ? NULL : scheduler_choose(cpu);
    if (old == new)
        return;
    if (old) {
        suspend(cpu);
        if (old->state == THREAD_ENDED && !old->kept)
            thread_free(old);
    }
    if (new) {
        new->run_frame = run_frame;
        resume(cpu, new);
    }
}

/* Linux has no such lock, so the wait for it is not the thread's work, and is not counted. */
static __attribute__((noinline)) void await_lock(void)
{
    counters_hold();
    interrupts_on();
    while (LOAD(locked) || SWAP(locked, true)) {
        hook_long_call(); /* the holder may be parked */
        spin_pause();
    }
    counters_carry_on();
}

/* Returns when the CPU must park, or has no thread to run. */
static __attribute__((noinline)) void run_threads(struct cpu *cpu)
{
    for (struct thread *thread = NULL;;) {
        interrupts_on();
        if (UNLIKELY(SWAP(locked, true)))
            await_lock();
        if (thread && thread->calling)
            hook_call(thread);
        else if (thread && thread->fault.cause)
            fault_serve(thread);
        interrupts_off();
        if (UNLIKELY(LOAD(cpu->look) || job_must_park()))
            switch_threads(cpu, __builtin_frame_address(0));
        __atomic_store_n(&locked, false, __ATOMIC_RELEASE);

        thread = cpu->current;
        if (!thread)
            return;
        if (thread->calling)
            continue;
        thread->in_kernel = false;
        thread->calling = arch_enter(&thread->context);
        thread->in_kernel = true;
        /* With interrupts still off, since a privileged task may have wrecked their tables. */
        if (!thread->calling && job_has_ended())
            park_in_call(cpu);
    }
}

static noreturn void worker(void)
{
    for (struct cpu *const cpu = this_cpu();;) {
        await_turn(cpu, false);
        run_threads(cpu);
        const bool parks = job_must_park() || LOAD(cpu->look);
        stop_running();
        if (!parks)
            idle(cpu);
    }
}

void worker_start(void)
{
    struct cpu *const cpu = this_cpu();
    void *unused;
    clock_set(DUE_RESET, deadline_next_tick());
    arch_begin(cpu->index == 0 ? &monitor_stack : &unused,
               cpu->worker_stack + COUNT(cpu->worker_stack), worker);
}

bool job_take_turn(uint64_t until)
{
    struct cpu *const self = this_cpu();
    struct thread *const caller = self->current;
    interrupts_off();
    arch_context_save(&caller->context);
    self->current = NULL;
    FOR_EACH_CPU (cpu)
        cpu->stale_translations = true;

    job.origin = clock_ticks() - job.ticks;
    job.deadline = clock_add(job.origin, job.timeout);
    clock_set(DUE_JOB, job.ended ? NEVER : min(job.deadline, clock_add(job.origin, until)));
    STORE(job.stop, job.ended);
    STORE(job.parked, false);
    job_kick_others(arch_kick);
    arch_switch(&monitor_stack, worker_stack);
    STORE(job.parked, true);
    job.ticks = task_ticks(&job);
    job.deadline = NEVER;
    clock_set(DUE_JOB, NEVER);
    clock_set(DUE_THREADS, NEVER);
    if (job.ended)
        locked = false, running = in_call = 0;

    self->current = caller;
    arch_space_load(monitor.space.root);
    arch_context_load(&caller->context);
    interrupts_on();
    return LOAD(job.stop);
}

bool job_is_in_call(void)
{
    return in_call;
}
