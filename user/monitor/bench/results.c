/* A benchmark's records, and their lines for people. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "baremeter/bench.h"
#include "lib/base/alloc.h"
#include "lib/bench/levels.h"
#include "lib/bench/statistics.h"
#include "lib/commands/bench.h"
#include "user/monitor/bench/bench.h"
#include "user/monitor/core/analysis.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/verbs/events.h"

#define LAST_RANK           5
#define FEWEST_LEVEL_POINTS 8 /* an emulated sweep may be too coarse to show any */

static json_t *text_or_none(const char *text)
{
    return *text ? log_string(text) : NULL;
}

static json_t *count_or_none(uint64_t count)
{
    return count ? json_integer((json_int_t)count) : NULL;
}

/* Digits that no measurement supports would only slow the serial port. Never "-0". */
static json_t *figure(double number)
{
    const double scale = fabs(number) < 0.01 ? 1e7 : 1e5;
    return json_real(round(number * scale) / scale + 0.0);
}

void bench_log_definition(const struct benchmark *benchmark)
{
    log_record(&monitor.log, "benchmark",
               json_pack("{so so* so* si}", "name", log_string(benchmark->name), "what",
                         text_or_none(benchmark->what), "sweep", text_or_none(benchmark->sweep),
                         "ring", benchmark->flags & BENCH_RING0 ? 0 : 3));
}

/* Where Linux keeps the kernel from being counted, a name ends in ":u". */
static bool is_named(const struct bench_value *value, const char *name)
{
    const size_t length = strlen(name);
    return !strncmp(value->name, name, length) &&
           (!value->name[length] || !strcmp(value->name + length, ":u"));
}

/* The first value is the one to chart and to compare. */
static unsigned rank_of(const struct bench_job *bench, const struct bench_value *value)
{
    if (value->unsupported)
        return LAST_RANK;
    if (is_named(value, "instructions"))
        return bench->flags & BENCH_EMULATED ? 0 : 4;
    if (is_named(value, EVENT_COST))
        return 1;
    return is_named(value, "cycles") ? 2 : strcmp(value->unit, "events") ? 3 : LAST_RANK;
}

/* Where its event is in the plan; past the end if it is none. */
static size_t place_of(const struct bench_job *bench, const char *name)
{
    size_t i = 0;
    while (i < bench->plan.list.count && strcmp(bench->plan.list.events[i].name, name) != 0)
        i++;
    return i;
}

static bool is_wanted(const struct bench_job *bench, const struct bench_value *value)
{
    if (!value->unsupported)
        return value->count > 0;
    const size_t place = place_of(bench, value->name);
    return place == bench->plan.list.count || !bench->plan.list.events[place].implied;
}

static const char *source_of(const struct bench_point *point, const struct bench_value *value)
{
    const bool timed =
        value->estimated || !strcmp(value->unit, "ns") || !strcmp(value->unit, "GB/s");
    return timed ? "timer" : task_event_source(point->cpu, value->name);
}

static json_t *value_json(const struct bench_job *bench, const struct bench_point *point,
                          const struct bench_value *value)
{
    if (value->unsupported)
        return json_pack("{soso}", "name", log_string(value->name), "unsupported",
                         log_string(value->unsupported));
    const struct digest digest = passes_digest(value->runs, value->count, bench->full_width);
    const struct spread spread = spread_of(digest.figures, digest.count);
    json_t *runs = json_array();
    for (size_t i = 0; i < digest.count; i++)
        json_array_append_new(runs, figure(digest.figures[i]));
    free(digest.figures);
    return json_pack("{so so so ss so* so so so so}", "name", log_string(value->name), "value",
                     figure(spread.median), "unit", log_string(value->unit), "source",
                     source_of(point, value), "estimated", value->estimated ? json_true() : NULL,
                     "min", figure(digest.min), "low", figure(spread.low), "high",
                     figure(spread.high), "runs", runs);
}

struct digest bench_digest(const struct bench_job *bench, const struct bench_point *point)
{
    const struct bench_value *first = point->values;
    return first && first->count ? passes_digest(first->runs, first->count, bench->full_width)
                                 : (struct digest){0};
}

