#include "user/monitor/core/plan.h"

#include "lib/commands/stat.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/catalog.h"
#include "user/monitor/core/monitor.h"

bool plan_open(struct counter_plan *plan, const struct job *job, const struct abi_cpu *cpu,
               struct error *err)
{
    *plan = (struct counter_plan){.cpu = cpu, .catalog = job_catalog(job, cpu, err)};
    return plan->catalog != NULL;
}

void plan_close(struct counter_plan *plan)
{
    event_schedule_free(&plan->schedule);
    event_list_free(&plan->list);
    event_catalog_free(plan->catalog);
    plan->catalog = NULL;
}

bool plan_add(struct counter_plan *plan, const char *text, struct error *err)
{
    const size_t first = plan->list.count;
    if (!events_parse(plan->catalog, text, &plan->list, err))
        return false;
    for (size_t i = first; i < plan->list.count; i++) {
        struct event *event = &plan->list.events[i];
        if (!plan->sampled)
            event->precise = 0;
        else if (event->idle_term)
            monitor_note("warning", "%s: perf's %s has no effect here", event->name,
                         event->idle_term);
    }
    return true;
}

bool plan_add_named(struct counter_plan *plan, const struct job *job, struct error *err)
{
    for (const struct setting *names = NULL; (names = job_next(job, &stat_options.event, names));)
        if (!plan_add(plan, names->text, err))
            return false;
    return true;
}

bool plan_seat(struct counter_plan *plan, uint64_t free_slots, struct error *err)
{
    event_schedule_free(&plan->schedule);
    return events_schedule(&plan->list, free_slots, &plan->schedule, err);
}

const struct abi_counter *plan_counter(const struct counter_plan *plan, size_t event, size_t *round)
{
    for (*round = 0; *round < plan->schedule.count; ++*round) {
        const struct event_round *seated = &plan->schedule.rounds[*round];
        for (size_t i = 0; i < seated->count; i++)
            if (seated->events[i] == event)
                return &seated->counters[i];
    }
    return NULL;
}

void plan_start(struct counter_plan *plan, size_t round, uint64_t *free_slots)
{
    struct event_round *seated = plan->schedule.count ? &plan->schedule.rounds[round] : NULL;
    for (size_t i = 0; seated && i < seated->count; i++) {
        struct event *event = &plan->list.events[seated->events[i]];
        struct abi_counter *counter = &seated->counters[i];
        struct error why;
        if (event->unsupported)
            continue;
        if (!backend->counter_start(counter, &why)) {
            event_refuse(event, "%s", why.text);
            continue;
        }
        event->user_only = event->flags & ~counter->flags & ABI_COUNT_KERNEL;
        if (!counter->counts)
            event_refuse(event, EVENT_NOT_MODELLED);
        *free_slots &= ~event_slots_at(event, counter->slot);
    }
}

const char *monitor_event_source(const struct abi_cpu *cpu, const struct event *event)
{
    if (event->slots == EVENT_SLOT(ABI_SLOT_TIMER))
        return "timer";
    return event->simulated ? EVENT_SIMULATED : monitor_source(cpu);
}
