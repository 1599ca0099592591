#include "host/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <elfutils/version.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define COMPRESSED_BY_ZSTD 2 /* the gABI's ELFCOMPRESS_ZSTD, which older headers lack */

struct elf_file *elf_file_open(const char *path)
{
    /* The path may come from a log, and opening a FIFO would hang. */
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    elf_version(EV_CURRENT);
    struct elf_file *file = g_new0(struct elf_file, 1);
    file->path = g_intern_string(path);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    file->buffers = g_ptr_array_new_with_free_func(g_free);
    if (elf_kind(file->elf) == ELF_K_ELF)
        return file;
    elf_file_free(file);
    return NULL;
}

struct elf_file *elf_file_open_same(const char *path, const char *build_id)
{
    struct elf_file *file = elf_file_open(path);
    g_autofree char *id = file ? elf_identify(file->elf) : NULL;
    if (g_strcmp0(id, build_id) == 0)
        return file;
    elf_file_free(file);
    return NULL;
}

void elf_file_free(struct elf_file *file)
{
    if (!file)
        return;
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_ptr_array_unref(file->buffers);
    g_free(file);
}

/* libdw undoes zlib itself, but zstd only from elfutils 0.189 on. */
static void undo_zstd(struct elf_file *file, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &packing) ||
        packing.ch_type != COMPRESSED_BY_ZSTD)
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    const size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    g_autofree void *plain = g_try_malloc(packing.ch_size);
    if (!plain || ZSTD_decompress(plain, packing.ch_size, (const char *)data->d_buf + skipped,
                                  data->d_size - skipped) != packing.ch_size)
        return;
    data->d_buf = plain;
    data->d_type = ELF_T_BYTE;
    data->d_size = header.sh_size = packing.ch_size;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
    g_ptr_array_add(file->buffers, g_steal_pointer(&plain));
}

void elf_file_read_dwarf(struct elf_file *file)
{
    if (!_ELFUTILS_PREREQ(0, 189))
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
            undo_zstd(file, section);
    file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    elf_cntl(file->elf, ELF_C_FDREAD);
    close(file->descriptor);
    file->descriptor = -1;
}

uint32_t elf_checksum_of(Elf *elf)
{
    size_t size = 0;
    const void *bytes = elf_rawfile(elf, &size);
    return (uint32_t)crc32_z(0, bytes, size);
}

char *elf_identify(Elf *elf)
{
    const void *note;
    const ssize_t length = dwelf_elf_gnu_build_id(elf, &note);
    if (length <= 0)
        return g_strdup_printf("crc%08x", elf_checksum_of(elf));
    GString *id = g_string_new("");
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(id, "%02x", ((const uint8_t *)note)[i]);
    return g_string_free(id, FALSE);
}

bool elf_is_arm(Elf *elf)
{
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && header.e_machine == EM_AARCH64;
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
            return section;
    return NULL;
}
