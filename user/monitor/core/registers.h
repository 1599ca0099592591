/* Any CPU's model-specific registers, on our kernel. False if the access faults. */
#pragma once

#include <stdbool.h>
#include <unistd.h>

#include "abi.h"

static inline bool register_read(uint64_t cpu, uint64_t index, uint64_t *value)
{
    return syscall(ABI_REGISTER_ON, cpu, index, value, UINT64_C(0)) == 0;
}

static inline bool register_write(uint64_t cpu, uint64_t index, uint64_t value)
{
    return syscall(ABI_REGISTER_ON, cpu, index, &value, UINT64_C(1)) == 0;
}
