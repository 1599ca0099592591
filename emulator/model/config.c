/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define MEMBER(field)       .offset = offsetof(struct config, field)
#define FLAG(field)         MEMBER(field), .on = 1, .max = 1
#define INSTRUCTIONS(field) MEMBER(field), .min = 1, .max = 1000000000
#define OVERRIDE(field)     MEMBER(field), .off = AS_PART
#define SIZE(field, usual, least, most)                                                            \
    MEMBER(field), .off = (usual), .on = (usual), .min = (least), .max = (most)

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)

const struct config_switch config_switches[] = {
    {"version", "Intel's PMU version; 0 is no PMU", OVERRIDE(version), .on = 99, .max = 255,
     .intel_only = true},
    {"counters", "the number of general counters", OVERRIDE(counters), .on = 2, .max = 16},
    {"width", "the counters' width in bits", OVERRIDE(width), .on = 32, .min = 16, .max = 64,
     .intel_only = true},
    {"max-leaf", "the highest basic CPUID leaf", OVERRIDE(max_leaf), .on = 5, .min = 1,
     .max = 0x23},
    {"limit-cpuid", "firmware has limited CPUID to leaf 2", FLAG(limit_cpuid), .intel_only = true},
    {"dirty", "counters, selects and status start with leftovers", FLAG(dirty)},
    {"firmware", "a mask of general counters that firmware left running", MEMBER(firmware), .on = 1,
     .max = 0xffff},
    {"firmware-fixed", "the same for fixed counters", MEMBER(firmware_fixed), .on = 2, .max = 0xff,
     .intel_only = true},
    {"x2apic", "firmware has locked the APIC in x2APIC mode", FLAG(x2apic)},
    {"apic-disabled", "firmware leaves the APIC software-disabled", FLAG(apic_disabled)},
    {"tsx-force-abort", "counter 3 works only while MSR 0x10F bit 0 is set", FLAG(tsx_force_abort),
     .intel_only = true},
    {"constraints", "event 0x01C0 counts on counter 1 only", FLAG(constraints), .intel_only = true},
    {"skid", "instructions from an overflow to its PMI", INSTRUCTIONS(skid), .on = 20},
    {"late-nmi", "instructions from a PMI to a second one with no cause", INSTRUCTIONS(late_nmi),
     .on = 2000},
    {"simultaneous", "instructions that a PMI waits for other counters' overflows",
     INSTRUCTIONS(simultaneous), .on = 1000},
    {"stray-nmi", "instructions between NMIs that are not the PMU's", INSTRUCTIONS(stray_nmi),
     .on = 100000},
    {"smi", "instructions between SMIs", INSTRUCTIONS(smi), .on = 10000000},
    {"overcount", "each interrupt and exception counts as an instruction", FLAG(overcount)},
    {"aperf", "APERF as a percentage of MPERF", MEMBER(aperf), .off = 100, .on = 150, .min = 1,
     .max = 1000},
    {"kvm", "KVM's signature, limits and overcounts", FLAG(kvm)},
    {"stuck", "counters hold what is written, and never count", FLAG(stuck)},
    {"dead", "a mask of general counters that do so", MEMBER(dead), .on = 8, .max = 0xffff},
    {"no-pmi", "overflows raise no interrupt", FLAG(no_pmi)},
    {"watts", "the power that the package draws", MEMBER(watts), .off = 20, .on = 1000, .min = 1,
     .max = 10000000},
    {"slow-clock", "firmware leaves the clock at its lowest ratio", FLAG(slow_clock),
     .intel_only = true},
    {"no-ibs-lvt", "firmware gives IBS no entry of the APIC", FLAG(no_ibs_lvt)},
    /* The limits are those of CPUID's fields. */
    {"l1d", "bytes of L1 data cache", SIZE(l1d, 32 * KIB, KIB, 255 * KIB)},
    {"l1i", "bytes of L1 instruction cache", SIZE(l1i, 32 * KIB, KIB, 255 * KIB)},
    {"l2", "bytes of L2 cache", SIZE(l2, 512 * KIB, KIB, 32 * MIB)},
    {"llc", "bytes of last-level cache", SIZE(llc, 8 * MIB, 512 * KIB, 1024 * MIB)},
    {"l1-ways", "the ways of both L1 caches", SIZE(l1_ways, 8, 1, 32)},
    {"l2-ways", "the ways of L2", SIZE(l2_ways, 8, 1, 32)},
    {"llc-ways", "the ways of the last level", SIZE(llc_ways, 16, 1, 32)},
    {"line", "bytes in a cache line", SIZE(line, 64, 32, 128)},
    {"dtlb", "entries of the data TLB", SIZE(dtlb, 2048, DTLB_WAYS, 64 * KIB)},
    {0},
};

static uint64_t *switch_value(struct config *config, const struct config_switch *option)
{
    return (uint64_t *)((char *)config + option->offset);
}

void config_init(struct config *config)
{
    *config = (struct config){.part = &parts[0]};
    for (const struct config_switch *option = config_switches; option->name; option++)
        *switch_value(config, option) = option->off;
}

static char *set_part(struct config *config, const char *name)
{
    for (const struct part *part = parts; part->name; part++) {
        if (!strcmp(part->name, name)) {
            config->part = part;
            return NULL;
        }
    }

    GString *error = g_string_new(NULL);
    g_string_printf(error, "unknown part '%s'; the parts are", name);
    for (const struct part *part = parts; part->name; part++)
        g_string_append_printf(error, " %s%s", part->name, part[1].name ? "," : "");
    return g_string_free(error, false);
}

