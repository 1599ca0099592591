/* `report --callers` and `--callees`, as text. */
#pragma once

#include "host/report/format.h"

bool relatives_write(const struct report *report, const struct report_options *options, FILE *out,
                     struct error *err);
