#include "lib/commands/record.h"

#include <inttypes.h>

#include "user/monitor/console/deadline.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/details.h"
#include "user/monitor/record/hot_list.h"
#include "user/monitor/record/sampler.h"
#include "user/monitor/serve/port.h"

/* How long the task runs between two looks for Ctrl-C. An emulator's clock is far behind the
 * wall's. */
#define LOOK_NS          250000000
#define EMULATED_LOOK_NS 50000000
#define LOOKS_A_REPORT   8

struct recording {
    struct sampler *samplers[SAMPLER_MOST_EVENTS];
    size_t count;
    uint64_t look_ns, looks;
    uint64_t reported; /* the samples that the last `progress` record told of */
    bool overdue;
};

/* Of several events, one that cannot be had only costs a warning. */
static void leave_out(size_t events, const struct error *why)
{
    if (events > 1)
        monitor_note("warning", "%s", why->text);
}

static void plan_look(struct recording *recording, const struct task *task)
{
    const bool emulated = monitor.cpus[0].pmu.source == ABI_SOURCE_EMULATED;
    recording->look_ns = task->run.now_ns + (emulated ? EMULATED_LOOK_NS : LOOK_NS);
}

static void on_resume(struct task *task)
{
    const struct recording *const recording = task->context;
    task->run.park_after_ns = recording->look_ns;
}

/* A reset would lose the samples, which are still in memory. */
static void on_pause(struct task *task)
{
    struct recording *const recording = task->context;
    if (task->run.state >= ABI_EXITED || !deadline_has_passed())
        return;
    deadline_restart(); /* for the draining */
    task->stop = recording->overdue = true;
    monitor_note("error",
                 "%s was still running at the deadline of %" PRIu64
                 " s, and its profile ends there",
                 task->name, deadline_seconds());
}

static void on_finish(struct task *task)
{
    const struct recording *const recording = task->context;
    for (size_t i = 0; i < recording->count; i++)
        sampler_stop(recording->samplers[i]);
}

static bool on_start(struct task *task, struct error *err)
{
    struct recording *const recording = task->context;
    bool started = false;
    for (size_t i = 0; i < recording->count && !task->refused; i++) {
        if (sampler_start(recording->samplers[i], task, err))
            started = true;
        else if (!task->refused)
            leave_out(recording->count, err);
    }
    if (task->refused || !started) {
        on_finish(task);
        return false;
    }
    *err = (struct error){""};
    plan_look(recording, task);
    return true;
}

static void report_progress(struct recording *recording, const struct task *task)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < recording->count; i++) {
        sampler_flush(recording->samplers[i]);
        samples += sampler_gathered(recording->samplers[i]);
    }
    if (samples == recording->reported)
        return;
    recording->reported = samples;
    log_record(
        &monitor.log, "progress",
        json_pack("{sIsI}", "ns", (json_int_t)task->run.now_ns, "samples", (json_int_t)samples));
    monitor_say("%" PRIu64 " samples so far", samples);
}

static void on_drain(struct task *task)
{
    struct recording *const recording = task->context;
    for (size_t i = 0; i < recording->count; i++)
        sampler_attend(recording->samplers[i]);
    if (task->stop || task->run.state >= ABI_EXITED || task->run.now_ns < recording->look_ns)
        return;
    plan_look(recording, task);
    if (++recording->looks % LOOKS_A_REPORT == 0)
        report_progress(recording, task);
    /* Only a tool is listened to, since a person's keys may be the next job. */
    if (monitor.text)
        return;
    port_poll();
    task->stop = monitor.interrupted;
    if (task->stop)
        monitor_note("info", "%s was interrupted, and its profile ends there", task->name);
}

static bool open_samplers(struct recording *recording, const struct counter_plan *plan,
                          const struct job *job, struct hot_list *list, struct error *err)
{
    for (size_t i = 0; i < plan->list.count; i++) {
        struct sampler_config config = {
            .records = (uint32_t)job_number(job, &record_options.endpoint, 0),
            .others = plan->list.count - 1,
            .stacks = job_has(job, &record_options.call_graph),
            .filter = job_text(job, &record_options.task, NULL),
            .limit = job_number(job, &record_options.samples, 0),
            .consume = list && !recording->count ? hot_list_add : NULL,
            .context = list,
        };
        if (!sampler_configure(&config, plan, i, job, job_number(job, &record_options.period, 0),
                               err))
            leave_out(plan->list.count, err);
        else if ((recording->samplers[recording->count] = sampler_new(&config, err)))
            recording->count++;
        else
            return false;
    }
    return recording->count ||
           (plan->list.count > 1 && fail(err, "none of the events can be sampled"));
}

static enum status sample(struct task *task, const struct counter_plan *plan, struct error *err)
{
    static const struct task_hooks hooks = {.start = on_start,
                                            .resume = on_resume,
                                            .pause = on_pause,
                                            .drain = on_drain,
                                            .finish = on_finish};
    struct hot_list *list = monitor.text ? hot_list_new(task) : NULL;
    struct recording recording = {0};
    task->hooks = &hooks;
    task->context = &recording;
    const enum status status =
        open_samplers(&recording, plan, task->job, list, err) ? task_run(task, err) : STATUS_FAILED;
    task->context = NULL;
    for (size_t i = 0; i < recording.count; i++)
        sampler_close(recording.samplers[i]);
    if (list)
        hot_list_close(list);
    return recording.overdue ? STATUS_FAILED : status;
}

static bool name_events(struct counter_plan *plan, const struct job *job, struct error *err)
{
    plan->sampled = true;
    return plan_add_named(plan, job, err) &&
           (plan->list.count || plan_add(plan, details_default_event(job, plan->cpu), err));
}

static enum status run(const struct job *job, struct error *err)
{
    struct task task;
    deadline_restart_with_grace();
    if (!task_init(&task, job, job->operands, err))
        return STATUS_REFUSED;
    struct counter_plan plan;
    enum status status = STATUS_REFUSED;
    if (plan_open(&plan, job, &monitor.cpus[task.spawn.cpu], err) && name_events(&plan, job, err))
        status = sampler_seat(&plan, job, err);
    if (status == STATUS_GOOD)
        status = sample(&task, &plan, err);
    plan_close(&plan);
    task_free(&task);
    return status;
}

static const struct monitor_job record = {.name = "record", .run = run};

MONITOR_JOB(record);
