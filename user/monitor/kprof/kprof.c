#include "user/monitor/kprof/kprof.h"

#include <stdlib.h>
#include <string.h>

#include "lib/commands/kprof.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/kprof/histogram.h"
#include "user/monitor/record/sampler.h"

/* The tool cuts the log of an interrupted job that is no `record`, so little is held back. */
#define STREAM_RECORDS 8192

struct consumer {
    const char *name;
    struct sampler_config config; /* owns its `event`, which is NULL until a verb has chosen */
    const struct abi_cpu *cpu;    /* for which the event was encoded */
    bool on, ends_with_task;

    struct sampler *own;  /* kept until the task ends, or the event changes */
    struct sampler *feed; /* own, or another's; NULL unless it samples the present task now */
};

static struct consumer stream = {.name = "backtrace stream"}, counts = {.name = "histogram"};
static struct histogram histogram;
static bool unlogged; /* the histogram has run since it was last logged */

/* As counts.feed began. */
static uint64_t ns_before, lost_before;
static bool started_timer;

static bool start_own(struct consumer *consumer, struct task *task, struct error *err)
{
    if (!consumer->own && !(consumer->own = sampler_new(&consumer->config, err)))
        return false;
    if (!sampler_start(consumer->own, task, err))
        return false;
    consumer->feed = consumer->own;
    return true;
}

static bool fits(const struct consumer *consumer, const struct task *task, struct error *err)
{
    return consumer->config.counter.slot == ABI_SLOT_TIMER ||
           consumer->cpu->core_type == monitor.cpus[task->spawn.cpu].core_type ||
           fail(err, "its CPU is of another type: give kprof --cpu %u", task->spawn.cpu);
}

static bool attach_stream(struct task *task, struct error *err)
{
    if (!stream.on || stream.feed)
        return true;
    if (sampler_of_log() && sampler_of_log() != stream.own)
        return fail(err, "the job logs samples of its own");
    return fits(&stream, task, err) && start_own(&stream, task, err);
}

static void detach_stream(void)
{
    if (stream.feed)
        sampler_stop(stream.feed);
    stream.feed = NULL;
}

/* The time that the task's threads have run, added up. */
static uint64_t timer_ns(void)
{
    struct abi_count count = {0};
    backend->counter_read(ABI_SLOT_TIMER, ABI_ALL_CPUS, &count, &(struct error){""});
    return count.value;
}

static bool attach_counts(struct task *task, struct error *err)
{
    if (!counts.on || counts.feed)
        return true;
    /* Two counters with one period would overflow together, and there is only one timer. */
    if (sampler_of_log() && sampler_share(sampler_of_log(), &counts.config))
        counts.feed = sampler_of_log();
    else if (!fits(&counts, task, err) || !start_own(&counts, task, err))
        return false;

    histogram_meet(&histogram, task);
    /* If this fails, the timer runs already. */
    started_timer =
        backend->counter_start(&(struct abi_counter){.slot = ABI_SLOT_TIMER}, &(struct error){""});
    ns_before = timer_ns();
    lost_before = sampler_lost(counts.feed);
    return unlogged = true;
}

static void detach_counts(void)
{
    if (!counts.feed)
        return;
    histogram.ns += timer_ns() - ns_before;
    histogram.lost += sampler_lost(counts.feed) - lost_before;
    if (started_timer)
        backend->counter_stop(ABI_SLOT_TIMER);
    if (counts.feed == counts.own)
        sampler_stop(counts.own);
    else
        sampler_share(counts.feed, NULL);
    counts.feed = NULL;
}

static void close_sampler(struct consumer *consumer)
{
    if (consumer->own)
        sampler_close(consumer->own);
    consumer->own = NULL;
}

static void log_histogram(void)
{
    if (!unlogged)
        return;
    const bool timer = counts.config.counter.slot == ABI_SLOT_TIMER;
    histogram_log(&histogram, json_pack("{so sI ss ss}", "event", log_string(counts.config.event),
                                        "period", (json_int_t)counts.config.counter.period, "unit",
                                        timer ? "ns" : "events", "source", counts.config.source));
    unlogged = false;
}

/* A profiler that cannot run is no reason to lose the job's own result. */
static void attach(bool (*attach_one)(struct task *, struct error *), const char *name,
                   struct task *task)
{
    struct error err;
    if (!attach_one(task, &err))
        task_note_once(task, "warning", "kprof's %s misses %s: %s", name, task->name, err.text);
}

static bool on_start(struct task *task, struct error *err)
{
    (void)err;
    attach(attach_stream, stream.name, task);
    attach(attach_counts, counts.name, task);
    return true;
}

static void on_drain(struct task *task)
{
    (void)task;
    if (stream.own)
        sampler_attend(stream.own);
    if (counts.own)
        sampler_attend(counts.own);
}

