/* The timer, and the rate of the ticks from which every time is worked out. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/selftest/checks.h"
#include "user/monitor/selftest/tap.h"
#include "user/monitor/selftest/trial.h"

#define TIMER_SAMPLES   100
#define TIMER_PERIOD_NS 100000
#define RATE_TRIES      3
#define RATE_SLACK      0.01

static void tell_activity(const struct abi_activity *activity)
{
    if (activity->has & ABI_HAS_SMIS)
        tap_comment("SMIs meanwhile: %" PRIu64, activity->smis);
    if (activity->has & ABI_HAS_CLOCK && activity->nominal)
        tap_comment("real clock: %.0f MHz", (double)monitor.machine.tick_hz / 1e6 *
                                                (double)activity->actual /
                                                (double)activity->nominal);
}

void check_timer(uint32_t cpu)
{
    struct abi_counter timer = {.slot = ABI_SLOT_TIMER,
                                .flags = ABI_COUNT_USER | ABI_COUNT_KERNEL | ABI_COUNT_NO_JITTER,
                                .period = TIMER_PERIOD_NS};
    struct trial trial = trial_of(cpu, timer, SELFTEST_LOOP, UINT64_MAX);
    trial.most_samples = TIMER_SAMPLES;
    struct error err;
    if (!trial_run(&trial, &err)) {
        tap_check(false, "timer: %s", err.text);
        return;
    }
    /* A busy host makes a virtual timer late, but nothing excuses an early one. */
    uint64_t ns = trial.counts[0].value, due = trial.samples * TIMER_PERIOD_NS;
    bool real = monitor.cpus[cpu].pmu.source == ABI_SOURCE_HARDWARE;
    tap_check(trial.samples >= TIMER_SAMPLES && ns >= due / 100 * 99 && (!real || ns <= 2 * due),
              "timer: %" PRIu64 " samples at %d us took %" PRIu64 " us", trial.samples,
              TIMER_PERIOD_NS / 1000, ns / 1000);
    tell_activity(&trial.run.activity);
}

static bool agrees(long hz)
{
    return fabs((double)hz / (double)monitor.machine.tick_hz - 1) <= RATE_SLACK;
}

/* One clock that agrees is enough: a chipset's other timers may well be wrong. */
void check_tick_rate(void)
{
    unsigned others = 0, agreeing = 0;
    for (long clock = 0, hz = 0; hz >= 0; clock++) {
        char name[ABI_CLOCK_NAME_BYTES];
        int tries = 0;
        do
            hz = syscall(ABI_TICK_RATE, clock, name);
        while (hz > 0 && !agrees(hz) && ++tries < RATE_TRIES);
        if (hz <= 0)
            continue;
        tap_comment("ticks by %s: %.3f MHz", name, (double)hz / 1e6);
        others++;
        agreeing += agrees(hz);
    }
    if (!strcmp(machine_fact("tick_source") ?: "", "guessed"))
        tap_check(false, "tick rate: no clock could measure it, so every time is a guess");
    else if (others)
        tap_check(agreeing, "tick rate: %.3f MHz, within 1%% by %u of %u other clocks",
                  (double)monitor.machine.tick_hz / 1e6, agreeing, others);
    else
        tap_skip("tick rate", "there is no other clock to measure it by");
}
