#include "user/monitor/record/totals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/batch.h"

static uint32_t logging; /* samplers that are between their two records */

void totals_log_start(struct totals *totals, const struct sampler_config *config,
                      const struct stream *stream)
{
    const bool timer = config->counter.slot == ABI_SLOT_TIMER;
    totals->index = logging++;
    json_t *const fields =
        json_pack("{so* so sI ss ss sb sb si so*}", "index", sample_index(totals->index), "event",
                  log_string(config->event), "period", (json_int_t)config->counter.period, "unit",
                  timer ? "ns" : "events", "source", config->source, "jitter",
                  !(config->counter.flags & ABI_COUNT_NO_JITTER), "stacks", config->stacks,
                  "endpoint", (int)stream_samples(stream), "filter", log_string(config->filter));
    details_describe(&config->counter, fields);
    log_record(&monitor.log, "sampling", fields);
    monitor_say("Sampling %s every %" PRIu64 " %s (source: %s)", config->event,
                config->counter.period, timer ? "ns" : "events", config->source);
}

void totals_log_end(const struct totals *totals, const struct sampler_config *config,
                    const struct stream *stream)
{
    logging--;
    const uint64_t lost = stream_lost(stream), outstanding = stream->most_outstanding;
    json_t *tasks = json_array();
    for (size_t i = 0; i < totals->task_count; i++)
        json_array_append_new(tasks, json_pack("{sosI}", "name", log_string(totals->tasks[i].name),
                                               "samples", (json_int_t)totals->tasks[i].samples));
    log_record(&monitor.log, "sampled",
               json_pack("{so* sI sI sI sI sI sI sI so}", "index", sample_index(totals->index),
                         "overflows", (json_int_t)totals->overflows, "taken",
                         (json_int_t)totals->taken, "lost", (json_int_t)lost, "filtered",
                         (json_int_t)totals->filtered, "outstanding", (json_int_t)outstanding,
                         "early_drains", (json_int_t)totals->early_drains, "total",
                         (json_int_t)totals->total, "tasks", tasks));

    monitor_say("%" PRIu64 " overflows: %" PRIu64 " samples taken, %" PRIu64
                " lost; at most %" PRIu64 " of %u records outstanding",
                totals->overflows, totals->taken, lost, outstanding, stream_samples(stream));
    for (size_t i = 0; i < totals->task_count; i++)
        monitor_say("%10" PRIu64 " of task %s", totals->tasks[i].samples, totals->tasks[i].name);
    if (totals->filtered && totals->filtered == totals->taken)
        monitor_note("warning", "no sample is of a task named '%s'", config->filter);
    if (totals->early_drains && !config->records)
        monitor_note("info",
                     "samples of %s filled their memory and were drained in mid-run (%" PRIu64
                     " times), which disturbs the caches: raise -c or --memory",
                     config->event, totals->early_drains);
}

void totals_meet(struct totals *totals, const char *name)
{
    size_t i = 0;
    while (i < totals->task_count && strcmp(totals->tasks[i].name, name) != 0)
        i++;
    if (i == totals->task_count)
        APPEND(totals->tasks, totals->task_count) = (struct task_total){xstrdup(name), 0};
    totals->current = &totals->tasks[i];
}

void totals_free(struct totals *totals)
{
    for (size_t i = 0; i < totals->task_count; i++)
        free(totals->tasks[i].name);
    free(totals->tasks);
}
