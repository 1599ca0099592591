#include "host/session/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/os/write_all.h"

static bool fail_saving(const struct log_file *file, struct error *err)
{
    fail(err, "cannot save the log as %s: %s", file->path, strerror(file->failure));
    return file->rotated && fail(err, "%s; the earlier log is %s.old", err->text, file->path);
}

bool log_file_init(struct log_file *file, const char *path, struct error *err)
{
    *file = (struct log_file){.path = path, .fd = -1};
    if (!*path || !strcmp(path, "-"))
        return fail(err, "-o takes the name of a file; standard output is the task's");
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(err, "cannot save the log as %s: it is a directory", path);

    g_autofree char *real = realpath(path, NULL);
    g_autofree char *directory = g_path_get_dirname(real ? real : path);
    struct stat status;
    const bool special = !stat(path, &status) && !S_ISREG(status.st_mode);
    if (access(special ? path : directory, W_OK)) {
        file->failure = errno;
        return fail_saving(file, err);
    }
    file->held = g_string_new(NULL);
    return true;
}

void log_file_write(struct log_file *file, const void *bytes, size_t size)
{
    if (file->held)
        g_string_append_len(file->held, bytes, (gssize)size);
    else if (!file->failure && !write_all(file->fd, bytes, size))
        file->failure = errno;
}

/* By the name behind any link: a link to a log then points at the newest, and one that follows the
 * earlier file, as /dev/stdout does, does not lead us to truncate it. */
static int open_anew(struct log_file *file)
{
    g_autofree char *real = realpath(file->path, NULL);
    struct stat status;
    if (real && !stat(real, &status) && S_ISREG(status.st_mode) && status.st_size) {
        g_autofree char *old = g_strconcat(real, ".old", NULL);
        if (rename(real, old))
            return -1;
        file->rotated = true;
    }
    return open(real ? real : file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

void log_file_keep(struct log_file *file)
{
    if (!file->held)
        return;
    g_autoptr(GString) held = g_steal_pointer(&file->held);
    file->fd = open_anew(file);
    if (file->fd < 0)
        file->failure = errno;
    log_file_write(file, held->str, held->len);
}

bool log_file_close(struct log_file *file, struct error *err)
{
    if (file->held && file->held->len && !g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
        log_file_keep(file);
    if (file->held)
        g_string_free(file->held, true);
    if (file->fd >= 0 && close(file->fd) && !file->failure)
        file->failure = errno;
    return !file->failure || fail_saving(file, err);
}
