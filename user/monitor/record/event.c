#include "user/monitor/record/event.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/record.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/details.h"

#define DEFAULT_PERIOD 100000
#define TIMER_EVENT    "cpu-clock"

/* With no PMU, a timer takes the place of cycles. */
static bool stand_in(struct counter_plan *plan, size_t index, struct error *err)
{
    const struct event *event = &plan->list.events[index];
    if (plan->cpu->pmu.source != ABI_SOURCE_TIMER || !event->canonical ||
        strcmp(event->canonical, "cycles") != 0)
        return true;
    monitor_note(event->rings_given ? "warning" : "info",
                 "there is no PMU, so a timer samples in place of %s%s", event->name,
                 event->rings_given ? ", and in every ring" : "");
    struct event_list timer = {0};
    const bool ok = events_parse(plan->catalog, TIMER_EVENT, &timer, err);
    if (ok) {
        const struct event cycles = *event;
        timer.events->period = cycles.period;
        plan->list.events[index] = *timer.events;
        *timer.events = cycles;
    }
    event_list_free(&timer);
    return ok;
}

enum status sampler_seat(struct counter_plan *plan, const struct job *job, struct error *err)
{
    for (size_t i = 0; i < plan->list.count; i++)
        if (!details_choose(job, plan->cpu, &plan->list.events[i], err) || !stand_in(plan, i, err))
            return STATUS_FAILED;
    if (!plan_seat(plan, plan->cpu->pmu.slots, err))
        return STATUS_REFUSED;
    if (plan->schedule.count <= 1 && plan->list.count <= SAMPLER_MOST_EVENTS)
        return STATUS_GOOD;
    fail(err, "these %zu events cannot all be sampled in one run: split them over several jobs",
         plan->list.count);
    return STATUS_REFUSED;
}

bool sampler_configure(struct sampler_config *config, const struct counter_plan *plan, size_t index,
                       const struct job *job, uint64_t period, struct error *err)
{
    const struct event *event = &plan->list.events[index];
    size_t round;
    if (event->unsupported)
        return fail(err, "%s is not supported: %s%s", event->name, event->unsupported,
                    plan->cpu->pmu.source == ABI_SOURCE_TIMER ? "; without -e, a timer samples"
                                                              : "");
    config->event = event->name;
    config->source = monitor_event_source(plan->cpu, event);
    config->counter = *plan_counter(plan, index, &round);
    /* With several events, only `period=` can tell them apart. */
    if (event->period && (!period || plan->list.count > 1))
        period = event->period;
    config->counter.period = period ? period : DEFAULT_PERIOD;
    if (job_has(job, &record_options.no_jitter))
        config->counter.flags |= ABI_COUNT_NO_JITTER;
    config->slots = event->wide ? EVENT_SLOT(config->counter.slot) : event->slots;
    return true;
}

enum status sampler_choose(struct sampler_config *config, const struct job *job, const char *event,
                           uint64_t period, struct error *err)
{
    const struct abi_cpu *cpu = monitor_cpu(job, err);
    struct counter_plan plan = {0};
    bool ok = cpu && plan_open(&plan, job, cpu, err);
    plan.sampled = true;
    ok = ok && plan_add(&plan, event ? event : "cycles", err) &&
         (plan.list.count == 1 || fail(err, "only one event can be sampled, not '%s'", event));
    enum status status = ok ? sampler_seat(&plan, job, err) : STATUS_REFUSED;
    if (status == STATUS_GOOD && !sampler_configure(config, &plan, 0, job, period, err))
        status = STATUS_FAILED;
    config->event = status == STATUS_GOOD ? xstrdup(config->event) : NULL;
    plan_close(&plan);
    return status;
}

static bool start_timer_beside(struct abi_counter *counter, uint64_t *count_before,
                               struct error *err)
{
    if (backend->counter_start(counter, err))
        return true;
    struct abi_count count;
    counter->flags |= ABI_COUNT_CARRY_ON;
    if (!backend->counter_read(counter->slot, ABI_ALL_CPUS, &count, err) ||
        !backend->counter_start(counter, err))
        return fail(err, "the job uses the timer otherwise");
    *count_before = count.value;
    return true;
}

/* The highest general counter first, since programs and constrained events want the others. */
static bool start_beside(struct sampler_config *config, struct task *task, uint64_t *count_before,
                         struct error *err)
{
    struct abi_counter *counter = &config->counter;
    counter->flags &= ~ABI_COUNT_CARRY_ON;
    *count_before = 0;
    if (counter->slot == ABI_SLOT_TIMER)
        return start_timer_beside(counter, count_before, err);
    fail(err, "the job leaves no counter for it");
    for (uint32_t i = 1; i <= ABI_SLOTS; i++) {
        counter->slot = (ABI_SLOT_FIXED - i) % ABI_SLOTS;
        if (config->slots & task->spawn.slots & EVENT_SLOT(counter->slot) &&
            backend->counter_start(counter, err)) {
            task->spawn.slots &= ~EVENT_SLOT(counter->slot);
            return true;
        }
    }
    counter->slot = 0;
    return false;
}

bool sampler_counter_start(struct sampler_config *config, struct task *task, uint64_t *count_before,
                           struct error *err)
{
    if (config->beside_job ? !start_beside(config, task, count_before, err)
                           : !backend->counter_start(&config->counter, err)) {
        task->refused |= !config->beside_job;
        return fail_within(err, "cannot sample %s", config->event);
    }
    if (config->counter.counts)
        return true;
    backend->counter_stop(config->counter.slot);
    return fail(err, "%s is not supported: %s", config->event, EVENT_NOT_MODELLED);
}

struct abi_count sampler_counter_stop(const struct sampler_config *config, struct task *task)
{
    struct abi_count count = {0};
    struct error err;
    if (!backend->counter_read(config->counter.slot, ABI_ALL_CPUS, &count, &err))
        monitor_note("warning", "the sampling counter's totals are missing: %s", err.text);

    struct abi_counter counting = config->counter;
    counting.period = 0;
    if (config->beside_job && counting.slot != ABI_SLOT_TIMER)
        task->spawn.slots |= EVENT_SLOT(counting.slot);
    if (counting.flags & ABI_COUNT_CARRY_ON)
        backend->counter_start(&counting, &err);
    else
        backend->counter_stop(counting.slot);
    return count;
}
