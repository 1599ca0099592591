/* Output formats, and parts of the text and HTML reports. Each is a file that registers itself. */
#pragma once

#include "host/report/rows.h"
#include "host/report/tree.h"
#include "lib/base/registry.h"

struct report_options {
    enum grouping by;
    unsigned top;   /* rows of a profile's table; 0 for all */
    unsigned width; /* of a terminal, to which names are shortened; 0 keeps them whole */
    struct focus focus;
};

#define FORMAT_ORDER  1u  /* it calls profile_replay() */
#define FORMAT_OUTPUT 2u  /* it needs all that tasks wrote */
#define FORMAT_BINARY 4u  /* not for a terminal */
#define FORMAT_BARE   8u  /* it has no place for the source, so standard error gets that */
#define FORMAT_FOCUS  16u /* it can show the callers or callees of a function */

struct report_format {
    const char *name;
    unsigned flags;
    /* Fails, before it writes, if the report has nothing for this format. */
    bool (*write)(const struct report *report, const struct report_options *options, FILE *out,
                  struct error *err);
};

#define REPORT_FORMAT(object) REGISTER(report_formats, object)

const struct report_format *report_format_find(const char *name, struct error *err);

/* Follows the table of each job's results. Either hook may be NULL, or write nothing. */
struct report_section {
    const char *kind; /* results that its hooks show, in place of that table; or NULL */
    void (*text)(const struct report_job *job, FILE *out);
    void (*html)(const struct report_job *job, FILE *out); /* see table.h and assets/report.css */
};

#define REPORT_SECTION(object) REGISTER(report_sections, object)

/* Writes the job's results: the common table, then every section. */
void report_write_results(const struct report_job *job, bool html, FILE *out);

#define NEED_ALIKE   1u /* one event, period and source, so that their samples add up */
#define NEED_SAMPLES 2u /* with their exact addresses and their order, which a histogram lacks */

/* The profiles that hold samples, borrowed; NULL if there is none, or they do not meet `needs`. */
GPtrArray *report_profiles(const struct report *report, unsigned needs, struct error *err);

/* Their tree; NULL if no stack has the function in focus. */
struct node *report_tree(const GPtrArray *profiles, struct focus focus, struct error *err);

/* The index past the boot's jobs, which begin at index `first`. */
guint report_end_of_boot(const struct report *report, const struct report_boot *boot, guint first);
