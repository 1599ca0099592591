/* A comparison for a browser: differential flame graphs alone, or in a page with the tables. */
#include "host/compare/formats.h"
#include "host/compare/graphs.h"
#include "host/compare/tables.h"
#include "host/report/page.h"
#include "host/report/writing.h"

static const char *const titles[SIDES] = {"Before", "After"};

static bool write_svg(const struct comparison *comparison, const struct compare_layout *layout,
                      FILE *out, struct error *err)
{
    (void)layout;
    if (comparison->shifts->len == 0)
        return fail(err, "the logs have no profile in common: `baremeter record` takes them");
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)graphs_free);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) flames = g_array_new(FALSE, FALSE, sizeof(struct flame));
    for (guint i = 0; i < comparison->shifts->len; i++) {
        struct graphs *graphs = graphs_new(comparison->shifts->pdata[i]);
        g_ptr_array_add(all, graphs);
        g_autofree char *heading = shifts_heading(comparison->shifts->pdata[i]);
        char *remark = g_strconcat(heading, ". Red grew, and blue shrank.", NULL);
        g_ptr_array_add(texts, remark);
        for (enum side side = SIDES; side-- > OLD;) {
            char *title = g_strdup_printf("%s: %s", titles[side], comparison->name[side]);
            g_ptr_array_add(texts, title);
            graphs->flame[side].title = title;
            graphs->flame[side].remark = remark;
            g_array_append_val(flames, graphs->flame[side]);
        }
    }
    flame_write_file((const struct flame *)flames->data, flames->len, out);
    return true;
}

static const struct compare_format svg = {"svg", write_svg};
COMPARE_FORMAT(svg);

static void write_profiles(const struct comparison *comparison, const struct shifts *shifts,
                           unsigned top, FILE *out)
{
    static const char *const keys[] = {"grew",  "grew",         "shrank", "shrank",
                                       "other", "within error", NULL};
    g_autofree char *heading = shifts_heading(shifts);
    markup(out, "<section class=\"job\"><h2>%s</h2>\n", heading);
    unsigned hidden;
    table_finish_html(shifts_table(shifts, top, &hidden), out);
    g_autofree char *footnote = shifts_footnote(shifts, top, hidden);
    markup(out, "<p class=\"question\">%s</p>\n", footnote);
    struct graphs *graphs = graphs_new(shifts);
    for (enum side side = SIDES; side-- > OLD;) {
        if (!graphs->flame[side].root->total)
            continue;
        markup(out, "<h3>%s: %s</h3><div class=\"profile\">\n", titles[side],
               comparison->name[side]);
        page_graph(&graphs->flame[side], keys, "", out);
        fputs("</div>\n", out);
    }
    graphs_free(graphs);
    fputs("</section>\n", out);
}

static bool write_html(const struct comparison *comparison, const struct compare_layout *layout,
                       FILE *out, struct error *err)
{
    (void)err;
    g_autofree char *outcome = comparison_outcome(comparison),
                    *summary = findings_summary(comparison);
    g_autofree char *source = comparison_source(comparison);
    page_begin("compare", outcome, out);
    page_banner(comparison->status == STATUS_GOOD ? "info" : "error", outcome, "", out);
    for (guint i = 0; i < comparison->warnings->len; i++)
        page_banner("warning", "warning", comparison->warnings->pdata[i], out);
    table_finish_html(findings_table(comparison), out);
    g_autofree char *left_out = findings_footnote(comparison);
    markup(out, "<p>%s</p><p class=\"question\">%s\n%s</p>\n", summary, source, left_out);
    for (guint i = 0; i < comparison->shifts->len; i++)
        write_profiles(comparison, comparison->shifts->pdata[i], layout->top, out);
    page_end(out);
    return true;
}

static const struct compare_format html = {"html", write_html};
COMPARE_FORMAT(html);
