/* Each counter on a known loop, all of them at once, and the ring filters. */
#include <inttypes.h>
#include <stdio.h>

#include "lib/base/alloc.h"
#include "lib/events/events.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/selftest/checks.h"
#include "user/monitor/selftest/tap.h"
#include "user/monitor/selftest/trial.h"

#define TURNS      INT64_C(100000)
#define CALLS      INT64_C(1000)
#define REPEATS    3
#define INTERRUPTS 10

#define LOOP_INSTRUCTIONS (TURN_INSTRUCTIONS * TURNS)

/* Real parts count each interrupt as an instruction, and AMD each entry into a virtual machine. */
#define OVERCOUNT (LOOP_INSTRUCTIONS / 1000)

/* What TURNS more turns may add. A counter is tested with the first of these that it can count. */
static const struct known {
    const char *event;
    int64_t least, most;
} knowns[] = {
    {"instructions", LOOP_INSTRUCTIONS - OVERCOUNT, LOOP_INSTRUCTIONS + OVERCOUNT},
    {"branches", TURNS - OVERCOUNT, TURNS + OVERCOUNT},
    {"cycles", TURNS / 8, TURNS * 100},
    {"ref-cycles", TURNS / 200, TURNS * 100}, /* may tick at the rate of the bus */
    {"slots", TURNS / 2, TURNS * 1000},
};

static const struct known *const instructions = &knowns[0];

static bool fits(const struct known *known, int64_t count)
{
    return count >= known->least && count <= known->most;
}

/* The least of several runs sheds interrupts and SMIs. */
static bool least_counts(struct trial *trial, uint64_t *least, struct error *err)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (!trial_run(trial, err))
            return false;
        for (size_t i = 0; i < trial->counter_count; i++)
            if (!repeat || trial->counts[i].value < least[i])
                least[i] = trial->counts[i].value;
    }
    return true;
}

/* What doubling the work adds to each count. The task's start and end cancel out. */
static bool growth(struct trial trial, int64_t *added, struct error *err)
{
    uint64_t once[ABI_SLOTS] = {0}, twice[ABI_SLOTS] = {0};
    if (!least_counts(&trial, once, err))
        return false;
    trial.request.amount *= 2;
    if (!least_counts(&trial, twice, err))
        return false;
    for (size_t i = 0; i < trial.counter_count; i++)
        added[i] = (int64_t)(twice[i] - once[i]);
    return true;
}

static bool counts(uint32_t cpu, const struct abi_counter *counter, const struct known *known,
                   int64_t *added, struct error *err)
{
    return growth(trial_of(cpu, *counter, SELFTEST_LOOP, TURNS), added, err) &&
           (fits(known, *added) ||
            fail(err, "%" PRId64 " %s, where %" PRId64 " to %" PRId64 " are right", *added,
                 known->event, known->least, known->most));
}

static bool wraps(uint32_t cpu, const struct abi_counter *counter, const struct known *known,
                  struct error *err)
{
    uint64_t preset = (UINT64_MAX >> (64 - counter->width_bits)) - (uint64_t)known->least / 2;
    struct trial trial = {.cpu = cpu, .request = {SELFTEST_WRAP, TURNS, preset, *counter}};
    if (!trial_run(&trial, err))
        return fail_within(err, "across its wrap");
    /* One run, with the task's own calls: so twice the most is allowed. */
    int64_t added = (int64_t)(trial.counts[0].value - preset);
    return (added >= known->least && added <= 2 * known->most) ||
           fail(err, "%" PRId64 " %s across its wrap, where about %" PRId64 " are right", added,
                known->event, known->least);
}

static bool interrupts(uint32_t cpu, struct abi_counter counter, const struct known *known,
                       struct error *err)
{
    counter.period = trial_period(cpu);
    uint64_t turns = (INTERRUPTS + 2) * counter.period * TURNS / (uint64_t)known->least;
    struct trial trial = trial_of(cpu, counter, SELFTEST_LOOP, turns);
    trial.most_samples = INTERRUPTS;
    return trial_run(&trial, err) &&
           (trial.samples >= INTERRUPTS ||
            fail(err, "only %" PRIu64 " of %d overflows interrupted", trial.samples, INTERRUPTS));
}

