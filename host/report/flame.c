#include "host/report/flame.h"

#include <inttypes.h>

#include "host/report/assets.h"
#include "host/report/rows.h"
#include "host/report/writing.h"
#include "host/symbols/shorten.h"

#define ROW_PIXELS     20
#define SHADES         5
#define HEADING_PIXELS 58
#define MARGIN_PIXELS  10
#define LABEL_COLUMNS  48 /* a longer name is shortened, and whole only in its tooltip */
/* In percent of the width: narrower frames are left out, or show only when they are zoomed. */
#define LEAST_DRAWN 0.01
#define LEAST_SEEN  0.1
/* As in assets/flame.js, which fits the labels again to the real width. */
#define CHARACTER_PIXELS  7.25
#define PADDING_PIXELS    8
#define FEWEST_CHARACTERS 3

struct canvas {
    FILE *out;
    uint64_t all;
    unsigned rows;
    enum flame_direction direction;
    struct flame_tint tint;
};

static unsigned count_rows(const struct node *node, uint64_t all)
{
    if (share_percent(node->total, all) < LEAST_SEEN)
        return 0;
    unsigned below = 0;
    for (guint i = 0; i < node->children->len; i++) {
        const unsigned rows = count_rows(node->children->pdata[i], all);
        below = MAX(below, rows);
    }
    return below + 1;
}

static unsigned flame_height(const struct node *root)
{
    return count_rows(root, root->total) * ROW_PIXELS;
}

static const char *kind_of(const struct function *function)
{
    if (!function || function->name[0] == '[')
        return "other";
    return function->module->kernel ? "kernel" : function->always_inlined ? "inlined" : "user";
}

/* An ellipsis keeps "compress_block" from reading as "compress". */
static char *fitted(const char *name, double percent)
{
    const glong room =
        (glong)((percent / 100 * FLAME_WIDTH_PIXELS - PADDING_PIXELS) / CHARACTER_PIXELS);
    if (g_utf8_strlen(name, -1) <= room)
        return g_strdup(name);
    if (room < FEWEST_CHARACTERS)
        return g_strdup("");
    return g_strdup_printf("%.*s…", (int)(g_utf8_offset_to_pointer(name, room - 1) - name), name);
}

/* Each frame is a viewport of its own, which clips its label. */
static void draw(const struct canvas *canvas, const struct node *node, uint64_t start,
                 unsigned depth)
{
    const double percent = share_percent(node->total, canvas->all);
    if (percent < LEAST_DRAWN || (canvas->direction == FLAME_UP && depth >= canvas->rows))
        return;
    g_autofree char *brief = name_shortened(node->name, LABEL_COLUMNS),
                    *label = fitted(brief, percent);
    g_autoptr(GString) tooltip = g_string_new("");
    g_string_printf(tooltip, "%s: %" PRIu64 " samples, %.2f%% ±%.2f", node->name, node->total,
                    percent, share_error(node->total, canvas->all));
    const char *kind = canvas->tint.of ? canvas->tint.of(node, tooltip, canvas->tint.context)
                                       : kind_of(node->function);
    const unsigned row = canvas->direction == FLAME_DOWN ? depth : canvas->rows - 1 - depth;
    fprintf(
        canvas->out,
        "<svg class=\"frame %s shade%u%s\" x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%d\" "
        "data-span=\"%u %" PRIu64 " %" PRIu64 "\"",
        kind, g_str_hash(node->name) % SHADES, percent < LEAST_SEEN ? " outside" : "",
        share_percent(start, canvas->all), row * ROW_PIXELS, percent, ROW_PIXELS, depth, start,
        node->total);
    if (!g_str_equal(brief, node->name))
        markup(canvas->out, " data-brief=\"%s\"", brief);
    markup(
        canvas->out,
        " data-name=\"%s\"><title>%s</title>"
        "<rect width=\"100%%\" height=\"100%%\" rx=\"3\"/><text x=\"5\" y=\"14\">%s</text></svg>\n",
        node->name, tooltip->str, label);

    for (guint i = 0; i < node->children->len; i++) {
        const struct node *child = node->children->pdata[i];
        draw(canvas, child, start, depth + 1);
        start += child->total;
    }
}

void flame_write(const struct flame *flame, enum flame_direction direction, FILE *out)
{
    const struct node *root = flame->root;
    const struct canvas canvas = {out, root->total, count_rows(root, root->total), direction,
                                  flame->tint};
    fprintf(out, "<svg class=\"flame\" width=\"100%%\" height=\"%u\">\n", canvas.rows * ROW_PIXELS);
    draw(&canvas, root, 0, 0);
    fputs("</svg>\n", out);
}

void flame_write_file(const struct flame *flames, size_t count, FILE *out)
{
    const unsigned width = FLAME_WIDTH_PIXELS + 2 * MARGIN_PIXELS;
    unsigned height = 0;
    for (size_t i = 0; i < count; i++)
        height += HEADING_PIXELS + flame_height(flames[i].root) + MARGIN_PIXELS;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
            "viewBox=\"0 0 %u %u\">\n<style>\n%s</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" style=\"fill:var(--page)\"/>\n",
            width, height, width, height, asset_flame_css);
    unsigned top = 0;
    for (const struct flame *flame = flames; flame < flames + count; flame++) {
        markup(out,
               "<g font-family=\"system-ui, sans-serif\" transform=\"translate(%d %u)\">"
               "<text y=\"24\" font-size=\"15\" style=\"fill:var(--ink)\">%s</text>\n"
               "<text y=\"43\" font-size=\"12\" style=\"fill:var(--faint)\">%s</text></g>\n",
               MARGIN_PIXELS, top, flame->title, flame->remark);
        fprintf(out, "<svg x=\"%d\" y=\"%u\" width=\"%d\">\n", MARGIN_PIXELS, top + HEADING_PIXELS,
                FLAME_WIDTH_PIXELS);
        flame_write(flame, FLAME_UP, out);
        fputs("</svg>\n", out);
        top += HEADING_PIXELS + flame_height(flame->root) + MARGIN_PIXELS;
    }
    fprintf(
        out,
        "<script type=\"text/javascript\"><![CDATA[\n%s"
        "for (const graph of document.querySelectorAll(\".flame\")) flameGraph(graph, () => %d);\n"
        "]]></script>\n</svg>\n",
        asset_flame_js, FLAME_WIDTH_PIXELS);
}
