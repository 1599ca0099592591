/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns retired work into counts, overflows and interrupts. */
#include "pmu.h"

#define FIXED_OS  1u
#define FIXED_USR 2u
#define FIXED_PMI 8u

/* The work of one SMI handler, which ring-0 counters see. */
#define SMI_INSTRUCTIONS 5000
#define SMI_BRANCHES     500

/* A modelled event that has less than this to go to an interrupt is watched step by step. */
#define STEP_ROOM bit(30)

#define EACH_COUNTER(n, mask)                                                                      \
    for (uint64_t rest = (mask); rest && ((n) = (unsigned)__builtin_ctzll(rest), true);            \
         rest &= rest - 1)

/* As a previous system might leave them: stopped, but nearly full and with overflows pending. */
static void leave_leftovers(struct pmu *pmu)
{
    const bool intel = config_is_intel(pmu->config);
    unsigned n;

    EACH_COUNTER(n, pmu_counters(pmu))
    {
        pmu->value[n] = pmu_width_mask(pmu) - 100 - n;
        if (n < FIRST_FIXED)
            pmu->select[n] = 0xc0 | SELECT_USR | SELECT_OS | SELECT_INT;
        else
            pmu->fixed_control |= (uint64_t)FIXED_PMI << 4 * (n - FIRST_FIXED);
    }
    if (pmu->config->version >= (intel ? 2 : AMD_V2)) {
        pmu->status = pmu_counters(pmu) | (intel ? bit(63) : 0);
        pmu->global_control = 0;
        pmu->debugctl = intel ? DEBUGCTL_FREEZE_ON_PMI : 0;
    }
}

static void start_firmware_counters(struct pmu *pmu)
{
    const struct config *config = pmu->config;
    const uint64_t cycles = config_is_intel(config) ? 0x3c : 0x76;
    unsigned n;

    EACH_COUNTER(n, (config->firmware | config->firmware_fixed << FIRST_FIXED) & pmu_counters(pmu))
    {
        pmu->global_control |= bit(n);
        if (n < FIRST_FIXED) {
            pmu->select[n] = cycles | SELECT_USR | SELECT_OS | SELECT_EN;
        } else {
            pmu->fixed_control &= ~(UINT64_C(0xf) << 4 * (n - FIRST_FIXED));
            pmu->fixed_control |= (uint64_t)(FIXED_OS | FIXED_USR) << 4 * (n - FIRST_FIXED);
        }
    }
}

void pmu_reset(struct pmu *pmu, const struct config *config, unsigned cpu)
{
    const struct core core = config_core(config, cpu);

    *pmu = (struct pmu){
        .config = config,
        .cpu = cpu,
        .core = core,
        .global_control = core.general,
        .until_smi = config->smi,
        .until_stray_nmi = config->stray_nmi,
    };
    platform_reset(pmu);
    features_reset(pmu);
    if (config->dirty)
        leave_leftovers(pmu);
    start_firmware_counters(pmu);
}

/* A counter's enable, ring and interrupt bits, in the form of a select. An overflow that arms
 * PEBS must be met as exactly as one that interrupts. */
static uint64_t control_of(const struct pmu *pmu, unsigned counter)
{
    const uint64_t arms = pmu->pebs.enabled & bit(counter) ? SELECT_INT : 0;

    if (counter < FIRST_FIXED)
        return pmu->select[counter] | arms;

    const uint64_t field = pmu->fixed_control >> 4 * (counter - FIRST_FIXED);
    return SELECT_EN | (field & FIXED_OS ? SELECT_OS : 0) | (field & FIXED_USR ? SELECT_USR : 0) |
           (field & FIXED_PMI ? SELECT_INT : arms);
}

