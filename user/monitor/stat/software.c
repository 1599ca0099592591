/* The events that the kernel counts by itself: ours, or the one that has the machine. */
#include <linux/perf_event.h>

#include "lib/base/text.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/usage.h"
#include "user/monitor/stat/stat.h"

static uint32_t id_of(const struct event *event)
{
    return text_begins(event->canonical, "context") ? PERF_COUNT_SW_CONTEXT_SWITCHES
           : text_begins(event->canonical, "cpu")   ? PERF_COUNT_SW_CPU_MIGRATIONS
           : text_begins(event->canonical, "minor") ? PERF_COUNT_SW_PAGE_FAULTS_MIN
           : text_begins(event->canonical, "major") ? PERF_COUNT_SW_PAGE_FAULTS_MAJ
                                                    : PERF_COUNT_SW_PAGE_FAULTS;
}

static bool start(struct task *task, const struct event *event, struct error *err)
{
    (void)task;
    if (!(event->flags & ABI_COUNT_USER))
        return fail(err, "it is not told apart by ring: leave the modifier out");
    return !backend->software_start || backend->software_start(id_of(event), err);
}

static bool read_total(struct task *task, const struct event *event, double *total,
                       struct error *err)
{
    uint64_t count = usage_count(&task->run.usage, id_of(event));
    const bool counted =
        !backend->software_read || backend->software_read(id_of(event), &count, err);
    *total = (double)count;
    return counted;
}

static const struct gauge software = {
    .pattern = "@(context-switches|cpu-migrations|@(page|minor|major)-faults)?(:*)",
    .unit = "events",
    .source = "kernel",
    .start = start,
    .read = read_total,
};

GAUGE(software);
