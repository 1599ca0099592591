/* One `bench` job: its benchmarks, their points, and the figures that their tasks send. */
#pragma once

#include "lib/bench/passes.h"
#include "lib/bench/protocol.h"
#include "user/monitor/core/plan.h"
#include "user/monitor/task/task.h"

/* One quantity of a point. */
struct bench_value {
    char *name, *unit, *unsupported;
    bool estimated;
    struct run *runs;
    size_t count;
};

/* A benchmark at one parameter, on one set of CPUs. */
struct bench_point {
    int64_t parameter; /* with pairs, the second CPU */
    uint32_t cpu, threads;

    char *problem; /* why it was not measured; or NULL */
    bool failed;
    bool resting; /* it has enough passes, and sits out the further ones */
    struct bench_value *values;
    size_t value_count;
    uint64_t iterations, ops, passes, empty_passes;
    uint64_t dropped, disturbed;
    struct abi_activity activity;
};

struct benchmark {
    size_t index; /* in its program */
    char *name, *what, *sweep, *axis, *emulated_sweep;
    unsigned threads, flags;

    bool swept; /* its points have a parameter */
    struct bench_point *points;
    size_t point_count;
};

struct bench_job {
    const struct job *job;
    struct task *task;
    struct counter_plan plan;
    size_t analysed; /* so many of its events, the last, are those of analyses */
    char *events;    /* all of them, as one list */
    unsigned flags;  /* BENCH_EMULATED and the like */
    uint64_t passes;
    struct bench_effort effort;
    double full_width; /* of the core, as far as any run has shown */
    uint64_t ticks;    /* that its tasks have run */

    struct benchmark *benchmarks;
    size_t count;
    bool greeted;  /* the program has a harness */
    json_t *tuned; /* each option, and whether it took effect on every CPU so far */
    enum status status;

    /* The task under way. */
    struct benchmark *running; /* NULL while it lists */
    size_t next_point;
    struct bench_point *point; /* the one that it is measuring, or NULL */
};

/* requests.c: the task's context is the job. */
extern const struct task_hooks bench_hooks;

/* measure.c: runs and logs all of the job's benchmarks. */
enum status bench_measure(struct bench_job *bench, struct error *err);

/* points.c */
bool bench_make_points(const struct bench_job *bench, struct benchmark *benchmark,
                       struct error *err);
/* Fills `cpus` with the point's `threads` CPUs. */
void bench_point_cpus(const struct benchmark *benchmark, const struct bench_point *point,
                      uint32_t *cpus);
void bench_free(struct benchmark *benchmark);

/* results.c */
/* Of the point's time; all zero if it has none. */
struct digest bench_digest(const struct bench_job *bench, const struct bench_point *point);
void bench_log_definition(const struct benchmark *benchmark);
void bench_log_results(struct bench_job *bench, const struct benchmark *benchmark);
