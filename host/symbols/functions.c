#include "host/symbols/functions.h"

#include <string.h>

#include "host/symbols/shorten.h"

enum detail {
    FILE_NAME,
    FILE_AND_LINE,
    PATH_AND_LINE,
    DETAILS,
};

GHashTable *functions_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

/* Interned, or NULL. */
static const char *place_of(const struct function_identity *identity, enum detail detail)
{
    if (!identity->file || (detail != FILE_NAME && !identity->line))
        return NULL;
    const char *slash = strrchr(identity->file, '/');
    const char *file = slash && detail != PATH_AND_LINE ? slash + 1 : identity->file;
    g_autofree char *text =
        detail == FILE_NAME ? g_strdup(file) : g_strdup_printf("%s:%d", file, identity->line);
    return g_intern_string(text);
}

/* Gives each the shortest place that no namesake shares, or else a number. */
static void tell_apart(GPtrArray *namesakes)
{
    for (guint i = 0; i < namesakes->len; i++)
        ((struct function *)namesakes->pdata[i])->name = NULL;
    for (enum detail detail = 0; detail <= DETAILS; detail++) {
        g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
        const char **places = g_new0(const char *, namesakes->len);
        for (guint i = 0; detail < DETAILS && i < namesakes->len; i++) {
            places[i] = place_of(&((struct function *)namesakes->pdata[i])->identity, detail);
            g_hash_table_insert(shared, (void *)places[i],
                                GINT_TO_POINTER(g_hash_table_contains(shared, places[i])));
        }
        for (guint i = 0; i < namesakes->len; i++) {
            struct function *function = namesakes->pdata[i];
            const bool alone = places[i] && !g_hash_table_lookup(shared, places[i]);
            if (function->name || (!alone && detail < DETAILS))
                continue;
            g_autofree char *name =
                alone ? g_strdup_printf("%s [%s]", function->identity.name, places[i])
                      : g_strdup_printf("%s [#%u]", function->identity.name, i + 1);
            function->name = g_intern_string(name);
        }
        g_free(places);
    }
}

const struct function *functions_get(GHashTable *functions, struct module *module,
                                     const struct function_identity *identity, bool inlined)
{
    GPtrArray *namesakes = g_hash_table_lookup(functions, identity->name);
    if (!namesakes) {
        namesakes = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(functions, (void *)identity->name, namesakes);
    }
    for (guint i = 0; i < namesakes->len; i++) {
        struct function *known = namesakes->pdata[i];
        if (known->identity.file == identity->file && known->identity.line == identity->line &&
            known->identity.serial == identity->serial) {
            known->always_inlined &= inlined;
            return known;
        }
    }
    struct function *function = g_new(struct function, 1);
    *function = (struct function){identity->name, *identity, module, inlined};
    g_ptr_array_add(namesakes, function);
    if (namesakes->len > 1)
        tell_apart(namesakes);
    return function;
}

/* A compiler's copies of "work" are "work.constprop.0" and so on, and a version is "work@@V2". */
static bool is_call_of(const char *whole, const char *name)
{
    static const char *const copies[] = {".constprop", ".isra", ".part", ".cold",
                                         ".lto_priv",  ".llvm", "@@"};
    if (!g_str_has_prefix(whole, name))
        return false;
    const char *rest = whole + strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++)
        if (g_str_has_prefix(rest, copies[i]))
            return true;
    return strchr("(", *rest);
}

bool function_goes_by(const struct function *function, const char *name)
{
    if (g_str_equal(function->name, name) || is_call_of(function->identity.name, name))
        return true;
    g_autofree char *bare = name_bare(function->identity.name);
    char *suffix = strstr(bare, " [clone ") ?: strstr(bare, "@@");
    if (suffix)
        *suffix = '\0';
    g_autofree char *scoped = g_strconcat("::", name, NULL);
    return g_str_equal(bare, name) || g_str_has_suffix(bare, scoped);
}
