#include "host/plan/event_files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "host/os/input.h"
#include "lib/commands/event_options.h"
#include "lib/commands/list.h"

#define TREE_LEVELS 4 /* Intel's tree and Linux's have their files at most 3 down */

typedef void file_visitor(void *state, const char *path);

static void walk(const char *directory, int levels, file_visitor *found, void *state)
{
    g_autoptr(GDir) entries = levels ? g_dir_open(directory, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && *name != '.')
            walk(path, levels - 1, found, state);
        else if (*name != '.')
            found(state, path);
    }
}

static bool is_tree(const char *path)
{
    g_autofree char *map = g_build_filename(path, "mapfile.csv", NULL);
    return g_file_test(map, G_FILE_TEST_EXISTS);
}

static bool check_paths(const struct job *job, struct error *err)
{
    for (const struct setting *path = NULL;
         (path = job_next(job, &event_file_options.events, path));)
        if (access(path->text, R_OK) != 0)
            return fail(err, "--events %s: %s", path->text, strerror(errno));
    return true;
}

/* Uncore events and metrics are most of a tree's bytes, and of no use here. */
static void keep_if_needed(void *paths, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (strcmp(name, "mapfile.csv") == 0 ||
        (g_str_has_suffix(name, ".json") && !strstr(name, "uncore") && !strstr(name, "metric")))
        g_ptr_array_add(paths, g_strdup(path));
}

bool plan_add_event_files(const struct job *job, struct plan *plan, struct error *err)
{
    if (!command_option(job->command, event_file_options.events.name))
        return true;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const struct setting *path = NULL;
         (path = job_next(job, &event_file_options.events, path));) {
        if (g_file_test(path->text, G_FILE_TEST_IS_DIR))
            walk(path->text, is_tree(path->text) ? TREE_LEVELS : 1, keep_if_needed, paths);
        else
            g_ptr_array_add(paths, g_strdup(path->text));
    }
    bool added = check_paths(job, err);
    for (size_t i = 0; added && i < paths->len; i++)
        added = plan_add_file(plan, paths->pdata[i], err);
    return added;
}

bool job_has_event_tree(const struct job *job)
{
    for (const struct setting *path = NULL;
         (path = job_next(job, &event_file_options.events, path));)
        if (is_tree(path->text))
            return true;
    return false;
}

/* Each file is read once, so that a pipe works too. */
static GBytes *read_once(GHashTable *contents, const char *path, struct error *err)
{
    if (!g_hash_table_contains(contents, path))
        g_hash_table_insert(contents, g_strdup(path), input_read(path, err));
    return g_hash_table_lookup(contents, path);
}

static const void *read_file(void *contents, const char *path, size_t *size)
{
    GBytes *data = read_once(contents, path, &(struct error){""});
    return data ? g_bytes_get_data(data, size) : NULL;
}

static void walk_files(void *contents, const char *directory, file_visitor *found, void *state)
{
    (void)contents;
    walk(directory, 1, found, state);
}

struct event_catalog *host_catalog(const struct job *job, struct error *err)
{
    if (!check_paths(job, err))
        return NULL;
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    /* The loader would take a file that cannot be read for a missing one. */
    for (const struct setting *path = NULL;
         (path = job_next(job, &event_file_options.events, path));)
        if (!g_file_test(path->text, G_FILE_TEST_IS_DIR) && !read_once(contents, path->text, err))
            return NULL;
    return job_load_events(job, event_catalog_for_pmu(job_text(job, &list_options.pmu, NULL), err),
                           &(struct event_files){read_file, walk_files, contents}, err);
}
