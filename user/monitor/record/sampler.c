#include "user/monitor/record/sampler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/events/events.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/batch.h"

#define DEFAULT_RECORDS       4096
#define DEFAULT_STACK_RECORDS 1024
#define EVENTS_A_DRAIN        (1u << 29) /* a fraction of a second, in cycles or nanoseconds */

struct task_total {
    char *name;
    uint64_t samples;
};

struct sampler {
    struct sampler_config config;
    struct abi_endpoint endpoint;
    uint32_t id;
    struct sample_batch *batch;
    char filter[ABI_NAME_BYTES];
    bool filter_fits; /* what of the filter is past a sample's 8 bytes, the task's name has too */
    bool begun, running;
    const struct sampler_config *second; /* another consumer, or NULL */
    uint64_t count_before;               /* of a timer that the job had started */

    uint64_t stop_at; /* a value of `taken`, or 0 */
    uint64_t overflows, taken, filtered, outstanding, total;
    struct task_total *tasks;
    size_t task_count, current;
};

static struct sampler *of_log;

struct sampler *sampler_new(const struct sampler_config *config, struct error *err)
{
    struct sampler *sampler = xcalloc(1, sizeof *sampler);
    uint32_t records = config->stacks ? DEFAULT_STACK_RECORDS : DEFAULT_RECORDS;
    sampler->endpoint.records = config->records ? config->records : records;
    sampler->endpoint.flags = config->stacks ? ABI_ENDPOINT_STACKS : 0;
    if (!backend->endpoint_create(&sampler->endpoint, &sampler->id, err)) {
        fail_within(err, "cannot make an endpoint of %u records", sampler->endpoint.records);
        free(sampler);
        return NULL;
    }

    sampler->config = *config;
    sampler->config.event = xstrdup(config->event);
    sampler->config.counter.endpoint = sampler->id;
    if (config->filter) {
        sampler->config.filter = xstrdup(config->filter);
        memcpy(sampler->filter, config->filter, strnlen(config->filter, sizeof sampler->filter));
    }
    sampler->batch = config->unlogged ? NULL : sample_batch_new(config->stacks);
    sampler->stop_at = config->limit;
    if (!config->unlogged)
        of_log = sampler;
    return sampler;
}

struct sampler *sampler_of_log(void)
{
    return of_log;
}

bool sampler_share(struct sampler *sampler, const struct sampler_config *second)
{
    const bool same = second && sampler->running && !strcmp(second->event, sampler->config.event) &&
                      second->counter.period == sampler->config.counter.period;
    sampler->second = same ? second : NULL;
    return same;
}

void sampler_limit(struct sampler *sampler, uint64_t samples)
{
    sampler->stop_at = samples ? sampler->taken + samples : 0;
}

static struct abi_ring *ring_of(const struct sampler *sampler, uint32_t cpu)
{
    return (struct abi_ring *)(sampler->endpoint.address + cpu * sampler->endpoint.ring_bytes);
}

/*
 * Parks the task when a ring is three quarters full, or holds the last sample that is wanted. With
 * a long period it parks sooner, so that Ctrl-C is heard, unless the user has sized the ring.
 */
static void set_wake(const struct sampler *sampler)
{
    const struct sampler_config *config = &sampler->config;
    uint64_t wake = (uint64_t)sampler->endpoint.records * 3 / 4;
    if (!config->records && !config->beside_job && config->counter.period)
        wake = MIN(wake, 1 + EVENTS_A_DRAIN / config->counter.period);
    if (sampler->stop_at > sampler->taken && sampler->stop_at - sampler->taken < wake)
        wake = sampler->stop_at - sampler->taken;
    for (uint32_t cpu = 0; cpu < sampler->endpoint.rings; cpu++)
        ring_of(sampler, cpu)->wake = wake;
}

static void log_sampling(const struct sampler *sampler, const struct task *task)
{
    const struct sampler_config *config = &sampler->config;
    bool timer = config->counter.slot == ABI_SLOT_TIMER;
    const char *source = timer ? "timer" : monitor_source(&monitor.cpus[task->spawn.cpu]);
    log_record(&monitor.log, "sampling",
               json_pack("{so sI ss ss sb sb si so*}", "event", log_string(config->event), "period",
                         (json_int_t)config->counter.period, "unit", timer ? "ns" : "events",
                         "source", source, "jitter", !(config->counter.flags & ABI_COUNT_NO_JITTER),
                         "stacks", config->stacks, "endpoint", (int)sampler->endpoint.records,
                         "filter", config->filter ? log_string(config->filter) : NULL));
    monitor_say("Sampling %s every %" PRIu64 " %s (source: %s)", config->event,
                config->counter.period, timer ? "ns" : "events", source);
}

