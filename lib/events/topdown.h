/* Top-down analysis: the events that tell what became of a core's slots, and the arithmetic. */
#pragma once

#include "lib/events/events.h"

#define TOPDOWN_MOST_SHARES 12

struct topdown {
    char *events; /* as text for -e */
    unsigned level;
    size_t count;
    char *shares[TOPDOWN_MOST_SHARES]; /* each "name=expression", in percent */
};

/*
 * The vendor's recipe, to that level; or with 0, to the deepest. Without `by_kernel` it uses only
 * counters that a task can read for itself.
 */
bool topdown_find(struct topdown *topdown, const struct abi_cpu *cpu, unsigned level,
                  bool by_kernel, struct error *err);
void topdown_free(struct topdown *topdown);
