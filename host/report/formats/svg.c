/* A flame graph in a file of its own. */
#include <inttypes.h>

#include "host/report/describe.h"
#include "host/report/flame.h"
#include "host/symbols/names.h"

static char *summarise(const GPtrArray *profiles)
{
    const struct profile *first = profiles->pdata[0];
    struct profile sum = {.has_callers = first->has_callers};
    for (guint i = 0; i < profiles->len; i++) {
        sum.samples += ((const struct profile *)profiles->pdata[i])->samples;
        sum.cut += ((const struct profile *)profiles->pdata[i])->cut;
    }
    g_autofree char *cuts = describe_cuts(&sum);
    g_autofree char *samples =
        profiles->len == 1
            ? describe_profile(first)
            : g_strdup_printf("%" PRIu64 " samples of %s (%s) in %u profiles", sum.samples,
                              first->event, describe_source(first->source), profiles->len);
    return g_strconcat(samples, ". ", cuts, NULL);
}

static bool write_svg(const struct report *report, const struct report_options *options, FILE *out,
                      struct error *err)
{
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE, err);
    struct node *root = profiles ? report_tree(profiles, options->focus, err) : NULL;
    if (!root)
        return false;
    const struct focus focus = options->focus;
    g_autofree char *remark = summarise(profiles);
    g_autofree char *title =
        g_strconcat(describe_job(((const struct profile *)profiles->pdata[0])->job),
                    profiles->len > 1 ? " and others" : "",
                    !focus.function ? NULL
                    : focus.callers ? ": callers of "
                                    : ": callees of ",
                    focus.function, NULL);
    flame_write_file(&(struct flame){.root = root, .title = name_plain(title), .remark = remark}, 1,
                     out);
    tree_free(root);
    return true;
}

static const struct report_format svg = {"svg", FORMAT_FOCUS, write_svg};
REPORT_FORMAT(svg);
