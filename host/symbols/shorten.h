/* Makes the names of C++, Rust and files fit. Free the results with g_free. */
#pragma once

/* The columns that text takes on a terminal. */
int name_width(const char *text);

/*
 * At most `width` columns of it. The least telling parts go first: nested template arguments, then
 * all of them and the parameters, then outer scopes, and last its middle. A path loses its
 * folders first, and a library its version.
 */
char *name_shortened(const char *name, int width);

/* With no template arguments or parameters: "std::vector::push_back". */
char *name_bare(const char *name);
