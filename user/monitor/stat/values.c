/* From the counts of the runs to `result` records. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/commands/stat.h"
#include "lib/stat/stat.h"
#include "user/monitor/core/analysis.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/stat/stat.h"

static json_t *mean_of(const json_t *runs)
{
    const json_int_t count = (json_int_t)json_array_size(runs);
    json_int_t whole = 0;
    double fractional = 0;
    size_t i;
    json_t *run;
    json_array_foreach (runs, i, run) {
        whole += json_integer_value(run);
        fractional += json_real_value(run);
    }
    return fractional == 0 && whole % count == 0
               ? json_integer(whole / count)
               : json_real(((double)whole + fractional) / (double)count);
}

static json_t *make_value(const char *name, const char *unit, const char *source, json_t *runs)
{
    return json_pack("{s:o, s:o, s:s, s:s, s:O*}", "name", log_string(name), "value", mean_of(runs),
                     "unit", unit, "source", source, "runs",
                     json_array_size(runs) > 1 ? runs : NULL);
}

static const char *why_uncounted(const struct event *event, const json_t *runs)
{
    if (event->unsupported)
        return event->unsupported;
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (json_is_null(json_array_get(runs, i)))
            return "a thread ran on another type of core, which does not count it";
    return json_array_size(runs) ? NULL : "the program failed before its run";
}

static json_t *event_value(const struct stat_job *stat, size_t index, json_t *runs, json_t *elapsed)
{
    const struct event *event = &stat->plan.list.events[index];
    if (event->elapsed && json_array_size(elapsed))
        return make_value(event->name, "ns", "timer", elapsed);
    const char *reason = json_is_null(runs) ? "it is counted apart" : why_uncounted(event, runs);
    if (reason)
        return json_pack("{s:o, s:o}", "name", log_string(event->name), "unsupported",
                         log_string(reason));
    const char *source = monitor_event_source(stat->plan.cpu, event);
    const struct gauge *gauge = stat->gauges[index];
    if (gauge)
        return make_value(event->name, gauge->unit, gauge->source ?: source, runs);
    json_t *value = make_value(
        event->name, event->slots == EVENT_SLOT(ABI_SLOT_TIMER) ? "ns" : "events", source, runs);
    if (event->node_wide)
        json_object_set_new(value, "node_wide", json_true());
    return value;
}

static bool is_left_out(const struct stat_job *stat, const json_t *counts, size_t event)
{
    return !stat->plan.list.events[event].elapsed && json_is_null(json_array_get(counts, event));
}

/* A null in place of an event's list leaves its row out. */
json_t *stat_values(const struct stat_job *stat, const json_t *counts, json_t *elapsed,
                    struct error *err)
{
    const struct event_list *list = &stat->plan.list;
    json_t *values = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(values, event_value(stat, i, json_array_get(counts, i), elapsed));
    if (!stat_add_metrics(stat->job, values, err)) {
        json_decref(values);
        return NULL;
    }
    if (!json_array_size(elapsed))
        return values;
    analyses_derive(stat->job, stat->plan.cpu, values);
    for (size_t i = 0; i < list->count; i++)
        if (list->events[i].user_only)
            json_object_set_new(
                json_array_get(values, i), "name",
                json_pack("s+", log_get_text(json_array_get(values, i), "name"), ":u"));
    stat_add_ratios(values, list);
    for (size_t i = list->count; i-- > 0;)
        if (is_left_out(stat, counts, i))
            json_array_remove(values, i);
    json_array_append_new(values, make_value(STAT_ELAPSED, "ns", "timer", elapsed));
    return values;
}

/* Whether all that the user named has a figure. -x has no column for a reason or a source. */
static bool check_complete(const struct stat_job *stat, const json_t *values)
{
    const struct event_list *list = &stat->plan.list;
    const bool fields = job_has(stat->job, &stat_options.field_separator);
    struct text simulated;
    FILE *names = text_open(&simulated);
    bool complete = true;
    size_t i;
    json_t *value;
    json_array_foreach (values, i, value) {
        const char *name = log_get_text(value, "name");
        const char *reason = log_get_text(value, "unsupported");
        if (!strcmp(log_get_text(value, "source"), EVENT_SIMULATED) &&
            !json_object_get(value, "of"))
            fprintf(names, "%s%s", ftell(names) ? ", " : "", name);
        if (!*reason || (i < list->count && list->events[i].implied))
            continue;
        complete = false;
        if (fields)
            monitor_note("error", "%s: %s", name, reason);
    }
    if (*text_close(&simulated) && fields)
        monitor_note("info", "simulated by the emulator's models: %s", simulated.bytes);
    free(simulated.bytes);
    return complete;
}

/* No CPU has a share of a gauge. */
static const json_t *counts_of(struct stat_job *stat, size_t cpu)
{
    for (size_t i = 0; i < stat->plan.list.count; i++) {
        stat_runs(stat, cpu, i, json_array_size(stat_runs(stat, STAT_ALL_CPUS, i, 0)));
        if (cpu != STAT_ALL_CPUS && stat->gauges[i])
            json_array_set_new(stat->counts[cpu], i, json_null());
    }
    return stat->counts[cpu];
}

bool stat_log_results(struct stat_job *stat, const struct task *task)
{
    json_t *results = json_array();
    bool complete = true;
    for (size_t cpu = 0; cpu <= STAT_ALL_CPUS; cpu++) {
        if (cpu != STAT_ALL_CPUS && !stat->counts[cpu])
            continue;
        json_t *values =
            stat_values(stat, counts_of(stat, cpu), stat->elapsed, &(struct error){""});
        json_t *result = json_pack("{s:s, s:o, s:o}", "kind", "stat", "name",
                                   log_string(task->name), "values", values);
        if (cpu != STAT_ALL_CPUS) {
            json_object_set_new(result, "cpu", json_integer((json_int_t)cpu));
        } else {
            complete = check_complete(stat, values);
            task_add_activity(result, &stat->activity);
        }
        json_array_append(results, result);
        log_record(&monitor.log, "result", result);
    }
    if (monitor.text) {
        struct text text;
        stat_print(stat->job, results, text_open(&text));
        monitor_say("%s", text_close(&text));
        free(text.bytes);
    }
    json_decref(results);
    return complete;
}