static void on_finish(struct task *task)
{
    (void)task;
    detach_counts();
    detach_stream();
    close_sampler(&counts);
    close_sampler(&stream);
    stream.on &= !stream.ends_with_task;
    counts.on &= !counts.ends_with_task;
    if (!counts.on)
        log_histogram();
}

static const struct task_hooks observer = {
    .start = on_start, .drain = on_drain, .finish = on_finish};

TASK_OBSERVER(observer);

/* `config` brings what is not the job's to choose. */
static enum status choose(struct sampler_config *config, const struct job *job, struct error *err)
{
    config->beside_job = true;
    return sampler_choose(config, job, job_text(job, &kprof_options.event, NULL),
                          job_number(job, &kprof_options.period, 0), err);
}

/* Takes over config->event. */
static void adopt(struct consumer *consumer, const struct sampler_config *config,
                  const struct job *job)
{
    close_sampler(consumer);
    free((void *)consumer->config.event);
    consumer->config = *config;
    consumer->cpu = &monitor.cpus[job_number(job, &kprof_options.cpu, 0)];
}

static void turn_on(struct consumer *consumer, const struct task *task)
{
    consumer->ends_with_task = task && (!consumer->on || consumer->ends_with_task);
    consumer->on = true;
}

static enum status start_counts(const struct job *job, struct task *task, struct error *err)
{
    if (kprof_verb(job) == KPROF_STARTCLR || !counts.config.event) {
        struct sampler_config config = {
            .consume = histogram_add, .context = &histogram, .unlogged = true};
        const enum status status = choose(&config, job, err);
        if (status != STATUS_GOOD)
            return status;
        if (!counts.on)
            log_histogram(); /* a task has stopped it, and so wants to see it */
        adopt(&counts, &config, job);
        histogram_clear(&histogram,
                        !strcmp(job_text(job, &kprof_options.text, "kernel"), "kernel"));
        unlogged = false;
    } else if (kprof_has_choices(job)) {
        fail(err, "kprof start carries on with the histogram as it is: give options to startclr");
        return STATUS_REFUSED;
    }
    turn_on(&counts, task);
    return STATUS_GOOD;
}

static enum status start_stream(const struct job *job, struct task *task, struct error *err)
{
    struct sampler_config config = {.stacks = true, .records = STREAM_RECORDS};
    const enum status status = choose(&config, job, err);
    if (status != STATUS_GOOD)
        return status;
    /* While the event stays, a task's stretches make one profile. */
    detach_stream();
    if (!stream.own || strcmp(config.event, stream.config.event) != 0 ||
        config.counter.period != stream.config.counter.period)
        adopt(&stream, &config, job);
    else
        free((void *)config.event);
    turn_on(&stream, task);
    return STATUS_GOOD;
}

static void stop_counts(const struct task *task)
{
    if (!task && counts.on && !unlogged)
        monitor_note("warning", "kprof saw no task: put jobs between its start and its stop");
    counts.on = false;
    /* A task may stop it around each of a million calls, so its histogram waits for its end. */
    if (!task)
        log_histogram();
}

static enum status obey(const struct job *job, struct task *task, struct error *err)
{
    switch (kprof_verb(job)) {
    case KPROF_OPSTART:
        return start_stream(job, task, err);
    case KPROF_OPSTOP:
        detach_stream();
        stream.on = false;
        return STATUS_GOOD;
    case KPROF_STOP:
        stop_counts(task);
        return STATUS_GOOD;
    default:
        return start_counts(job, task, err);
    }
}

enum status kprof_control(const struct job *job, struct task *task, struct error *err)
{
    if (!task)
        return obey(job, NULL, err);

    /* The histogram may feed on the stream, so it lets go first and takes hold last. */
    detach_counts();
    enum status status = obey(job, task, err);
    const enum kprof_verb verb = kprof_verb(job);
    if (status == STATUS_GOOD && verb == KPROF_OPSTART && !attach_stream(task, err)) {
        stream.on &= !stream.ends_with_task;
        close_sampler(&stream);
        status = STATUS_FAILED;
    }
    const bool asked = status == STATUS_GOOD && (verb == KPROF_STARTCLR || verb == KPROF_START);
    if (!asked) {
        attach(attach_counts, counts.name, task);
    } else if (!attach_counts(task, err)) {
        counts.on &= !counts.ends_with_task;
        status = STATUS_FAILED;
    }
    return status;
}

void kprof_close(void)
{
    /* As a job, so that the record has one. */
    static const char stop[] = "kprof stop";
    if (counts.on)
        monitor_run_jobs(stop, strlen(stop));
    stream.on = false;
    histogram_clear(&histogram, false);
    free((void *)counts.config.event);
    counts.config.event = NULL;
}
