/* Makes a snippet's `result` record: its figures, or where it went wrong. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/nanobench.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/nanobench/snippet.h"

#define MAX_LOGGED_RUNS 1000

static const struct span *find_span(const struct snippet_job *snippet, uint64_t ip)
{
    for (const struct span *span = snippet->spans; span < snippet->spans + snippet->span_count;
         span++)
        if (ip >= span->address && (ip - span->address) / span->stride < span->copies &&
            (ip - span->address) % span->stride < span->size)
            return span;
    return NULL;
}

static void tell_cause(const struct task *task, struct error *story)
{
    const struct abi_run *run = &task->run;
    if (run->state == ABI_TIMED_OUT)
        fail(story, "timed out after %g s", (double)task->spawn.timeout_ns / 1e9);
    else if (run->state == ABI_SIGNALLED)
        fail(story, "signal %" PRIu32 " (%s)", run->code, strsignal((int)run->code));
    else if (run->has_address)
        fail(story, "%.*s (address 0x%" PRIx64 ")", (int)sizeof run->cause, run->cause,
             run->address);
    else
        fail(story, "%.*s", (int)sizeof run->cause, run->cause);
}

static json_t *make_failure(const struct snippet_job *snippet, const struct task *task)
{
    if (snippet->error)
        return nanobench_failure(snippet->job, snippet->error);
    if (task->run.state == ABI_EXITED)
        return nanobench_failure(snippet->job, "it ended its own task");

    struct error story;
    tell_cause(task, &story);
    uint64_t ip = task->run.ip;
    const struct span *span = find_span(snippet, ip);
    if (!span) {
        fail(&story, "%s outside the snippet, at 0x%" PRIx64, story.text, ip);
        return nanobench_failure(snippet->job, story.text);
    }
    uint64_t offset = span->offset + (ip - span->address) % span->stride;
    uint64_t copy = (ip - span->address) / span->stride;
    fail(&story, "%s at offset %" PRIu64 " of the %s", story.text, offset,
         part_names[span->part].phrase);
    if (copy)
        fail(&story, "%s, in copy %" PRIu64, story.text, copy + 1);
    json_t *result = nanobench_failure(snippet->job, story.text);
    json_object_set_new(result, "part", json_string(part_names[span->part].source->name));
    json_object_set_new(result, "offset", json_integer((json_int_t)offset));
    return result;
}

static json_t *number(double value)
{
    return fabs(value) < 0x1p62 && value == round(value) ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

/* What a difference of readings is divided by. */
static double divisor(const struct snippet_job *snippet, const struct line *line)
{
    const struct snippet_request *request = &snippet->request;
    double copies = job_has(snippet->job, &nanobench_options.no_normalization)
                        ? 1
                        : (double)request->unroll * (double)(request->loop ? request->loop : 1);
    if (line->kind == LINE_ESTIMATE)
        return copies * (double)snippet->clock_ticks / SNIPPET_CLOCK_CYCLES;
    return line->kind == LINE_NANOSECONDS ? copies * (double)monitor.machine.tick_hz / 1e9 : copies;
}

static json_t *list_readings(const int64_t *readings, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(readings[i]));
    return list;
}

static void add_figures(json_t *value, const struct job *job, const struct line *read, double per)
{
    const int64_t *base = read->readings[SIDE_BASE], *full = read->readings[SIDE_MAIN];
    size_t count = read->reading_count[SIDE_MAIN];
    enum aggregate how = nanobench_aggregate_of(job);
    double overhead = nanobench_aggregate(how, base, count);
    json_object_set_new(value, "value",
                        number((nanobench_aggregate(how, full, count) - overhead) / per));

    json_t *runs = count > 1 ? json_array() : NULL;
    for (size_t i = 0; runs && i < count && i < MAX_LOGGED_RUNS; i++)
        json_array_append_new(runs, number(((double)full[i] - overhead) / per));
    if (runs)
        json_object_set_new(value, "runs", runs);

    if (job_has(job, &nanobench_options.range)) {
        double low = nanobench_aggregate(AGGREGATE_MIN, full, count) -
                     nanobench_aggregate(AGGREGATE_MAX, base, count);
        double high = nanobench_aggregate(AGGREGATE_MAX, full, count) -
                      nanobench_aggregate(AGGREGATE_MIN, base, count);
        json_object_set_new(value, "range",
                            json_pack("[oo]", number(low / per), number(high / per)));
    }
    if (job_has(job, &nanobench_options.verbose))
        json_object_set_new(value, "readings",
                            json_pack("{soso}", "base", list_readings(base, count), "main",
                                      list_readings(full, count)));
}

static json_t *make_value(const struct snippet_job *snippet, const struct line *line)
{
    const struct line *read = line->kind == LINE_ESTIMATE ? &snippet->lines[0] : line;
    uint64_t count = snippet->request.measurements;
    double per = divisor(snippet, line);
    bool whole = read->reading_count[SIDE_BASE] == count &&
                 read->reading_count[SIDE_MAIN] == count && per > 0;
    if (line->unsupported || !whole)
        return json_pack("{soso}", "name", log_string(line->name), "unsupported",
                         log_string(line->unsupported ? line->unsupported : "it was not read"));

    const char *source =
        line->kind == LINE_EVENT
            ? monitor_event_source(snippet->cpu, &snippet->plan.list.events[line->event])
        : line->kind == LINE_REGISTER ? monitor_source(snippet->cpu)
                                      : "timer";
    const char *unit = line->kind == LINE_TICKS         ? "ticks"
                       : line->kind == LINE_NANOSECONDS ? "ns"
                                                        : "events";
    json_t *value =
        json_pack("{so ss ss so*}", "name", log_string(line->name), "unit", unit, "source", source,
                  "estimated", line->kind == LINE_ESTIMATE ? json_true() : NULL);
    add_figures(value, snippet->job, read, per);
    return value;
}

json_t *snippet_result(const struct snippet_job *snippet, const struct task *task)
{
    if (!snippet->done)
        return make_failure(snippet, task);
    json_t *values = json_array();
    for (size_t i = 0; i < snippet->line_count; i++)
        json_array_append_new(values, make_value(snippet, &snippet->lines[i]));
    char *name = nanobench_name(snippet->job);
    json_t *result =
        json_pack("{ss so so sO*}", "kind", "nanobench", "name", log_string(name), "values", values,
                  "registers", json_object_size(snippet->registers) ? snippet->registers : NULL);
    free(name);
    task_add_activity(result, &task->run.activity);
    return result;
}
