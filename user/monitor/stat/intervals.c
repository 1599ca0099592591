/* `stat -I`: what each event gained since the task was last parked for this. */
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/commands/stat.h"
#include "lib/stat/stat.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/stat/stat.h"

#define NS_PER_MS UINT64_C(1000000)

static uint64_t length_ns(const struct stat_job *stat)
{
    return job_number(stat->job, &stat_options.interval_print, 0) * NS_PER_MS;
}

void stat_park_by(struct task *task, uint64_t due_ns)
{
    struct abi_run *run = &task->run;
    if (run->park_after_ns <= run->now_ns || run->park_after_ns > due_ns)
        run->park_after_ns = due_ns;
}

void stat_intervals_start(struct stat_job *stat, struct task *task)
{
    json_decref(stat->totals);
    stat->totals = json_array();
    stat->began_ns = 0;
    if (length_ns(stat))
        stat_park_by(task, length_ns(stat));
}

/* A list with the event's gain, as that of a single run. */
static json_t *take_gain(struct stat_job *stat, struct task *task, size_t event)
{
    if (json_array_size(stat->totals) == event)
        json_array_append_new(stat->totals, json_integer(0));
    if (!stat_in_round(stat, event))
        return stat->plan.list.events[event].unsupported && !stat->round ? json_array()
                                                                         : json_null();
    json_t *total = stat_read(stat, task, event, false),
           *before = json_array_get(stat->totals, event);
    json_t *gain = json_is_null(total) ? json_null()
                   : json_is_integer(total) && json_is_integer(before)
                       ? json_integer(json_integer_value(total) - json_integer_value(before))
                       : json_real(json_number_value(total) - json_number_value(before));
    json_array_set_new(stat->totals, event, total);
    return json_pack("[o]", gain);
}

static void log_interval(struct stat_job *stat, struct task *task, uint64_t now_ns)
{
    json_t *gains = json_array(),
           *elapsed = json_pack("[I]", (json_int_t)(now_ns - stat->began_ns));
    for (size_t i = 0; i < stat->plan.list.count; i++)
        json_array_append_new(gains, take_gain(stat, task, i));
    json_t *record = json_pack("{sI so* so}", "ns", (json_int_t)now_ns, "first",
                               stat->began_ns ? NULL : json_true(), "values",
                               stat_values(stat, gains, elapsed, &(struct error){""}));
    if (monitor.text) {
        struct text text;
        stat_print_interval(stat->job, record, text_open(&text));
        monitor_say("%s", text_close(&text));
        free(text.bytes);
    }
    log_record(&monitor.log, "interval", record);
    json_decref(gains);
    json_decref(elapsed);
    stat->began_ns = now_ns;
}

void stat_intervals_follow(struct stat_job *stat, struct task *task)
{
    const uint64_t length = length_ns(stat), now_ns = task->run.now_ns;
    if (!length)
        return;
    if (now_ns / length > stat->began_ns / length ||
        (task->run.state >= ABI_EXITED && now_ns > stat->began_ns))
        log_interval(stat, task, now_ns);
    stat_park_by(task, (now_ns / length + 1) * length);
}
