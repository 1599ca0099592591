#include "user/monitor/record/sampler.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/batch.h"
#include "user/monitor/record/details.h"
#include "user/monitor/record/totals.h"
#include "user/monitor/record/unwinding.h"

struct sampler {
    struct sampler *next; /* of those that are open */
    struct sampler_config config;
    struct stream stream;
    struct sample_batch *batch; /* once there is a sample to log */
    struct task *task;          /* while it samples one */
    bool begun;
    const struct sampler_config *second; /* another consumer, or NULL */
    uint64_t count_before;               /* of a timer that the job had started */

    uint64_t stop_at; /* a number of samples, or 0 */
    struct totals totals;
};

static struct sampler *samplers;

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
    sampler->stop_at = samples ? sampler->totals.taken + samples : 0;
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
        return sampler->totals.taken;
    return sampler->totals.overflows + count.overflows - sampler_lost(sampler);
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
    if (sampler->stop_at && run.count > sampler->stop_at - sampler->totals.taken) {
        sampler->totals.overflows -= run.count - (sampler->stop_at - sampler->totals.taken);
        run.count = sampler->stop_at - sampler->totals.taken;
    }
    sampler->totals.taken += run.count;
    sampler->totals.current->samples += run.count;
    show(sampler->second, run);
    if (!passes(sampler->config.filter, run.thread, task)) {
        sampler->totals.filtered += run.count;
        return;
    }
    show(&sampler->config, run);
    if (sampler->config.unlogged)
        return;
    if (!sampler->batch)
        sampler->batch =
            sample_batch_new(sampler->totals.index,
                             details_new(&sampler->config.counter, &monitor.cpus[task->spawn.cpu]));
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
        sampler->totals.early_drains++;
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

/* Reports take an address to be in the latest module that the log has put there. */
static void on_mapped(struct task *task, const struct task_module *module)
{
    bool replaces = false;
    for (const struct task_module *old = task->modules; old < module; old++)
        replaces |= old->start < module->end && module->start < old->end;
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
        if (sampler->task && replaces) {
            drain(sampler);
            sampler_flush(sampler);
        }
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

bool sampler_start(struct sampler *sampler, struct task *task, struct error *err)
{
    if (!sampler_counter_start(&sampler->config, task, &sampler->count_before, err))
        return false;
    if (!sampler->begun && !sampler->config.unlogged)
        totals_log_start(&sampler->totals, &sampler->config, &sampler->stream);
    sampler->begun = true;
    sampler->task = task;
    totals_meet(&sampler->totals, task->name);
    set_wake(sampler);
    if (sampler->config.stacks)
        unwinding_begin(task);
    return true;
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler->task)
        return;
    stream_drain(&sampler->stream, take, sampler);
    sampler_flush(sampler);
    const struct abi_count count = sampler_counter_stop(&sampler->config, sampler->task);
    sampler->totals.total += count.value - sampler->count_before;
    sampler->totals.overflows += count.overflows;
    sampler->task = NULL;
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->begun && !sampler->config.unlogged)
        totals_log_end(&sampler->totals, &sampler->config, &sampler->stream);
    stream_close(&sampler->stream);
    struct sampler **link = &samplers;
    while (*link != sampler)
        link = &(*link)->next;
    *link = sampler->next;
    totals_free(&sampler->totals);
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
