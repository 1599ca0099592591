/* Top-down, branch records, precise samples and energy. A CPU that lacks one skips it. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/events/precise.h"
#include "lib/events/topdown.h"
#include "lib/stat/stat.h"
#include "user/monitor/core/energy.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/selftest/checks.h"
#include "user/monitor/selftest/tap.h"
#include "user/monitor/selftest/trial.h"

#define SAMPLES      100
#define LEAST_WATTS  0.05
#define MOST_WATTS   2000
#define ENERGY_TURNS 1000 /* times the trial's period: many updates, even at a turn a cycle */

static bool parse(uint32_t cpu, const char *text, struct event_list *list, struct error *err)
{
    struct event_catalog *catalog = event_catalog_new(&monitor.cpus[cpu]);
    bool ok = events_parse(catalog, text, list, err);
    event_catalog_free(catalog);
    for (size_t i = 0; ok && i < list->count; i++)
        if (list->events[i].unsupported)
            ok = fail(err, "%s", list->events[i].unsupported);
    return ok;
}

/* Appends a value for each event, as `stat` has them. */
static bool count_loop(struct trial *trial, struct event_list *list, json_t *values,
                       struct error *err)
{
    struct event_schedule schedule;
    bool ok = events_schedule(list, monitor.cpus[trial->cpu].pmu.slots, &schedule, err);
    for (size_t n = 0; ok && n < schedule.count; n++) {
        const struct event_round *round = &schedule.rounds[n];
        trial->counter_count = round->count;
        memcpy(trial->counters, round->counters, round->count * sizeof *round->counters);
        ok = trial_run(trial, err);
        for (size_t i = 0; ok && i < round->count; i++)
            json_array_append_new(values,
                                  json_pack("{sssI}", "name", list->events[round->events[i]].name,
                                            "value", (json_int_t)trial->counts[i].value));
    }
    event_schedule_free(&schedule);
    return ok;
}

static double value_named(const json_t *values, const char *name)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!strcmp(log_get_text(json_array_get(values, i), "name"), name))
            return log_get_number(json_array_get(values, i), "value");
    return NAN;
}

/* A turn retires in two slots, or in one where its instructions fuse. Nothing is mispredicted. */
static void judge_topdown(const json_t *values, uint64_t turns)
{
    const double per_turn = value_named(values, "topdown-retiring") / (double)turns;
    const double retiring = value_named(values, "tma_retiring");
    const double wasted = value_named(values, "tma_bad_speculation");
    const double sum = retiring + wasted + value_named(values, "tma_frontend_bound") +
                       value_named(values, "tma_backend_bound");
    tap_check(
        per_turn > 0.9 && per_turn < 2.2 && fabs(wasted) < 10 && fabs(sum - 100) < 10,
        "top-down: %.2f slots a turn retire, or %.0f%%; %.0f%% are wasted; all add up to %.0f%%",
        per_turn, retiring, wasted, sum);
}

static void check_topdown(uint32_t cpu)
{
    struct topdown topdown;
    struct error err;
    if (!topdown_find(&topdown, &monitor.cpus[cpu], 1, true, &err)) {
        tap_skip("top-down", err.text);
        return;
    }
    struct trial trial = {.cpu = cpu,
                          .request = {.work = SELFTEST_LOOP, .amount = 50 * trial_period(cpu)}};
    struct event_list list = {0};
    json_t *values = json_array();
    bool ok = parse(cpu, topdown.events, &list, &err) && count_loop(&trial, &list, values, &err);
    for (size_t i = 0; ok && i < topdown.count; i++)
        ok = stat_add_metric(values, topdown.shares[i], &err);
    if (ok && !trial.counters[0].counts)
        tap_skip("top-down", EVENT_NOT_MODELLED);
    else if (ok)
        judge_topdown(values, trial.request.amount);
    else
        tap_check(false, "top-down: %s", err.text);
    json_decref(values);
    event_list_free(&list);
    topdown_free(&topdown);
}

/* Sets up the trial's one counter, to sample the task alone. */
static bool choose_counter(struct trial *trial, const char *name, uint32_t details,
                           struct error *err)
{
    const struct abi_cpu *cpu = &monitor.cpus[trial->cpu];
    struct event_list list = {0};
    struct event_schedule schedule = {0};
    const bool ok =
        parse(trial->cpu, name, &list, err) &&
        (!(details & ABI_COUNT_PRECISE) || event_make_precise(cpu, list.events, 2, err)) &&
        events_schedule(&list, cpu->pmu.slots, &schedule, err) &&
        (schedule.count || fail(err, "%s", list.events->unsupported));
    if (ok) {
        trial->counter_count = 1;
        trial->counters[0] = schedule.rounds[0].counters[0];
        trial->counters[0].flags = ABI_COUNT_USER | details;
        trial->counters[0].period = trial_period(trial->cpu) / 2;
    }
    event_schedule_free(&schedule);
    event_list_free(&list);
    return ok;
}

