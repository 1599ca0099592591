/* A capture as test cases, for CI: one for each job, and a last one for the log itself. */
#pragma once

#include "host/report/report.h"

struct verdict {
    char *name;
    const char *group; /* the job's command */
    char *failure;     /* one line, or NULL if it passed */
    char *details;     /* the text report of it */
    uint64_t ns;       /* that its tasks ran */
};

/* Of struct verdict. They all pass exactly when report_status() is 0. */
GPtrArray *verdicts_new(const struct report *report);
void verdict_free(void *data);

void verdicts_write_junit(const GPtrArray *verdicts, FILE *out);