static void check_counter(uint32_t cpu, uint32_t slot)
{
    char name[32];
    snprintf(name, sizeof name, "%scounter %u", slot >= ABI_SLOT_FIXED ? "fixed " : "",
             slot % ABI_SLOT_FIXED);
    struct error err;
    struct abi_counter counter;
    const struct known *known = knowns;
    while (!trial_event(cpu, known->event, slot, &counter, &err)) {
        if (++known == knowns + COUNT(knowns)) {
            tap_skip(name, "it counts no event whose count is known");
            return;
        }
    }

    int64_t added = 0;
    if (counts(cpu, &counter, known, &added, &err) && wraps(cpu, &counter, known, &err) &&
        interrupts(cpu, counter, known, &err))
        tap_check(true, "%s: %" PRId64 " %s, wraps at %u bits, interrupts", name, added,
                  known->event, counter.width_bits);
    else
        tap_check(false, "%s: %s", name, err.text);
}

static void check_event(uint32_t cpu, const struct known *known, uint64_t slots)
{
    struct error err;
    struct abi_counter counter;
    int64_t added = 0;
    if (!trial_event_among(cpu, known->event, slots, &counter, &err))
        tap_skip(known->event, err.text);
    else if (counts(cpu, &counter, known, &added, &err))
        tap_check(true, "%s: %" PRId64 " on counter %u", known->event, added, counter.slot);
    else
        tap_check(false, "%s: %s", known->event, err.text);
}

static void check_together(uint32_t cpu, struct abi_counter counter, uint64_t slots)
{
    struct trial trial = trial_of(cpu, counter, SELFTEST_LOOP, TURNS);
    for (trial.counter_count = 0; slots; slots &= slots - 1) {
        counter.slot = (uint32_t)__builtin_ctzll(slots);
        trial.counters[trial.counter_count++] = counter;
    }
    struct error err;
    int64_t added[ABI_SLOTS] = {0};
    bool ok = growth(trial, added, &err);
    for (size_t i = 0; ok && i < trial.counter_count; i++)
        if (!fits(instructions, added[i]))
            ok = fail(&err, "counter %u saw %" PRId64 " of %" PRId64 " instructions%s",
                      trial.counters[i].slot, added[i], LOOP_INSTRUCTIONS,
                      monitor.cpus[cpu].pmu.source == ABI_SOURCE_VIRTUAL
                          ? "; does the host's NMI watchdog hold a counter?"
                          : "");
    tap_check(ok, "all %zu general counters at once: %s", trial.counter_count,
              ok ? "they agree" : err.text);
}

static void check_rings(uint32_t cpu, struct abi_counter counter)
{
    enum {
        USER,
        KERNEL,
        BOTH,
        FILTERS
    };
    const uint32_t flags[] = {ABI_COUNT_USER, ABI_COUNT_KERNEL, ABI_COUNT_USER | ABI_COUNT_KERNEL};
    int64_t loop = 0, calls[FILTERS] = {0};
    struct error err;
    counter.flags = flags[KERNEL];
    bool ran = growth(trial_of(cpu, counter, SELFTEST_LOOP, TURNS), &loop, &err);
    for (int i = 0; ran && i < FILTERS; i++) {
        counter.flags = flags[i];
        ran = growth(trial_of(cpu, counter, SELFTEST_CALLS, CALLS), &calls[i], &err);
    }
    if (!ran) {
        tap_check(false, "ring filters: %s", err.text);
        return;
    }
    tap_check(trial_near(loop, 0, LOOP_INSTRUCTIONS / 50),
              "ring filters: the kernel's side sees %" PRId64 " of the loop's %" PRId64
              " instructions",
              loop, LOOP_INSTRUCTIONS);
    /* The task's side of a call is under 10 instructions, and the kernel's over 30. */
    tap_check(calls[USER] >= CALLS && calls[USER] < 10 * CALLS && calls[KERNEL] > 30 * CALLS &&
                  trial_near(calls[USER] + calls[KERNEL], calls[BOTH], calls[USER] / 2),
              "ring filters: %" PRId64 " calls take %" PRId64 " user + %" PRId64
              " kernel = %" PRId64 " instructions",
              CALLS, calls[USER], calls[KERNEL], calls[BOTH]);
}

void check_counters(uint32_t cpu)
{
    uint64_t slots = monitor.cpus[cpu].pmu.slots & (EVENT_SLOT(ABI_SLOT_METRIC) - 1);
    uint64_t general = slots & EVENT_GENERAL_SLOTS;
    tap_comment("Counts are what %" PRId64 " more turns of a two-instruction loop add.", TURNS);
    for (; slots; slots &= slots - 1)
        check_counter(cpu, (uint32_t)__builtin_ctzll(slots));
    check_event(cpu, &knowns[1], general);
    check_event(cpu, &knowns[2], general);

    struct error err;
    struct abi_counter counter;
    if (trial_event_among(cpu, instructions->event, general, &counter, &err)) {
        check_together(cpu, counter, general);
        check_rings(cpu, counter);
    } else {
        tap_skip("all counters at once, and ring filters", err.text);
    }
}
