#include "host/os/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILE_BYTES   (1 << 30)
#define MAX_DEVICE_BYTES (16 << 20) /* more than anyone types at a terminal */

static bool read_to_end(int fd, const char *path, GString *text, struct error *err)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return fail(err, "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail(err, "%s is a directory, and a file is needed here", path);

    while (MAX((size_t)status.st_size, text->len) <= MAX_FILE_BYTES) {
        if (S_ISCHR(status.st_mode) && text->len > MAX_DEVICE_BYTES)
            return fail(err,
                        "%s does not end: give a part of it, as from head -c 1M; a task has a "
                        "/dev/zero and a /dev/urandom of its own",
                        path);
        char bytes[1 << 16];
        const ssize_t count = read(fd, bytes, sizeof bytes);
        if (count <= 0)
            return !count || fail(err, "%s: %s", path, strerror(errno));
        g_string_append_len(text, bytes, count);
    }
    return fail(err, "%s is too large: a file may have at most 1 GiB", path);
}

GBytes *input_read(const char *path, struct error *err)
{
    /* Not /dev/stdin, which would rewind a file and cannot open a socket. */
    const int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY) : dup(STDIN_FILENO);
    g_autoptr(GString) text = g_string_new(NULL);
    const bool ok = read_to_end(fd, path, text, err);
    close(fd);
    return ok ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}
