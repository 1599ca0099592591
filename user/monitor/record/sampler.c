#include "user/monitor/record/sampler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/batch.h"
#include "user/monitor/record/details.h"
#include "user/monitor/record/tables.h"

struct task_total {
    char *name;
    uint64_t samples;
};

struct sampler {
    struct sampler *next; /* of those that are open */
    struct sampler_config config;
    struct stream stream;
    struct sample_batch *batch; /* once there is a sample to log */
    struct task *task;          /* while it samples one */
    bool begun;
    uint32_t index;                      /* among the samplers of the log */
    const struct sampler_config *second; /* another consumer, or NULL */
    uint64_t count_before;               /* of a timer that the job had started */

    uint64_t
        described_task; /* the kernel has tables for so many modules of the task with this ID */
    size_t described;

    uint64_t stop_at; /* a number of samples, or 0 */
    uint64_t overflows, taken, filtered, total, early_drains;
    struct task_total *tasks;
    size_t task_count, current;
};

static struct sampler *samplers;
static uint32_t logging; /* samplers that are between their `sampling` and `sampled` records */

struct sampler *sampler_new(const struct sampler_config *config, struct error *err)
{
    struct sampler *sampler = xcalloc(1, sizeof *sampler);
    if (!stream_open(&sampler->stream, config->records, config->stacks, 1 + config->others, err)) {
        free(sampler);
        return NULL;
    }
    sampler->config = *config;
    sampler->config.event = xstrdup(config->event);
    sampler->config.filter = config->filter ? xstrdup(config->filter) : NULL;
    sampler->config.counter.endpoint = sampler->stream.id;
    sampler->stop_at = config->limit;
    struct sampler **last = &samplers;
    while (*last)
        last = &(*last)->next;
    *last = sampler;
    return sampler;
}

struct sampler *sampler_of_log(void)
{
    struct sampler *sampler = samplers;
    while (sampler && sampler->config.unlogged)
        sampler = sampler->next;
    return sampler;
}

void sampler_limit(struct sampler *sampler, uint64_t samples)
{
    sampler->stop_at = samples ? sampler->taken + samples : 0;
}

uint64_t sampler_lost(const struct sampler *sampler)
{
    return stream_lost(&sampler->stream);
}

uint64_t sampler_gathered(const struct sampler *sampler)
{
    struct abi_count count;
    if (!sampler->task || !backend->counter_read(sampler->config.counter.slot, ABI_ALL_CPUS, &count,
                                                 &(struct error){""}))
        return sampler->taken;
    return sampler->overflows + count.overflows - sampler_lost(sampler);
}

/* A thread has only the start of a long name that it got from its task. */
static bool is_named(const struct sample_thread *thread, const char *name)
{
    return !strncmp(thread->name, name, ABI_THREAD_NAME_BYTES - 1);
}

/* A filter of 8 bytes takes every name that begins so, as the 8 bytes of a sample's tag do. */
static bool passes(const char *filter, const struct sample_thread *thread, const struct task *task)
{
    if (!filter ||
        (strlen(filter) == ABI_NAME_BYTES && !strncmp(filter, thread->name, ABI_NAME_BYTES)))
        return true;
    return is_named(thread, task->name) && strlen(filter) >= ABI_THREAD_NAME_BYTES
               ? !strcmp(filter, task->name)
               : is_named(thread, filter);
}

static void show(const struct sampler_config *config, struct sample_run run)
{
    struct abi_sample sample;
    memcpy(sample.task, run.thread->name, sizeof sample.task);
    for (; config && config->consume && run.count;
         run.count--, run.first = record_after(run.first)) {
        sample.ip = run.first->value;
        config->consume(config->context, &sample);
    }
}

