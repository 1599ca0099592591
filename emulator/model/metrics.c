/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * IA32_PERF_METRICS: Intel SDM vol. 3B, "Performance Metrics". This core has one slot in each
 * cycle of its estimated cost, so the shares are those of the cost's parts.
 */
#include "pmu.h"

#define SLOTS_COUNTER (FIRST_FIXED + 3)

/* In the order of the register's bytes. */
static const enum signal metric_signals[METRICS] = {SIGNAL_RETIRING, SIGNAL_COST_OF_BRANCHES,
                                                    SIGNAL_COST_OF_FETCHES, SIGNAL_COST_OF_DATA};

void metrics_count(struct pmu *pmu, const struct work *work)
{
    for (unsigned n = 0; n < METRICS && pmu->global_control & GLOBAL_METRICS; n++)
        pmu->metric_slots[n] += work_amount(work, metric_signals[n]);
}

/* Each byte is rounded so that the four add up to 255. */
uint64_t metrics_read(const struct pmu *pmu)
{
    uint64_t all = 0, so_far = 0, given = 0, shares = 0;

    for (unsigned n = 0; n < METRICS; n++)
        all += pmu->metric_slots[n];
    for (unsigned n = 0; n < METRICS && all; n++) {
        so_far += pmu->metric_slots[n];
        const uint64_t due = (so_far * 255 + all / 2) / all;
        shares |= (due - given) << 8 * n;
        given = due;
    }
    /* At level 2 no operation is heavy, and each stall is of the first kind. */
    const bool deep = config_generation(pmu->config) >= GENERATION_GOLDEN_COVE;
    return deep ? shares | shares >> 8 << 40 : shares;
}

/* Its shares are of what the slots counter holds, which software therefore writes first. */
void metrics_write(struct pmu *pmu, uint64_t shares)
{
    for (unsigned n = 0; n < METRICS; n++)
        pmu->metric_slots[n] = pmu->value[SLOTS_COUNTER] * (shares >> 8 * n & 0xff) / 255;
}
