/* The events that Linux counts for perf's generic names (arch/x86/events/{intel,amd}/core.c). */
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

#define HASWELL_ON (HASWELL | BROADWELL | SKYLAKE | ICELAKE | GOLDEN | LION)

static const struct {
    const char *name;
    uint32_t cores;
    uint64_t select, offcore;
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
    {"L1-dcache-loads", NEHALEM | WESTMERE, 0x010b, 0},
    {"L1-dcache-loads", SANDY | IVY | HASWELL_ON, 0x81d0, 0},
    {"L1-dcache-loads", AMD & ~ZEN5, 0x0040, 0},
    {"L1-dcache-loads", ZEN5, 0x0729, 0},
    {"L1-dcache-load-misses", NEHALEM | WESTMERE | SANDY | IVY | (HASWELL_ON & ~LION), 0x0151, 0},
    {"L1-dcache-load-misses", OLD_AMD, 0x0141, 0},
    {"L1-dcache-load-misses", ZEN & ~ZEN5, 0xc860, 0},
    {"L1-dcache-load-misses", ZEN5, 0xff44, 0},
    {"L1-dcache-stores", NEHALEM | WESTMERE, 0x020b, 0},
    {"L1-dcache-stores", SANDY | IVY | HASWELL_ON, 0x82d0, 0},
    {"L1-icache-loads", NEHALEM | WESTMERE, 0x0380, 0},
    {"L1-icache-loads", AMD, 0x0080, 0},
    {"L1-icache-load-misses", NEHALEM | WESTMERE | SANDY | IVY | HASWELL | BROADWELL, 0x0280, 0},
    {"L1-icache-load-misses", SKYLAKE | ICELAKE, 0x0283, 0},
    {"L1-icache-load-misses", GOLDEN, 0xe424, 0},
    {"L1-icache-load-misses", AMD, 0x0081, 0},
    {"LLC-loads", HASWELL | BROADWELL, 0x01b7, 0x10001},
    {"LLC-loads", SKYLAKE | ICELAKE, 0x01b7, 0x3fc0010001},
    {"LLC-loads", GOLDEN, 0x012a, 0x10001},
    {"LLC-loads", OLD_AMD, 0x037d, 0},
    {"LLC-load-misses", HASWELL, 0x01b7, 0x3fb8400001},
    {"LLC-load-misses", BROADWELL, 0x01b7, 0x3fbc000001},
    {"LLC-load-misses", SKYLAKE | ICELAKE, 0x01b7, 0x3ffc020001},
    {"LLC-load-misses", GOLDEN, 0x012a, 0x3fbfc00001},
    {"LLC-load-misses", OLD_AMD, 0x037e, 0},
    {"dTLB-loads", SANDY | IVY | HASWELL_ON, 0x81d0, 0},
    {"dTLB-loads", OLD_AMD, 0x0040, 0},
    {"dTLB-loads", ZEN, 0xff45, 0},
    {"dTLB-load-misses", SANDY | HASWELL | BROADWELL, 0x0108, 0},
    {"dTLB-load-misses", IVY, 0x8108, 0},
    {"dTLB-load-misses", SKYLAKE | ICELAKE, 0x0e08, 0},
    {"dTLB-load-misses", GOLDEN | LION, 0x0e12, 0},
    {"dTLB-load-misses", OLD_AMD, 0x0746, 0},
    {"dTLB-load-misses", ZEN, 0xf045, 0},
    {"dTLB-stores", SANDY | IVY | HASWELL_ON, 0x82d0, 0},
    {"dTLB-store-misses", SANDY | IVY | HASWELL | BROADWELL, 0x0149, 0},
    {"dTLB-store-misses", SKYLAKE | ICELAKE, 0x0e49, 0},
    {"dTLB-store-misses", GOLDEN | LION, 0x0e13, 0},
    {"iTLB-load-misses", SANDY | IVY | HASWELL | BROADWELL, 0x0185, 0},
    {"iTLB-load-misses", SKYLAKE | ICELAKE, 0x0e85, 0},
    {"iTLB-load-misses", GOLDEN | LION, 0x0e11, 0},
    {"iTLB-load-misses", OLD_AMD, 0x0385, 0},
    {"iTLB-load-misses", ZEN, 0xff85, 0},
};

bool x86_generic(const struct abi_cpu *cpu, const char *name, struct event *event)
{
    uint32_t core = x86_core(cpu);
    for (size_t i = 0; i < COUNT(encodings); i++) {
        if ((encodings[i].cores & core) && strcmp(name, encodings[i].name) == 0) {
            event->select = encodings[i].select;
            event->extra_value = encodings[i].offcore;
            event->extra_register = encodings[i].offcore ? MSR_OFFCORE_RSP_0 : 0;
            return true;
        }
    }
    return false;
}
