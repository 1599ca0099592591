/* Energy as events of `stat`. What is used while the task is parked is left out. */
#include "user/monitor/core/energy.h"

#include <stdlib.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/gauge.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/stat/stat.h"

#define ENOUGH_UPDATES 100 /* to be within 1% */

static struct watched {
    const struct event *event;
    struct energy_meter meter;
} * watched;
static size_t watched_count;
static bool running;

static void resume(struct task *task)
{
    for (size_t i = 0; i < watched_count; i++)
        energy_read(&watched[i].meter, false);
    running = true;
    if (watched_count)
        stat_park_by(task, task->run.now_ns + ENERGY_LONGEST_NS);
}

static void add_up(struct task *task)
{
    (void)task;
    for (size_t i = 0; running && i < watched_count; i++)
        energy_read(&watched[i].meter, true);
    running = false;
}

static void forget(struct task *task)
{
    (void)task;
    free(watched);
    watched = NULL;
    watched_count = 0;
}

static const struct task_hooks energy_hooks = {.resume = resume, .pause = add_up, .finish = forget};

TASK_OBSERVER(energy_hooks);

static bool start(struct task *task, const struct event *event, struct error *err)
{
    struct watched fresh = {.event = event};
    if (!energy_open(&fresh.meter, event->canonical, err))
        return false;
    if (monitor.cpus->pmu.source == ABI_SOURCE_EMULATED)
        task_note_once(task, "info", "the emulator makes energy up: its power is a constant");
    APPEND(watched, watched_count) = fresh;
    return true;
}

static bool read_total(struct task *task, const struct event *event, double *total,
                       struct error *err)
{
    const struct watched *one = watched;
    while (one->event != event)
        one++;
    add_up(task);
    *total = energy_joules(&one->meter);
    const uint64_t updates = task->run.now_ns / RAPL_UPDATE_NS;
    if (task->run.state < ABI_EXITED)
        return true;
    if (!one->meter.units)
        return fail(err, "its counter did not move in this run: it does about once a millisecond");
    if (updates < ENOUGH_UPDATES)
        task_note_once(task, "warning",
                       "energy counters move about once a millisecond, so a run of under %d ms "
                       "may be off by over 1%%",
                       ENOUGH_UPDATES * RAPL_UPDATE_NS / 1000000);
    return true;
}

static const struct gauge energy = {"power?(_core)/energy-*", "Joules", NULL, start, read_total};

GAUGE(energy);
