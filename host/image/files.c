/* The files that a stick and a PXE directory share. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "host/image/image.h"
#include "host/os/embed.h"
#include "host/os/input.h"
#include "host/os/tool.h"

#define GRUB_COMMANDS "normal multiboot2 search test echo ls reboot"
#define PACKAGES      "grub-common, grub-pc-bin, grub-efi-amd64-bin, mtools and xorriso"

EMBED(grub_menu, "boot/grub.cfg");
extern const char grub_menu[];

bool image_run(const struct image *image, const char *const *argv, struct error *err)
{
    g_autofree char *chatter = NULL, *said = NULL;
    if (tool_run(&(struct tool){argv, image->work, &chatter, &said}, err))
        return true;
    if (!said)
        return fail(err, "cannot run %s: an image needs Debian's " PACKAGES, argv[0]);
    return *g_strstrip(said) && fail(err, "%s failed: %s", argv[0], said);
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

bool image_put_grub(const struct image *image, const char *directory, const char *name,
                    const char *format, const char *drivers, const char *prefix, const char *script,
                    struct error *err)
{
    g_autoptr(GBytes) early = g_bytes_new(script, strlen(script));
    g_autofree char *line =
        g_strdup_printf("grub-mkimage --output=grub.out --config=early.cfg --format=%s --prefix=%s "
                        "%s " GRUB_COMMANDS,
                        format, prefix, drivers);
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    if (!image_put(image->work, "early.cfg", early, err))
        return false;
    if (!image_run(image, (const char *const *)argv, err))
        return strstr(err->text, "moddep.lst") &&
               fail(err, "GRUB for %s is missing: an image needs Debian's " PACKAGES, format);

    g_autofree char *output = g_build_filename(image->work, "grub.out", NULL);
    g_autoptr(GBytes) grub = input_read(output, err);
    return grub && image_put(directory, name, grub, err);
}
