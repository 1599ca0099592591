/* Writes text as each kind of reader needs it. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* printf for HTML and XML: it escapes the arguments, and not the format. */
__attribute__((format(printf, 2, 3))) void markup(FILE *out, const char *format, ...);

/* So that Markdown shows it as it is. */
void markdown_write(const char *text, FILE *out);

/* A line, which is folded if `out` is a terminal. */
void sentence_write(const char *lead, const char *text, FILE *out);

/* A whole JSON document, indented. */
void document_write(const json_t *document, FILE *out);