static void take(void *context, struct sample_run run)
{
    struct sampler *const sampler = context;
    const struct task *const task = sampler->task;
    /* The recording ends with the last sample that is wanted, though the task may stop later. */
    if (sampler->stop_at && run.count > sampler->stop_at - sampler->taken) {
        sampler->overflows -= run.count - (sampler->stop_at - sampler->taken);
        run.count = sampler->stop_at - sampler->taken;
    }
    sampler->taken += run.count;
    sampler->tasks[sampler->current].samples += run.count;
    show(sampler->second, run);
    if (!passes(sampler->config.filter, run.thread, task)) {
        sampler->filtered += run.count;
        return;
    }
    show(&sampler->config, run);
    if (sampler->config.unlogged)
        return;
    if (!sampler->batch)
        sampler->batch = sample_batch_new(
            sampler->index, details_new(&sampler->config.counter, &monitor.cpus[task->spawn.cpu]));
    sample_batch_add(sampler->batch, task, run,
                     is_named(run.thread, task->name) ? task->name : run.thread->name);
    monitor.samples += run.count;
}

static void set_wake(struct sampler *sampler)
{
    const uint64_t gathered = sampler->stop_at ? sampler_gathered(sampler) : 0;
    sampler->task->stop |= sampler->stop_at && gathered >= sampler->stop_at;
    stream_wake_within(&sampler->stream,
                       gathered < sampler->stop_at ? sampler->stop_at - gathered : UINT64_MAX);
}

static void drain(struct sampler *sampler)
{
    stream_drain(&sampler->stream, take, sampler);
    set_wake(sampler);
}

void sampler_flush(struct sampler *sampler)
{
    if (sampler->task)
        sample_batch_flush(sampler->batch, sampler->task);
}

void sampler_attend(struct sampler *sampler)
{
    struct task *const task = sampler->task;
    if (!task || task->run.state >= ABI_EXITED)
        return;
    if (stream_is_full(&sampler->stream)) {
        sampler->early_drains++;
        drain(sampler);
        /* Small rings would make a line of every few samples. */
        if (!sampler->config.records || sampler->config.beside_job)
            sampler_flush(sampler);
    } else if (sampler->stop_at) {
        set_wake(sampler);
    }
    if (sampler->batch && monitor.samples > LOG_MAX_SAMPLES && !task->stop) {
        task->stop = true;
        monitor_refuse(&(struct error){"a log holds at most 100 million samples, so the task was "
                                       "stopped: raise the period with -c"});
    }
}

/* The first event's sampler does this for all. */
static void describe_modules(struct sampler *sampler)
{
    const struct task *const task = sampler->task;
    if (!sampler->config.stacks || sampler->index || !backend->unwind_table)
        return;
    if (sampler->described_task != task->id)
        sampler->described = 0;
    sampler->described_task = task->id;
    for (; sampler->described < task->module_count; sampler->described++) {
        const struct task_module *const module = &task->modules[sampler->described];
        const struct tables_request request = {
            module->file,         module->base, module->start, module->end, sampler->described == 0,
            backend->unwind_table};
        struct error err;
        if (!tables_make(&request, &err))
            task_note_once(task, "warning", "stacks will lack callers in %s: %s", module->path,
                           err.text);
    }
}

/* Reports take an address to be in the latest module that the log has put there. */
static void on_mapped(struct task *task, const struct task_module *module)
{
    bool replaces = false;
    for (const struct task_module *old = task->modules; old < module; old++)
        replaces |= old->start < module->end && module->start < old->end;
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
        if (!sampler->task)
            continue;
        if (replaces) {
            drain(sampler);
            sampler_flush(sampler);
        }
        describe_modules(sampler);
    }
}

static const struct task_hooks observer = {.mapped = on_mapped};

TASK_OBSERVER(observer);

bool sampler_share(struct sampler *sampler, const struct sampler_config *second)
{
    const bool same = second && sampler->task && !strcmp(second->event, sampler->config.event) &&
                      second->counter.period == sampler->config.counter.period;
    if (sampler->task && (same || sampler->second))
        drain(sampler);
    sampler->second = same ? second : NULL;
    return same;
}

