/* `stat`: runs a program once for each round of counters, and logs the counts. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/channel/wire.h"
#include "lib/commands/stat.h"
#include "lib/stat/stat.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/catalog.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/task/task.h"

struct stat_job {
    const struct job *job;
    const struct abi_cpu *cpu;
    struct event_list events;
    struct event_schedule schedule; /* made once the first task shows which slots are free */
    bool scheduled;
    size_t round, repeat;

    /* For each CPU and then for all: a list for each event, of its count in each repeat.
     * A null stands where a thread ran on a type of core that does not count it. */
    json_t *counts[ABI_MAX_CPUS + 1];
    json_t *elapsed;
    struct abi_activity activity; /* summed over the runs */
    uint32_t last_code;
};

#define ALL_CPUS ABI_MAX_CPUS

static bool has_bit(const uint64_t *bits, size_t n)
{
    return bits[n / 64] >> n % 64 & 1;
}

static void refuse(struct event *event, const char *reason)
{
    if (!event->unsupported)
        event->unsupported = xstrdup(reason);
}

static bool start(struct task *task, struct error *err)
{
    struct stat_job *stat = task->context;
    if (!stat->scheduled &&
        !events_schedule(&stat->events, task->spawn.slots, &stat->schedule, err)) {
        task->refused = true;
        return false;
    }
    stat->scheduled = true;
    if (!stat->schedule.count)
        return true;
    struct event_round *round = &stat->schedule.rounds[stat->round];
    for (size_t i = 0; i < round->count; i++) {
        struct event *event = &stat->events.events[round->events[i]];
        struct abi_counter counter = round->counters[i];
        struct error why;
        if (event->unsupported)
            continue;
        if (!backend->counter_start(&counter, &why)) {
            refuse(event, why.text);
            continue;
        }
        if (!counter.counts)
            refuse(event, EVENT_NOT_MODELLED);
        task->spawn.slots &= ~((event->wide ? UINT64_C(3) : 1) << counter.slot);
    }
    return true;
}

/* The event's counts on a CPU, at least `length` of them: in a run that left it idle, it had 0. */
static json_t *runs_of(struct stat_job *stat, size_t cpu, size_t event, size_t length)
{
    if (!stat->counts[cpu])
        stat->counts[cpu] = json_array();
    while (json_array_size(stat->counts[cpu]) <= event)
        json_array_append_new(stat->counts[cpu], json_array());
    json_t *runs = json_array_get(stat->counts[cpu], event);
    while (json_array_size(runs) < length)
        json_array_append_new(runs, json_integer(0));
    return runs;
}

static void note_count(struct stat_job *stat, size_t cpu, size_t event, bool counted,
                       uint64_t count)
{
    json_array_append_new(runs_of(stat, cpu, event, stat->repeat),
                          counted ? json_integer((json_int_t)count) : json_null());
}

static bool is_first_of_package(const struct abi_run *run, size_t cpu)
{
    for (size_t other = 0; other < cpu; other++)
        if (has_bit(run->cpus_used, other) &&
            monitor.cpus[other].package == monitor.cpus[cpu].package)
            return false;
    return true;
}

static void read_counter(struct stat_job *stat, const struct abi_run *run, uint32_t slot,
                         size_t index)
{
    struct event *event = &stat->events.events[index];
    uint64_t total = 0;
    bool whole = true;
    for (size_t cpu = 0; cpu < monitor.machine.cpu_count && !event->unsupported; cpu++) {
        if (!has_bit(run->cpus_used, cpu))
            continue;
        struct abi_count count = {0};
        struct error why;
        bool counted = backend->counter_read(slot, cpu, &count, &why);
        if (!counted && monitor.cpus[cpu].core_type == stat->cpu->core_type &&
            monitor.cpus[cpu].native_model == stat->cpu->native_model)
            refuse(event, why.text);
        if (job_has(stat->job, &stat_options.per_cpu))
            note_count(stat, cpu, index, counted, count.value);
        if (!event->node_wide || is_first_of_package(run, cpu))
            total += count.value;
        whole &= counted;
    }
    note_count(stat, ALL_CPUS, index, whole, total);
}

