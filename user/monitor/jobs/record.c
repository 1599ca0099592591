#include "lib/commands/record.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/kprof/hot_list.h"
#include "user/monitor/record/sampler.h"
#include "user/monitor/serve/port.h"

/* Only a tool is listened to, since a person's keys may be the next job. */
static void drain_and_listen(struct task *task)
{
    sampler_hooks.drain(task);
    if (monitor.text || task->stop || task->run.state >= ABI_EXITED)
        return;
    port_poll();
    task->stop = monitor.interrupted;
    if (task->stop)
        monitor_note("info", "%s was interrupted, and its profile ends there", task->name);
}

static enum status sample(struct task *task, struct sampler_config *config, struct error *err)
{
    struct hot_list *list = monitor.text ? hot_list_new(task) : NULL;
    config->consume = list ? hot_list_add : NULL;
    config->context = list;

    enum status status = STATUS_FAILED;
    struct sampler *sampler = sampler_new(config, err);
    if (sampler) {
        const struct task_hooks hooks = {.start = sampler_hooks.start,
                                         .drain = drain_and_listen,
                                         .finish = sampler_hooks.finish};
        task->hooks = &hooks;
        task->context = sampler;
        status = task_run(task, err);
        task->hooks = NULL;
        sampler_close(sampler);
    }
    if (list)
        hot_list_close(list);
    return status;
}

static enum status run(const struct job *job, struct error *err)
{
    struct sampler_config config = {
        .records = (uint32_t)job_number(job, &record_options.endpoint, 0),
        .stacks = job_has(job, &record_options.call_graph),
        .filter = job_text(job, &record_options.task, NULL),
        .limit = job_number(job, &record_options.samples, 0),
    };
    struct task task;
    if (!task_init(&task, job, job->operands, err))
        return STATUS_REFUSED;

    enum status status;
    if (sampler_choose(&config, job, job_text(job, &record_options.event, NULL),
                       job_number(job, &record_options.period, 0), err))
        status = sample(&task, &config, err);
    else
        status = config.unsupported ? STATUS_FAILED : STATUS_REFUSED;
    task_free(&task);
    return status;
}

static const struct monitor_job record = {.name = "record", .run = run};

MONITOR_JOB(record);
