/* Builds GRUB from the files of this host's. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "host/image/writer.h"
#include "host/os/input.h"
#include "host/plan/packages.h"

#define GRUB_COMMANDS "normal multiboot2 search test echo ls reboot"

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

/*
 * To start a Multiboot kernel, this module writes to its own code. GRUB 2.14 has strict firmware
 * make each section read-only unless its flags say otherwise, and then faults there.
 */
static bool put_writable_relocator(const char *modules, const char *work, struct error *err)
{
    g_autofree char *path = g_build_filename(modules, "relocator.mod", NULL);
    GBytes *original = input_read(path, err);
    if (!original)
        return false;
    size_t size;
    char *bytes = g_bytes_unref_to_data(original, &size);
    g_autoptr(GBytes) module = g_bytes_new_take(bytes, size);
    const Elf64_Ehdr *header = (const void *)bytes;
    if (size < sizeof *header || header->e_shoff > size ||
        header->e_shnum > (size - header->e_shoff) / sizeof(Elf64_Shdr))
        return fail(err, "%s is damaged", path);
    Elf64_Shdr *sections = (void *)(bytes + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_flags & SHF_EXECINSTR)
            sections[i].sh_flags |= SHF_WRITE;
    return image_put(work, "relocator.mod", module, err);
}

bool image_put_grub(const struct image *image, const char *directory, const char *name,
                    const char *format, const char *drivers, const char *prefix, const char *script,
                    struct error *err)
{
    const bool uefi = g_str_has_suffix(format, "-efi");
    g_autofree char *modules = image_grub_directory(uefi ? format : "i386-pc", err);
    if (!modules || (uefi && !put_writable_relocator(modules, image->work, err)))
        return false;
    g_autofree char *tool = image_grub_tool();
    g_autofree char *line = g_strdup_printf(
        "--output=grub.out --config=early.cfg --format=%s --prefix=%s %s%s " GRUB_COMMANDS, format,
        prefix, uefi ? "./relocator.mod " : "", drivers);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, tool, "--directory", modules, NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(GBytes) early = g_bytes_new(script, strlen(script));
    g_autofree char *output = g_build_filename(image->work, "grub.out", NULL);
    return image_put(image->work, "early.cfg", early, err) &&
           image_run(image->work, IMAGE_GRUB_PACKAGES, (const char *const *)argv, err) &&
           image_put_copy(directory, name, output, err);
}