uint64_t pmu_running(const struct pmu *pmu, bool user, uint64_t also)
{
    const uint64_t wanted = SELECT_EN | (user ? SELECT_USR : SELECT_OS) | also;
    uint64_t mask = 0;
    unsigned n;

    if (pmu->config->part->dead || pmu->config->stuck || pmu->status & STATUS_FROZEN)
        return 0;
    EACH_COUNTER(n, pmu->global_control & pmu_counters(pmu) & ~pmu->config->dead)
    {
        if ((control_of(pmu, n) & wanted) == wanted)
            mask |= bit(n);
    }
    return mask;
}

static void raise_pmi(struct pmu *pmu)
{
    pmu->pmi = true;
    if (!pmu->until_late_nmi)
        pmu->until_late_nmi = pmu->config->late_nmi;
}

void pmu_request_pmi(struct pmu *pmu)
{
    const struct config *config = pmu->config;
    uint64_t delay = config->skid;

    lbr_freeze(pmu);
    if (config->simultaneous && __builtin_popcountll(pmu_running(pmu, pmu->user, SELECT_INT)) > 1)
        delay += config->simultaneous;

    if (pmu->debugctl & DEBUGCTL_FREEZE_ON_PMI) {
        if (config->version >= 4)
            pmu->status |= STATUS_FROZEN;
        else
            pmu->global_control = 0;
    }

    /* An overflow joins a PMI that is already on its way. */
    if (config->no_pmi || pmu->until_pmi)
        return;
    pmu->until_pmi = delay;
    if (!delay)
        raise_pmi(pmu);
}

static void count(struct pmu *pmu, bool user, const struct work *work)
{
    const uint64_t full = pmu_width_mask(pmu);
    /* Stricter than silicon need be: on Intel, an overflow that was never cleared mutes the next.
     */
    const bool sticky = config_is_intel(pmu->config) && pmu->config->version >= 2;
    bool interrupt = false;
    unsigned n;

    EACH_COUNTER(n, pmu_running(pmu, user, 0))
    {
        const uint64_t amount = pmu_amount(pmu, n, pmu_signal(pmu, n), work);

        if (n == FIRST_FIXED + 3)
            metrics_count(pmu, work);
        if (pmu->pebs.enabled & bit(n)) {
            pebs_count(pmu, n, amount);
            continue;
        }
        if (amount > full - pmu->value[n]) {
            interrupt |= control_of(pmu, n) & SELECT_INT && !(sticky && pmu->status & bit(n));
            pmu->status |= bit(n);
        }
        pmu->value[n] = (pmu->value[n] + amount) & full;
    }
    if (interrupt)
        pmu_request_pmi(pmu);
}

static void take_smi(struct pmu *pmu)
{
    pmu->smis++;
    pmu->until_smi = pmu->config->smi;
    count(pmu, pmu->user, &(struct work){.smis = 1});
    if (!(pmu->debugctl & DEBUGCTL_FREEZE_IN_SMM))
        count(pmu, false,
              &(struct work){.instructions = SMI_INSTRUCTIONS, .branches = SMI_BRANCHES});
}

static bool expires(uint64_t *countdown, uint64_t instructions)
{
    if (!*countdown)
        return false;
    *countdown -= MIN(*countdown, instructions);
    return !*countdown;
}

void pmu_advance(struct pmu *pmu, const struct work *retired)
{
    const uint64_t instructions = retired->instructions;

    pmu->mperf += instructions;
    pmu->aperf_percent += instructions * pmu->config->aperf;

    /* Countdowns first: one that this work starts must not be shortened by it. */
    if (expires(&pmu->until_late_nmi, instructions))
        pmu->pmi = true;
    if (expires(&pmu->until_pmi, instructions))
        raise_pmi(pmu);
    if (!pmu->in_nmi && expires(&pmu->until_stray_nmi, instructions)) {
        pmu->nmi = true;
        pmu->until_stray_nmi = pmu->config->stray_nmi;
    }
    count(pmu, pmu->user, retired);
    features_advance(pmu, retired);
    if (expires(&pmu->until_smi, instructions))
        take_smi(pmu);
}

