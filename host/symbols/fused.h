/* AMD's branch records name the first of two fused instructions, and not the branch. */
#pragma once

#include "host/symbols/module.h"

/* How far beyond `from` the branch to `to` lies; 0 if it is at `from`, or the code is not known. */
unsigned fused_bytes(const struct module *module, uint64_t from, uint64_t to);
