/* Names from event files: Intel's perfmon JSON and Linux's pmu-events JSON. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/events/internal.h"
#include "lib/log/log.h"

#define TABLE_KEY "baremeter-table" /* added to each entry: the name of its file */

struct loader {
    struct event_catalog *catalog;
    const struct event_files *files;
    json_t *standard; /* by name: what ArchStdEvent refers to, from the files at a tree's root */
    size_t added;
};

/* Linux keeps every PMU's events in one directory, and tells them apart by Unit. */
static bool is_own_unit(const struct abi_cpu *cpu, const json_t *entry)
{
    const char *unit = log_find_text(entry, "Unit");
    return !unit || strcmp(unit, "cpu") == 0 || strcmp(unit, event_unit(cpu)) == 0;
}

static void add_entry(struct loader *loader, json_t *entry, const char *table)
{
    const char *standard = log_find_text(entry, "ArchStdEvent");
    if (standard) {
        char *key = event_key(standard);
        json_object_update_missing(entry, json_object_get(loader->standard, key));
        free(key);
    }
    const char *name = log_find_text(entry, "EventName");
    if (!name)
        return; /* a metric */

    struct event_catalog *catalog = loader->catalog;
    char *key = event_key(name);
    if (is_own_unit(&catalog->cpu, entry) || !json_object_get(catalog->entries, key)) {
        json_object_set_new(entry, TABLE_KEY, json_string_nocheck(table));
        json_object_set(catalog->entries, key, entry);
    }
    free(key);
    loader->added++;
}

static bool is_file(const struct event_files *files, const char *path)
{
    size_t size;
    return files->read(files->context, path, &size) != NULL;
}

static char *read_text(const struct event_files *files, const char *path, struct error *err)
{
    size_t size;
    const void *bytes = files->read(files->context, path, &size);
    char *text = bytes ? text_decode(bytes, size, err) : NULL;
    if (!bytes)
        fail(err, "it cannot be read");
    if (!text)
        fail_within(err, "%s", path);
    return text;
}

static bool load_file(struct loader *loader, const char *path, const char *text, struct error *err)
{
    json_error_t problem;
    json_t *root = json_loads(text, 0, &problem);
    if (!root)
        return fail(err, "%s:%d: not JSON: %s", path, problem.line, problem.text);
    json_t *entries = json_is_array(root) ? root : json_object_get(root, "Events");
    const char *slash = strrchr(path, '/');
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry)
        add_entry(loader, entry, slash ? slash + 1 : path);
    json_decref(root);
    return true;
}

struct listing {
    char **paths;
    size_t count;
};

static void note_path(void *state, const char *path)
{
    struct listing *listing = state;
    const char *suffix = strrchr(path, '.');
    if (suffix && strcmp(suffix, ".json") == 0)
        APPEND(listing->paths, listing->count) = xstrdup(path);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A file, or the JSON files directly in a directory. */
static bool load_path(struct loader *loader, const char *path, struct error *err)
{
    const struct event_files *files = loader->files;
    struct listing listing = {0};
    if (is_file(files, path))
        APPEND(listing.paths, listing.count) = xstrdup(path);
    else
        files->walk(files->context, path, note_path, &listing);
    if (listing.count > 1)
        qsort(listing.paths, listing.count, sizeof *listing.paths, compare_paths);

    bool loaded = true;
    for (size_t i = 0; i < listing.count; i++) {
        char *text = loaded ? read_text(files, listing.paths[i], err) : NULL;
        loaded = text && load_file(loader, listing.paths[i], text, err);
        free(text);
        free(listing.paths[i]);
    }
    free(listing.paths);
    return loaded;
}

static bool load_events(struct loader *loader, const char *path, struct error *err)
{
    if (!load_path(loader, path, err))
        return false;
    if (loader->added)
        return true;
    if (is_file(loader->files, path))
        return fail(err, "%s: no events there: expected JSON entries with an EventName", path);
    return fail(err, "%s: no such file, and no directory with event files or a mapfile.csv", path);
}

static bool load_tree(struct loader *loader, const char *root, char *map, struct error *err)
{
    char *chosen = mapfile_select(loader->catalog, map, err);
    if (!chosen)
        return fail_within(err, "%s/mapfile.csv", root);

    struct event_catalog standard = {.entries = json_object()};
    loader->standard = standard.entries;
    char *path = xasprintf("%s/%s", root, chosen);
    bool loaded =
        load_path(&(struct loader){&standard, loader->files, NULL, 0}, root, err) &&
        (load_events(loader, path, err) || fail_within(err, "mapfile.csv's row for this CPU"));
    json_decref(standard.entries);
    free(path);
    free(chosen);
    return loaded;
}

bool event_catalog_load(struct event_catalog *catalog, const char *path,
                        const struct event_files *files, struct error *err)
{
    if (!catalog->entries)
        catalog->entries = json_object();
    struct loader loader = {.catalog = catalog, .files = files};
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    char *root = xstrndup(path, length);
    char *map_path = xasprintf("%s/mapfile.csv", root);
    bool tree = is_file(files, map_path);
    char *map = tree ? read_text(files, map_path, err) : NULL;
    bool loaded =
        tree ? map && load_tree(&loader, root, map, err) : load_events(&loader, root, err);
    free(map);
    free(map_path);
    free(root);
    return loaded;
}

/* A bad entry costs only its own event. */
static void encode(const struct event_catalog *catalog, const json_t *entry, struct event *event)
{
    struct error why;
    event->canonical = xstrdup(log_find_text(entry, "EventName"));
    if (!is_own_unit(&catalog->cpu, entry))
        event_refuse(event, "it belongs to the unit %s, not to this core",
                     log_find_text(entry, "Unit"));
    else if (!catalog->arch->from_json(&catalog->cpu, entry, event, &why))
        event_refuse(event, "%s: %s", log_find_text(entry, TABLE_KEY), why.text);
}

bool event_files_find(const struct event_catalog *catalog, const char *key, struct event *event)
{
    const json_t *entry = json_object_get(catalog->entries, key);
    if (entry)
        encode(catalog, entry, event);
    return entry != NULL;
}

void files_each(const struct event_catalog *catalog, event_visitor *visit, void *context)
{
    const char *key;
    json_t *entry;
    json_object_foreach (catalog->entries, key, entry) {
        struct event event = {0};
        encode(catalog, entry, &event);
        const char *brief = log_find_text(entry, "BriefDescription");
        const char *description = brief ? brief : log_find_text(entry, "PublicDescription");
        struct event_entry shown = {
            .table = log_find_text(entry, TABLE_KEY),
            .name = log_find_text(entry, "EventName"),
            .description = description ? description : "",
        };
        event_show(catalog, &shown, &event, visit, context);
    }
}