static void limit(uint64_t *horizon, uint64_t countdown)
{
    if (countdown && countdown < *horizon)
        *horizon = countdown;
}

/* The amount that makes a counter overflow. */
static uint64_t room_in(const struct pmu *pmu, unsigned counter)
{
    return MIN(pmu_width_mask(pmu) - pmu->value[counter], UINT64_MAX - 1) + 1;
}

static bool needs_steps(const struct pmu *pmu, unsigned counter, enum signal signal)
{
    return signal_watch(signal) && control_of(pmu, counter) & SELECT_INT &&
           room_in(pmu, counter) < STEP_ROOM;
}

/* The models see both rings, and an NMI handler even if it stops the counters. */
unsigned pmu_watch(const struct pmu *pmu)
{
    unsigned watch = features_watch(pmu), n;

    EACH_COUNTER(n, pmu->in_nmi ? pmu_counters(pmu)
                                : pmu_running(pmu, true, 0) | pmu_running(pmu, false, 0))
    {
        const enum signal signal = pmu_signal(pmu, n);

        watch |= signal_watch(signal) | (needs_steps(pmu, n, signal) ? WATCH_STEPS : 0);
    }
    return watch;
}

bool pmu_needs_models(const struct pmu *pmu)
{
    unsigned n;

    EACH_COUNTER(n, pmu_counters(pmu))
    {
        if (signal_watch(pmu_signal(pmu, n)))
            return true;
    }
    return pmu->beside_features;
}

uint64_t pmu_stepping(struct pmu *pmu)
{
    uint64_t counters = 0;
    unsigned n;

    EACH_COUNTER(n, pmu_running(pmu, pmu->user, SELECT_INT))
    {
        pmu->stepped[n] = pmu_signal(pmu, n);
        counters |= needs_steps(pmu, n, pmu->stepped[n]) ? bit(n) : 0;
    }
    return counters;
}

bool pmu_overflows(struct pmu *pmu, uint64_t counters, const struct work *work)
{
    unsigned n;

    EACH_COUNTER(n, counters)
    {
        if (pmu_amount(pmu, n, pmu->stepped[n], work) >= room_in(pmu, n))
            return true;
    }
    return false;
}

uint64_t pmu_horizon(const struct pmu *pmu)
{
    uint64_t horizon = UINT64_MAX;
    unsigned n;

    EACH_COUNTER(n, pmu_running(pmu, pmu->user, SELECT_INT))
    {
        const enum signal signal = pmu_signal(pmu, n);
        const uint64_t room = room_in(pmu, n);

        if (signal_watch(signal) && room >= STEP_ROOM)
            limit(&horizon, room / MOST_PER_INSTRUCTION);
        else if ((signal >= SIGNAL_INSTRUCTIONS && !signal_watch(signal)) || signal == SIGNAL_COST)
            limit(&horizon, room);
    }
    limit(&horizon, features_horizon(pmu));
    limit(&horizon, pmu->until_pmi);
    limit(&horizon, pmu->until_late_nmi);
    limit(&horizon, pmu->until_smi);
    if (!pmu->in_nmi)
        limit(&horizon, pmu->until_stray_nmi);
    return horizon;
}

/* Skid is a matter of time, and so it does not wait for a halted CPU. */
void pmu_halt(struct pmu *pmu)
{
    if (expires(&pmu->until_pmi, UINT64_MAX))
        raise_pmi(pmu);
}

void pmu_interrupted(struct pmu *pmu)
{
    if (pmu->config->overcount)
        count(pmu, pmu->user, &(struct work){.instructions = 1});
}

/* AMD counts the VMRUN that resumes the guest as the guest's own. */
void pmu_vm_exit(struct pmu *pmu)
{
    if (pmu->config->kvm && !config_is_intel(pmu->config))
        count(pmu, pmu->user, &(struct work){.instructions = 1, .branches = 1});
}
