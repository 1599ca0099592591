/* The files that a stick and a PXE directory share. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/image/image.h"
#include "host/os/embed.h"
#include "host/os/tool.h"
#include "host/plan/packages.h"

EMBED(grub_menu, "boot/grub.cfg");
extern const char grub_menu[];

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

/* Multiboot 2's tag 7 keeps UEFI's boot services. As an unknown optional tag, GRUB skips it. */
static GBytes *without_boot_services(GBytes *kernel)
{
    static const char magic[] = "\xd6\x50\x52\xe8", tag[] = "\7\0\1\0\x08\0\0\0";
    size_t size;
    char *bytes = g_bytes_unref_to_data(g_bytes_ref(kernel), &size);
    char *header = memmem(bytes, size, magic, sizeof magic - 1);
    char *found =
        header ? memmem(header, size - (size_t)(header - bytes), tag, sizeof tag - 1) : NULL;
    if (found)
        found[1] = 0x7f;
    return g_bytes_new_take(bytes, size);
}

bool image_put_files(const struct image *image, const char *directory, const char *volume,
                     struct error *err)
{
    char *text = g_strdup_printf("set options='%s'\nset default=%s\nset timeout=%" PRIu64
                                 "\nset volume='%s'\n%s",
                                 image->options, image->entry, image->wait_s, volume, grub_menu);
    g_autoptr(GBytes) menu = g_bytes_new_take(text, strlen(text));
    g_autoptr(GBytes) kernel = without_boot_services(image->kernel);
    return image_put(directory, "kernel.bin", kernel, err) &&
           (!*volume || image_put(directory, "kernel-saving.bin", image->kernel, err)) &&
           image_put(directory, "files.cpio", image->archive, err) &&
           image_put(directory, "jobs.txt", image->jobs, err) &&
           image_put(directory, "grub.cfg", menu, err);
}