static char *set_trace(struct config *config, const char *path)
{
    config->trace = fopen(path, "we");
    if (!config->trace)
        return g_strdup_printf("cannot write the trace to '%s': %s", path, strerror(errno));
    /* QEMU is often killed, and the last lines matter most. */
    setvbuf(config->trace, NULL, _IOLBF, 0);
    return NULL;
}

/* Decimal, perhaps with K or M for a power of 1024, or hexadecimal after 0x. */
static bool read_number(const char *text, uint64_t *value)
{
    const bool hex = g_str_has_prefix(text, "0x");
    const int last = *text ? g_ascii_toupper(text[strlen(text) - 1]) : 0;
    const uint64_t unit = last == 'K' ? KIB : last == 'M' ? MIB : 1;
    g_autofree char *digits = g_strndup(text, strlen(text) - (unit > 1));
    guint64 number;

    if (!g_ascii_string_to_unsigned(digits + (hex ? 2 : 0), hex ? 16 : 10, 0, UINT32_MAX, &number,
                                    NULL))
        return false;
    *value = number * unit;
    return true;
}

static char *set_switch(uint64_t *value, const struct config_switch *option, const char *text)
{
    uint64_t number;

    if (!strcmp(text, "on"))
        *value = option->on;
    else if (!strcmp(text, "off"))
        *value = option->off;
    else if (read_number(text, &number) && number >= option->min && number <= option->max)
        *value = number;
    else
        return g_strdup_printf("switch '%s' takes on, off or a number from %" PRIu64 " to %" PRIu64
                               ", not '%s'",
                               option->name, option->min, option->max, text);
    return NULL;
}

char *config_set(struct config *config, const char *name, const char *text)
{
    if (!strcmp(name, "part"))
        return set_part(config, text);
    if (!strcmp(name, "trace"))
        return set_trace(config, text);
    for (const struct config_switch *option = config_switches; option->name; option++) {
        if (!strcmp(option->name, name))
            return set_switch(switch_value(config, option), option, text);
    }

    GString *error = g_string_new(NULL);
    g_string_printf(error, "unknown switch '%s'; the switches are", name);
    for (const struct config_switch *option = config_switches; option->name; option++)
        g_string_append_printf(error, " %s,", option->name);
    return g_string_free(g_string_append(error, " trace, translations"), false);
}

/* Fills in what the switches leave to the part. */
static void apply_defaults(struct config *config)
{
    if (config->version == AS_PART)
        config->version = config->part->version;
    if (config->width == AS_PART)
        config->width = config->part->width;
    if (config->kvm)
        config->version = MIN(config->version, config_is_intel(config) ? 2 : AMD_CORE);
}

static char *check_counters(const struct config *config)
{
    const char *name = config->part->name;
    const struct core core = config_core(config, 0);
    const unsigned most = !config_is_intel(config) ? 6 : config->version < 6 ? 8 : 16;

    if (config->counters != AS_PART && !config_is_intel(config) && config->version != AMD_V2)
        return g_strdup_printf("part '%s' has no way to report another number of counters", name);
    if (config->counters != AS_PART && config->counters > most)
        return g_strdup_printf("part '%s' has registers for %u counters at most", name, most);
    if (config->firmware & ~core.general || config->firmware_fixed & ~core.fixed)
        return g_strdup_printf("firmware cannot own a counter that part '%s' lacks", name);
    return NULL;
}

static bool power_of_two(uint64_t n)
{
    return __builtin_popcountll(n) == 1;
}

static char *check_geometry(const struct config *config)
{
    const struct {
        const char *name;
        uint64_t size, ways, step;
    } caches[] = {
        {"l1d", config->l1d, config->l1_ways, KIB},
        {"l1i", config->l1i, config->l1_ways, KIB},
        {"l2", config->l2, config->l2_ways, KIB},
        {"llc", config->llc, config->llc_ways, 512 * KIB},
    };

    if (!power_of_two(config->line) || !power_of_two(config->dtlb))
        return g_strdup("switches 'line' and 'dtlb' take powers of two");
    for (size_t n = 0; n < G_N_ELEMENTS(caches); n++) {
        const uint64_t set = caches[n].ways * config->line, sets = caches[n].size / set;

        if (caches[n].size % caches[n].step)
            return g_strdup_printf("switch '%s' takes a multiple of %" PRIu64 "K", caches[n].name,
                                   caches[n].step / KIB);
        if (caches[n].size % set || !power_of_two(sets) || sets <= caches[n].ways)
            return g_strdup_printf(
                "%s=%" PRIu64 "K does not go with %" PRIu64 " ways of %" PRIu64
                " bytes: the sets must be a power of two, and more than the ways",
                caches[n].name, caches[n].size / KIB, caches[n].ways, config->line);
    }
    return NULL;
}

char *config_finish(struct config *config)
{
    for (const struct config_switch *option = config_switches; option->name; option++) {
        if (option->intel_only && !config_is_intel(config) &&
            *switch_value(config, option) != option->off)
            return g_strdup_printf("switch '%s' needs an Intel part, not '%s'", option->name,
                                   config->part->name);
    }
    apply_defaults(config);

    char *problem = check_counters(config);
    return problem ? problem : check_geometry(config);
}

struct core config_core(const struct config *config, unsigned cpu)
{
    const struct part *part = config->part;
    struct core core = part->odd_core.type && cpu % 2 ? part->odd_core : part->core;

    if (config->counters != AS_PART)
        core.general = (uint32_t)low_bits(config->counters);
    if (!config_is_intel(config))
        return core;

    /* Older versions cannot describe holes, nor reach as many counters. */
    if (!config_has_extended_leaf(config))
        core.general &= ~(core.general + 1) & 0xff;
    if (config->version < 5)
        core.fixed &= 0x7;
    if (config->version < 2)
        core.fixed = 0;
    if (config->version < 1)
        core.general = 0;
    return core;
}
