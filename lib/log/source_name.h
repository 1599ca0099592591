/* What the log and the API call each source of counts. Inline, since libbaremeter has no lib/. */
#pragma once

#include "abi.h"

static inline const char *source_name(uint32_t source)
{
    static const char *const names[] = {
        [ABI_SOURCE_TIMER] = "timer",
        [ABI_SOURCE_HARDWARE] = "hardware",
        [ABI_SOURCE_VIRTUAL] = "virtual",
        [ABI_SOURCE_EMULATED] = "emulated",
    };
    return source < sizeof names / sizeof *names ? names[source] : "unknown";
}
