#include "kernel/interrupts.h"

#include "kernel/deadline.h"
#include "kernel/task.h"

void interrupt_from_timer(const struct registers *interrupted)
{
    struct cpu *const cpu = this_cpu();
    const uint64_t now = clock_ticks();
    deadline_tick();
    cpu->due[DUE_RESET] = deadline_next_tick();
    counters_tick(cpu, interrupted);
    if (now >= cpu->due[DUE_THREADS]) {
        cpu->due[DUE_THREADS] = NEVER;
        cpu->look = true;
    }
    if (now >= cpu->due[DUE_JOB]) {
        /* The timeout stays due, since a task with interrupts off does not park. */
        cpu->due[DUE_JOB] = now < job.deadline ? job.deadline : NEVER;
        job_check_deadline(interrupted);
        threads_stop();
    }
    clock_arm();
}

bool interrupt_finish(void)
{
    struct cpu *const cpu = this_cpu();
    if (LOAD(cpu->errand)) {
        cpu->errand(cpu->errand_argument);
        STORE(cpu->errand, NULL);
    }
    const struct thread *const thread = job_thread(cpu);
    if (thread && LOAD(cpu->stale_translations)) {
        STORE(cpu->stale_translations, false);
        arch_space_load(job.space.root);
    }
    return thread && !thread->in_kernel && (LOAD(cpu->look) || job_must_park());
}

void hook_space_changed(const struct space *space)
{
    const struct cpu *const self = this_cpu();
    if (self->current && space == &self->current->task->space)
        arch_space_load(space->root);
    if (job.parked || job.run.threads == 1)
        return;
    /* A CPU with no thread now sees the flag when it resumes one. */
    FOR_EACH_CPU (cpu) {
        if (cpu != self && cpu->joined) {
            STORE(cpu->stale_translations, true);
            if (LOAD(cpu->current))
                arch_kick(cpu);
        }
    }
    FOR_EACH_CPU (cpu) {
        while (cpu != self && LOAD(cpu->stale_translations) && LOAD(cpu->current)) {
            hook_long_call();
            spin_pause();
        }
    }
}
