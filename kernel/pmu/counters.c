#include "kernel/pmu/counters.h"

#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/pmu/sampler.h"
#include "kernel/task.h"

#define TIMER BIT(ABI_SLOT_TIMER)

/* No core counts 32 events a nanosecond for long. */
#define MOST_EVENTS_PER_NS 32

void counters_install(struct cpu *cpu, const struct abi_counter *config, struct ring *ring)
{
    struct counters *const set = &cpu->counters;
    struct counter *const counter = &set->slot[config->slot];
    const bool timer = config->slot == ABI_SLOT_TIMER;
    const uint64_t period = timer ? clock_from_ns(config->period) : config->period;
    /* Drawn from a range one period wide, a sample can fall anywhere in a loop of that length. */
    const uint64_t half = config->flags & ABI_COUNT_NO_JITTER ? 0 : period / 2;
    const uint64_t total = set->active & BIT(config->slot) ? counter->total : 0; /* carried on */
    *counter = (struct counter){
        .config = *config,
        .total = total,
        .mask = low_bits(config->width_bits),
        .least = period - half,
        .spread = half ? 2 * half + 1 : 0,
        .ring = ring,
    };
    set->active |= BIT(config->slot);
    if (timer)
        set->timer_due = period ? total + counter_next_period(set, counter) : NEVER;
    else if (period)
        set->sampling |= BIT(config->slot);
}

void counters_remove(struct cpu *cpu, uint64_t slots)
{
    struct counters *const set = &cpu->counters;
    set->stale |= set->loaded & slots;
    set->active &= ~slots;
    set->sampling &= ~slots;
    set->shared &= ~slots;
}

static void add_up(struct counter *counter, uint64_t value)
{
    counter->total += (value - counter->last) & counter->mask;
    counter->last = value;
}

static void read_and_add_up(struct cpu *cpu, struct counter *counter)
{
    const struct pmu_ops *const ops = cpu->counters.ops;
    add_up(counter, ops->read && !counter->config.period
                        ? ops->read(cpu, &counter->config)
                        : counter_hardware_read(counter->config.reader));
}

/*
 * The events until the next sample. The `late` ones that have passed since the overflow count
 * towards it, but leave the task some way to go.
 */
static uint64_t next_wait(struct cpu *cpu, struct counter *counter, uint64_t late)
{
    const uint64_t period = counter_next_period(&cpu->counters, counter);
    const uint64_t credit = min(late, period - counter->least / 2);
    counter->owed = late - credit;
    return period - credit;
}

static void reload(struct cpu *cpu, struct counter *counter, uint64_t late)
{
    counter->last = -next_wait(cpu, counter, late) & counter->mask;
    cpu->counters.ops->write(cpu, counter->config.slot, counter->last);
}

/* Whole periods within `late` are lost overflows. Returns the rest of it. */
static uint64_t sample(struct cpu *cpu, struct counter *counter, uint64_t late,
                       const struct registers *interrupted)
{
    if (!counter->ring) {
        counter->overflows++;
        job_check_deadline(interrupted);
        return 0;
    }
    if (UNLIKELY(counter->config.flags & ABI_COUNT_DETAILS)) {
        cpu->counters.ops->sample(cpu, counter, interrupted);
    } else {
        counter->overflows++;
        sampler_put(counter, interrupted, registers_ip(interrupted), NULL, 0);
    }
    const uint64_t period = counter->least + counter->spread / 2;
    counter->overflows += late / period;
    sampler_lose(counter, late / period);
    return late % period;
}

/* One interrupt may stand for several overflows, or for one that was already served. */
static void serve_overflows(struct cpu *cpu, const struct registers *interrupted)
{
    struct counters *const set = &cpu->counters;
    uint64_t served = 0;
    FOR_EACH_BIT (slot, set->sampling) {
        struct counter *const counter = &set->slot[slot];
        if (UNLIKELY(counter->config.flags & ABI_COUNT_PRECISE)) {
            set->ops->sample(cpu, counter, interrupted);
            read_and_add_up(cpu, counter);
            continue;
        }
        const uint64_t value = counter_hardware_read(counter->config.reader) & counter->mask;
        const uint64_t late = (value + counter->owed) & counter->mask;
        if (late > counter->mask / 2)
            continue;
        add_up(counter, value);
        reload(cpu, counter, sample(cpu, counter, late, interrupted));
        served |= BIT(slot);
    }
    set->ops->acknowledge(cpu, served);
}

