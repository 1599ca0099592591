/* `stat`: runs a program once for each round of counters, and logs the counts. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/executable.h"
#include "lib/channel/wire.h"
#include "lib/commands/stat.h"
#include "lib/stat/stat.h"
#include "user/monitor/core/analysis.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/stat/stat.h"

static bool start(struct task *task, struct error *err)
{
    if (!stat_start(task->context, task, err))
        return false;
    stat_intervals_start(task->context, task);
    return true;
}

static void drain(struct task *task)
{
    stat_intervals_follow(task->context, task);
}

static void finish(struct task *task)
{
    struct stat_job *stat = task->context;
    /* An exit status is told once, however often the program runs. */
    task->explains_exit = task->run.state == ABI_EXITED && task->run.code == stat->last_code;
    stat->last_code = task->run.code;
    stat_note_run(stat, task);
}

/* A program may exit with any status and still be worth counting; a crash or hang ends the job. */
static enum status run_all(struct stat_job *stat, struct task *task, struct error *err)
{
    static const struct task_hooks hooks = {.start = start, .drain = drain, .finish = finish};
    task->hooks = &hooks;
    task->context = stat;
    enum status status = STATUS_GOOD;
    uint64_t repeats = job_number(stat->job, &stat_options.repeat, 1);
    for (stat->repeat = 0; stat->repeat < repeats; stat->repeat++) {
        for (stat->round = 0; stat->round == 0 || stat->round < stat->plan.schedule.count;
             stat->round++) {
            enum status ended = task_run(task, err);
            status = ended > status ? ended : status;
            if (err->text[0] || task->run.state != ABI_EXITED)
                return status;
            task->drop_output = true;
        }
    }
    return status;
}

/* A static program that was linked before the library had its note still names the monitor's
 * variable. */
static bool counts_for_itself(const struct task *task)
{
    static const char old_sign[] = WIRE_VARIABLE;
    const struct abi_bytes *file = &task->spawn.executable;
    struct executable executable;
    return executable_identify((const void *)file->address, file->size, NULL, &executable,
                               &(struct error){""}) &&
           (executable.has_library ||
            (!executable.interpreter &&
             memmem((const void *)file->address, file->size, old_sign, sizeof old_sign)));
}

static bool add_events(struct stat_job *stat, const struct task *task, const char *analysed,
                       struct error *err)
{
    struct counter_plan *plan = &stat->plan;
    if (!plan_add_named(plan, stat->job, err) || (*analysed && !plan_add(plan, analysed, err)))
        return false;
    const bool leaves_counters = !plan->list.count && counts_for_itself(task);
    if (leaves_counters)
        monitor_note("info", "the counters are left to libbaremeter; with -e, stat takes some");
    stat_imply_events(stat->job, plan->catalog, &plan->list, !leaves_counters);
    if (job_has(stat->job, &stat_options.detailed) && events_have_cost(plan->catalog))
        events_imply(plan->catalog, EVENT_COST, &plan->list);
    return true;
}

static bool choose_events(struct stat_job *stat, const struct task *task, struct error *err)
{
    const struct abi_cpu *cpu = monitor_cpu(stat->job, err);
    char *analysed = analyses_choose(stat->job, cpu, err);
    const bool chosen = analysed && plan_open(&stat->plan, stat->job, cpu, err) &&
                        add_events(stat, task, analysed, err);
    free(analysed);

    /* A mistake in a metric should not wait for the runs. */
    json_t *trial = chosen ? stat_values(stat, NULL, NULL, err) : NULL;
    json_decref(trial);
    return trial != NULL;
}

static enum status run(const struct job *job, struct error *err)
{
    struct stat_job stat = {.job = job, .activity.has = UINT64_MAX};
    struct task task;
    if (!task_init(&task, job, job->operands, err))
        return STATUS_REFUSED;
    stat.elapsed = json_array();
    enum status status =
        choose_events(&stat, &task, err) ? run_all(&stat, &task, err) : STATUS_REFUSED;
    if (json_array_size(stat.elapsed) && !stat_log_results(&stat, &task) && status == STATUS_GOOD)
        status = STATUS_FAILED;
    for (size_t i = 0; i < COUNT(stat.counts); i++)
        json_decref(stat.counts[i]);
    json_decref(stat.elapsed);
    json_decref(stat.totals);
    free(stat.gauges);
    plan_close(&stat.plan);
    task_free(&task);
    return status;
}

static const struct monitor_job stat_command = {.name = "stat", .run = run};

MONITOR_JOB(stat_command);