/* An analysis shows what it derives, and not what it counts for that. */
static void analyse(const struct bench_job *bench, json_t *values)
{
    const size_t count = bench->plan.list.count;
    analyses_derive(bench->job, bench->plan.cpu, values);
    for (size_t i = json_array_size(values); i-- > 0;) {
        const json_t *value = json_array_get(values, i);
        const char *name = log_get_text(value, "name");
        const size_t place = place_of(bench, name);
        if (place < count && place >= count - bench->analysed && json_object_get(value, "runs") &&
            strcmp(name, "cycles") != 0 && strcmp(name, "instructions") != 0)
            json_array_remove(values, i);
    }
}

static json_t *values_json(struct bench_job *bench, const struct bench_point *point)
{
    if (point->problem)
        return json_pack("[{ssso}]", "name", "cycles", "unsupported", log_string(point->problem));
    json_t *values = json_array();
    for (unsigned rank = 0; rank <= LAST_RANK; rank++) {
        for (size_t i = 0; i < point->value_count; i++) {
            const struct bench_value *value = &point->values[i];
            if (rank_of(bench, value) != rank || !is_wanted(bench, value))
                continue;
            json_array_append_new(values, value_json(bench, point, value));
            if (value->unsupported) {
                task_note_once(bench->task, "error", "%s was not counted: %s", value->name,
                               value->unsupported);
                bench->status = STATUS_FAILED;
            }
        }
    }
    analyse(bench, values);
    return values;
}

static void say_values(const char *label, const json_t *values)
{
    size_t i;
    const json_t *value;
    json_array_foreach (values, i, value) {
        const char *why = log_find_text(value, "unsupported");
        const char *name = log_find_text(value, "name");
        const char *kind = json_object_get(value, "estimated")                      ? "estimated "
                           : strcmp(log_get_text(value, "source"), EVENT_SIMULATED) ? ""
                                                                                    : "simulated ";
        const double median = log_get_number(value, "value");
        double min, low, high;
        if (why)
            monitor_say("%-32s <not supported> %s: %s", i ? "" : label, name, why);
        else if (json_unpack((json_t *)value, "{sFsFsF}", "min", &min, "low", &low, "high", &high))
            monitor_say("%-32s %10.2f %s%s", i ? "" : label, median, kind, name);
        else
            monitor_say("%-32s %10.2f %s%s (min %.2f, interval %.2f to %.2f)", i ? "" : label,
                        median, kind, name, min, low, high);
    }
}

static char *label_of(const struct benchmark *benchmark, const struct bench_point *point)
{
    if (benchmark->threads == BENCH_CPU_PAIRS)
        return xasprintf("%s/%" PRIu32 "-%" PRId64, benchmark->name, point->cpu, point->parameter);
    return benchmark->swept ? xasprintf("%s/%" PRId64, benchmark->name, point->parameter)
                            : xstrdup(benchmark->name);
}

static json_t *options_in_effect(const struct bench_job *bench)
{
    json_t *options = NULL, *took;
    const char *option;
    json_object_foreach (bench->tuned, option, took)
        if (json_is_true(took))
            json_array_append_new(options = options ?: json_array(), json_string(option));
    return options;
}

static void add_measurement(const struct bench_job *bench, const struct bench_point *point,
                            json_t *fields)
{
    const struct digest digest = bench_digest(bench, point);
    free(digest.figures);
    json_object_update_new(
        fields, json_pack("{so* so* so* so* so* so* so* so* so*}", "iterations",
                          count_or_none(point->iterations), "ops", count_or_none(point->ops),
                          "passes", count_or_none(point->passes), "run_count",
                          count_or_none(digest.runs), "dropped", count_or_none(point->dropped),
                          "width", digest.width > 0 ? figure(digest.width) : NULL, "shared",
                          digest.shared ? json_true() : NULL, "empty",
                          point->empty_passes * 2 > point->passes ? json_true() : NULL, "tuned",
                          options_in_effect(bench)));
    task_add_activity(fields, &point->activity);
}