void counters_overflow(struct cpu *cpu, const struct registers *interrupted)
{
    struct counters *const set = &cpu->counters;
    if (!set->ops)
        return;
    if (!LOAD(set->running)) {
        /* counters_pause takes the sample. A status left set could interrupt again at once. */
        set->ops->acknowledge(cpu, set->loaded);
        return;
    }
    if (set->in_handler)
        set->ops->stop(cpu, set->loaded);
    arch_shortcut_end(cpu);
    serve_overflows(cpu, interrupted);
    arch_shortcut_begin(cpu);
    if (set->in_handler)
        set->ops->start(cpu, set->loaded);
}

static void release_stale(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    FOR_EACH_BIT (slot, set->stale)
        set->ops->release(cpu, slot);
    set->loaded &= ~set->stale;
    set->stale = 0;
}

void counters_load(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    release_stale(cpu);
    FOR_EACH_BIT (slot, set->active & ~set->loaded & ~TIMER) {
        struct counter *const counter = &set->slot[slot];
        set->ops->program(cpu, &counter->config);
        if (counter->config.period)
            reload(cpu, counter, 0);
        else
            set->ops->write(cpu, slot, counter->last = 0);
        set->loaded |= BIT(slot);
    }
}

static void add_up_counting(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    uint64_t narrowest = UINT64_MAX;
    FOR_EACH_BIT (slot, set->loaded & ~set->sampling) {
        read_and_add_up(cpu, &set->slot[slot]);
        narrowest = min(narrowest, set->slot[slot].mask);
    }
    set->sum_tick = narrowest == UINT64_MAX ? NEVER : clock_after(narrowest / MOST_EVENTS_PER_NS);
}

static uint64_t next_tick(const struct cpu *cpu)
{
    const struct counters *const set = &cpu->counters;
    const struct counter *const timer = &set->slot[ABI_SLOT_TIMER];
    if (!set->running)
        return NEVER;
    if (!(set->active & TIMER) || set->timer_due == NEVER)
        return set->sum_tick;
    return min(set->sum_tick, timer->last + set->timer_due - min(timer->total, set->timer_due));
}

void counters_resume(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    counters_load(cpu);
    add_up_counting(cpu);
    set->in_handler = false;
    FOR_EACH_BIT (slot, set->loaded)
        if (set->slot[slot].config.flags &
            (ABI_COUNT_KERNEL | ABI_COUNT_HYPERVISOR | ABI_COUNT_DETAILS))
            set->in_handler = true;

    arch_shortcut_begin(cpu); /* before `running`, or a stray NMI would begin it in our midst */
    arch_activity(&set->resumed);
    set->slot[ABI_SLOT_TIMER].last = clock_ticks();
    STORE(set->running, true);
    clock_set(DUE_COUNTERS, next_tick(cpu));
    if (set->loaded)
        set->ops->start(cpu, set->loaded);
}

void counters_pause(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    STORE(set->running, false); /* first, or an overflow could start them again */
    arch_shortcut_end(cpu);
    if (set->loaded)
        set->ops->stop(cpu, set->loaded);
    if (set->active & TIMER)
        add_up(&set->slot[ABI_SLOT_TIMER], clock_ticks());

    struct abi_activity now;
    arch_activity(&now);
    cpu->activity.has = now.has & (cpu->activity.ticks ? cpu->activity.has : UINT64_MAX);
    cpu->activity.ticks += now.ticks - set->resumed.ticks;
    cpu->activity.smis += now.smis - set->resumed.smis;
    cpu->activity.actual += now.actual - set->resumed.actual;
    cpu->activity.nominal += now.nominal - set->resumed.nominal;

    if (set->sampling & set->loaded && cpu->current)
        serve_overflows(cpu, &cpu->current->context.registers);
    FOR_EACH_BIT (slot, set->loaded)
        read_and_add_up(cpu, &set->slot[slot]);
    clock_set(DUE_COUNTERS, next_tick(cpu));
}

void counters_release(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    counters_remove(cpu, set->active & ~set->shared);
    set->stale = set->loaded;
    release_stale(cpu);
}

static void tick_timer(struct cpu *cpu, const struct registers *interrupted)
{
    struct counters *const set = &cpu->counters;
    struct counter *const timer = &set->slot[ABI_SLOT_TIMER];
    add_up(timer, clock_ticks());
    if (timer->total < set->timer_due)
        return;
    const uint64_t late = timer->total - set->timer_due + timer->owed;
    set->timer_due = timer->total + next_wait(cpu, timer, sample(cpu, timer, late, interrupted));
}

void counters_tick(struct cpu *cpu, const struct registers *interrupted)
{
    struct counters *const set = &cpu->counters;
    if (!set->running)
        return;
    if (clock_ticks() >= set->sum_tick)
        add_up_counting(cpu);
    if (set->active & TIMER)
        tick_timer(cpu, interrupted);
    cpu->due[DUE_COUNTERS] = next_tick(cpu); /* the caller sets the timer */
}
