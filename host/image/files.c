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
#include "host/os/input.h"
#include "host/os/tool.h"
#include "host/plan/packages.h"

#define GRUB_COMMANDS "normal multiboot2 search test echo ls reboot"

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

char *image_grub_tool(void)
{
    return g_find_program_in_path("grub-mkimage") ?: g_find_program_in_path("grub2-mkimage");
}

/* Under the same prefix as the tool, so that the two are of one version. */
char *image_grub_directory(const char *platform, struct error *err)
{
    static const char *const places[] = {"lib/grub", "lib/grub2", "lib64/grub", "share/grub2"};
    g_autofree char *tool = image_grub_tool();
    g_autofree char *real = tool ? realpath(tool, NULL) : NULL;
    for (size_t i = 0; real && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *way = g_build_filename(real, "../..", places[i], platform, NULL);
        g_autofree char *directory = g_canonicalize_filename(way, NULL);
        g_autofree char *list = g_build_filename(directory, "moddep.lst", NULL);
        if (g_file_test(list, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&directory);
    }
    g_autofree char *advice = packages_advice(IMAGE_GRUB_PACKAGES);
    fail(err, "GRUB for %s is missing: %s", platform, advice);
    return NULL;
}

bool image_put_grub(const struct image *image, const char *directory, const char *name,
                    const char *format, const char *drivers, const char *prefix, const char *script,
                    struct error *err)
{
    g_autofree char *modules =
        image_grub_directory(g_str_has_prefix(format, "i386-pc") ? "i386-pc" : format, err);
    if (!modules)
        return false;
    g_autofree char *tool = image_grub_tool();
    g_autofree char *line = g_strdup_printf(
        "--output=grub.out --config=early.cfg --format=%s --prefix=%s %s " GRUB_COMMANDS, format,
        prefix, drivers);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, tool, "--directory", modules, NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(GBytes) early = g_bytes_new(script, strlen(script));
    if (!image_put(image->work, "early.cfg", early, err) ||
        !image_run(image->work, IMAGE_GRUB_PACKAGES, (const char *const *)argv, err))
        return false;

    g_autofree char *output = g_build_filename(image->work, "grub.out", NULL);
    g_autoptr(GBytes) grub = input_read(output, err);
    return grub && image_put(directory, name, grub, err);
}
