/* Starts a round's counters and gauges, and reads them. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/commands/stat.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/stat/stat.h"

REGISTRY(gauges, gauge);

static const struct gauge *find_gauge(const struct event *event)
{
    if (event->software ? event->unsupported != NULL : !event->foreign)
        return NULL;
    for (size_t i = 0; i < REGISTRY_COUNT(gauges); i++)
        if (fnmatch(REGISTRY_AT(gauges, i)->pattern, event->canonical, FNM_EXTMATCH) == 0)
            return REGISTRY_AT(gauges, i);
    return NULL;
}

/* Scheduling leaves out what it takes to be unsupported, which a gauge then takes over. */
static bool seat(struct stat_job *stat, uint64_t free_slots, struct error *err)
{
    struct event_list *list = &stat->plan.list;
    stat->gauges = xcalloc(list->count, sizeof(struct gauge *));
    for (size_t i = 0; i < list->count; i++) {
        stat->gauges[i] = find_gauge(&list->events[i]);
        if (list->events[i].elapsed)
            event_refuse(&list->events[i], "the program did not run");
    }
    if (!plan_seat(&stat->plan, free_slots, err))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (stat->gauges[i]) {
            free(list->events[i].unsupported);
            list->events[i].unsupported = NULL;
        }
    }
    return true;
}

bool stat_start(struct stat_job *stat, struct task *task, struct error *err)
{
    if (!stat->gauges && !seat(stat, task->spawn.slots, err)) {
        task->refused = true;
        return false;
    }
    plan_start(&stat->plan, stat->round, &task->spawn.slots);
    for (size_t i = 0; stat->round == 0 && i < stat->plan.list.count; i++) {
        struct event *event = &stat->plan.list.events[i];
        struct error why;
        if (stat->gauges[i] && stat->gauges[i]->start && !stat->gauges[i]->start(task, event, &why))
            event_refuse(event, "%s", why.text);
    }
    return true;
}

json_t *stat_runs(struct stat_job *stat, size_t cpu, size_t event, size_t length)
{
    if (!stat->counts[cpu])
        stat->counts[cpu] = json_array();
    while (json_array_size(stat->counts[cpu]) <= event)
        json_array_append_new(stat->counts[cpu], json_array());
    json_t *runs = json_array_get(stat->counts[cpu], event);
    while (json_array_size(runs) < length)
        json_array_append_new(runs, json_integer(0));
    return runs;
}

static bool was_used(const struct abi_run *run, size_t cpu)
{
    return run->cpus_used[cpu / 64] >> cpu % 64 & 1;
}

static bool is_first_of_package(const struct abi_run *run, size_t cpu)
{
    for (size_t other = 0; other < cpu; other++)
        if (was_used(run, other) && monitor.cpus[other].package == monitor.cpus[cpu].package)
            return false;
    return true;
}

static json_t *count_or_null(bool counted, uint64_t count)
{
    return counted ? json_integer((json_int_t)count) : json_null();
}

/* NULL unless the event is seated in this round. */
static const struct abi_counter *counter_now(const struct stat_job *stat, size_t event)
{
    const struct event_schedule *schedule = &stat->plan.schedule;
    const struct event_round *round = schedule->count ? &schedule->rounds[stat->round] : NULL;
    for (size_t i = 0; round && i < round->count; i++)
        if (round->events[i] == event)
            return &round->counters[i];
    return NULL;
}

static json_t *read_counter(struct stat_job *stat, const struct abi_run *run, size_t index,
                            bool per_cpu)
{
    struct event *event = &stat->plan.list.events[index];
    const uint32_t slot = counter_now(stat, index)->slot;
    uint64_t total = 0;
    bool whole = true;
    for (size_t cpu = 0; cpu < monitor.machine.cpu_count && !event->unsupported; cpu++) {
        if (!was_used(run, cpu))
            continue;
        struct abi_count count = {0};
        struct error why;
        const bool counted = backend->counter_read(slot, cpu, &count, &why);
        if (!counted && monitor.cpus[cpu].core_type == stat->plan.cpu->core_type &&
            monitor.cpus[cpu].native_model == stat->plan.cpu->native_model)
            event_refuse(event, "%s", why.text);
        if (per_cpu)
            json_array_append_new(stat_runs(stat, cpu, index, stat->repeat),
                                  count_or_null(counted, count.value));
        if (!event->node_wide || is_first_of_package(run, cpu))
            total += count.value;
        whole &= counted;
    }
    return count_or_null(whole, total);
}

json_t *stat_read(struct stat_job *stat, struct task *task, size_t index, bool per_cpu)
{
    const struct gauge *gauge = stat->gauges[index];
    struct event *event = &stat->plan.list.events[index];
    if (!gauge)
        return read_counter(stat, &task->run, index, per_cpu);
    double total = 0;
    struct error why;
    if (!event->unsupported && !gauge->read(task, event, &total, &why))
        event_refuse(event, "%s", why.text);
    return total == floor(total) ? json_integer((json_int_t)total) : json_real(total);
}

bool stat_in_round(const struct stat_job *stat, size_t event)
{
    return stat->gauges[event] ? stat->round == 0 : counter_now(stat, event) != NULL;
}

static uint64_t ran_ns(const struct task *task)
{
    return (uint64_t)llround((double)task->run.activity.ticks / (double)monitor.machine.tick_hz *
                             1e9);
}

void stat_note_run(struct stat_job *stat, struct task *task)
{
    stat->activity.has &= task->run.activity.has;
    stat->activity.smis += task->run.activity.smis;
    stat->activity.actual += task->run.activity.actual;
    stat->activity.nominal += task->run.activity.nominal;
    if (stat->round == 0)
        json_array_append_new(stat->elapsed, json_integer((json_int_t)ran_ns(task)));
    const bool per_cpu = job_has(stat->job, &stat_options.per_cpu);
    for (size_t i = 0; i < stat->plan.list.count; i++)
        if (stat_in_round(stat, i))
            json_array_append_new(stat_runs(stat, STAT_ALL_CPUS, i, stat->repeat),
                                  stat_read(stat, task, i, per_cpu));
}
