/* Names as reports show them. Results are interned: equal text, equal pointer, never freed. */
#pragma once

/* Valid UTF-8 on one line, with '?' for whatever cannot be printed. NULL becomes "". */
const char *name_plain(const char *text);

/* Likewise, after undoing the mangling of C++ or Rust. A version, as in NAME@@V2, stays. */
const char *name_demangled(const char *symbol);
