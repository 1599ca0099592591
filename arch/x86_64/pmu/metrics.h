/* Intel's top-down metrics, as slots that only count. */
#pragma once

#include "pmu.h"

#define SLOT_ISSUE_SLOTS (ABI_SLOT_FIXED + 3)
#define METRIC_SLOTS     (UINT64_C(0xff) << ABI_SLOT_METRIC)
#define TOPDOWN_SLOTS    (METRIC_SLOTS | BIT(SLOT_ISSUE_SLOTS))

void metrics_probe(struct cpu *cpu);
int64_t metrics_check(const struct cpu *cpu, const struct abi_counter *config, uint64_t active);

/* These two serve every slot. */
uint64_t metrics_read(struct cpu *cpu, const struct abi_counter *config);
bool metrics_write(struct cpu *cpu, uint64_t slot, uint64_t value);
