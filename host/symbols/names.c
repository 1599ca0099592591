#include "host/symbols/names.h"

#include <glib.h>
#include <string.h>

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
    const char *const version = strchrnul(symbol, '@');
    g_autofree char *mangled = g_strndup(symbol, (size_t)(version - symbol));
    /* Rust first: its older names are also valid in C++, where they read badly. */
    g_autofree char *plain = rust_demangle(mangled, 0) ?: cplus_demangle_v3(mangled, DMGL_PARAMS);
    g_autofree char *name = g_strconcat(plain ? plain : mangled, version, NULL);
    return name_plain(name);
}
