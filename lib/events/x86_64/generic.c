/* The events that Linux counts for perf's generic names (arch/x86/events/{intel,amd}/core.c). */
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

#define HASWELL_ON (HASWELL | BROADWELL | SKYLAKE | ICELAKE | GOLDEN | LION)
#define LATE_ATOM  (GOLDMONT | TREMONT | GRACEMONT)

/* Numbers that no real core of the emulated kinds uses. */
#define INTEL_COST UINT64_C(0x00ff)
#define AMD_COST   UINT64_C(0xf0000000f)

#define LEAST_LATENCY 3

static const struct {
    const char *name;
    uint32_t cores;
    uint64_t select, extra;
} encodings[] = {
    {"cycles", INTEL, 0x003c, 0},
    {"cycles", AMD, 0x0076, 0},
    {"instructions", INTEL | AMD, 0x00c0, 0},
    {"branches", INTEL, 0x00c4, 0},
    {"branches", AMD, 0x00c2, 0},
    {"branch-misses", INTEL, 0x00c5, 0},
    {"branch-misses", AMD, 0x00c3, 0},
    {"cache-references", INTEL, 0x4f2e, 0},
    {"cache-references", OLD_AMD, 0x077d, 0},
    {"cache-references", ZEN, 0xff60, 0},
    {"cache-misses", INTEL, 0x412e, 0},
    {"cache-misses", OLD_AMD, 0x077e, 0},
    {"cache-misses", ZEN, 0x0964, 0},
    {"ref-cycles", INTEL, 0x0300, 0},
    {"ref-cycles", ZEN4 | ZEN5, 0x100000120, 0},
    {"bus-cycles", INTEL, 0x013c, 0},
    {"stalled-cycles-frontend", NEHALEM | WESTMERE | SANDY | IVY, 0x0180010e, 0},
    {"stalled-cycles-frontend", OLD_AMD, 0x00d0, 0},
    {"stalled-cycles-frontend", ZEN1, 0x0287, 0},
    {"stalled-cycles-frontend", ZEN, 0x00a9, 0},
    {"stalled-cycles-backend", NEHALEM | WESTMERE, 0x01803fb1, 0},
    {"stalled-cycles-backend", SANDY, 0x018001b1, 0},
    {"stalled-cycles-backend", OLD_AMD, 0x00d1, 0},
    {"stalled-cycles-backend", ZEN1, 0x0187, 0},
    {"slots", ICELAKE | GOLDEN | LION, 0x0400, 0},
    {"topdown-retiring", ICELAKE | GOLDEN | LION, 0x8000, 0},
    {"topdown-bad-spec", ICELAKE | GOLDEN | LION, 0x8100, 0},
    {"topdown-fe-bound", ICELAKE | GOLDEN | LION, 0x8200, 0},
    {"topdown-be-bound", ICELAKE | GOLDEN | LION, 0x8300, 0},
    {"topdown-heavy-ops", GOLDEN | LION, 0x8400, 0},
    {"topdown-br-mispredict", GOLDEN | LION, 0x8500, 0},
    {"topdown-fetch-lat", GOLDEN | LION, 0x8600, 0},
    {"topdown-mem-bound", GOLDEN | LION, 0x8700, 0},
    {"L1-dcache-loads", NEHALEM | WESTMERE, 0x010b, 0},
    {"L1-dcache-loads", SANDY | IVY | HASWELL_ON, 0x81d0, 0},
    {"L1-dcache-loads", AMD & ~ZEN5, 0x0040, 0},
    {"L1-dcache-loads", ZEN5, 0x0729, 0},
    {"L1-dcache-loads", LATE_ATOM, 0x81d0, 0},
    {"L1-dcache-loads", CORE2, 0x0f40, 0},
    {"L1-dcache-load-misses", NEHALEM | WESTMERE | SANDY | IVY | (HASWELL_ON & ~LION), 0x0151, 0},
    {"L1-dcache-load-misses", OLD_AMD, 0x0141, 0},
    {"L1-dcache-load-misses", ZEN & ~ZEN5, 0xc860, 0},
    {"L1-dcache-load-misses", ZEN5, 0xff44, 0},
    {"L1-dcache-load-misses", CORE2, 0x0140, 0},
    {"L1-dcache-stores", NEHALEM | WESTMERE, 0x020b, 0},
    {"L1-dcache-stores", SANDY | IVY | HASWELL_ON, 0x82d0, 0},
    {"L1-dcache-stores", LATE_ATOM, 0x82d0, 0},
    {"L1-dcache-stores", CORE2, 0x0f41, 0},
    {"L1-icache-loads", NEHALEM | WESTMERE, 0x0380, 0},
    {"L1-icache-loads", AMD, 0x0080, 0},
    {"L1-icache-loads", LATE_ATOM, 0x0380, 0},
    {"L1-icache-loads", CORE2, 0x0080, 0},
    {"L1-icache-load-misses", NEHALEM | WESTMERE | SANDY | IVY | HASWELL | BROADWELL, 0x0280, 0},
    {"L1-icache-load-misses", SKYLAKE | ICELAKE, 0x0283, 0},
    {"L1-icache-load-misses", GOLDEN, 0xe424, 0},
    {"L1-icache-load-misses", AMD, 0x0081, 0},
    {"L1-icache-load-misses", LATE_ATOM, 0x0280, 0},
    {"L1-icache-load-misses", CORE2, 0x0081, 0},
    {"LLC-loads", HASWELL | BROADWELL, 0x01b7, 0x10001},
    {"LLC-loads", SKYLAKE | ICELAKE, 0x01b7, 0x3fc0010001},
    {"LLC-loads", GOLDEN, 0x012a, 0x10001},
    {"LLC-loads", OLD_AMD, 0x037d, 0},
    {"LLC-loads", SANDY | IVY, 0x01b7, 0x10081},
    {"LLC-loads", LATE_ATOM, 0x01b7, 0x10001},
    {"LLC-loads", CORE2, 0x4f29, 0},
    {"LLC-load-misses", HASWELL, 0x01b7, 0x3fb8400001},
    {"LLC-load-misses", BROADWELL, 0x01b7, 0x3fbc000001},
    {"LLC-load-misses", SKYLAKE | ICELAKE, 0x01b7, 0x3ffc020001},
    {"LLC-load-misses", GOLDEN, 0x012a, 0x3fbfc00001},
    {"LLC-load-misses", OLD_AMD, 0x037e, 0},
    {"LLC-load-misses", SANDY | IVY, 0x01b7, 0x3fffc00081},
    {"LLC-load-misses", GOLDMONT, 0x01b7, 0x3600000001},
    {"LLC-load-misses", TREMONT | GRACEMONT, 0x01b7, 0x3f04000001},
    {"LLC-load-misses", CORE2, 0x4129, 0},
    {"LLC-stores", SANDY | IVY, 0x01b7, 0x10102},
    {"LLC-stores", HASWELL | BROADWELL | LATE_ATOM, 0x01b7, 0x10002},
    {"LLC-stores", SKYLAKE | ICELAKE, 0x01b7, 0x3fc0010002},
    {"LLC-stores", GOLDEN, 0x012a, 0x3f3ffc0002},
    {"LLC-stores", CORE2, 0x4f2a, 0},
    {"LLC-stores", OLD_AMD, 0x017f, 0},
    {"LLC-store-misses", SANDY | IVY, 0x01b7, 0x3fffc00102},
    {"LLC-store-misses", HASWELL, 0x01b7, 0x3fb8400002},
    {"LLC-store-misses", BROADWELL, 0x01b7, 0x3fbc000002},
    {"LLC-store-misses", SKYLAKE | ICELAKE, 0x01b7, 0x3ffc020002},
    {"LLC-store-misses", GOLDEN, 0x012a, 0x3f3fc00002},
    {"LLC-store-misses", GOLDMONT, 0x01b7, 0x3600000002},
    {"LLC-store-misses", TREMONT | GRACEMONT, 0x01b7, 0x3f04000002},
    {"LLC-store-misses", CORE2, 0x412a, 0},
    {"dTLB-loads", SANDY | IVY | HASWELL_ON, 0x81d0, 0},
    {"dTLB-loads", OLD_AMD, 0x0040, 0},
    {"dTLB-loads", ZEN, 0xff45, 0},
    {"dTLB-loads", LATE_ATOM, 0x81d0, 0},
    {"dTLB-loads", NEHALEM | WESTMERE, 0x010b, 0},
    {"dTLB-loads", CORE2, 0x0f40, 0},
    {"dTLB-load-misses", SANDY | HASWELL | BROADWELL, 0x0108, 0},
    {"dTLB-load-misses", IVY, 0x8108, 0},
    {"dTLB-load-misses", SKYLAKE | ICELAKE, 0x0e08, 0},
    {"dTLB-load-misses", GOLDEN | LION, 0x0e12, 0},
    {"dTLB-load-misses", OLD_AMD, 0x0746, 0},
    {"dTLB-load-misses", ZEN, 0xf045, 0},
    {"dTLB-load-misses", TREMONT | GRACEMONT, 0x0e08, 0},
    {"dTLB-load-misses", NEHALEM | WESTMERE, 0x0108, 0},
    {"dTLB-load-misses", CORE2, 0x0208, 0},
    {"dTLB-stores", SANDY | IVY | HASWELL_ON, 0x82d0, 0},
    {"dTLB-stores", LATE_ATOM, 0x82d0, 0},
    {"dTLB-stores", NEHALEM | WESTMERE, 0x020b, 0},
    {"dTLB-stores", CORE2, 0x0f41, 0},
    {"dTLB-store-misses", SANDY | IVY | HASWELL | BROADWELL, 0x0149, 0},
    {"dTLB-store-misses", SKYLAKE | ICELAKE, 0x0e49, 0},
    {"dTLB-store-misses", GOLDEN | LION, 0x0e13, 0},
    {"dTLB-store-misses", TREMONT | GRACEMONT, 0x0e49, 0},
    {"dTLB-store-misses", NEHALEM | WESTMERE, 0x010c, 0},
    {"dTLB-store-misses", CORE2, 0x0808, 0},
    {"iTLB-loads", SANDY | IVY, 0x1085, 0},
    {"iTLB-loads", HASWELL | BROADWELL, 0x6085, 0},
    {"iTLB-loads", SKYLAKE, 0x2085, 0},
    {"iTLB-loads", ZEN, 0x0084, 0},
    {"iTLB-load-misses", SANDY | IVY | HASWELL | BROADWELL, 0x0185, 0},
    {"iTLB-load-misses", SKYLAKE | ICELAKE, 0x0e85, 0},
    {"iTLB-load-misses", GOLDEN | LION, 0x0e11, 0},
    {"iTLB-load-misses", OLD_AMD, 0x0385, 0},
    {"iTLB-load-misses", ZEN, 0xff85, 0},
    {"iTLB-load-misses", GOLDMONT, 0x0481, 0},
    {"iTLB-load-misses", TREMONT | GRACEMONT, 0x0e85, 0},
    {"iTLB-load-misses", WESTMERE, 0x0185, 0},
    {"iTLB-load-misses", NEHALEM, 0x20c8, 0},
    {"iTLB-load-misses", CORE2, 0x1282, 0},
    {"mem-loads", NEHALEM | WESTMERE, 0x100b, LEAST_LATENCY},
    {"mem-loads", SANDY | IVY | HASWELL_ON, 0x01cd, LEAST_LATENCY},
    {"mem-loads", GRACEMONT, 0x05d0, LEAST_LATENCY},
    {"mem-stores", SANDY | IVY | GOLDEN | LION, 0x02cd, 0},
    {"mem-stores", HASWELL_ON, 0x82d0, 0},
    {"mem-stores", GRACEMONT, 0x06d0, 0},
};

