#include "host/report/table.h"

#include <stdbool.h>
#include <string.h>

#include "host/report/writing.h"
#include "host/symbols/shorten.h"
#include "lib/base/fold.h"

#define SUNK_INDENT "      "
#define GAP         2
#define FILE_WIDTH  120
#define ROOMY_NAME  24 /* columns go, so that names keep this much */
#define LEAST_NAME  10

struct column {
    const char *heading;
    enum alignment alignment;
    int width; /* of its widest cell; 0 hides it */
    bool may_shorten;
    unsigned readiness;
};

struct cell {
    char *text;
    double bar_percent;
};

struct table {
    GArray *columns, *cells;
    unsigned width;
    bool may_sink, sunk;
};

struct table *table_new(void)
{
    struct table *table = g_new0(struct table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    return table;
}

static void table_free(struct table *table)
{
    for (guint i = 0; i < table->cells->len; i++)
        g_free(g_array_index(table->cells, struct cell, i).text);
    g_array_unref(table->cells);
    g_array_unref(table->columns);
    g_free(table);
}

void table_column(struct table *table, const char *heading, enum alignment alignment)
{
    const struct column column = {.heading = heading, .alignment = alignment};
    g_array_append_val(table->columns, column);
}

static struct column *column_of(const struct table *table, guint cell)
{
    return &g_array_index(table->columns, struct column, cell % table->columns->len);
}

void table_cell(struct table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const struct cell cell = {.text = g_strdup_vprintf(format, args)};
    va_end(args);
    struct column *column = column_of(table, table->cells->len);
    column->width = MAX(column->width, name_width(cell.text));
    g_array_append_val(table->cells, cell);
}

void table_bar(struct table *table, double percent)
{
    g_array_index(table->cells, struct cell, table->cells->len - 1).bar_percent = percent;
}

void table_fit(struct table *table, unsigned width)
{
    table->width = width;
}

void table_may_shorten(struct table *table)
{
    column_of(table, table->columns->len - 1)->may_shorten = true;
}

void table_may_drop(struct table *table, unsigned readiness)
{
    column_of(table, table->columns->len - 1)->readiness = readiness;
}

void table_may_sink(struct table *table)
{
    table->may_sink = true;
}

unsigned table_screen_width(FILE *out)
{
    const char *variable = g_getenv("COLUMNS");
    guint64 columns;
    if (variable && g_ascii_string_to_unsigned(variable, 10, 1, G_MAXUINT16, &columns, NULL))
        return (unsigned)columns;
    return terminal_columns(out);
}

unsigned table_width_for(FILE *out)
{
    return table_screen_width(out) ?: FILE_WIDTH;
}

/* The last column's names may have `names` columns. Others, such as modules, say less. */
static int room_in(const struct table *table, const struct column *column, int names)
{
    for (const struct column *later = column_of(table, table->columns->len - 1); later > column;
         later--)
        if (later->may_shorten && later->width)
            return MAX(names * 3 / 5, LEAST_NAME);
    return names;
}

static unsigned width_with(const struct table *table, int names)
{
    int width = 0;
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = column_of(table, i);
        const int cells =
            column->may_shorten ? MIN(column->width, room_in(table, column, names)) : column->width;
        width += cells ? GAP + MAX(cells, name_width(column->heading)) : 0;
    }
    return (unsigned)width;
}

static bool drop_readiest(struct table *table)
{
    unsigned most = 0;
    for (guint i = 0; i < table->columns->len; i++)
        most = MAX(most, column_of(table, i)->width ? column_of(table, i)->readiness : 0);
    for (guint i = 0; most && i < table->columns->len; i++)
        if (column_of(table, i)->readiness == most)
            column_of(table, i)->width = 0;
    return most;
}

static void shorten_column(struct table *table, guint first, int room)
{
    struct column *column = column_of(table, first);
    column->width = 0;
    for (guint i = first; i < table->cells->len; i += table->columns->len) {
        struct cell *cell = &g_array_index(table->cells, struct cell, i);
        g_autofree char *whole = cell->text;
        const int indent = (int)strspn(whole, " ");
        g_autofree char *name = name_shortened(whole + indent, MAX(room - indent, LEAST_NAME));
        cell->text = g_strdup_printf("%*s%s", indent, "", name);
        column->width = MAX(column->width, name_width(cell->text));
    }
}

