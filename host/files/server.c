#include "host/files/server.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/files/input.h"
#include "host/files/keep.h"
#include "host/files/view.h"
#include "host/plan/command.h"
#include "lib/base/text.h"
#include "lib/files/protocol.h"

#define NS_PER_S 1000000000

struct file_server {
    const struct plan *plan;
    const struct job *job; /* of `view` */
    struct file_view *view;
    struct file_keeper keeper;
    GTree *given; /* path -> size */
    void (*watch)(void *context, const char *request, const struct file_reply *reply);
    void *context;
};

static int compare_paths(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

GTree *file_paths_new(GDestroyNotify free_value)
{
    return g_tree_new_full(compare_paths, NULL, g_free, free_value);
}

struct file_server *file_server_new(const struct plan *plan)
{
    struct file_server *server = g_new0(struct file_server, 1);
    server->plan = plan;
    server->given = file_paths_new(NULL);
    return server;
}

void file_server_watch(struct file_server *server,
                       void (*watch)(void *context, const char *request,
                                     const struct file_reply *reply),
                       void *context)
{
    server->watch = watch;
    server->context = context;
}

void file_server_free(struct file_server *server)
{
    file_keeper_abandon(&server->keeper);
    file_view_free(server->view);
    g_tree_unref(server->given);
    g_free(server);
}

void file_reply_clear(struct file_reply *reply)
{
    g_bytes_unref(reply->bytes);
    g_free(reply->identity);
}

static int64_t to_ns(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec);
}

/* Returns 0 or an errno, as do those below. */
static int put_entry(struct file_view *view, const char *path, FILE *out)
{
    struct stat status;
    g_autofree char *place = file_view_find(view, path, &status);
    if (!place)
        return errno;
    g_autofree char *target = S_ISLNK(status.st_mode) ? g_file_read_link(place, NULL) : NULL;
    const struct file_entry entry = {
        .status = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                   (uint64_t)status.st_blocks, to_ns(status.st_mtim), to_ns(status.st_ctim),
                   status.st_mode, (uint32_t)status.st_nlink, status.st_uid, status.st_gid},
        .name = strrchr(path, '/') + 1,
        .target = target ? target : "",
    };
    file_put_entry(out, &entry);
    return 0;
}

/* Opens only what the view shows, and is of this type: opening a device or a pipe has effects. */
static int open_found(struct file_view *view, const char *path, mode_t type)
{
    struct stat status;
    g_autofree char *place = file_view_find(view, path, &status);
    if (place && (status.st_mode & S_IFMT) == type)
        return open(place, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    errno = place ? EINVAL : errno;
    return -1;
}

static int put_entries(struct file_view *view, const char *path, FILE *out)
{
    const int fd = open_found(view, path, S_IFDIR);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory)
        return errno;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        g_autofree char *inside = g_build_filename(path, entry->d_name, NULL);
        if (file_is_name(entry->d_name) && file_view_lists(view, inside))
            put_entry(view, inside, out);
    }
    closedir(directory);
    return 0;
}

static struct file_reply describe(struct file_view *view, enum file_request kind, const char *path)
{
    struct text text;
    const int error = (kind == FILE_LIST ? put_entries : put_entry)(view, path, text_open(&text));
    text_close(&text);
    return (struct file_reply){error, g_bytes_new_take(text.bytes, text.size), NULL};
}

static struct file_reply read_file(struct file_server *server, const char *path)
{
    const int fd = open_found(server->view, path, S_IFREG);
    if (fd < 0)
        return (struct file_reply){.error = errno};
    const struct file_reply reply = file_input_map(fd, 0);
    close(fd);
    if (!reply.error) {
        file_view_add_needs(server->view, reply.bytes);
        file_view_keep_symbols(server->view, reply.bytes);
        g_tree_insert(server->given, g_strdup(path),
                      GSIZE_TO_POINTER(g_bytes_get_size(reply.bytes)));
    }
    return reply;
}

static struct file_reply answer(struct file_server *server, const char *request, size_t size)
{
    struct abi_bytes rest = {(uintptr_t)request + FILE_TEXT_AT, size - FILE_TEXT_AT};
    const char *text = file_take_text(&rest);
    switch (text ? *request : 0) {
    case FILE_LOOK_UP:
    case FILE_LIST:
        return describe(server->view, (enum file_request)(*request), text);
    case FILE_READ:
        return read_file(server, text);
    case FILE_INPUT:
        return file_input_piece(strtoull(text, NULL, 10));
    case FILE_KEEP:
        return (struct file_reply){.error = file_keep(&server->keeper, server->job, text, rest)};
    default:
        return (struct file_reply){.error = EINVAL};
    }
}

struct file_reply file_server_answer(struct file_server *server, const struct job *job,
                                     const void *request, size_t size)
{
    if (job && job != server->job) {
        file_view_free(server->view);
        server->view = file_view_new(server->plan, job);
        server->job = job;
    }
    const bool valid = job && server->plan->has_programs && size > FILE_TEXT_AT;
    struct file_reply reply =
        valid ? answer(server, request, size) : (struct file_reply){.error = ENOENT};
    reply.bytes = reply.bytes ? reply.bytes : g_bytes_new(NULL, 0);
    if (server->watch && valid && memchr(request, 0, size))
        server->watch(server->context, request, &reply);
    return reply;
}

static gboolean add_line(void *path, void *size, void *text)
{
    g_autofree char *flat = text_flatten(g_strdup(path));
    g_string_append_printf(text, "\n%10zu  %s", GPOINTER_TO_SIZE(size), flat);
    return false;
}

void file_server_tell(const struct file_server *server, const char *who)
{
    const int count = g_tree_nnodes(server->given);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_tree_foreach(server->given, add_line, lines);
    if (count)
        complain("%s %d file%s that the jobs open:%s", who, count, count == 1 ? "" : "s",
                 lines->str);
}
