/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One logical CPU's PMU. It knows nothing of QEMU, and only its own CPU's thread touches it. */
#pragma once

#include "config.h"
#include "features.h"
#include "watch.h"

/* Counters are numbered as in Intel's global registers. */
#define FIRST_FIXED   32
#define COUNTER_SLOTS 64
#define STORED_MSRS   48

/* Event select: Intel SDM vol. 3B, "Architectural Performance Monitoring"; AMD APM vol. 2, 13.2. */
#define SELECT_USR        bit(16)
#define SELECT_OS         bit(17)
#define SELECT_EDGE       bit(18)
#define SELECT_INT        bit(20)
#define SELECT_ANY_THREAD bit(21)
#define SELECT_EN         bit(22)
#define SELECT_INV        bit(23)
#define SELECT_CMASK      (UINT64_C(0xff) << 24)

#define STATUS_FROZEN           bit(59)
#define DEBUGCTL_FREEZE_ON_PMI  bit(12)
#define DEBUGCTL_FREEZE_IN_SMM  bit(14)
#define MISC_ENABLE_LIMIT_CPUID bit(22)

#define SELECT_MODIFIERS (SELECT_EDGE | SELECT_INV | SELECT_CMASK)

/* `umask` is the select from bit 8 up, so it has the modifiers too, which always matter. */
struct event {
    uint32_t code, umask, umask_matters;
    enum signal signal;
};

struct pmu {
    const struct config *config;
    unsigned cpu;
    struct core core;

    bool user, in_nmi; /* where the CPU runs: set between calls of pmu_advance */
    bool pmi, nmi;     /* raised by the model, and cleared by whoever delivers them */

    uint64_t value[COUNTER_SLOTS], select[FIRST_FIXED];
    enum signal stepped[COUNTER_SLOTS]; /* kept by pmu_stepping */
    uint64_t fixed_control, global_control, status;
    uint64_t debugctl, misc_enable, force_abort, microcode;
    uint64_t aperf_percent, mperf, smis;
    uint64_t stored[STORED_MSRS]; /* MSRs that only hold a value */

    struct lbr lbr;
    struct pebs pebs;
    struct ibs ibs;
    struct step step;
    uint64_t metric_slots[METRICS];
    uint64_t beside_features; /* the counters that were programmed while one was last on */

    /* Instructions until each of these happens; 0 if it is not due. */
    uint64_t until_pmi, until_late_nmi, until_stray_nmi, until_smi;
};

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* counting.c */
void pmu_reset(struct pmu *pmu, const struct config *config, unsigned cpu);
/* How many instructions may retire before pmu_advance must be called; 1 at least. */
uint64_t pmu_horizon(const struct pmu *pmu);
void pmu_advance(struct pmu *pmu, const struct work *retired);
/* The WATCH_ bits that the counters need now; whether any would if it ran. */
unsigned pmu_watch(const struct pmu *pmu);
bool pmu_needs_models(const struct pmu *pmu);
/* The counters that could overflow within the horizon, and whether work makes one of them. */
uint64_t pmu_stepping(struct pmu *pmu);
bool pmu_overflows(struct pmu *pmu, uint64_t counters, const struct work *work);
/* The mask of counters that count in one ring, and have all of `also` set. */
uint64_t pmu_running(const struct pmu *pmu, bool user, uint64_t also);
void pmu_request_pmi(struct pmu *pmu);
void pmu_halt(struct pmu *pmu);
void pmu_interrupted(struct pmu *pmu);
void pmu_vm_exit(struct pmu *pmu);

/* events.c */
const struct event *pmu_event(const struct config *config, unsigned n); /* NULL past the last */
enum signal pmu_signal(const struct pmu *pmu, unsigned counter);
uint64_t pmu_amount(struct pmu *pmu, unsigned counter, enum signal signal, const struct work *work);

/* registers.c */
enum msr_result pmu_msr(struct pmu *pmu, struct msr_access *access);
bool pmu_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value);
void pmu_trace(const struct pmu *pmu, const char *what, uint32_t index, uint64_t value, bool fault);
/* Writing a bit outside `writable` faults. */
enum msr_result msr_register(struct msr_access *access, uint64_t *reg, uint64_t writable);
enum msr_result msr_read_only(struct msr_access *access, uint64_t value);
/* Whether the MSR is first + n * stride for a counter n of the mask. */
bool msr_in_bank(uint32_t index, uint32_t first, uint32_t stride, uint32_t mask, unsigned *n);

/* intel.c, amd.c, platform.c */
enum msr_result intel_msr(struct pmu *pmu, struct msr_access *access);
enum msr_result amd_msr(struct pmu *pmu, struct msr_access *access);
enum msr_result platform_msr(struct pmu *pmu, struct msr_access *access);
void platform_reset(struct pmu *pmu);
uint64_t platform_stored(const struct pmu *pmu, uint32_t index);
bool platform_is_slow(const struct pmu *pmu); /* its clock is at the lowest ratio */
bool platform_has_aperf(const struct config *config);
bool platform_has_x2apic(const struct config *config);

/* cpuid.c: the leaf that answers for `leaf`, and our changes to the emulator's answer. */
#define CPUID_NO_LEAF UINT32_MAX
uint32_t pmu_cpuid_leaf(const struct pmu *pmu, uint32_t leaf);
void pmu_cpuid(struct pmu *pmu, uint32_t leaf, uint32_t subleaf, struct cpuid *regs);

static inline uint64_t pmu_counters(const struct pmu *pmu)
{
    return pmu->core.general | (uint64_t)pmu->core.fixed << FIRST_FIXED;
}

/* Topdown metrics come with the slots counter. */
static inline bool pmu_has_metrics(const struct pmu *pmu)
{
    return pmu->core.fixed & bit(3);
}

static inline uint64_t pmu_width_mask(const struct pmu *pmu)
{
    return low_bits(pmu->config->width);
}
