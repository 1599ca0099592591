/* The kernel's own calls. Tests on the host put a model behind them. */
#pragma once

#include "abi.h"
#include "lib/base/error.h"

#define PAGE_BYTES UINT64_C(4096)

/* Returns a value or a negated errno. Arguments that are left out are 0. */
#define KERNEL(number, ...) kernel_call(number, (const uint64_t[6]){__VA_ARGS__})
int64_t kernel_call(enum abi_call number, const uint64_t *arg);
