#include "host/files/view.h"

#include <errno.h>
#include <stdlib.h>

#include "host/plan/surroundings.h"
#include "host/symbols/cache.h"
#include "lib/base/executable.h"
#include "lib/job/options.h"

#define LIBRARY_CACHE "/etc/ld.so.cache"

struct file_view {
    char *root; /* or NULL */
    char *log;  /* the one being written */
    bool hermetic;
    GPtrArray *granted;    /* real paths, each with all below it */
    GHashTable *libraries; /* by their last name, wherever the dynamic loader looks */
};

static bool is_within(const char *path, const char *directory)
{
    const size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    return !strncmp(path, directory, length) && (!path[length] || path[length] == '/');
}

static void add_library(struct file_view *view, const char *path)
{
    g_hash_table_add(view->libraries, g_path_get_basename(path));
}

void file_view_add_needs(struct file_view *view, GBytes *file)
{
    size_t size;
    const void *bytes = view->hermetic && file ? g_bytes_get_data(file, &size) : NULL;
    struct executable executable;
    if (!bytes || !executable_identify(bytes, size, NULL, &executable, &(struct error){""}))
        return;
    if (executable.interpreter)
        add_library(view, executable.interpreter);
    g_autofree const char **needed = executable_dynamic_texts(bytes, size, DT_NEEDED);
    for (const char **name = needed; *name; name++)
        add_library(view, *name);
}

void file_view_keep_symbols(const struct file_view *view, GBytes *file)
{
    size_t size;
    const void *bytes = g_bytes_get_data(file, &size);
    struct error unused;
    if (view->root && executable_identify(bytes, size, NULL, &(struct executable){0}, &unused))
        symbols_remember_bytes(bytes, size, &unused);
}

static void grant(struct file_view *view, const struct plan *plan, const char *name, char *real)
{
    const struct plan_file *file = g_hash_table_lookup(plan->by_path, name);
    file_view_add_needs(view, file ? file->data : NULL);
    if (real)
        g_ptr_array_add(view->granted, real);
}

/* The last name is left as it is, since the log may not exist yet. */
static char *real_place(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(directory, NULL);
    return real ? g_build_filename(real, name, NULL) : NULL;
}

struct file_view *file_view_new(const struct plan *plan, const struct job *job)
{
    struct file_view *view = g_new(struct file_view, 1);
    *view = (struct file_view){
        .root = surroundings_root(plan),
        .log = real_place(job_text(plan->options, &boot_options.output, "baremeter.log")),
        .hermetic = job_has(job, &program_options.hermetic),
        .granted = g_ptr_array_new_with_free_func(g_free),
        .libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (!view->hermetic)
        return view;
    for (const struct setting *path = NULL; (path = job_next(job, &program_options.file, path));)
        grant(view, plan, path->text, realpath(path->text, NULL));
    if (job->operand_count)
        grant(view, plan, job->operands[0],
              g_strdup(surroundings_real_path(plan, job->operands[0])));
    return view;
}

void file_view_free(struct file_view *view)
{
    if (!view)
        return;
    g_hash_table_unref(view->libraries);
    g_ptr_array_unref(view->granted);
    g_free(view->root);
    g_free(view->log);
    g_free(view);
}

static bool is_granted(const struct file_view *view, const char *path, bool or_above)
{
    for (size_t i = 0; i < view->granted->len; i++)
        if (is_within(path, view->granted->pdata[i]) ||
            (or_above && is_within(view->granted->pdata[i], path)))
            return true;
    return false;
}

/* Any directory can be passed through, since a library may lie in it. */
static bool shows(struct file_view *view, const char *path, const char *place)
{
    if (!view->hermetic || is_granted(view, path, false) || g_file_test(place, G_FILE_TEST_IS_DIR))
        return true;
    if (!g_hash_table_contains(view->libraries, strrchr(path, '/') + 1))
        return g_hash_table_size(view->libraries) && g_str_equal(path, LIBRARY_CACHE);
    g_autofree char *target = g_file_read_link(place, NULL);
    if (target)
        add_library(view, target);
    return true;
}

/* The request comes from another machine, so nothing in it is taken on trust. */
static bool is_direct(const char *place)
{
    g_autofree char *real = real_place(place), *plain = g_canonicalize_filename(place, "/");
    return g_str_equal(place, "/") || (!g_strcmp0(real, place) && g_str_equal(plain, place));
}

char *file_view_find(struct file_view *view, const char *path, struct stat *status)
{
    g_autofree char *place = g_strconcat(view->root, path, NULL);
    if (!place || g_str_equal(path, "/") || !is_direct(place) || lstat(place, status)) {
        g_free(place);
        place = g_strdup(path);
        if (*path == '/' && lstat(place, status))
            return NULL;
    }
    const bool good =
        *path == '/' && is_direct(place) && !is_within(path, "/proc") && !is_within(path, "/sys") &&
        (!is_within(path, "/dev") || is_within(path, "/dev/shm")) && shows(view, path, place);
    errno = ENOENT;
    return good ? g_steal_pointer(&place) : NULL;
}

/* The log comes and goes from run to run, and would change the counts of whatever lists it. */
bool file_view_lists(const struct file_view *view, const char *path)
{
    if (view->log && g_str_has_prefix(path, view->log) &&
        (!path[strlen(view->log)] || g_str_equal(path + strlen(view->log), ".old")))
        return false;
    return !view->hermetic || is_granted(view, path, true);
}
