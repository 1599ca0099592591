#include "kernel/pmu/thread_counters.h"

#include "kernel/pmu/endpoint.h"
#include "kernel/task.h"

bool counter_fits(const struct abi_counter *config, const struct cpu *own, const struct cpu *other)
{
    const bool alike = own->info.core_type == other->info.core_type &&
                       own->info.native_model == other->info.native_model;
    return alike || config->slot == ABI_SLOT_TIMER || config->flags & ABI_COUNT_ANY_CORE;
}

static void install_own(struct cpu *cpu, struct thread_counters *kept)
{
    const uint64_t usable = (cpu->info.pmu.slots | BIT(ABI_SLOT_TIMER)) & ~cpu->counters.shared;
    counters_remove(cpu, cpu->counters.active & ~cpu->counters.shared);
    FOR_EACH_BIT (slot, kept->own) {
        struct counter *const counter = &kept->slot[slot];
        if (!(usable & BIT(slot)) || !counter_fits(&counter->config, kept->cpu, cpu)) {
            counter->mask = 0; /* reading it now fails */
            continue;
        }
        if (counter->ring)
            counter->ring = ring_beside(counter->ring, cpu->index);
        counters_install(cpu, &counter->config, counter->ring);
    }
}

/* Gives the CPU's counters the values of a thread that did not run here last. */
static void hand_over(struct cpu *cpu, struct thread *thread)
{
    struct counters *const set = &cpu->counters;
    struct thread_counters *const kept = &thread->counters;
    install_own(cpu, kept);
    counters_load(cpu);
    FOR_EACH_BIT (slot, set->active & ~(set->shared & set->sampling)) {
        struct counter *const counter = &set->slot[slot];
        const bool own = !(set->shared & BIT(slot));
        const uint64_t last = counter->last;
        if (own)
            *counter = kept->slot[slot];
        const uint64_t value = own ? counter->last : kept->slot[slot].total & counter->mask;
        if (slot != ABI_SLOT_TIMER)
            counter->last = set->ops->write(cpu, slot, value) ? value : last;
        else if (own)
            set->timer_due = kept->timer_due;
    }
    if (kept->cpu && kept->cpu != cpu)
        COUNT_USAGE(thread, migrations);
    if (cpus[job.spawn.cpu]->counters.shared & ~set->shared)
        job.run.unlike_cpu = cpu->index + 1;
    kept->cpu = cpu;
    cpu->counted = thread->id;
}

void counters_enter(struct cpu *cpu)
{
    struct thread *const thread = cpu->current;
    if (cpu->counted != thread->id || thread->counters.cpu != cpu)
        hand_over(cpu, thread);
    /* counters_leave adds the CPU's totals again, so the thread gains what they have gained. */
    FOR_EACH_BIT (slot, cpu->counters.shared)
        thread->counters.slot[slot].total -= cpu->counters.slot[slot].total;
    counters_resume(cpu);
}

void counters_keep_own(struct cpu *cpu)
{
    const struct counters *const set = &cpu->counters;
    struct thread_counters *const kept = &cpu->current->counters;
    kept->own = set->active & ~set->shared;
    kept->timer_due = set->timer_due;
    FOR_EACH_BIT (slot, kept->own)
        kept->slot[slot] = set->slot[slot];
}

void counters_leave(struct cpu *cpu)
{
    struct thread *const thread = cpu->current;
    const uint64_t before = cpu->activity.ticks;
    if (!cpu->counters.running)
        return;
    counters_pause(cpu);
    thread->ticks += cpu->activity.ticks - before;
    ADD(job.cpu_ticks, cpu->activity.ticks - before);
    FOR_EACH_BIT (slot, cpu->counters.shared) {
        thread->counters.slot[slot].total += cpu->counters.slot[slot].total;
        thread->counters.slot[slot].mask = cpu->counters.slot[slot].mask;
    }
    counters_keep_own(cpu);
}

void counters_hold(void)
{
    interrupts_off();
    if (job_thread(this_cpu()))
        counters_leave(this_cpu());
}

void counters_carry_on(void)
{
    interrupts_off();
    if (job_thread(this_cpu()))
        counters_enter(this_cpu());
    interrupts_on();
}
