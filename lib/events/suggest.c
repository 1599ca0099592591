/* The error for an unknown name, with the known names nearest to it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

#define SUGGESTIONS 3
#define MAX_LETTERS 96 /* that are compared */

struct search {
    const char *key;
    struct {
        char *name;
        size_t distance;
    } best[SUGGESTIONS + 1]; /* nearest first; the last is scratch */
    size_t count;
};

/* Levenshtein's distance. */
static size_t edits(const char *from, const char *to)
{
    size_t row[MAX_LETTERS + 1], width = strnlen(to, MAX_LETTERS);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < MAX_LETTERS && from[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t above = row[j];
            const size_t shifted = MIN(above, row[j - 1]) + 1;
            row[j] = MIN(shifted, diagonal + (from[i] != to[j - 1]));
            diagonal = above;
        }
    }
    return row[width];
}

/* Takes over `name`. A name that holds the whole of what was typed ranks as two edits away. */
static void consider(struct search *search, char *name)
{
    char *key = event_key(name);
    size_t distance = edits(key, search->key);
    distance += MAX_LETTERS * (strstr(key, search->key) ? MIN(distance, 2) : distance);
    free(key);

    size_t at = search->count;
    for (; at > 0 && search->best[at - 1].distance > distance; at--)
        search->best[at] = search->best[at - 1];
    search->best[at].name = name;
    search->best[at].distance = distance;
    if (search->count == SUGGESTIONS)
        free(search->best[SUGGESTIONS].name);
    else
        search->count++;
}

static void consider_entry(void *context, const struct event_entry *entry)
{
    consider(context, xstrdup(entry->name));
    for (size_t i = 0; i < entry->mask_count; i++)
        consider(context, xasprintf("%s.%s", entry->name, entry->masks[i].name));
}

bool event_unknown(struct event_catalog *catalog, const char *name, struct error *err)
{
    char *key = event_key(name);
    struct search search = {.key = key};
    event_catalog_each(catalog, consider_entry, &search);
    free(key);

    fail(err, "unknown name or modifier");
    for (size_t i = 0; i < search.count; i++) {
        fail(err, "%s%s%s", err->text, i ? ", " : "; the nearest are ", search.best[i].name);
        free(search.best[i].name);
    }
    if (catalog->cpu.vendor[0] && !catalog->pmu && !catalog->entries)
        fail(err, "%s. libpfm4 does not know this CPU: give its event file with --events",
             err->text);
    return false;
}
