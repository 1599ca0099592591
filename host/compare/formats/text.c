/* A comparison for a terminal, and as Markdown for a pull request. */
#include "host/compare/formats.h"
#include "host/compare/tables.h"
#include "host/report/writing.h"

#define MARKDOWN_WIDTH 140 /* a page wraps what is wider, and a comment's size is limited */

static bool write_text(const struct comparison *comparison, const struct compare_layout *layout,
                       FILE *out, struct error *err)
{
    (void)err;
    struct table *table = findings_table(comparison);
    table_fit(table, layout->width);
    table_finish_text(table, out);
    g_autofree char *summary = findings_summary(comparison);
    g_autofree char *left_out = findings_footnote(comparison);
    if (*left_out)
        sentence_write("", left_out, out);
    if (comparison->compared)
        fprintf(out, "%s\n", summary);
    for (guint i = 0; i < comparison->shifts->len; i++) {
        const struct shifts *shifts = comparison->shifts->pdata[i];
        g_autofree char *heading = shifts_heading(shifts);
        putc('\n', out);
        sentence_write("", heading, out);
        unsigned hidden;
        table_fit(table = shifts_table(shifts, layout->top, &hidden), layout->width);
        table_finish_text(table, out);
        g_autofree char *footnote = shifts_footnote(shifts, layout->top, hidden);
        if (*footnote)
            fprintf(out, "  %s\n", footnote);
    }
    return true;
}

static const struct compare_format text = {"text", write_text};
COMPARE_FORMAT(text);

/* Nothing if `words` is empty. */
static void write_block(const char *markers, const char *words, FILE *out)
{
    if (!*words)
        return;
    fputs(markers, out);
    markdown_write(words, out);
    fputs("\n\n", out);
}

static bool write_markdown(const struct comparison *comparison, const struct compare_layout *layout,
                           FILE *out, struct error *err)
{
    (void)err;
    g_autofree char *outcome = comparison_outcome(comparison);
    g_autofree char *summary = findings_summary(comparison);
    write_block("### baremeter: ", outcome, out);
    table_finish_markdown(findings_table(comparison), out);
    write_block("", summary, out);
    g_autofree char *source = comparison_source(comparison);
    g_autofree char *left_out = findings_footnote(comparison);
    write_block("", left_out, out);
    write_block("", source, out);
    for (guint i = 0; i < comparison->warnings->len; i++)
        write_block("> **Warning:** ", comparison->warnings->pdata[i], out);
    for (guint i = 0; i < comparison->shifts->len; i++) {
        const struct shifts *shifts = comparison->shifts->pdata[i];
        g_autofree char *heading = shifts_heading(shifts);
        write_block("#### ", heading, out);
        unsigned hidden;
        struct table *table = shifts_table(shifts, layout->top, &hidden);
        table_fit(table, layout->width ? MARKDOWN_WIDTH : 0);
        table_finish_markdown(table, out);
        g_autofree char *footnote = shifts_footnote(shifts, layout->top, hidden);
        write_block("", footnote, out);
    }
    return true;
}

static const struct compare_format markdown = {"markdown", write_markdown};
COMPARE_FORMAT(markdown);
