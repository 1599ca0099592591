/* The parts of an HTML page that needs no other file and no network. */
#pragma once

#include <stdio.h>

#include "host/report/flame.h"

void page_begin(const char *command, const char *title, FILE *out);
void page_end(FILE *out);

/* `class` is a source, or a note's level. */
void page_banner(const char *class, const char *lead, const char *text, FILE *out);

/* Goes in an element of the class "profile", whose table its search then filters. `keys` has a
 * class and a word for each colour, and then NULL. */
void page_graph(const struct flame *flame, const char *const *keys, const char *hint, FILE *out);