static void narrow(struct table *table)
{
    table->sunk = table->may_sink && width_with(table, ROOMY_NAME) > table->width;
    if (table->sunk)
        column_of(table, table->columns->len - 1)->width = 0;
    while (width_with(table, ROOMY_NAME) > table->width && drop_readiest(table))
        continue;
    int names = 2 * (int)table->width;
    while (names > LEAST_NAME && width_with(table, names) > table->width)
        names--;
    for (guint i = 0; i < table->columns->len; i++)
        if (column_of(table, i)->may_shorten && column_of(table, i)->width)
            shorten_column(table, i, room_in(table, column_of(table, i), names));
}

/* `cells` is NULL for the headings. */
static void write_text_row(const struct table *table, const struct cell *cells, FILE *out)
{
    g_autoptr(GString) line = g_string_new("");
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = column_of(table, i);
        if (column->width == 0)
            continue;
        const char *text = cells ? cells[i].text : column->heading;
        const int padding = MAX(column->width, name_width(column->heading)) - name_width(text);
        const int before = column->alignment == ALIGN_RIGHT ? padding : 0;
        g_string_append_printf(line, "  %*s%s%*s", before, "", text, padding - before, "");
    }
    fprintf(out, "%s\n", g_strchomp(line->str));
    const char *sunk = cells && table->sunk ? cells[table->columns->len - 1].text : "";
    if (*sunk)
        fold_write(SUNK_INDENT, sunk, strlen(SUNK_INDENT), table->width, out);
}

static void write_html_row(const struct table *table, const struct cell *cells, FILE *out)
{
    const char *const tag = cells ? "td" : "th";
    fputs("<tr>", out);
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = column_of(table, i);
        if (column->width == 0)
            continue;
        fprintf(out, "<%s%s", tag, column->alignment == ALIGN_RIGHT ? " class=\"number\"" : "");
        if (cells && cells[i].bar_percent > 0)
            fprintf(out, " style=\"--bar:%.1f%%\"", cells[i].bar_percent);
        markup(out, ">%s</%s>", cells ? cells[i].text : column->heading, tag);
    }
    fputs("</tr>\n", out);
}

void table_finish_text(struct table *table, FILE *out)
{
    if (table->width)
        narrow(table);
    if (table->cells->len)
        write_text_row(table, NULL, out);
    for (guint i = 0; i < table->cells->len; i += table->columns->len)
        write_text_row(table, &g_array_index(table->cells, struct cell, i), out);
    table_free(table);
}

void table_finish_html(struct table *table, FILE *out)
{
    if (table->cells->len) {
        fputs("<div class=\"table\"><table><thead>", out);
        write_html_row(table, NULL, out);
        fputs("</thead><tbody>\n", out);
        for (guint i = 0; i < table->cells->len; i += table->columns->len)
            write_html_row(table, &g_array_index(table->cells, struct cell, i), out);
        fputs("</tbody></table></div>\n", out);
    }
    table_free(table);
}

static void write_markdown_row(const struct table *table, const struct cell *cells, FILE *out)
{
    for (guint i = 0; i < table->columns->len; i++) {
        if (column_of(table, i)->width == 0)
            continue;
        fputs("| ", out);
        markdown_write(cells ? cells[i].text : column_of(table, i)->heading, out);
        putc(' ', out);
    }
    fputs("|\n", out);
}

void table_finish_markdown(struct table *table, FILE *out)
{
    if (table->width)
        narrow(table);
    if (table->cells->len) {
        write_markdown_row(table, NULL, out);
        for (guint i = 0; i < table->columns->len; i++)
            if (column_of(table, i)->width)
                fputs(column_of(table, i)->alignment == ALIGN_RIGHT ? "|--:" : "|---", out);
        fputs("|\n", out);
        for (guint i = 0; i < table->cells->len; i += table->columns->len)
            write_markdown_row(table, &g_array_index(table->cells, struct cell, i), out);
        putc('\n', out);
    }
    table_free(table);
}
