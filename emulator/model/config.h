/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is modelled: a part, and the switches that make it misbehave. Fixed once the guest runs. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum vendor {
    VENDOR_INTEL,
    VENDOR_AMD,
    VENDOR_HYGON,
};

/* AMD's generations, in the field where Intel has its version. */
enum {
    AMD_LEGACY = 1,
    AMD_CORE,
    AMD_V2,
};

struct core {
    uint32_t general, fixed; /* a bit for each counter */
    uint8_t type;            /* as in CPUID 0x1A */
};

struct part {
    const char *name, *brand;
    enum vendor vendor;
    uint32_t family, model, stepping, microcode;
    uint32_t version, width;
    struct core core, odd_core; /* a hybrid has odd_core on CPUs 1, 3, 5... */
    bool dead;                  /* accepts writes, reads 0 */
    bool hides_fixed;           /* CPUID reports no fixed counters */
    bool extended_leaf;         /* has CPUID 0x23 before version 6 */
};

struct config {
    const struct part *part;
    FILE *trace;
    bool tsc_is_1ghz; /* otherwise it ticks at the host's rate, which we do not know */

    /* The switches; config.c describes them. */
    uint64_t version, counters, width, max_leaf, limit_cpuid;
    uint64_t dirty, firmware, firmware_fixed, x2apic, apic_disabled, tsx_force_abort, constraints;
    uint64_t skid, late_nmi, simultaneous, stray_nmi, smi, overcount, aperf;
    uint64_t kvm, stuck, dead, no_pmi, watts, slow_clock, no_ibs_lvt;
    uint64_t l1d, l1i, l2, llc, l1_ways, l2_ways, llc_ways, line, dtlb;
};

struct config_switch {
    const char *name, *help;
    size_t offset;
    uint64_t off, on, min, max; /* the values of `off` and `on`, and the range of numbers */
    bool intel_only;
};

#define DTLB_WAYS 8

/* The value of a switch that leaves the matter to the part. */
#define AS_PART UINT64_MAX

/* Both end with a null name. */
extern const struct part parts[];
extern const struct config_switch config_switches[];

/* Those that return a string return NULL, or an error to free with g_free. */
void config_init(struct config *config);
char *config_set(struct config *config, const char *name, const char *text);
char *config_finish(struct config *config);

struct core config_core(const struct config *config, unsigned cpu);

static inline bool config_is_intel(const struct config *config)
{
    return config->part->vendor == VENDOR_INTEL;
}

static inline bool config_is_zen(const struct config *config)
{
    return !config_is_intel(config) && config->part->family >= 0x17;
}

static inline bool config_has_extended_leaf(const struct config *config)
{
    return config_is_intel(config) && config->version >= (config->part->extended_leaf ? 5 : 6);
}

static inline uint64_t bit(unsigned n)
{
    return UINT64_C(1) << n;
}

static inline uint64_t low_bits(uint64_t n)
{
    return n < 64 ? bit((unsigned)n) - 1 : UINT64_MAX;
}