/* False, with its line printed, unless the trial has run. */
static bool sample(const char *what, struct trial *trial, const char *event, uint32_t details)
{
    struct error err;
    const bool chosen = choose_counter(trial, event, details, &err);
    if (chosen && trial_run(trial, &err))
        return true;
    if (!chosen || trial->refused)
        tap_skip(what, err.text);
    else
        tap_check(false, "%s: %s", what, err.text);
    return false;
}

/* AMD names the first of two fused instructions. */
static bool has_only_the_loop(uint64_t ip, const struct sample_detail *detail, void *context)
{
    uint64_t *const depth = context;
    bool right = detail->branch_count > 0;
    for (const struct branch *branch = detail->branches;
         branch < detail->branches + detail->branch_count; branch++)
        right &= ip - branch->to <= SELFTEST_LOOP_BYTES &&
                 (branch->from == branch->to || branch->from == branch->to + SELFTEST_LOOP_BYTES);
    *depth = detail->branch_count > *depth ? detail->branch_count : *depth;
    return right;
}

static void check_branches(uint32_t cpu)
{
    uint64_t depth = 0;
    struct trial trial = {
        .cpu = cpu,
        .request = {.work = SELFTEST_LOOP,
                    .amount = SAMPLES * trial_period(cpu) / 2 / TURN_INSTRUCTIONS},
        .judge = has_only_the_loop,
        .context = &depth,
    };
    if (sample("branch records", &trial, "instructions", ABI_COUNT_USER_BRANCHES))
        tap_check(trial.samples >= SAMPLES / 2 && trial.right_samples >= trial.samples * 9 / 10,
                  "branch records: %" PRIu64 " of %" PRIu64
                  " samples hold only the loop's branch, up to %" PRIu64 " deep",
                  trial.right_samples, trial.samples, depth);
}

static bool reads_itself(uint64_t ip, const struct sample_detail *detail, void *context)
{
    *(uint64_t *)context += detail->address != 0;
    return detail->address == ip;
}

/* IBS samples every kind of op, and so only some of its samples are of the load. */
static void check_precise(uint32_t cpu)
{
    const bool any_op = !strncmp(event_for_data(&monitor.cpus[cpu]), "cycles", strlen("cycles"));
    uint64_t loads = 0;
    struct trial trial = {
        .cpu = cpu,
        .request = {.work = SELFTEST_LOADS, .amount = SAMPLES * trial_period(cpu) / 2},
        .judge = reads_itself,
        .context = &loads,
    };
    if (sample("precise samples", &trial, any_op ? "cycles" : "cpu/event=0xd0,umask=0x81/",
               ABI_COUNT_PRECISE | ABI_COUNT_ADDRESSES | ABI_COUNT_BUFFERED))
        tap_check(loads >= (any_op ? SAMPLES / 20 : SAMPLES * 9 / 10) &&
                      trial.right_samples + 1 >= loads,
                  "precise samples: %" PRIu64 " of %" PRIu64 " loads have the exact IP and address",
                  trial.right_samples, loads);
}

void check_features(uint32_t cpu)
{
    check_topdown(cpu);
    check_branches(cpu);
    check_precise(cpu);
}

void check_energy(uint32_t cpu)
{
    struct energy_meter meter;
    struct error err;
    if (!energy_open(&meter, "power/energy-pkg/", &err)) {
        tap_skip("energy", err.text);
        return;
    }
    struct trial trial = {
        .cpu = cpu, .request = {.work = SELFTEST_LOOP, .amount = ENERGY_TURNS * trial_period(cpu)}};
    if (!trial_run(&trial, &err)) {
        tap_check(false, "energy: %s", err.text);
        return;
    }
    energy_read(&meter, true);
    const double seconds = (double)trial.run.activity.ticks / (double)monitor.machine.tick_hz;
    const double watts = energy_joules(&meter) / seconds / (double)meter.count;
    tap_check(watts > LEAST_WATTS && watts < MOST_WATTS, "energy: a package draws %.1f W", watts);
}
