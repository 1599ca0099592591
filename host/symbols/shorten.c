#include "host/symbols/shorten.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define ELLIPSIS      "…"
#define DEEPEST_SHOWN 3

int name_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

/* The length of what stands at `at` and only looks like brackets, or 0. */
static size_t false_brackets(const char *at)
{
    static const char *const known[] = {
        "operator()", "operator<=>", "operator<<", "operator>>", "operator->",
        "operator<",  "operator>",   "->",         " (inlined)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (*at == *known[i] && g_str_has_prefix(at, known[i]))
            return strlen(known[i]);
    return 0;
}

/* Empties the brackets that lie within `shown` others. With no `filler` they go too. */
static GString *collapsed(const char *name, int shown, const char *filler)
{
    GString *text = g_string_new("");
    /* In Rust's "<T as Trait>::f", the first brackets hold the scope. */
    int depth = *name == '<' ? -1 : 0;
    bool in_scope = depth < 0;
    for (const char *at = name; *at;) {
        const size_t kept = false_brackets(at);
        const bool opens = !kept && strchr("<(", *at), closes = !kept && strchr(">)", *at);
        const size_t length = MAX(kept, 1);
        const bool ends_scope = closes && in_scope && depth == 0;
        in_scope &= !ends_scope;
        depth -= closes && depth > 0;
        const bool outermost_hidden = (opens || closes) && !ends_scope && depth == shown;
        if (depth <= shown && (filler || !outermost_hidden))
            g_string_append_len(text, at, (gssize)length);
        if (filler && opens && outermost_hidden && !strchr(">)", at[1]))
            g_string_append(text, filler);
        depth += opens;
        at += length;
    }
    return text;
}

/* In "<core::iter::Map<I> as core::iter::Iterator>::next", the type and the trait say enough. */
static char *without_rust_modules(const char *name)
{
    if (*name != '<')
        return g_strdup(name);
    g_autoptr(GRegex) modules = g_regex_new("\\b([a-z_]\\w*::)+(?=[A-Z])", 0, 0, NULL);
    return g_regex_replace_literal(modules, name, -1, 0, "", 0, NULL);
}

static char *tidied(const char *name)
{
    static const char *const plainer[][2] = {
        {"(anonymous namespace)", "{anon}"},
        {"std::__cxx11::", "std::"},
        {"std::__1::", "std::"},
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"},
        {"[abi:cxx11]", ""},
        {" >", ">"},
    };
    g_autofree char *typed = without_rust_modules(name);
    GString *text = g_string_new(typed);
    for (size_t i = 0; i < G_N_ELEMENTS(plainer); i++)
        g_string_replace(text, plainer[i][0], plainer[i][1], 0);
    return g_string_free(text, FALSE);
}

char *name_bare(const char *name)
{
    g_autofree char *tidy = tidied(name);
    GString *text = collapsed(tidy, 0, NULL);
    g_string_replace(text, " const", "", 0);
    g_string_replace(text, "::::", "::", 0); /* around Rust's <impl Type> */
    /* A function template's name follows its return type. */
    const char *stop = text->str + strcspn(text->str, "<[("), *word = strstr(text->str, "operator");
    const char *space =
        g_strrstr_len(text->str, MAX(MIN(stop - 1, word ? word : stop) - text->str, 0), " ");
    if (space && strchr(name, '<'))
        g_string_erase(text, 0, space + 1 - text->str);
    return g_string_free(text, FALSE);
}

/* Keeps both ends. */
static char *without_middle(const char *name, int width)
{
    for (glong kept = MIN(width - 1, g_utf8_strlen(name, -1));; kept--) {
        const char *head_end = g_utf8_offset_to_pointer(name, MAX(kept + 1, 0) / 2);
        const char *tail = g_utf8_offset_to_pointer(name + strlen(name), -MAX(kept, 0) / 2);
        char *text = g_strdup_printf("%.*s" ELLIPSIS "%s", (int)(head_end - name), name, tail);
        if (kept <= 0 || name_width(text) <= width)
            return text;
        g_free(text);
    }
}

/* A library loses its version, and a path its folders. NULL if it is neither. */
static char *file_shortened(const char *name, int width)
{
    if (strpbrk(name, "<([")) /* "work [left/part.c:3]", "operator/(int)" */
        return NULL;
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        if (name_width(slash) < width)
            return g_strconcat(ELLIPSIS, slash, NULL);
        if (!strchr(slash + 1, '/'))
            return name_shortened(slash + 1, width);
    }
    const char *version = strstr(name, ".so.");
    g_autofree char *stem = version ? g_strndup(name, (size_t)(version - name)) : NULL;
    return stem && name_width(stem) < width ? g_strconcat(stem, ELLIPSIS, NULL) : NULL;
}

char *name_shortened(const char *name, int width)
{
    if (name_width(name) <= width)
        return g_strdup(name);
    char *file = file_shortened(name, width);
    if (file)
        return file;
    g_autofree char *tidy = tidied(name);
    for (int shown = DEEPEST_SHOWN; shown >= 0; shown--) {
        g_autoptr(GString) text = collapsed(tidy, shown, ELLIPSIS);
        if (name_width(text->str) <= width)
            return g_strdup(text->str);
    }
    g_autofree char *bare = name_bare(name);
    if (name_width(bare) <= width)
        return g_steal_pointer(&bare);
    const char *inner = bare;
    for (const char *next; (next = strstr(inner, "::"));) {
        inner = next + 2;
        if (name_width(next) < width)
            return g_strconcat(ELLIPSIS, next, NULL);
    }
    return without_middle(inner, width);
}
