/* A task's calls act on its own thread, and the monitor's on every thread of the job. */
#include "kernel/pmu/counter_calls.h"

#include "kernel/pmu/endpoint.h"
#include "kernel/pmu/thread_counters.h"
#include "kernel/syscall.h"

#define RINGS (ABI_COUNT_USER | ABI_COUNT_KERNEL | ABI_COUNT_HYPERVISOR)

/*
 * Jitter halves these at worst. What is left must outlast the way back from the handler, for a
 * counter that counts it; the other only has to outlast the skid.
 */
#define SHORTEST_USER_PERIOD   64
#define SHORTEST_KERNEL_PERIOD 1000
#define SHORTEST_TIMER_NS      5000
#define LONGEST_TIMER_NS       (NS_PER_S / 2)

static bool from_monitor(void)
{
    return current_task() == &monitor;
}

/* The CPU whose counters the caller speaks of. */
static struct cpu *subject(void)
{
    return from_monitor() ? cpus[job.spawn.cpu] : this_cpu();
}

static int64_t check_period(uint64_t period, uint64_t shortest, uint64_t longest, const char *unit)
{
    if (period && period < shortest)
        return refuse(ERANGE, "a period of %lu is too short to make progress: use %lu%s or more",
                      period, shortest, unit);
    if (period > longest)
        return refuse(ERANGE, "a period of %lu is too long: use %lu%s or less", period, longest,
                      unit);
    return 0;
}

static int64_t check(const struct cpu *cpu, struct abi_counter *config)
{
    const struct abi_pmu *const pmu = &cpu->info.pmu;
    const struct pmu_ops *const ops = cpu->counters.ops;
    const uint32_t slot = config->slot;
    if (slot >= ABI_SLOTS)
        return refuse(EINVAL, "there is no counter %u", slot);
    const bool carries_on = config->flags & ABI_COUNT_CARRY_ON && slot == ABI_SLOT_TIMER &&
                            from_monitor() && cpu->counters.shared & BIT(slot);
    if (config->flags & ~(RINGS | ABI_COUNT_NO_JITTER | ABI_COUNT_CARRY_ON | ABI_COUNT_ANY_CORE |
                          ABI_COUNT_DETAILS))
        return refuse(EINVAL, "unknown flags 0x%x", config->flags);
    if (config->flags & ABI_COUNT_DETAILS &&
        (slot == ABI_SLOT_TIMER || !ops || !ops->sample || !config->period))
        return refuse(EOPNOTSUPP,
                      "precise samples and branch records need a sampling counter of an x86 PMU");
    if (carries_on ? config->period && cpu->counters.slot[slot].config.period
                   : cpu->counters.active & BIT(slot))
        return refuse(EBUSY, "counter %u is in use: stop it first, or take another", slot);
    if (slot == ABI_SLOT_TIMER) {
        config->reader = 0;
        config->width_bits = 64;
        config->counts = true;
        return check_period(config->period, SHORTEST_TIMER_NS, LONGEST_TIMER_NS, " ns");
    }

    if (!ops)
        return refuse(ENODEV, "no PMU: %s", pmu->why_not);
    if (pmu->reserved & BIT(slot))
        return refuse(EBUSY, "counter %u is reserved: boot with pmu=force to take the firmware's",
                      slot);
    if (!(pmu->slots & BIT(slot)))
        return refuse(ENOENT, "%s has no %scounter %u", pmu->name,
                      slot >= ABI_SLOT_FIXED ? "fixed " : "", slot % ABI_SLOT_FIXED);
    if (!(config->flags & RINGS))
        return refuse(EINVAL, "the counter counts in no ring: choose user, kernel or both");
    const int64_t status = ops->check(cpu, config, cpu->counters.active);
    if (status < 0)
        return status;
    /* Jitter adds up to a half, and the sum must leave the top bit set. */
    const uint64_t longest = min(ops->longest_period, low_bits(config->width_bits - 1)) / 3 * 2;
    const uint64_t shortest = max(
        (config->flags & RINGS) == ABI_COUNT_USER ? SHORTEST_USER_PERIOD : SHORTEST_KERNEL_PERIOD,
        ops->shortest_period ? ops->shortest_period(cpu, config) : 0);
    return check_period(config->period, shortest, longest, "");
}

/* Installs a counter for the whole job. */
static void share(const struct abi_counter *config, struct ring *ring)
{
    FOR_EACH_CPU (cpu) {
        struct abi_counter own = *config;
        if (!counter_fits(config, subject(), cpu) || check(cpu, &own) < 0)
            continue;
        counters_install(cpu, &own, ring ? ring_beside(ring, cpu->index) : NULL);
        cpu->counters.shared |= BIT(config->slot);
    }
}

void counters_prepare(void)
{
    FOR_EACH_CPU (cpu) {
        counters_remove(cpu, UINT64_MAX);
        memset(cpu->counters.slot, 0, sizeof cpu->counters.slot);
        cpu->counters.seed = cpu->index; /* so that a run can be repeated */
    }
}

static int64_t check_task(void)
{
    return job.exists ? 0 : refuse(ESRCH, "there is no task to count");
}

