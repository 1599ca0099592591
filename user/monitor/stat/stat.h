/* One `stat` job: its plan, and what each run has counted. */
#pragma once

#include "user/monitor/core/gauge.h"
#include "user/monitor/core/plan.h"
#include "user/monitor/task/task.h"

#define STAT_ALL_CPUS ABI_MAX_CPUS

struct stat_job {
    const struct job *job;
    struct counter_plan plan;    /* seated once the first task shows which slots are free */
    const struct gauge **gauges; /* for each event, or NULL; they are read in the first round */
    size_t round, repeat;

    /* For each CPU and then for all: a list for each event, of its count in each repeat.
     * A null stands where a thread ran on a type of core that does not count it. */
    json_t *counts[STAT_ALL_CPUS + 1];
    json_t *elapsed;
    struct abi_activity activity; /* summed over the runs */
    uint32_t last_code;

    /* With -I: when this interval began, and each event's total then. */
    uint64_t began_ns;
    json_t *totals;
};

/* counts.c */
bool stat_start(struct stat_job *stat, struct task *task, struct error *err);
void stat_note_run(struct stat_job *stat, struct task *task);
bool stat_in_round(const struct stat_job *stat, size_t event);
/* An event of this round, so far: a number, or a null. It is noted for each CPU if `per_cpu`. */
json_t *stat_read(struct stat_job *stat, struct task *task, size_t index, bool per_cpu);
/* The event's counts on a CPU, at least `length` of them: in a run that left it idle, it had 0. */
json_t *stat_runs(struct stat_job *stat, size_t cpu, size_t event, size_t length);

/* intervals.c: parks the task at that running time, or sooner if another wants that. */
void stat_park_by(struct task *task, uint64_t due_ns);
/* Before each run, and whenever its task is parked or has ended. */
void stat_intervals_start(struct stat_job *stat, struct task *task);
void stat_intervals_follow(struct stat_job *stat, struct task *task);

/* values.c */
/* A result's values, from a list of counts for each event. NULL if a metric is malformed. */
json_t *stat_values(const struct stat_job *stat, const json_t *counts, json_t *elapsed,
                    struct error *err);
/* False if something that the user named has no figure. */
bool stat_log_results(struct stat_job *stat, const struct task *task);
