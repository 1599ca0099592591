/* JUnit's XML, which CI servers show as test results. */
#include "host/report/describe.h"
#include "host/report/verdict.h"

static bool write_junit(const struct report *report, const struct report_options *options,
                        FILE *out, struct error *err)
{
    (void)options;
    (void)err;
    g_autoptr(GPtrArray) verdicts = verdicts_new(report);
    verdicts_write_junit(verdicts, out);
    return true;
}

static const struct report_format junit = {"junit", 0, write_junit};
REPORT_FORMAT(junit);
