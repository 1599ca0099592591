/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * RAPL: Intel SDM vol. 3B, "RAPL Interfaces", and AMD's PPRs. Each domain draws a fixed share of
 * the switch `watts`, whatever runs. Its counter moves once in 976 microseconds.
 */
#include "pmu.h"

#define MSR_INTEL_RAPL_UNITS 0x606
#define MSR_AMD_RAPL_UNITS   0xc0010299

#define UPDATES_A_SECOND 1024
#define FIRST_ENERGY     0xfff00000 /* so that the first wrap comes soon */

/* The power in eighths of the package's; false if the part lacks the domain. */
static bool energy_domain(const struct config *config, uint32_t index, uint64_t *eighths,
                          unsigned *unit_bits)
{
    const uint32_t model = config->part->model;
    const bool ice_lake = model == 0x6a, sapphire_rapids = model == 0x8f;
    const bool server = ice_lake || sapphire_rapids || model == 0xdd;

    if (!config_is_intel(config)) {
        *eighths = index == 0xc001029b ? 8 : 1;
        return index == 0xc001029b || index == 0xc001029a;
    }
    switch (index) {
    case 0x611:
        *eighths = 8;
        return true;
    case 0x639: /* the cores, which servers leave at 0 */
        *eighths = server ? 0 : 4;
        return true;
    case 0x641: /* graphics */
        *eighths = 1;
        return !server;
    case 0x619: /* memory */
        *eighths = 2;
        *unit_bits = ice_lake ? 16 : *unit_bits;
        return true;
    case 0x64d: /* the platform */
        *eighths = 16;
        *unit_bits = sapphire_rapids ? 0 : *unit_bits;
        return !ice_lake && config_generation(config) > GENERATION_HASWELL;
    default:
        return false;
    }
}

enum msr_result energy_msr(const struct pmu *pmu, struct msr_access *access)
{
    const struct config *config = pmu->config;
    unsigned unit_bits = config_is_intel(config) ? 14 : 16;
    uint64_t eighths;

    if (access->index == (config_is_intel(config) ? MSR_INTEL_RAPL_UNITS : MSR_AMD_RAPL_UNITS))
        return msr_read_only(access, 0xa0003 | unit_bits << 8);
    if (!energy_domain(config, access->index, &eighths, &unit_bits))
        return MSR_NOT_OURS;

    const uint64_t updates = machine_clock_ns() * UPDATES_A_SECOND / 1000000000;
    const uint64_t units = (updates * config->watts * eighths << unit_bits) / 8 / UPDATES_A_SECOND;
    return msr_read_only(access, eighths ? (uint32_t)(FIRST_ENERGY + units) : 0);
}