static void finish(struct task *task)
{
    struct stat_job *stat = task->context;
    /* An exit status is told once, however often the program runs. */
    task->explains_exit = task->run.state == ABI_EXITED && task->run.code == stat->last_code;
    stat->last_code = task->run.code;
    stat->activity.has &= task->run.activity.has;
    stat->activity.smis += task->run.activity.smis;
    stat->activity.actual += task->run.activity.actual;
    stat->activity.nominal += task->run.activity.nominal;
    if (stat->round == 0) {
        double seconds = (double)task->run.activity.ticks / (double)monitor.machine.tick_hz;
        json_array_append_new(stat->elapsed, json_integer((json_int_t)(seconds * 1e9 + 0.5)));
    }
    const struct event_round *round =
        stat->schedule.count ? &stat->schedule.rounds[stat->round] : NULL;
    for (size_t i = 0; round && i < round->count; i++)
        read_counter(stat, &task->run, round->counters[i].slot, round->events[i]);
}

/* A program may exit with any status and still be worth counting; a crash or hang ends the job. */
static enum status run_all(struct stat_job *stat, struct task *task, struct error *err)
{
    static const struct task_hooks hooks = {.start = start, .finish = finish};
    task->hooks = &hooks;
    task->context = stat;
    enum status status = STATUS_GOOD;
    uint64_t repeats = job_number(stat->job, &stat_options.repeat, 1);
    for (stat->repeat = 0; stat->repeat < repeats; stat->repeat++) {
        for (stat->round = 0; stat->round == 0 || stat->round < stat->schedule.count;
             stat->round++) {
            enum status ended = task_run(task, err);
            status = ended > status ? ended : status;
            if (err->text[0] || task->run.state != ABI_EXITED)
                return status;
            task->drop_output = true;
        }
    }
    return status;
}

