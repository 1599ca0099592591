#include "host/symbols/names.h"

#include <glib.h>
#include <stdlib.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* Fedora */
#endif

const char *name_plain(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_autoptr(GString) plain = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (g_unichar_isspace(character))
            g_string_append_c(plain, ' ');
        else
            g_string_append_unichar(plain, g_unichar_isprint(character) ? character : '?');
    }
    return g_intern_string(plain->str);
}

const char *name_demangled(const char *symbol)
{
    /* Rust first: its older names are also valid in C++, where they read badly. */
    char *full = rust_demangle(symbol, 0);
    if (!full)
        full = cplus_demangle_v3(symbol, DMGL_PARAMS);
    const char *name = name_plain(full ? full : symbol);
    free(full);
    return name;
}
