/* Builds text with stdio, and cleans users' text. Running out of memory ends the program. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "lib/base/error.h"

struct text {
    FILE *out;
    char *bytes; /* once closed; the caller frees it */
    size_t size;
};

FILE *text_open(struct text *text);
char *text_close(struct text *text);

/* A file, however an editor saved it, as UTF-8 in which every line ends with a bare \n. */
char *text_decode(const void *file, size_t size, struct error *err);

/* Cuts the blanks off its end, and returns where those of its start end. */
char *text_trim(char *text);

/* Blanks its control characters, so that a user's text stays in its row and drives no terminal. */
char *text_flatten(char *text);

static inline bool text_begins(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* Whether a spreadsheet would run it. */
static inline bool text_is_formula(const char *text)
{
    const char first = text[strspn(text, " \t\r\n")];
    return first && strchr("=+-@", first);
}
