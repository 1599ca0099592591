/* Writes the files of an image, itself or by other tools. None is left half written. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/image/writer.h"
#include "host/os/input.h"
#include "host/os/tool.h"
#include "host/plan/packages.h"

bool image_run(const char *work, const char *package, const char *const *argv, struct error *err)
{
    g_autofree char *chatter = NULL, *said = NULL;
    if (tool_run(&(struct tool){argv, work, &chatter, &said}, err))
        return true;
    if (said)
        return *g_strstrip(said) && fail(err, "%s failed: %s", argv[0], said);
    g_autofree char *advice = packages_advice(package);
    return fail(err, "cannot run %s: %s", argv[0], advice);
}

bool image_replace(const char *path,
                   bool (*write)(const void *context, int fd, const char *draft, struct error *err),
                   const void *context, struct error *err)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *final = g_canonicalize_filename(real ? real : path, NULL);
    g_autofree char *draft = g_strconcat(final, ".XXXXXX", NULL);
    const int fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail(err, "cannot write %s: %s", path, strerror(errno));
    const bool ok =
        write(context, fd, draft, err) &&
        (!rename(draft, final) || fail(err, "cannot write %s: %s", path, strerror(errno)));
    close(fd);
    if (!ok)
        g_remove(draft);
    return ok;
}

bool image_check_output(const char *path, struct error *err)
{
    struct stat status;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *directory = g_path_get_dirname(whole);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(err, "%s is a directory", path);
    /* A stick that is not plugged in has no node, and its name would become a file. */
    if ((!stat(path, &status) && !S_ISREG(status.st_mode)) || g_str_equal(directory, "/dev"))
        return fail(err, "%s is not a regular file: write the image to one, then copy it with dd",
                    path);
    return true;
}

bool image_put(const char *directory, const char *name, GBytes *data, struct error *err)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GError) error = NULL;
    if (g_mkdir_with_parents(directory, 0777))
        return fail(err, "cannot create %s: %s", directory, strerror(errno));
    return image_check_output(path, err) &&
           (g_file_set_contents_full(
                path, g_bytes_get_data(data, NULL), (gssize)g_bytes_get_size(data),
                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &error) ||
            fail(err, "%s", error->message));
}

bool image_put_copy(const char *directory, const char *name, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = input_read(path, err);
    return bytes && image_put(directory, name, bytes, err);
}
