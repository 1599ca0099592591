/* A line for each sample, as Barrelfish's perfmon monitor prints them. */
#include <inttypes.h>
#include <string.h>

#include "host/report/format.h"

static void write_sample(const struct sample *sample, void *out)
{
    const struct stack *stack = sample->stack;
    /* The 8 bytes of Barrelfish's name, less a character that they would split. */
    const char *end;
    g_utf8_validate(stack->task, (gssize)strnlen(stack->task, ABI_NAME_BYTES), &end);
    fprintf(out, "PerfMon: %" PRIx64 " %.*s\n", stack->top->address, (int)(end - stack->task),
            stack->task);
}

static bool write_barrelfish(const struct report *report, const struct report_options *options,
                             FILE *out, struct error *err)
{
    (void)options;
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_SAMPLES, err);
    if (!profiles)
        return false;
    fputs("Perfmon Overflow data START\n", out);
    for (guint i = 0; i < profiles->len; i++)
        if (!profile_replay(profiles->pdata[i], write_sample, out, err))
            return false;
    /* Barrelfish's harness passes a run on this line alone. */
    if (report->damage->len == 0)
        fputs("Perfmon Overflow data END\n", out);
    return true;
}

static const struct report_format barrelfish = {"barrelfish", FORMAT_ORDER | FORMAT_BARE,
                                                write_barrelfish};
REPORT_FORMAT(barrelfish);
