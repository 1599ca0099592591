#include "user/monitor/core/monitor.h"
#include "user/monitor/task/task.h"

static enum status run(const struct job *job, struct error *err)
{
    struct task task;
    if (!task_init(&task, job, job->operands, err))
        return STATUS_REFUSED;
    enum status status = task_run(&task, err);
    task_free(&task);
    return status;
}

static const struct monitor_job exec = {.name = "exec", .run = run};

MONITOR_JOB(exec);
