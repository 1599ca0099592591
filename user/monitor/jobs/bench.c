/* `bench`: asks a program for its benchmarks, and chooses among them. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/commands/bench.h"
#include "user/monitor/bench/bench.h"
#include "user/monitor/core/analysis.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/verbs/events.h"

#define SUITE             "builtin:suite"
#define SUITE_STACK_BYTES (256 << 10) /* our kernel zeroes all of it, for each task */

static unsigned target_flags(const struct abi_cpu *cpu)
{
    const char *hypervisor = machine_fact("hypervisor") ?: "none";
    if (cpu->pmu.source == ABI_SOURCE_EMULATED || text_begins(hypervisor, "TCG"))
        return BENCH_EMULATED;
    return backend->shares_cpus || strcmp(hypervisor, "none") != 0 ? BENCH_MAY_SHARE : 0;
}

/* The harness asks for them by this text, and for other CPUs they are planned anew from it. */
static char *list_events(const struct bench_job *bench, const char *analysed)
{
    struct text events;
    FILE *out = text_open(&events);
    const struct event_list *list = &bench->plan.list;
    for (size_t i = 0; i < list->count && list->events[i].implied; i++)
        fprintf(out, "%s,", list->events[i].name);
    for (const struct setting *more = NULL;
         (more = job_next(bench->job, &bench_options.event, more));)
        fprintf(out, "%s,", more->text);
    if (*analysed)
        fprintf(out, "%s,", analysed);
    text_close(&events);
    events.bytes[events.size - 1] = '\0';
    return events.bytes;
}

/* Ours lead the results, and get the first round. */
static void move_to_front(struct event_list *list, size_t first)
{
    for (size_t i = first; i < list->count; i++) {
        const struct event last = list->events[list->count - 1];
        memmove(list->events + 1, list->events, (list->count - 1) * sizeof last);
        list->events[0] = last;
    }
}

static bool plan_events(struct bench_job *bench, const char *analysed, struct error *err)
{
    struct counter_plan *plan = &bench->plan;
    if (!plan_add_named(plan, bench->job, err))
        return false;
    const size_t named = plan->list.count;
    if (*analysed && !plan_add(plan, analysed, err))
        return false;
    const size_t asked = plan->list.count;
    bench->analysed = asked - named;
    events_imply(plan->catalog, "cycles,instructions", &plan->list);
    if (events_have_cost(plan->catalog))
        events_imply(plan->catalog, EVENT_COST, &plan->list);
    move_to_front(&plan->list, asked);
    bench->events = list_events(bench, analysed);
    task_plans_offer(plan, bench->events);
    return plan_seat(plan, plan->cpu->pmu.slots, err);
}

static bool choose_events(struct bench_job *bench, const struct abi_cpu *cpu, struct error *err)
{
    char *analysed = analyses_choose(bench->job, cpu, err);
    const bool good = analysed && plan_open(&bench->plan, bench->job, cpu, err) &&
                      plan_events(bench, analysed, err);
    free(analysed);
    return good;
}

/* A pattern also takes whatever is below it, so `mem` is `mem/` and the rest. */
static bool matches(const char *pattern, const char *name)
{
    return !strcmp(pattern, name) || !fnmatch(pattern, name, FNM_LEADING_DIR);
}

static bool check_pattern(const struct bench_job *bench, const char *pattern, struct error *err)
{
    for (size_t i = 0; i < bench->count; i++)
        if (matches(pattern, bench->benchmarks[i].name))
            return true;
    const char *suffix = strrchr(pattern, '.');
    if (suffix && (!strcmp(suffix, ".c") || !strcmp(suffix, ".cc") || !strcmp(suffix, ".cpp")))
        return fail(err, "%s is source text, which only the baremeter command compiles", pattern);
    return fail(err, "no benchmark matches '%s', and it is no file: bench --list names them",
                pattern);
}

static bool check_names(const struct bench_job *bench, struct error *err)
{
    for (size_t i = 0; i < bench->count; i++) {
        const char *name = bench->benchmarks[i].name;
        if (!*name)
            return fail(err, "a benchmark has an empty name");
        for (size_t j = 0; j < i; j++)
            if (!strcmp(bench->benchmarks[j].name, name))
                return fail(err, "two benchmarks are named '%s'", name);
    }
    return true;
}

