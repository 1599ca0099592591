/* A comparison in words and tables. Free what is not const with g_free. */
#pragma once

#include "host/compare/comparison.h"
#include "host/compare/shifts.h"
#include "host/report/table.h"

/* Whether it passed, and why not; and where its figures came from. */
char *comparison_outcome(const struct comparison *comparison);
char *comparison_source(const struct comparison *comparison);

struct table *findings_table(const struct comparison *comparison);

/* "2 equal, 1 worse, 0 better, 0 unknown" */
char *findings_summary(const struct comparison *comparison);

/* The counts that were not compared, or "". */
char *findings_footnote(const struct comparison *comparison);

/* "instructions: 10.00 to 11.00, +10.00%, worse" */
char *finding_sentence(const struct finding *finding);

/* At most `top` of the functions that changed, or with 0 all; `hidden` gets how many more did. */
struct table *shifts_table(const struct shifts *shifts, unsigned top, unsigned *hidden);
char *shifts_footnote(const struct shifts *shifts, unsigned top, unsigned hidden); /* or "" */
char *shifts_heading(const struct shifts *shifts);

/* "+1.20M ±40.0k" */
char *estimates_in_words(const struct estimates *estimates);
