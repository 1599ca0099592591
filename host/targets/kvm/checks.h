/* Whether this host can give a guest its PMU. Each `why` has the cause and the remedy. */
#pragma once

#include "host/session/target.h"

/* A guest can run at all. */
bool kvm_can_boot(const struct boot *boot, struct error *why);

/* It will find a PMU. */
bool kvm_has_pmu(const struct boot *boot, struct error *why);

/* Adds a sentence for each thing that would disturb its counts. */
void kvm_advise(GPtrArray *sentences);
