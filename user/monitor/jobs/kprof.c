#include "user/monitor/kprof/kprof.h"

#include "user/monitor/core/monitor.h"

static enum status run(const struct job *job, struct error *err)
{
    return kprof_control(job, NULL, err);
}

static const struct monitor_job kprof = {.name = "kprof", .run = run, .log_closing = kprof_close};

MONITOR_JOB(kprof);
