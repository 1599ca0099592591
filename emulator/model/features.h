/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a modern PMU has beside its counters: top-down, energy, branch records, PEBS and IBS. */
#pragma once

#include "caches.h"
#include "registers.h"

#define LBR_MOST 32
#define IBS_LVTS 4
#define METRICS  4 /* at level 1 */

#define STATUS_BRANCHES_FROZEN bit(58)
#define GLOBAL_METRICS         bit(48)
#define SELECT_ADAPTIVE        bit(34)

/* Those of each vendor are in order. */
enum generation {
    GENERATION_NONE, /* also under a hypervisor */
    GENERATION_HASWELL,
    GENERATION_SKYLAKE,
    GENERATION_ICE_LAKE,
    GENERATION_GOLDEN_COVE,
    GENERATION_LION_COVE,
    GENERATION_LATER, /* its PEBS is the architectural one, which is not modelled */
    GENERATION_ZEN,
    GENERATION_ZEN4,
};

/* As the registers hold it. AMD has no `info`, so there it marks a conditional branch. */
struct lbr_entry {
    uint64_t from, to, info;
};

struct lbr {
    uint64_t select, control, depth, top;
    struct lbr_entry entries[LBR_MOST];
};

struct pebs {
    uint64_t area, enable_msr, data_config;
    uint64_t enabled, armed; /* sets of counters */
};

struct ibs {
    uint64_t control, rip, data[3], address, fetch_control;
    uint64_t lvt[IBS_LVTS], until_nmi;
    bool nmi; /* raised here, and cleared by whoever delivers it */
};

/* The instruction that retires next. It is known only where the horizon was 1. */
struct step {
    uint64_t ip;
    struct access access[ACCESS_KINDS]; /* once it has retired */
};

struct pmu;
struct cpuid;

enum generation config_generation(const struct config *config);

/* features.c: the rest of the model calls these, and they call the files below. */
void features_reset(struct pmu *pmu);
void features_advance(struct pmu *pmu, const struct work *retired);
uint64_t features_horizon(const struct pmu *pmu); /* 0 for none */
unsigned features_watch(const struct pmu *pmu);
uint64_t features_capabilities(const struct config *config); /* of IA32_PERF_CAPABILITIES */
void features_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf, struct cpuid *regs);
enum msr_result features_msr(struct pmu *pmu, struct msr_access *access);

/* lbr.c */
unsigned lbr_depth(const struct config *config); /* 0 if it has none */
bool lbr_is_architectural(const struct config *config);
bool lbr_is_on(const struct pmu *pmu);
void lbr_branch(struct pmu *pmu, uint64_t from, uint64_t to, enum branch_kind kind,
                bool mispredicted);
void lbr_freeze(struct pmu *pmu); /* on a PMI */
struct lbr_entry lbr_entry_of_age(const struct pmu *pmu, unsigned age);
enum msr_result lbr_msr(struct pmu *pmu, struct msr_access *access);

/* pebs.c */
unsigned pebs_format(const struct config *config); /* 0 if it has none */
bool pebs_times_loads(uint64_t select);
enum signal pebs_latency_signal(const struct pmu *pmu, unsigned counter);
void pebs_count(struct pmu *pmu, unsigned counter, uint64_t amount);
uint64_t pebs_armed(const struct pmu *pmu); /* the counters whose next event writes a record */
enum msr_result pebs_msr(struct pmu *pmu, struct msr_access *access);

/* ibs.c */
uint64_t ibs_left(const struct pmu *pmu); /* instructions up to the sampled one; 0 if none is due */
void ibs_advance(struct pmu *pmu, const struct work *retired);
enum msr_result ibs_msr(struct pmu *pmu, struct msr_access *access);
enum msr_result ibs_apic_register(struct pmu *pmu, uint32_t reg, struct msr_access *access);

/* metrics.c */
void metrics_count(struct pmu *pmu, const struct work *work);
uint64_t metrics_read(const struct pmu *pmu);
void metrics_write(struct pmu *pmu, uint64_t shares);

/* energy.c */
enum msr_result energy_msr(const struct pmu *pmu, struct msr_access *access);

/* The other way round: the emulator gives the model these. Addresses are linear. */
bool machine_access(struct pmu *pmu, uint64_t address, void *bytes, size_t size, bool write);
/* RFLAGS, RIP, and then the general registers in the order of their numbers. */
void machine_registers(struct pmu *pmu, uint64_t registers[18]);
uint64_t machine_clock_ns(void);
