/* Intel SDM vol. 3B, "RAPL Interfaces", and AMD's PPRs. The odd units are as in Linux's rapl.c. */
#include "lib/events/rapl.h"

#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

#define MSR_INTEL_UNITS 0x606
#define MSR_DRAM        0x619
#define MSR_PLATFORM    0x64d
#define MSR_AMD_UNITS   0xc0010299

static const struct {
    const char *name;
    enum rapl_scope scope;
    uint32_t intel_msr, amd_msr;
} domains[] = {
    {"power/energy-pkg/", RAPL_PACKAGE, 0x611, 0xc001029b},
    {"power/energy-cores/", RAPL_PACKAGE, 0x639, 0},
    {"power/energy-gpu/", RAPL_PACKAGE, 0x641, 0},
    {"power/energy-ram/", RAPL_PACKAGE, MSR_DRAM, 0},
    {"power/energy-psys/", RAPL_MACHINE, MSR_PLATFORM, 0},
    {"power_core/energy-core/", RAPL_CORE, 0, 0xc001029a},
};

static double fixed_joules(const struct abi_cpu *cpu, uint32_t msr)
{
    static const uint8_t haswell_to_ice_lake_servers[] = {0x3f, 0x4f, 0x56, 0x57,
                                                          0x85, 0x55, 0x6a, 0x6c};
    static const uint8_t later_servers[] = {0x8f, 0xcf, 0xad, 0xae};
    const int model = cpu->family == 6 ? (int)cpu->model : 0;
    if (msr == MSR_DRAM &&
        memchr(haswell_to_ice_lake_servers, model, sizeof haswell_to_ice_lake_servers))
        return 1.0 / 65536;
    return msr == MSR_PLATFORM && memchr(later_servers, model, sizeof later_servers) ? 1 : 0;
}

bool rapl_find(const struct abi_cpu *cpu, const char *name, struct rapl_counter *counter,
               struct error *err)
{
    size_t i = 0;
    while (strcasecmp(name, domains[i].name) != 0)
        if (++i == COUNT(domains))
            return fail(err, "the domains are power/energy-{pkg,cores,gpu,ram,psys}/ and "
                             "power_core/energy-core/");
    const enum core core = x86_knows(cpu) ? x86_core(cpu) : NO_CPU;
    if (core & (NO_CPU | CORE2 | NEHALEM | WESTMERE | OLD_AMD) ||
        (core == EARLY_ATOM && fixed_joules(cpu, MSR_DRAM) == 0))
        return fail(err, "energy is counted from Sandy Bridge, Goldmont and Zen on");
    const uint32_t msr = core & AMD ? domains[i].amd_msr : domains[i].intel_msr;
    *counter = (struct rapl_counter){msr, core & AMD ? MSR_AMD_UNITS : MSR_INTEL_UNITS,
                                     domains[i].scope, fixed_joules(cpu, msr)};
    return msr || fail(err, "%s",
                       core & AMD ? "AMD has power/energy-pkg/ and power_core/energy-core/"
                                  : "Intel counts all cores as power/energy-cores/");
}

double rapl_joules(const struct rapl_counter *counter, uint64_t units)
{
    return counter->fixed_joules > 0 ? counter->fixed_joules
                                     : 1.0 / (double)(UINT64_C(1) << (units >> 8 & 0x1f));
}