static void log_point(struct bench_job *bench, const struct benchmark *benchmark,
                      const struct bench_point *point)
{
    char *label = label_of(benchmark, point);
    json_t *values = values_json(bench, point);
    say_values(label, values);
    json_t *fields = json_pack(
        "{ss so so* so* si si so*}", "kind", "bench", "name", log_string(benchmark->name),
        "parameter", benchmark->swept ? json_integer(point->parameter) : NULL, "axis",
        benchmark->swept ? text_or_none(benchmark->axis) : NULL, "cpu", (int)point->cpu, "threads",
        (int)point->threads, "emulated", bench->flags & BENCH_EMULATED ? json_true() : NULL);
    if (point->problem)
        json_object_set_new(fields, point->failed ? "failed" : "skipped", json_true());
    else
        add_measurement(bench, point, fields);
    json_object_set_new(fields, "values", values);
    log_record(&monitor.log, "result", fields);

    if (point->failed) {
        monitor_note("error", "%s failed: %s", label, point->problem);
        bench->status = STATUS_FAILED;
    } else if (point->disturbed) {
        monitor_note("warning", "%s: SMIs hit nearly every run, and %" PRIu64 " such runs count",
                     label, point->disturbed);
    } else if (point->dropped) {
        monitor_say("%-32s dropped %" PRIu64 " runs that an SMI hit", "", point->dropped);
    }
    free(label);
}

static const struct bench_value *value_of(const struct bench_point *point, const char *name)
{
    for (size_t i = 0; !point->problem && i < point->value_count; i++)
        if (is_named(&point->values[i], name) && point->values[i].count)
            return &point->values[i];
    return NULL;
}

static void log_level(const struct benchmark *benchmark, size_t number, const struct level *level,
                      const char *source)
{
    char *name = xasprintf("%s/L%zu", benchmark->name, number);
    const char *unit = *benchmark->axis ? benchmark->axis : "size";
    log_record(&monitor.log, "result",
               json_pack("{ss so so s[{ss sI so ss sb} {ss so ss ss sb}]}", "kind", "bench", "name",
                         log_string(name), "level_of", log_string(benchmark->name), "values",
                         "name", "size", "value", (json_int_t)level->size, "unit", log_string(unit),
                         "source", source, "estimated", true, "name", "cycles", "value",
                         figure(level->cost), "unit", "events", "source", source, "estimated",
                         true));
    monitor_say("%-32s inferred: up to %" PRId64 " %s, at %.1f cycles", name, level->size, unit,
                level->cost);
    free(name);
}

/* From each point's best pass, since whatever shares the caches only ever makes them smaller. */
static void log_levels(const struct bench_job *bench, const struct benchmark *benchmark)
{
    struct level *points = xcalloc(benchmark->point_count, sizeof *points);
    size_t count = 0;
    const char *source = "";
    const bool emulated = bench->flags & BENCH_EMULATED;
    for (size_t i = 0; i < benchmark->point_count; i++) {
        const struct bench_value *cycles =
            value_of(&benchmark->points[i], emulated ? EVENT_COST : "cycles");
        if (!cycles)
            continue;
        const struct digest digest = passes_digest(cycles->runs, cycles->count, bench->full_width);
        points[count++] = (struct level){benchmark->points[i].parameter,
                                         spread_of(digest.figures, digest.count).min};
        source = source_of(&benchmark->points[i], cycles);
        free(digest.figures);
    }
    struct level levels[LEVELS_MOST];
    const size_t found =
        emulated && count < FEWEST_LEVEL_POINTS ? 0 : levels_find(points, count, levels);
    for (size_t i = 0; i < found; i++)
        log_level(benchmark, i + 1, &levels[i], source);
    free(points);
}

void bench_log_results(struct bench_job *bench, const struct benchmark *benchmark)
{
    bench_log_definition(benchmark);
    for (size_t i = 0; i < benchmark->point_count; i++)
        log_point(bench, benchmark, &benchmark->points[i]);
    /* A sweep of the user's choosing may begin at any level, so the numbers would mislead. */
    if (benchmark->flags & BENCH_LEVELS && !job_has(bench->job, &bench_options.sweep))
        log_levels(bench, benchmark);
}
