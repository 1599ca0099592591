#include "host/files/recording.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/text.h"
#include "lib/files/protocol.h"
#include "lib/job/options.h"

struct file_recording {
    struct file_server *server;
    GHashTable *asked; /* the requests that `index` answers */
    struct text index;
    GTree *files; /* FILE_PREFIX and a path -> GBytes */
};

static struct abi_bytes bytes_of(const struct file_reply *reply)
{
    return (struct abi_bytes){(uintptr_t)g_bytes_get_data(reply->bytes, NULL),
                              g_bytes_get_size(reply->bytes)};
}

/* A failure is left out: the machine takes what it has no answer for to be absent. */
static void record(void *context, const char *request, const struct file_reply *reply)
{
    struct file_recording *recording = context;
    if (reply->error)
        return;
    if (*request == FILE_READ)
        g_tree_insert(recording->files, g_strconcat(FILE_PREFIX, request + FILE_TEXT_AT, NULL),
                      g_bytes_ref(reply->bytes));
    else if (g_hash_table_add(recording->asked, g_strdup(request)))
        file_put_answer(recording->index.out, request, &(struct file_answer){0, bytes_of(reply)});
}

struct file_recording *file_recording_new(struct file_server *server)
{
    struct file_recording *recording = g_new0(struct file_recording, 1);
    recording->server = server;
    recording->asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    recording->files = file_paths_new((GDestroyNotify)g_bytes_unref);
    text_open(&recording->index);
    file_server_watch(server, record, recording);
    return recording;
}

static struct file_reply ask(struct file_recording *recording, const struct job *job,
                             enum file_request kind, const char *path)
{
    const bool hermetic = job_has(job, &program_options.hermetic);
    g_autofree char *request =
        g_strdup_printf("%c%c%s", kind, hermetic ? FILE_VIEW_HERMETIC : FILE_VIEW_OPEN, path);
    return file_server_answer(recording->server, job, request, strlen(request) + 1);
}

static void add_path(struct file_recording *recording, const struct job *job, const char *path,
                     bool with_contents)
{
    struct file_reply found = ask(recording, job, FILE_LOOK_UP, path);
    struct abi_bytes rest = bytes_of(&found);
    struct file_entry entry;
    const uint32_t mode = file_take_entry(&rest, &entry) ? entry.status.mode : 0;
    file_reply_clear(&found);
    if (!with_contents || (!S_ISDIR(mode) && !S_ISREG(mode)))
        return;

    found = ask(recording, job, S_ISDIR(mode) ? FILE_LIST : FILE_READ, path);
    for (rest = bytes_of(&found); S_ISDIR(mode) && file_take_entry(&rest, &entry);) {
        g_autofree char *inside = g_build_filename(path, entry.name, NULL);
        add_path(recording, job, inside, true);
    }
    file_reply_clear(&found);
}

/* By the user's path too, whose links the task will follow. */
static void add_named(struct file_recording *recording, const struct job *job, const char *named)
{
    g_autofree char *real = realpath(named, NULL), *plain = g_canonicalize_filename(named, NULL);
    if (!real)
        return;
    add_path(recording, job, real, true);
    char *const paths[] = {real, plain};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        for (; *paths[i]; *strrchr(paths[i], '/') = '\0')
            add_path(recording, job, paths[i], false);
}

void file_recording_add_named(struct file_recording *recording, const struct job *job)
{
    for (const struct setting *path = NULL; (path = job_next(job, &program_options.file, path));)
        if (g_file_test(path->text, G_FILE_TEST_IS_DIR))
            add_named(recording, job, path->text);
}

static gboolean put(void *path, void *bytes, void *plan)
{
    plan_put(plan, path, g_bytes_ref(bytes));
    return false;
}

void file_recording_finish(struct file_recording *recording, struct plan *plan)
{
    file_server_watch(recording->server, NULL, NULL);
    g_tree_foreach(recording->files, put, plan);
    text_close(&recording->index);
    plan_put(plan, FILE_INDEX, g_bytes_new_take(recording->index.bytes, recording->index.size));
    g_tree_unref(recording->files);
    g_hash_table_unref(recording->asked);
    g_free(recording);
}