/* A thread's own counters linger on the CPU that it last ran on, in case it is the next there. */
static int64_t check_unused(uint32_t slot)
{
    FOR_EACH_THREAD (thread)
        if (slot < ABI_SLOTS && thread->state != THREAD_ENDED && thread->counters.own & BIT(slot))
            return refuse(EBUSY, "counter %u is in use by thread %u", slot, thread->id);
    FOR_EACH_CPU (cpu) {
        counters_remove(cpu, cpu->counters.active & ~cpu->counters.shared);
        cpu->counted = 0;
    }
    return 0;
}

int64_t counter_start(uint64_t config_address)
{
    struct abi_counter config;
    struct ring *ring = NULL;
    if (!copy_in(&config, config_address, sizeof config))
        return bad_address();
    const int64_t status = check_task() ?: (from_monitor() ? check_unused(config.slot) : 0) ?: check(subject(), &config)
                                        ?: put(config_address, &config, sizeof config);
    if (status < 0)
        return status;
    const bool guards = from_monitor() && config.endpoint == ABI_NO_ENDPOINT;
    if (config.period && !guards && !(ring = endpoint_ring(config.endpoint, subject()->index)))
        return refuse(EBADF, "there is no endpoint %u to sample into", config.endpoint);

    counters_hold();
    if (from_monitor()) {
        FOR_EACH_THREAD (thread)
            if (!(config.flags & ABI_COUNT_CARRY_ON))
                thread->counters.slot[config.slot] = (struct counter){0};
        share(&config, ring);
    } else {
        counters_install(this_cpu(), &config, ring);
        counters_keep_own(this_cpu());
    }
    counters_carry_on();
    return 0;
}

/* A task may stop and write only the counters that it started itself. */
static int64_t check_own(uint64_t slot)
{
    const struct counters *const set = &subject()->counters;
    if (slot >= ABI_SLOTS || !(set->active & BIT(slot)))
        return refuse(ENOENT, "counter %lu is not started", slot);
    if (!from_monitor() && set->shared & BIT(slot))
        return refuse(EPERM, "counter %lu is the monitor's", slot);
    return 0;
}

int64_t counter_stop(uint64_t slot)
{
    const int64_t status = check_task() ?: check_own(slot);
    if (status < 0)
        return status;
    counters_hold();
    FOR_EACH_CPU (cpu)
        if (from_monitor() ? cpu->counters.shared & BIT(slot) : cpu == this_cpu())
            counters_remove(cpu, BIT(slot));
    if (!from_monitor())
        counters_keep_own(this_cpu());
    counters_carry_on();
    return 0;
}

static bool add_count(struct abi_count *count, const struct counter *counter)
{
    count->value += counter->total;
    count->overflows += counter->overflows;
    return counter->mask;
}

int64_t counter_read(uint64_t slot, uint64_t which, uint64_t count_address)
{
    struct abi_count count = {0};
    struct thread *const thread = !from_monitor() ? current_thread()
                                  : which == ABI_THREAD((uint32_t)which)
                                      ? thread_find((uint32_t)which)
                                      : NULL;
    if (slot >= ABI_SLOTS || (!thread && which != ABI_ALL_CPUS && which >= cpu_count))
        return refuse(EINVAL, "there is no counter %lu on that CPU or thread", slot);

    bool started = false;
    counters_hold();
    if (thread) {
        thread->kept |= from_monitor();
        started = add_count(&count, &thread->counters.slot[slot]) ||
                  subject()->counters.shared & BIT(slot);
    } else {
        FOR_EACH_CPU (cpu)
            if (which == ABI_ALL_CPUS || which == cpu->index)
                started |= add_count(&count, &cpu->counters.slot[slot]);
    }
    counters_carry_on();
    if (!started)
        return refuse(ENOENT, "counter %lu was never started there", slot);
    if (slot == ABI_SLOT_TIMER)
        count.value = clock_to_ns(count.value);
    return put(count_address, &count, sizeof count);
}

int64_t counter_write(uint64_t slot, uint64_t value)
{
    struct cpu *const cpu = this_cpu();
    const int64_t status = from_monitor() ? refuse(EPERM, "only tasks write") : check_own(slot);
    if (status < 0)
        return status;
    struct counter *const counter = &cpu->counters.slot[slot];
    if (counter->config.period || slot == ABI_SLOT_TIMER)
        return refuse(EINVAL, "a sampling counter or the timer cannot be written");

    counters_hold();
    const bool written = value <= counter->mask && cpu->counters.ops->write(cpu, slot, value);
    if (written)
        counter->total = counter->last = value;
    counters_carry_on();
    return written ? 0 : refuse(ERANGE, "counter %lu cannot be set to 0x%lx", slot, value);
}

bool counters_feed(const struct ring *ring, uint32_t cpu)
{
    const struct counters *const set = &cpus[cpu]->counters;
    FOR_EACH_BIT (slot, set->shared)
        if (set->slot[slot].ring == ring)
            return true;
    FOR_EACH_THREAD (thread)
        FOR_EACH_BIT (slot, thread->state == THREAD_ENDED ? 0 : thread->counters.own)
            if (thread->counters.slot[slot].ring == ring)
                return true;
    return false;
}
