/* A table of text, shown in aligned columns, or as HTML or Markdown. */
#pragma once

#include <glib.h>
#include <stdio.h>

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
};

struct table;

struct table *table_new(void);

/* Add every column, then the cells row by row. A column whose cells are all empty is not shown. */
void table_column(struct table *table, const char *heading, enum alignment alignment);
__attribute__((format(printf, 2, 3))) void table_cell(struct table *table, const char *format, ...);

/* In text, the table keeps within `width` columns where it can; 0 sets no limit. The latest column
 * may shorten its names, or go if its `readiness` is above 0. The readiest go first. */
void table_fit(struct table *table, unsigned width);
void table_may_shorten(struct table *table);
void table_may_drop(struct table *table, unsigned readiness);
/* Or, if it is the last and holds sentences, it may put each on a line below its row. */
void table_may_sink(struct table *table);

/* COLUMNS, or that of the terminal. In a file the first is 0, and the second suits long names. */
unsigned table_screen_width(FILE *out);
unsigned table_width_for(FILE *out);

/* In HTML, shades this much of the latest cell. */
void table_bar(struct table *table, double percent);

/* Each frees the table, and writes nothing if it has no rows. */
void table_finish_text(struct table *table, FILE *out);
void table_finish_html(struct table *table, FILE *out);
void table_finish_markdown(struct table *table, FILE *out);
