/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A read or write of an MSR, or of a register of the APIC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum msr_result {
    MSR_DONE,
    MSR_FAULT,
    MSR_NOT_OURS,
};

struct msr_access {
    uint32_t index;
    bool write;
    uint64_t value;
};
