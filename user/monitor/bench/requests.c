/* Answers the harness. lib/bench/protocol.h has the requests. */
#include <inttypes.h>
#include <math.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "user/monitor/bench/bench.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/verbs/reply.h"

const struct task_hooks bench_hooks = {0};

struct request {
    struct bench_job *bench;
    char *words;
    FILE *reply;
};

static char *take_text(struct request *request)
{
    return xstrdup(wire_take(&request->words));
}

static uint64_t take_number(struct request *request)
{
    return wire_take_number(&request->words);
}

static void start(struct request *request)
{
    struct bench_job *bench = request->bench;
    const struct bench_effort *effort = &bench->effort;
    bench->greeted = true;
    if (!bench->running)
        return;
    fprintf(request->reply, " %zu", bench->running->index);
    wire_put(request->reply, bench->events);
    const uint64_t numbers[] = {bench->flags,      monitor.machine.tick_hz, effort->iterations,
                                effort->least,     effort->wanted,          effort->most,
                                effort->budget_ns, effort->limit_ns};
    for (size_t i = 0; i < COUNT(numbers); i++)
        fprintf(request->reply, " %" PRIu64, numbers[i]);
}

static void define(struct request *request)
{
    struct bench_job *bench = request->bench;
    if (bench->running)
        return;
    struct benchmark benchmark = {.index = bench->count};
    benchmark.name = take_text(request);
    benchmark.what = take_text(request);
    benchmark.sweep = take_text(request);
    benchmark.axis = take_text(request);
    benchmark.emulated_sweep = take_text(request);
    benchmark.threads = (unsigned)take_number(request);
    benchmark.flags = (unsigned)take_number(request);
    APPEND(bench->benchmarks, bench->count) = benchmark;
}

static void next(struct request *request)
{
    struct bench_job *bench = request->bench;
    const struct benchmark *benchmark = bench->running;
    while (benchmark && !bench->point && bench->next_point < benchmark->point_count) {
        struct bench_point *point = &benchmark->points[bench->next_point++];
        bench->point = point->problem || point->resting ? NULL : point;
    }
    if (!bench->point)
        return;
    uint32_t cpus[ABI_MAX_CPUS];
    bench_point_cpus(benchmark, bench->point, cpus);
    fprintf(request->reply, " %" PRId64, bench->point->parameter);
    for (uint32_t i = 0; i < bench->point->threads; i++)
        fprintf(request->reply, " %" PRIu64, monitor_task_cpu(cpus[i]));
}

static struct bench_value *find_value(struct bench_point *point, const char *name, const char *unit)
{
    for (size_t i = 0; i < point->value_count; i++)
        if (!strcmp(point->values[i].name, name))
            return &point->values[i];
    APPEND(point->values, point->value_count) =
        (struct bench_value){.name = xstrdup(name), .unit = xstrdup(unit)};
    return &point->values[point->value_count - 1];
}

static double take_double(struct request *request)
{
    return (union bench_figure){.bits = take_number(request)}.real;
}

static void add_runs(struct request *request, struct bench_value *value)
{
    struct bench_job *bench = request->bench;
    const size_t before = value->count;
    while (request->words) {
        const double figure = take_double(request), width = take_double(request);
        if (isfinite(figure) && isfinite(width))
            APPEND(value->runs, value->count) = (struct run){figure, width, bench->point->passes};
    }
    if (value->count > before)
        bench->full_width =
            fmax(bench->full_width, passes_full_width(value->runs + before, value->count - before));
}

static void take_value(struct request *request)
{
    const char *name = wire_take(&request->words), *unit = wire_take(&request->words);
    const bool estimated = take_number(request);
    const char *unsupported = wire_take(&request->words);
    struct bench_value *value = find_value(request->bench->point, name, unit);
    /* An estimate comes before the event that it stands in for. */
    if (value->estimated && !estimated)
        return;
    value->estimated = estimated;
    if (*unsupported && !value->unsupported)
        value->unsupported = xstrdup(unsupported);
    add_runs(request, value);
}

static void done(struct request *request)
{
    struct bench_point *point = request->bench->point;
    point->iterations = take_number(request);
    point->ops = take_number(request);
    point->empty_passes += take_number(request);
    point->activity.has |= take_number(request) ? ABI_HAS_SMIS : 0;
    point->dropped += take_number(request);
    point->disturbed += take_number(request);
    point->activity.actual += take_number(request);
    point->activity.nominal += take_number(request);
    point->activity.has |= ABI_HAS_CLOCK;
    point->activity.smis = point->dropped + point->disturbed;
    point->passes++;
    request->bench->point = NULL;
}

static void skip(struct request *request)
{
    request->bench->point->problem = take_text(request);
    request->bench->point = NULL;
}

static void give_up(struct request *request)
{
    request->bench->point->failed = true;
    skip(request);
}

static void tuned(struct request *request)
{
    struct bench_job *bench = request->bench;
    const char *option = wire_take(&request->words);
    const bool took = take_number(request);
    task_note_once(bench->task, took ? "info" : "warning", "--%s %s: %s", option,
                   took ? "took effect" : "had no effect", wire_take(&request->words));
    if (!json_is_false(json_object_get(bench->tuned, option)))
        json_object_set_new(bench->tuned, option, json_boolean(took));
}

static void warn(struct request *request)
{
    task_note_once(request->bench->task, "warning", "%s", wire_take(&request->words));
}

static void answer(struct task *task, const char *text)
{
    static const struct {
        const char *name;
        void (*handle)(struct request *request);
        bool needs_point;
    } handlers[] = {
        {"start", start, false},     {"define", define, false}, {"next", next, false},
        {"value", take_value, true}, {"done", done, true},      {"skip", skip, true},
        {"fail", give_up, true},     {"tuned", tuned, true},    {"warn", warn, false},
    };
    if (task->hooks != &bench_hooks) {
        reply_error(task, "use `baremeter bench` for this program");
        return;
    }
    char *copy = xstrdup(text);
    struct request request = {task->context, copy, NULL};
    const char *name = wire_take(&request.words);
    size_t i = 0;
    while (i < COUNT(handlers) && strcmp(handlers[i].name, name) != 0)
        i++;
    if (i == COUNT(handlers) || (handlers[i].needs_point && !request.bench->point)) {
        reply_error(task, "'%s' has no place here", name);
    } else {
        struct text reply;
        request.reply = text_open(&reply);
        handlers[i].handle(&request);
        reply_ok(task, text_close(&reply));
        free(reply.bytes);
    }
    free(copy);
}

static const struct channel_verb verb = {"bench", answer};

CHANNEL_VERB(verb);
