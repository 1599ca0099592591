/* A profile as a table. Events that were sampled in one run share it, each with its columns. */
#pragma once

#include "host/report/format.h"
#include "host/report/table.h"

/* `hidden` gets the number of rows past the top ones. */
struct table *profile_table(const struct profile *profile, const struct report_options *options,
                            unsigned *hidden);

/* Adds a column whose names give way in a narrow terminal; or a cell, indented by its depth. */
void table_name_column(struct table *table, const char *heading);
void table_function_cell(struct table *table, const struct function *function, unsigned depth);