/* Leaves only the benchmarks that a pattern matches, if there is any. */
static bool choose_benchmarks(struct bench_job *bench, char *const *patterns, struct error *err)
{
    for (char *const *pattern = patterns; *pattern; pattern++)
        if (!check_pattern(bench, *pattern, err))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < bench->count; i++) {
        bool chosen = !*patterns;
        for (char *const *pattern = patterns; *pattern; pattern++)
            chosen |= matches(*pattern, bench->benchmarks[i].name);
        if (chosen)
            bench->benchmarks[kept++] = bench->benchmarks[i];
        else
            bench_free(&bench->benchmarks[i]);
    }
    bench->count = kept;
    return true;
}

/* Any other program would run to its end before we knew. */
static bool has_harness(const struct task *task)
{
    static const char words[] = "This program holds benchmarks.";
    const struct abi_bytes *file = &task->spawn.executable;
    return memmem((const void *)file->address, file->size, words, strlen(words));
}

static enum status list_and_measure(struct bench_job *bench, char *const *patterns,
                                    struct error *err)
{
    const enum status listed = has_harness(bench->task) ? task_run(bench->task, err) : STATUS_GOOD;
    if (listed != STATUS_GOOD)
        return listed;
    if (!bench->count) {
        fail(err,
             bench->greeted ? "%s declares no benchmark with BENCH()"
                            : "%s has a main() of its own: leave that out and use BENCH(), or "
                              "measure all of it with stat",
             bench->task->name);
        return STATUS_REFUSED;
    }
    if (!check_names(bench, err) || !choose_benchmarks(bench, patterns, err))
        return STATUS_REFUSED;
    if (!job_has(bench->job, &bench_options.list))
        return bench_measure(bench, err);
    for (size_t i = 0; i < bench->count; i++) {
        bench_log_definition(&bench->benchmarks[i]);
        monitor_say("%-32s %s", bench->benchmarks[i].name, bench->benchmarks[i].what);
    }
    return STATUS_GOOD;
}

static unsigned tuning_flags(const struct job *job)
{
    return (job_has(job, &bench_options.no_prefetch) ? BENCH_NO_PREFETCH : 0) |
           (job_has(job, &bench_options.no_turbo) ? BENCH_NO_TURBO : 0) |
           (job_has(job, &bench_options.pin_clock) ? BENCH_NO_TURBO | BENCH_PIN_CLOCK : 0);
}

static bool check_threads(const struct job *job, struct error *err)
{
    return job_number(job, &bench_options.threads, 1) <= monitor.machine.cpu_count ||
           fail(err,
                "--threads needs a CPU for each, and this machine has %u (--cpus sizes a "
                "virtual one)",
                monitor.machine.cpu_count);
}

static enum status run(const struct job *job, struct error *err)
{
    static char suite[] = SUITE;
    const bool own = job->operand_count &&
                     files_find(job->operands[0], &(struct abi_bytes){0}, &(struct error){""});
    char *const argv[] = {own ? job->operands[0] : suite, NULL};
    const struct abi_cpu *cpu = monitor_cpu(job, err);
    struct task task;
    if (!cpu || !check_threads(job, err) || !task_init(&task, job, argv, err))
        return STATUS_REFUSED;

    struct bench_job bench = {
        .job = job,
        .task = &task,
        .flags = tuning_flags(job) | target_flags(cpu) |
                 (task.spawn.flags & ABI_SPAWN_RING0 ? BENCH_ALL_RING0 : 0),
        .tuned = json_object(),
    };
    task.hooks = &bench_hooks;
    task.context = &bench;
    task.spawn.stack_bytes = strcmp(argv[0], SUITE) ? 0 : SUITE_STACK_BYTES;
    task.spawn.flags |= tuning_flags(job) ? ABI_SPAWN_REGISTERS : 0;
    const enum status status = choose_events(&bench, cpu, err)
                                   ? list_and_measure(&bench, job->operands + own, err)
                                   : STATUS_REFUSED;
    for (size_t i = 0; i < bench.count; i++)
        bench_free(&bench.benchmarks[i]);
    free(bench.benchmarks);
    task_plans_forget();
    plan_close(&bench.plan);
    free(bench.events);
    json_decref(bench.tuned);
    task_free(&task);
    return status;
}

static const struct monitor_job bench_job = {.name = "bench", .run = run};

MONITOR_JOB(bench_job);
