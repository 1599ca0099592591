/*
 * The harness: the main() of a benchmark's task. It measures the points that the monitor names, and
 * sends it each run's figures (lib/bench/protocol.h). Users link it, so its names begin with bmh_.
 */
#pragma once

#include <pthread.h>

#include "baremeter/bench.h"
#include "lib/bench/protocol.h"
#include "user/runtime/channel.h"
#include "user/runtime/slots.h"

struct bmh_settings {
    const char *events;
    unsigned flags; /* BENCH_EMULATED and the like */
    uint64_t tick_hz;
    struct bench_effort effort;
};

extern struct bmh_settings bmh_settings;

/* A thread's counters, and what they gained in its latest run. */
struct bmh_meter {
    struct bmh_probe {
        struct bmrt_slot *slot;
        size_t event; /* in the plan */
        uint64_t start, stop;
        uint64_t checkpoint; /* all 64 bits before the run, if `may_wrap` */
        uint64_t gain;
    } probes[ABI_SLOTS];
    size_t probe_count;
    uint64_t start_ticks, stop_ticks;

    struct bmrt_plan *plan; /* NULL until it is opened */
    unsigned round;
    bool may_wrap; /* a run has been long enough for a counter to go all the way round */
    struct abi_activity first, latest;
    bool hit;                 /* by an SMI */
    double cycle_ticks;       /* estimated, where no counter counts cycles */
    double width, next_width; /* of the core: around that run, and before the next; or 0 */
    double chain_ticks;       /* the latest estimate alone */
};

struct bmh_worker {
    _Alignas(128) struct bench bench; /* first; apart, so that threads share no cache line */
    struct bmh_team *team;
    unsigned cpu;
    enum {
        BMH_SETTING_UP,
        BMH_BETWEEN_RUNS,
        BMH_RUNNING,
        BMH_FINISHED
    } state;
    pthread_t thread;
    struct bmh_buffer *buffers;
    struct bmh_meter meter;
};

/* One quantity, as it stood in each run and in the baseline before that run. */
struct bmh_series {
    double *runs, *baselines, *widths;
    size_t count;
};

/* Which run comes next, and what the earlier ones gave. Only thread 0 writes it. */
struct bmh_schedule {
    struct bench_effort effort;
    enum {
        BMH_NEW,
        BMH_CALIBRATE,
        BMH_BASELINE,
        BMH_FULL,
        BMH_DONE
    } phase;
    uint64_t turns;                  /* of the next run */
    uint64_t iterations, base_turns; /* a full run has their sum */
    unsigned round;

    uint64_t began_ticks, shortest_ticks, tries, runs;
    bool baseline_hit;
    uint64_t dropped, disturbed; /* runs that an SMI hit: left out, and kept for want of others */

    size_t event_count;
    struct bmh_series *series; /* for each event, then ticks */
    double *cycle_ticks;       /* beside each run of ticks */
};

/* The threads of one point. */
struct bmh_team {
    unsigned arrived, generation; /* of the barrier */
    unsigned count;
    bench_function_ *body;
    struct bmh_worker *workers;
    struct bmh_schedule schedule;
};

/* team.c: runs `body` on each of the CPUs, to its end. */
void bmh_team_run(struct bmh_team *team, int64_t parameter, const unsigned *cpus);
void bmh_team_free(struct bmh_team *team);

/* meter.c */
void bmh_meter_open(struct bmh_meter *meter, unsigned cpu);
void bmh_meter_prepare(struct bmh_meter *meter, unsigned round); /* before a run */
/* After a run. It may also estimate a cycle's ticks, and sense the core's width. */
void bmh_meter_settle(struct bmh_meter *meter, bool estimate, bool sense);
void bmh_meter_close(struct bmh_meter *meter);
/* The plan's event `name`, if it can be counted; else NULL. */
const struct bmrt_event *bmh_counted(const struct bmrt_plan *plan, const char *name);

/* schedule.c: takes in the run that has ended, if any, and plans the next. */
void bmh_schedule_advance(struct bmh_team *team, bool single);
void bmh_schedule_free(struct bmh_schedule *schedule);

/* figures.c */
void bmh_keep_loop_cost(const struct bmh_team *empty);
void bmh_send_figures(const struct bmh_team *team);
/* For a benchmark of the suite that measures by itself, and has no loop. */
void bmh_send_value(const char *name, const char *unit, bool estimated, const double *runs,
                    size_t count);
bool bmh_sent_values(void);
double bmh_ns(double ticks);

/* profile.c: in place of the schedule and the meter, where the program's arguments name a
 * benchmark. `words` are those after the name. */
extern const char *bmh_profiled; /* that name, or NULL */
void bmh_profile(const struct bench_definition *definition, bench_function_ *body, char **words);
void bmh_profile_advance(struct bmh_schedule *schedule, bool single);
void bmh_profile_mark(bool in_loop); /* renames the thread, so that reports can tell */

/* width.c: instructions per cycle of a probe that wants the whole core; 0 if unknown. */
double bmh_core_width(void);

/* buffer.c */
void bmh_free_buffers(struct bmh_worker *worker);

/* main.c: a request of words, which end with NULL. */
__attribute__((sentinel)) void bmh_tell(const char *request, ...);
/* Sends words that are already coded, and returns the reply, which the caller frees. */
char *bmh_ask(const char *request, const char *words);

/* tuning.c: applies the job's options to this thread's CPU, until the thread leaves it. */
void bmh_tune(void);
/* For the architecture. A write is read back. Both fail through bmrt_fail(). */
bool bmh_register_read(uint32_t index, uint64_t *value);
bool bmh_register_update(uint32_t index, uint64_t mask, uint64_t bits);

/* Each architecture supplies these. The first three return what they did, or NULL after
 * bmrt_fail(). */
const char *bmh_arch_no_prefetch(const struct abi_cpu *cpu);
const char *bmh_arch_no_turbo(const struct abi_cpu *cpu);
const char *bmh_arch_pin_clock(const struct abi_cpu *cpu);
/* In a loop that waits for another CPU. */
void bmh_arch_pause(void);