static void log_sampling(struct sampler *sampler)
{
    const struct sampler_config *config = &sampler->config;
    const bool timer = config->counter.slot == ABI_SLOT_TIMER;
    sampler->index = logging++;
    json_t *const fields = json_pack(
        "{so* so sI ss ss sb sb si so*}", "index", sample_index(sampler->index), "event",
        log_string(config->event), "period", (json_int_t)config->counter.period, "unit",
        timer ? "ns" : "events", "source", config->source, "jitter",
        !(config->counter.flags & ABI_COUNT_NO_JITTER), "stacks", config->stacks, "endpoint",
        (int)stream_samples(&sampler->stream), "filter", log_string(config->filter));
    details_describe(&config->counter, fields);
    log_record(&monitor.log, "sampling", fields);
    monitor_say("Sampling %s every %" PRIu64 " %s (source: %s)", config->event,
                config->counter.period, timer ? "ns" : "events", config->source);
}

static size_t find_total(struct sampler *sampler, const char *name)
{
    for (size_t i = 0; i < sampler->task_count; i++)
        if (!strcmp(sampler->tasks[i].name, name))
            return i;
    APPEND(sampler->tasks, sampler->task_count) = (struct task_total){xstrdup(name), 0};
    return sampler->task_count - 1;
}

bool sampler_start(struct sampler *sampler, struct task *task, struct error *err)
{
    if (!sampler_counter_start(&sampler->config, task, &sampler->count_before, err))
        return false;
    if (!sampler->begun && !sampler->config.unlogged)
        log_sampling(sampler);
    sampler->begun = true;
    sampler->task = task;
    sampler->current = find_total(sampler, task->name);
    set_wake(sampler);
    describe_modules(sampler);
    return true;
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler->task)
        return;
    stream_drain(&sampler->stream, take, sampler);
    sampler_flush(sampler);
    const struct abi_count count = sampler_counter_stop(&sampler->config, sampler->task);
    sampler->total += count.value - sampler->count_before;
    sampler->overflows += count.overflows;
    sampler->task = NULL;
}

static void log_totals(const struct sampler *sampler)
{
    const uint64_t lost = sampler_lost(sampler), outstanding = sampler->stream.most_outstanding;
    json_t *tasks = json_array();
    for (size_t i = 0; i < sampler->task_count; i++)
        json_array_append_new(tasks, json_pack("{sosI}", "name", log_string(sampler->tasks[i].name),
                                               "samples", (json_int_t)sampler->tasks[i].samples));
    log_record(&monitor.log, "sampled",
               json_pack("{so* sI sI sI sI sI sI sI so}", "index", sample_index(sampler->index),
                         "overflows", (json_int_t)sampler->overflows, "taken",
                         (json_int_t)sampler->taken, "lost", (json_int_t)lost, "filtered",
                         (json_int_t)sampler->filtered, "outstanding", (json_int_t)outstanding,
                         "early_drains", (json_int_t)sampler->early_drains, "total",
                         (json_int_t)sampler->total, "tasks", tasks));

    monitor_say("%" PRIu64 " overflows: %" PRIu64 " samples taken, %" PRIu64
                " lost; at most %" PRIu64 " of %u records outstanding",
                sampler->overflows, sampler->taken, lost, outstanding,
                stream_samples(&sampler->stream));
    for (size_t i = 0; i < sampler->task_count; i++)
        monitor_say("%10" PRIu64 " of task %s", sampler->tasks[i].samples, sampler->tasks[i].name);
    if (sampler->filtered && sampler->filtered == sampler->taken)
        monitor_note("warning", "no sample is of a task named '%s'", sampler->config.filter);
    if (sampler->early_drains && !sampler->config.records)
        monitor_note("info",
                     "samples of %s filled their memory and were drained in mid-run (%" PRIu64
                     " times), which disturbs the caches: raise -c or --memory",
                     sampler->config.event, sampler->early_drains);
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->begun && !sampler->config.unlogged) {
        log_totals(sampler);
        logging--;
    }
    stream_close(&sampler->stream);
    struct sampler **link = &samplers;
    while (*link != sampler)
        link = &(*link)->next;
    *link = sampler->next;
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
    sampler_attend(task->context);
}

static void on_finish(struct task *task)
{
    sampler_stop(task->context);
}

const struct task_hooks sampler_hooks = {.start = on_start, .drain = on_drain, .finish = on_finish};
