/* The files that a stick and a PXE directory share. */
#include <inttypes.h>
#include <string.h>

#include "host/image/writer.h"
#include "host/os/embed.h"

EMBED(grub_menu, "boot/grub.cfg");
extern const char grub_menu[];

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
