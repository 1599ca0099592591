/* Foresees which libraries the dynamic loader will map before the program starts. */
#pragma once

#include "abi.h"

/* After process_start(). It may miss one, or name one that the loader passes over. */
void libraries_foresee(void (*visit)(struct abi_bytes file));