static json_t *make_value(const char *name, const char *unit, const char *source, json_t *runs)
{
    json_int_t sum = 0, count = (json_int_t)json_array_size(runs);
    size_t i;
    json_t *run;
    json_array_foreach (runs, i, run)
        sum += json_integer_value(run);
    json_t *mean = sum % count ? json_real((double)sum / (double)count) : json_integer(sum / count);
    return json_pack("{s:o, s:o, s:s, s:s, s:O*}", "name", log_string(name), "value", mean, "unit",
                     unit, "source", source, "runs", count > 1 ? runs : NULL);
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

static json_t *event_value(const struct stat_job *stat, const struct event *event, json_t *runs)
{
    if (event->elapsed && json_array_size(stat->elapsed))
        return make_value(event->name, "ns", "timer", stat->elapsed);
    const char *reason = why_uncounted(event, runs);
    if (reason)
        return json_pack("{s:o, s:o}", "name", log_string(event->name), "unsupported",
                         log_string(reason));
    if (event->slots == EVENT_SLOT(ABI_SLOT_TIMER))
        return make_value(event->name, "ns", "timer", runs);
    json_t *value = make_value(event->name, "events", monitor_source(stat->cpu), runs);
    if (event->node_wide)
        json_object_set_new(value, "node_wide", json_true());
    return value;
}

/* The events, then the metrics. NULL if one of those is malformed. */
static json_t *make_values(struct stat_job *stat, size_t cpu, struct error *err)
{
    json_t *values = json_array();
    for (size_t i = 0; i < stat->events.count; i++) {
        json_t *runs = runs_of(stat, cpu, i, json_array_size(runs_of(stat, ALL_CPUS, i, 0)));
        json_array_append_new(values, event_value(stat, &stat->events.events[i], runs));
    }
    for (const struct setting *metric = NULL;
         (metric = job_next(stat->job, &stat_options.metric, metric));) {
        if (!stat_add_metric(values, metric->text, err)) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

/* Whether all that the user named has a figure. -x has no column for the reason. */
static bool check_complete(const struct stat_job *stat, const json_t *values)
{
    bool complete = true;
    size_t i;
    json_t *value;
    json_array_foreach (values, i, value) {
        const char *reason = log_get_text(value, "unsupported");
        if (!*reason || (i < stat->events.count && stat->events.events[i].implied))
            continue;
        complete = false;
        if (job_has(stat->job, &stat_options.field_separator))
            monitor_note("error", "%s: %s", log_get_text(value, "name"), reason);
    }
    return complete;
}

static bool log_results(struct stat_job *stat, const struct task *task, struct error *err)
{
    json_t *results = json_array();
    bool complete = true;
    for (size_t cpu = 0; cpu <= ALL_CPUS; cpu++) {
        if (cpu != ALL_CPUS && !stat->counts[cpu])
            continue;
        json_t *values = make_values(stat, cpu, err);
        if (cpu == ALL_CPUS)
            complete = check_complete(stat, values);
        stat_add_ratios(values, &stat->events);
        json_array_append_new(values, make_value(STAT_ELAPSED, "ns", "timer", stat->elapsed));
        json_t *result = json_pack("{s:s, s:o, s:o}", "kind", "stat", "name",
                                   log_string(task->name), "values", values);
        if (cpu != ALL_CPUS)
            json_object_set_new(result, "cpu", json_integer((json_int_t)cpu));
        else
            task_add_activity(result, &stat->activity);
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

/* Only libbaremeter's programs look for the monitor's descriptor. */
static bool counts_for_itself(const struct task *task)
{
    const struct abi_bytes *file = &task->spawn.executable;
    return memmem((const void *)file->address, file->size, WIRE_VARIABLE, sizeof WIRE_VARIABLE);
}

static bool choose_events(struct stat_job *stat, const struct task *task, struct error *err)
{
    struct event_catalog *catalog = job_catalog(stat->job, stat->cpu, err);
    bool chosen = catalog && job_parse_events(stat->job, catalog, &stat->events, err);
    if (chosen && !stat->events.count && counts_for_itself(task)) {
        monitor_note("info", "the counters are left to libbaremeter; with -e, stat takes some");
        chosen = events_parse(catalog, "task-clock", &stat->events, err);
    } else if (chosen && !stat->events.count) {
        events_add_defaults(catalog, &stat->events);
    }
    event_catalog_free(catalog);
    for (size_t i = 0; i < stat->events.count; i++)
        if (stat->events.events[i].elapsed) /* so that it takes no round of its own */
            refuse(&stat->events.events[i], "the program did not run");

    /* A mistake in a metric should not wait for the runs. */
    json_t *trial = chosen ? make_values(stat, ALL_CPUS, err) : NULL;
    json_decref(trial);
    return trial != NULL;
}

static enum status run(const struct job *job, struct error *err)
{
    struct stat_job stat = {.job = job, .cpu = monitor_cpu(job, err), .activity.has = UINT64_MAX};
    struct task task;
    if (!stat.cpu || !task_init(&task, job, job->operands, err))
        return STATUS_REFUSED;
    stat.elapsed = json_array();
    enum status status =
        choose_events(&stat, &task, err) ? run_all(&stat, &task, err) : STATUS_REFUSED;
    if (json_array_size(stat.elapsed) && !log_results(&stat, &task, err) && status == STATUS_GOOD)
        status = STATUS_FAILED;
    for (size_t i = 0; i < COUNT(stat.counts); i++)
        json_decref(stat.counts[i]);
    json_decref(stat.elapsed);
    event_schedule_free(&stat.schedule);
    event_list_free(&stat.events);
    task_free(&task);
    return status;
}

static const struct monitor_job stat_command = {.name = "stat", .run = run};

MONITOR_JOB(stat_command);
