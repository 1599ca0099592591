/* Overflow interrupts: that each one comes, and how late. */
#include <inttypes.h>

#include "lib/events/events.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/selftest/checks.h"
#include "user/monitor/selftest/tap.h"
#include "user/monitor/selftest/trial.h"

#define OVERFLOWS 1000

#define SKID_TRIES     8
#define SKID_PERIOD    2000 /* well past the task's start, and early in its sled */
#define SKID_OVERCOUNT 32   /* an overcount brings the overflow forward */

/* Each overflow must leave a sample, and each period's worth of events an overflow. */
static void check_overflows(const char *what, struct trial *trial)
{
    uint64_t period = trial_period(trial->cpu);
    for (size_t i = 0; i < trial->counter_count; i++)
        trial->counters[i].period = period;
    trial->request.amount = (OVERFLOWS * period + period / 2) / TURN_INSTRUCTIONS;
    struct error err;
    if (!trial_run(trial, &err)) {
        tap_check(false, "%s: %s", what, err.text);
        return;
    }

    /* Skid beyond half a period is not made up for, and a hypervisor can add that much. */
    bool virtual = monitor.cpus[trial->cpu].pmu.source == ABI_SOURCE_VIRTUAL;
    int64_t slack = virtual ? OVERFLOWS / 20 : OVERFLOWS / 100;
    uint64_t overflows = 0, due = 0;
    bool ok = true;
    for (size_t i = 0; i < trial->counter_count; i++) {
        const struct abi_count *count = &trial->counts[i];
        int64_t periods = (int64_t)(count->value / period);
        /* A counter of both rings also sees the way into and out of its handler. */
        bool both = trial->counters[i].flags & ABI_COUNT_KERNEL;
        ok &= trial_near(periods, OVERFLOWS, both ? OVERFLOWS / 10 : slack) &&
              trial_near((int64_t)count->overflows, periods, slack);
        overflows += count->overflows;
        due += (uint64_t)periods;
    }
    tap_check(ok && trial->samples == overflows && trial->own_samples >= overflows / 10 * 9,
              "%s: %" PRIu64 " samples of %" PRIu64 " due, %" PRIu64 " in the task's code", what,
              trial->samples, due, trial->own_samples);
}

/* The sled's length gives each address in it a place in the count, back from the task's end. */
static bool measure_skid(uint32_t cpu, struct abi_counter counter, int64_t *skid, struct error *err)
{
    struct trial whole = trial_of(cpu, counter, SELFTEST_SLED, 0), sampled = whole;
    sampled.counters[0].period = SKID_PERIOD;
    if (!trial_run(&whole, err) || !trial_run(&sampled, err))
        return false;
    if (!sampled.samples)
        return fail(err, "there was no sample");
    uint64_t bytes_left = whole.run.ip - SELFTEST_EXIT_BYTES - sampled.first_ip;
    uint64_t left = bytes_left / SELFTEST_NOP_BYTES;
    /* Outside the sled, it came as the task ended. */
    left = left <= SELFTEST_SLED_NOPS ? left + 1 : 0;
    *skid = (int64_t)(whole.counts[0].value - left) - SKID_PERIOD;
    return true;
}

/* Any skid passes, since it is the CPU's nature. A sample before its overflow does not. */
static void check_skid(uint32_t cpu, const struct abi_counter *counter)
{
    int64_t least = INT64_MAX, most = INT64_MIN, skid = 0;
    struct error err;
    for (int try = 0; try < SKID_TRIES; try++) {
        if (!measure_skid(cpu, *counter, &skid, &err)) {
            tap_check(false, "skid: %s", err.text);
            return;
        }
        least = skid < least ? skid : least;
        most = skid > most ? skid : most;
    }
    tap_check(least >= -SKID_OVERCOUNT,
              "skid: %" PRId64 " to %" PRId64 "%s instructions, in %d tries", least, most,
              most >= SELFTEST_SLED_NOPS - SKID_PERIOD ? " or more" : "", SKID_TRIES);
}

void check_interrupts(uint32_t cpu)
{
    uint64_t general = monitor.cpus[cpu].pmu.slots & EVENT_GENERAL_SLOTS;
    struct abi_counter counter;
    struct error err;
    if (!trial_event_among(cpu, "instructions", general, &counter, &err)) {
        tap_skip("overflows and skid", err.text);
        return;
    }

    /* Each of the three takes another path through the kernel. */
    struct trial trial = trial_of(cpu, counter, SELFTEST_LOOP, 0);
    check_overflows("overflows in ring 3", &trial);
    trial.counters[0].flags |= ABI_COUNT_KERNEL;
    check_overflows("overflows in both rings", &trial);
    trial.counters[0] = counter;
    trial.counter_count = 2;
    uint64_t others = monitor.cpus[cpu].pmu.slots & ~EVENT_SLOT(counter.slot);
    if (trial_event_among(cpu, "instructions", others, &trial.counters[1], &err))
        check_overflows("overflows of two counters together", &trial);
    else
        tap_skip("overflows of two counters together", "only one counts instructions");
    check_skid(cpu, &counter);
}
