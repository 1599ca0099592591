/* Runs each benchmark in tasks of its own, pass after pass, so that a fault costs one point. */
#include <stdlib.h>
#include <string.h>

#include "baremeter/bench.h"
#include "lib/base/alloc.h"
#include "lib/commands/bench.h"
#include "user/monitor/bench/bench.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

#define MS UINT64_C(1000000)

/* What else runs on Linux changes over tenths of a second, so a job's passes span more than that.
 */
#define LINUX_PASSES 9
#define LINUX_JOB_NS (1000 * MS)

/* A point with fewer quiet passes gets more, until there have been so many and it has taken so
 * long. */
#define QUIET_PASSES   6
#define PATIENT_PASSES 18
#define PATIENT_S      10

static const struct bench_effort one_pass = {0, 6, 21, 21, 0, 1000 * MS};
static const struct bench_effort emulated_pass = {0, 3, 7, 7, 0, 20 * MS};
static const struct bench_effort one_of_many = {0, 1, 11, 1000, 0, 100 * MS};

static void choose_effort(struct bench_job *bench, size_t points)
{
    const struct job *job = bench->job;
    struct bench_effort *effort = &bench->effort;
    bench->passes = job_number(job, &bench_options.passes, backend->shares_cpus ? LINUX_PASSES : 1);
    *effort = bench->flags & BENCH_EMULATED ? emulated_pass
              : bench->passes == 1          ? one_pass
                                            : one_of_many;
    effort->budget_ns = backend->shares_cpus ? LINUX_JOB_NS / bench->passes / (points ?: 1) : 0;
    effort->iterations = job_number(job, &bench_options.iterations, 0);
    if (job_has(job, &bench_options.runs))
        effort->least = effort->wanted = effort->most = job_number(job, &bench_options.runs, 1);
}

static bool has_points_left(const struct bench_job *bench)
{
    for (size_t i = bench->next_point; i < bench->running->point_count; i++)
        if (!bench->running->points[i].problem && !bench->running->points[i].resting)
            return true;
    return false;
}

static char *how_it_ended(const struct abi_run *run)
{
    if (run->state == ABI_FAULTED)
        return xstrndup(run->cause, sizeof run->cause);
    if (run->state == ABI_SIGNALLED)
        return xstrdup(strsignal((int)run->code));
    return xstrdup(run->state == ABI_TIMED_OUT ? "it timed out" : "the program exited");
}

static bool run_pass(struct bench_job *bench, struct benchmark *benchmark, struct error *err)
{
    struct task *task = bench->task;
    const uint32_t flags = task->spawn.flags;
    if (benchmark->flags & BENCH_RING0)
        task->spawn.flags |= ABI_SPAWN_RING0 | (task->spawn.timeout_ns ? ABI_SPAWN_WATCHDOG : 0);
    task->name = benchmark->name;
    bench->running = benchmark;
    bench->next_point = 0;
    bool good = true;
    while (good && has_points_left(bench)) {
        const size_t first = bench->next_point;
        if (task_run(task, err) != STATUS_GOOD)
            bench->status = STATUS_FAILED;
        bench->ticks += task->run.activity.ticks;
        good = bench->next_point > first ||
               (!err->text[0] && fail(err, "%s ended before it measured anything", task->name));
        if (bench->point) {
            bench->point->problem = how_it_ended(&task->run);
            bench->point->failed = true;
            bench->point = NULL;
        }
    }
    task->spawn.flags = flags;
    return good;
}

/* Lets the points rest that have enough quiet passes, and tells whether any has not. */
static bool wants_more(struct bench_job *bench, uint64_t passes_done)
{
    if (bench->passes == 1 || job_has(bench->job, &bench_options.passes) ||
        (passes_done >= PATIENT_PASSES && bench->ticks >= PATIENT_S * monitor.machine.tick_hz))
        return false;
    bool wanted = false;
    for (size_t i = 0; i < bench->count; i++) {
        for (size_t j = 0; j < bench->benchmarks[i].point_count; j++) {
            struct bench_point *point = &bench->benchmarks[i].points[j];
            const struct digest digest = bench_digest(bench, point);
            free(digest.figures);
            point->resting =
                point->problem ||
                (digest.width >= QUIET_SHARE * bench->full_width && digest.count >= QUIET_PASSES) ||
                digest.width == 0;
            wanted |= !point->resting;
        }
    }
    return wanted;
}

/* Passes are the outer loop, so that those of one benchmark lie far apart in time. */
static bool run_passes(struct bench_job *bench, struct error *err)
{
    for (uint64_t pass = 0; pass < bench->passes || wants_more(bench, pass); pass++) {
        bench->task->drop_output = pass > 0;
        for (size_t i = 0; i < bench->count; i++) {
            if (!run_pass(bench, &bench->benchmarks[i], err))
                return false;
            if (bench->passes == 1)
                bench_log_results(bench, &bench->benchmarks[i]);
        }
    }
    for (size_t i = 0; bench->passes > 1 && i < bench->count; i++)
        bench_log_results(bench, &bench->benchmarks[i]);
    return true;
}

enum status bench_measure(struct bench_job *bench, struct error *err)
{
    size_t points = 0;
    for (size_t i = 0; i < bench->count; i++) {
        if (!bench_make_points(bench, &bench->benchmarks[i], err)) {
            fail_within(err, "%s", bench->benchmarks[i].name);
            return STATUS_REFUSED;
        }
        points += bench->benchmarks[i].point_count;
    }
    choose_effort(bench, points);
    if (bench->flags & BENCH_EMULATED)
        monitor_note("info", "this target is emulated, so cycles and times describe no real CPU: "
                             "--target linux gives real ones");
    return run_passes(bench, err) ? bench->status : STATUS_FAILED;
}
