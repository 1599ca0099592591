/* Logs of the same jobs from several machines, side by side. */
#pragma once

#include "host/report/format.h"

struct machine_log {
    const char *name;
    struct report *report;
};

/* `format` is text, html or json. It fails for another, before it writes. */
bool machines_write(const struct machine_log *logs, size_t count, const char *format,
                    const struct report_options *options, FILE *out, struct error *err);
