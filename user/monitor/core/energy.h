/* Adds up one energy counter, over all the packages or cores that have their own. */
#pragma once

#include "lib/events/rapl.h"

/* No counter wraps twice in this time: that would take 6 kW. */
#define ENERGY_LONGEST_NS UINT64_C(10000000000)

struct energy_meter {
    uint32_t msr;
    double unit_joules;
    size_t count;
    uint32_t cpus[ABI_MAX_CPUS], last[ABI_MAX_CPUS];
    uint64_t units;
};

bool energy_open(struct energy_meter *meter, const char *name, struct error *err);

/* Reads the counters, and with `add`, adds what was used since the reading before. */
void energy_read(struct energy_meter *meter, bool add);

static inline double energy_joules(const struct energy_meter *meter)
{
    return (double)meter->units * meter->unit_joules;
}
