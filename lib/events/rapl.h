/* The energy counters of Intel and AMD (RAPL), by perf's names for them. */
#pragma once

#include "lib/events/events.h"

#define RAPL_UPDATE_NS 1000000 /* about how often a counter moves */

enum rapl_scope {
    RAPL_MACHINE,
    RAPL_PACKAGE,
    RAPL_CORE,
};

/* The low 32 bits of its register count units of energy, and wrap. */
struct rapl_counter {
    uint32_t msr, units_msr;
    enum rapl_scope scope; /* each has a counter */
    double fixed_joules;   /* of a unit, where `units_msr` is wrong about it; or 0 */
};

bool rapl_find(const struct abi_cpu *cpu, const char *name, struct rapl_counter *counter,
               struct error *err);

/* Of one unit, given the value of `units_msr`. */
double rapl_joules(const struct rapl_counter *counter, uint64_t units);
