/* Where two logs were not measured alike. */
#pragma once

#include "host/compare/pairing.h"

bool conditions_have_same_cpu(const struct report *old, const struct report *new);

/* Sentences on the machines, the sources, the tuning and the arguments, where they differ. */
GPtrArray *conditions_warnings(const struct report *old, const struct report *new,
                               const GPtrArray *pairs);
