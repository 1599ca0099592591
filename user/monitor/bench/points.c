/* Which parameters and CPUs a benchmark runs with. */
#include <inttypes.h>
#include <stdlib.h>

#include "baremeter/bench.h"
#include "lib/base/alloc.h"
#include "lib/bench/sweep.h"
#include "lib/commands/bench.h"
#include "lib/job/options.h"
#include "user/monitor/bench/bench.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

static void add_point(struct benchmark *benchmark, int64_t parameter, uint32_t cpu, int64_t threads)
{
    const uint32_t cpus = monitor.machine.cpu_count;
    struct bench_point point = {.parameter = parameter, .cpu = cpu, .threads = (uint32_t)threads};
    if (benchmark->flags & BENCH_RING0 && backend->host)
        point.problem = xasprintf("it needs ring 0, which %s does not give", backend->host);
    else if (threads > cpus)
        point.problem = xasprintf("it needs %" PRId64 " CPUs, and there %s %" PRIu32
                                  " (--cpus sizes a virtual machine)",
                                  threads, cpus == 1 ? "is" : "are", cpus);
    APPEND(benchmark->points, benchmark->point_count) = point;
}

static void add_pairs(struct benchmark *benchmark, const struct job *job)
{
    const uint64_t only = job_number(job, &task_options.cpu, UINT64_MAX);
    for (uint32_t first = 0; first < monitor.machine.cpu_count; first++)
        for (uint32_t second = first + 1; second < monitor.machine.cpu_count; second++)
            if (only == UINT64_MAX || only == first || only == second)
                add_point(benchmark, second, first, 2);
    if (!benchmark->point_count)
        add_point(benchmark, 1, 0, 2);
}

static char *sweep_text(const struct bench_job *bench, const struct benchmark *benchmark)
{
    const uint32_t cpus = monitor.machine.cpu_count;
    if (job_has(bench->job, &bench_options.sweep))
        return xstrdup(job_text(bench->job, &bench_options.sweep, ""));
    if (benchmark->threads == BENCH_THREAD_SWEEP)
        return xasprintf("1..%" PRIu32 "/2,%" PRIu32, cpus, cpus);
    const bool shorter = bench->flags & BENCH_EMULATED && *benchmark->emulated_sweep;
    return xstrdup(shorter ? benchmark->emulated_sweep : benchmark->sweep);
}

static bool add_sweep(const struct bench_job *bench, struct benchmark *benchmark, uint32_t cpu,
                      int64_t threads, struct error *err)
{
    char *text = sweep_text(bench, benchmark);
    struct sweep sweep;
    bool good = sweep_parse(text, &sweep, err);
    for (size_t i = 0; good && i < sweep.count; i++) {
        const int64_t value = sweep.values[i];
        if (benchmark->threads != BENCH_THREAD_SWEEP)
            add_point(benchmark, value, cpu, threads);
        else if (value > 0)
            add_point(benchmark, value, cpu, value);
        else
            good = fail(err, "it cannot run on %" PRId64 " threads", value);
    }
    free(sweep.values);
    free(text);
    return good;
}

bool bench_make_points(const struct bench_job *bench, struct benchmark *benchmark,
                       struct error *err)
{
    const bool pairs = benchmark->threads == BENCH_CPU_PAIRS;
    const bool by_cpus = pairs || benchmark->threads == BENCH_THREAD_SWEEP;
    const uint32_t cpu = (uint32_t)job_number(bench->job, &task_options.cpu, 0);
    const int64_t threads =
        benchmark->threads ?: (int64_t)job_number(bench->job, &bench_options.threads, 1);
    if (by_cpus && *benchmark->sweep)
        return fail(err, "it sweeps threads or CPUs, so it cannot have a .sweep too");
    benchmark->swept = by_cpus || *benchmark->sweep;
    if (by_cpus) {
        free(benchmark->axis);
        benchmark->axis = xstrdup(pairs ? "peer" : "threads");
    }
    if (pairs)
        add_pairs(benchmark, bench->job);
    else if (!benchmark->swept)
        add_point(benchmark, 0, cpu, threads);
    else
        return add_sweep(bench, benchmark, cpu, threads, err);
    return true;
}

/* Lower ranks are taken first: whole cores of the first CPU's type, other cores, then siblings. */
static unsigned rank_of(const struct abi_cpu *cpu, const struct abi_cpu *first)
{
    return (cpu->thread != first->thread) * 2u + (cpu->core_type != first->core_type);
}

void bench_point_cpus(const struct benchmark *benchmark, const struct bench_point *point,
                      uint32_t *cpus)
{
    const uint32_t all = monitor.machine.cpu_count;
    uint32_t count = 0;
    cpus[count++] = point->cpu;
    if (benchmark->threads == BENCH_CPU_PAIRS)
        cpus[count++] = (uint32_t)point->parameter;
    for (unsigned rank = 0; count < point->threads; rank++) {
        for (uint32_t i = 1; i < all && count < point->threads; i++) {
            const uint32_t cpu = (point->cpu + i) % all;
            if (rank_of(&monitor.cpus[cpu], &monitor.cpus[point->cpu]) == rank)
                cpus[count++] = cpu;
        }
    }
}

static void free_point(struct bench_point *point)
{
    for (size_t i = 0; i < point->value_count; i++) {
        free(point->values[i].name);
        free(point->values[i].unit);
        free(point->values[i].unsupported);
        free(point->values[i].runs);
    }
    free(point->values);
    free(point->problem);
}

void bench_free(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->point_count; i++)
        free_point(&benchmark->points[i]);
    free(benchmark->points);
    free(benchmark->name);
    free(benchmark->what);
    free(benchmark->sweep);
    free(benchmark->axis);
    free(benchmark->emulated_sweep);
}