static size_t find_total(struct sampler *sampler, const char *name)
{
    for (size_t i = 0; i < sampler->task_count; i++)
        if (!strcmp(sampler->tasks[i].name, name))
            return i;
    APPEND(sampler->tasks, sampler->task_count) = (struct task_total){xstrdup(name), 0};
    return sampler->task_count - 1;
}

static bool start_timer_beside(struct sampler *sampler, struct error *err)
{
    struct abi_counter *counter = &sampler->config.counter;
    if (backend->counter_start(counter, err))
        return true;
    struct abi_count count;
    counter->flags |= ABI_COUNT_CARRY_ON;
    if (!backend->counter_read(counter->slot, ABI_ALL_CPUS, &count, err) ||
        !backend->counter_start(counter, err))
        return fail(err, "the job uses the timer otherwise");
    sampler->count_before = count.value;
    return true;
}

/* The highest general counter first, since programs and constrained events want the others. */
static bool start_beside(struct sampler *sampler, struct task *task, struct error *err)
{
    struct abi_counter *counter = &sampler->config.counter;
    counter->flags &= ~ABI_COUNT_CARRY_ON;
    sampler->count_before = 0;
    if (counter->slot == ABI_SLOT_TIMER)
        return start_timer_beside(sampler, err);
    fail(err, "the job leaves no counter for it");
    for (uint32_t i = 1; i <= ABI_SLOTS; i++) {
        counter->slot = (ABI_SLOT_FIXED - i) % ABI_SLOTS;
        if (sampler->config.slots & task->spawn.slots & EVENT_SLOT(counter->slot) &&
            backend->counter_start(counter, err)) {
            task->spawn.slots &= ~EVENT_SLOT(counter->slot);
            return true;
        }
    }
    counter->slot = 0;
    return false;
}

bool sampler_start(struct sampler *sampler, struct task *task, struct error *err)
{
    struct sampler_config *config = &sampler->config;
    set_wake(sampler);
    if (config->beside_job ? !start_beside(sampler, task, err)
                           : !backend->counter_start(&config->counter, err)) {
        task->refused |= !config->beside_job;
        return fail_within(err, "cannot sample %s", config->event);
    }
    if (!config->counter.counts) {
        backend->counter_stop(config->counter.slot);
        return fail(err, "%s is not supported: %s", config->event, EVENT_NOT_MODELLED);
    }

    if (!sampler->begun && !config->unlogged)
        log_sampling(sampler, task);
    sampler->begun = sampler->running = true;
    sampler->current = find_total(sampler, task->name);
    sampler->filter_fits = config->filter && (strlen(config->filter) <= ABI_NAME_BYTES ||
                                              !strcmp(config->filter, task->name));
    return true;
}

static void show(const struct sampler_config *config, const struct sample_run *run)
{
    for (size_t i = 0; config && config->consume && i < run->count; i++)
        config->consume(config->context, sample_run_at(run, i), run->cpu);
}

static void keep(struct sampler *sampler, const struct task *task, struct sample_run run)
{
    if (sampler->batch) {
        sample_batch_add(sampler->batch, task, run);
        monitor.samples += run.count;
    }
    show(&sampler->config, &run);
}

static void take(struct sampler *sampler, const struct task *task, struct sample_run run)
{
    sampler->taken += run.count;
    sampler->tasks[sampler->current].samples += run.count;
    show(sampler->second, &run);
    if (!sampler->config.filter) {
        keep(sampler, task, run);
        return;
    }
    for (size_t i = 0; i < run.count; i++) {
        const struct abi_sample *sample = sample_run_at(&run, i);
        if (sampler->filter_fits && !memcmp(sample->task, sampler->filter, ABI_NAME_BYTES))
            keep(sampler, task,
                 (struct sample_run){(const char *)sample, 1, run.record_bytes, run.cpu});
        else
            sampler->filtered++;
    }
}

/* The task is parked, so nothing writes the ring meanwhile. */
static void drain_ring(struct sampler *sampler, const struct task *task, uint32_t cpu)
{
    const struct abi_endpoint *endpoint = &sampler->endpoint;
    struct abi_ring *ring = ring_of(sampler, cpu);
    if (ring->head - ring->tail > sampler->outstanding)
        sampler->outstanding = ring->head - ring->tail;
    while (ring->tail != ring->head) {
        const uint64_t first = ring->tail % endpoint->records;
        const uint64_t count = MIN(ring->head - ring->tail, endpoint->records - first);
        take(sampler, task,
             (struct sample_run){(const char *)(ring + 1) + first * endpoint->record_bytes, count,
                                 endpoint->record_bytes, cpu});
        ring->tail += count;
    }
}

