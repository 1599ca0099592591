/* struct context, for the architecture that is being compiled for. */
#pragma once

#ifdef __x86_64__
#include "abi/x86_64.h"
#else
#include "abi/aarch64.h"
#endif
