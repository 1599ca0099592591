/* A flame graph in a file of its own. */
#include <inttypes.h>

#include "host/report/assets.h"
#include "host/report/describe.h"
#include "host/report/flame.h"

#define HEADING_PIXELS 58
#define MARGIN_PIXELS  10
#define WIDTH_PIXELS   (FLAME_WIDTH_PIXELS + 2 * MARGIN_PIXELS)

static void write_heading(const GPtrArray *profiles, const struct node *root, FILE *out)
{
    const struct profile *first = profiles->pdata[0];
    g_autofree char *summary =
        profiles->len == 1
            ? describe_profile(first)
            : g_strdup_printf("%" PRIu64 " samples of %s (%s) in %u profiles", root->total,
                              first->event, describe_source(first->source), profiles->len);
    markup(out,
           "<g font-family=\"system-ui, sans-serif\">"
           "<text x=\"%d\" y=\"24\" font-size=\"15\" style=\"fill:var(--ink)\">%s%s</text>\n"
           "<text x=\"%d\" y=\"43\" font-size=\"12\" style=\"fill:var(--faint)\">%s</text></g>\n",
           MARGIN_PIXELS, describe_job(first->job), profiles->len > 1 ? " and others" : "",
           MARGIN_PIXELS, summary);
}

static bool write_svg(const struct report *report, const struct report_options *options, FILE *out,
                      struct error *err)
{
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE, err);
    struct node *root = profiles ? report_tree(profiles, options->focus, err) : NULL;
    if (!root)
        return false;
    const unsigned height = HEADING_PIXELS + flame_height(root) + MARGIN_PIXELS;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
            "viewBox=\"0 0 %d %u\">\n<style>\n%s</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" style=\"fill:var(--page)\"/>\n",
            WIDTH_PIXELS, height, WIDTH_PIXELS, height, asset_flame_css);
    write_heading(profiles, root, out);
    fprintf(out, "<svg x=\"%d\" y=\"%d\" width=\"%d\">\n", MARGIN_PIXELS, HEADING_PIXELS,
            FLAME_WIDTH_PIXELS);
    flame_write(root, FLAME_UP, out);
    fprintf(out,
            "</svg>\n<script type=\"text/javascript\"><![CDATA[\n%s"
            "flameGraph(document.querySelector(\".flame\"), () => %d);\n]]></script>\n</svg>\n",
            asset_flame_js, FLAME_WIDTH_PIXELS);
    tree_free(root);
    return true;
}

static const struct report_format svg = {"svg", FORMAT_FOCUS, write_svg};
REPORT_FORMAT(svg);
