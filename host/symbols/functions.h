/* A module's functions. Two that have one name stay apart, and each is named with its place. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Its strings are from names.h. */
struct function_identity {
    const char *name; /* its address, where no name is known */
    const char *file; /* where it is defined, or NULL */
    int line;         /* or 0 */
    uint64_t serial;  /* tells apart those that the rest may not; or 0 */
};

/* One for each identity, so pointers compare. */
struct function {
    /* Unique in its module: "work", which becomes "work [a.c]" once a namesake is found. */
    const char *name;
    struct function_identity identity;
    struct module *module;
    bool always_inlined; /* in the code located so far */
};

/* Maps a name to its functions. Free it with g_hash_table_unref. */
GHashTable *functions_new(void);

const struct function *functions_get(GHashTable *functions, struct module *module,
                                     const struct function_identity *identity, bool inlined);

/* Whether a user who types `name` means it: as it is shown, or with no place or parameters. */
bool function_goes_by(const struct function *function, const char *name);
