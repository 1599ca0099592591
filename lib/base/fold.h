/* Breaks sentences between words, so that a terminal does not break them within one. */
#pragma once

#include <stdio.h>

/*
 * Writes `lead`, `text` and a newline. The text's first line is folded to `width` columns, or not
 * at all for 0, and goes on after `indent` spaces. Any later lines are quotations, and stay whole.
 */
void fold_write(const char *lead, const char *text, unsigned indent, unsigned width, FILE *out);

/* 0 unless `out` is a terminal. */
unsigned terminal_columns(FILE *out);