void sampler_drain(struct sampler *sampler, struct task *task)
{
    if (!sampler->running)
        return;
    for (uint32_t cpu = 0; cpu < sampler->endpoint.rings; cpu++)
        drain_ring(sampler, task, cpu);
    task->stop |= sampler->stop_at && sampler->taken >= sampler->stop_at;
    if (sampler->batch && monitor.samples > LOG_MAX_SAMPLES && !task->stop) {
        task->stop = true;
        monitor_refuse(&(struct error){"a log holds at most 100 million samples, so the task was "
                                       "stopped: raise the period with -c"});
    }
    set_wake(sampler);
}

void sampler_stop(struct sampler *sampler, struct task *task)
{
    if (!sampler->running)
        return;
    sampler_drain(sampler, task);
    sampler->running = false;
    if (sampler->batch)
        sample_batch_flush(sampler->batch, task);

    struct abi_count count = {0};
    struct error err;
    if (!backend->counter_read(sampler->config.counter.slot, ABI_ALL_CPUS, &count, &err))
        monitor_note("warning", "the sampling counter's totals are missing: %s", err.text);
    sampler->total += count.value - sampler->count_before;
    sampler->overflows += count.overflows;

    struct abi_counter counting = sampler->config.counter;
    counting.period = 0;
    if (sampler->config.beside_job && counting.slot != ABI_SLOT_TIMER)
        task->spawn.slots |= EVENT_SLOT(counting.slot);
    if (counting.flags & ABI_COUNT_CARRY_ON)
        backend->counter_start(&counting, &err);
    else
        backend->counter_stop(counting.slot);
}

uint64_t sampler_lost(const struct sampler *sampler)
{
    uint64_t lost = 0;
    for (uint32_t cpu = 0; cpu < sampler->endpoint.rings; cpu++)
        lost += ring_of(sampler, cpu)->lost;
    return lost;
}

static void log_totals(const struct sampler *sampler)
{
    uint64_t lost = sampler_lost(sampler);
    json_t *tasks = json_array();
    for (size_t i = 0; i < sampler->task_count; i++)
        json_array_append_new(tasks, json_pack("{sosI}", "name", log_string(sampler->tasks[i].name),
                                               "samples", (json_int_t)sampler->tasks[i].samples));
    log_record(&monitor.log, "sampled",
               json_pack("{sI sI sI sI sI sI so}", "overflows", (json_int_t)sampler->overflows,
                         "taken", (json_int_t)sampler->taken, "lost", (json_int_t)lost, "filtered",
                         (json_int_t)sampler->filtered, "outstanding",
                         (json_int_t)sampler->outstanding, "total", (json_int_t)sampler->total,
                         "tasks", tasks));

    monitor_say("%" PRIu64 " overflows: %" PRIu64 " samples taken, %" PRIu64
                " lost; at most %" PRIu64 " of %u records outstanding",
                sampler->overflows, sampler->taken, lost, sampler->outstanding,
                sampler->endpoint.records);
    for (size_t i = 0; i < sampler->task_count; i++)
        monitor_say("%10" PRIu64 " of task %s", sampler->tasks[i].samples, sampler->tasks[i].name);
    if (sampler->filtered && sampler->filtered == sampler->taken)
        monitor_note("warning", "no sample is of a task named '%s'", sampler->config.filter);
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->begun && !sampler->config.unlogged)
        log_totals(sampler);
    backend->endpoint_destroy(sampler->id);
    if (of_log == sampler)
        of_log = NULL;
    for (size_t i = 0; i < sampler->task_count; i++)
        free(sampler->tasks[i].name);
    free(sampler->tasks);
    sample_batch_free(sampler->batch);
    free((void *)sampler->config.event);
    free((void *)sampler->config.filter);
    free(sampler);
}

static bool on_start(struct task *task, struct error *err)
{
    return sampler_start(task->context, task, err);
}

static void on_drain(struct task *task)
{
    sampler_drain(task->context, task);
}

static void on_finish(struct task *task)
{
    sampler_stop(task->context, task);
}

const struct task_hooks sampler_hooks = {.start = on_start, .drain = on_drain, .finish = on_finish};