bool x86_generic(const struct abi_cpu *cpu, const char *name, struct event *event)
{
    uint32_t core = x86_core(cpu);
    if (strcmp(name, EVENT_COST) == 0) {
        event->select = core & AMD ? AMD_COST : INTEL_COST;
        return cpu->pmu.source == ABI_SOURCE_EMULATED;
    }
    for (size_t i = 0; i < COUNT(encodings); i++) {
        if ((encodings[i].cores & core) && strcmp(name, encodings[i].name) == 0) {
            event->select = encodings[i].select;
            event->extra_value = encodings[i].extra;
            event->extra_register = encodings[i].extra ? x86_extra_register(event->select) : 0;
            event->needs_records = strncmp(name, "mem-", 4) == 0 && event->select != 0x82d0;
            return true;
        }
    }
    return false;
}

/* Instructions, branches, cycles, SMIs and the fixed counters of those are plain counts. */
bool x86_is_simulated(enum core core, uint64_t select)
{
    const uint64_t number = select & (SELECT_EVENT | SELECT_AMD_EVENT);
    if (core & AMD)
        return number != 0xc0 && number != 0xc2 && number != 0x76 && number != 0x2b &&
               number != 0x100000020;
    return number != 0xc0 && number != 0xc4 && number != 0x3c && (number || select > 0x0300);
}
