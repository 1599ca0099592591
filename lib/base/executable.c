#include "lib/base/executable.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "lib/base/alloc.h"

struct image {
    const uint8_t *bytes;
    size_t size;
};

static bool holds(struct image image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset;
}

/* Copies, since a file in an archive is not aligned. */
static bool fetch(struct image image, uint64_t offset, void *out, size_t size)
{
    if (!holds(image, offset, size))
        return false;
    memcpy(out, image.bytes + offset, size);
    return true;
}

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static void find_build_id(struct image notes, uint64_t align, struct executable *executable)
{
    Elf64_Nhdr note;
    for (uint64_t at = 0; fetch(notes, at, &note, sizeof note);) {
        uint64_t name = at + sizeof note, id = round_up(name + note.n_namesz, align);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            holds(notes, id, note.n_descsz) && !memcmp(notes.bytes + name, "GNU", sizeof "GNU") &&
            note.n_descsz <= sizeof executable->build_id / 2) {
            for (size_t i = 0; i < note.n_descsz; i++)
                sprintf(executable->build_id + 2 * i, "%02x", notes.bytes[id + i]);
            return;
        }
        at = round_up(id + note.n_descsz, align);
    }
}

static const struct {
    uint16_t machine;
    const char *arch;
} machines[] = {{EM_X86_64, "x86_64"}, {EM_AARCH64, "aarch64"}};

static const char *arch_of(const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return NULL;
    for (size_t i = 0; i < COUNT(machines); i++)
        if (machines[i].machine == header->e_machine)
            return machines[i].arch;
    return NULL;
}

static bool inspect_header(const Elf64_Ehdr *header, const char *arch,
                           struct executable *executable, struct error *err)
{
    executable->arch = arch_of(header);
    if (!executable->arch || (arch && strcmp(arch, executable->arch) != 0))
        return fail(err, "it is built for %s: build it with %s-linux-gnu-gcc -static",
                    executable->arch                          ? executable->arch
                    : header->e_ident[EI_CLASS] == ELFCLASS32 ? "a 32-bit architecture"
                                                              : "another architecture",
                    arch ? arch : machines[0].arch);
    if ((header->e_type != ET_EXEC && header->e_type != ET_DYN) || !header->e_entry)
        return fail(err, "it is an object file or a library: link a program with -static");
    return true;
}

bool executable_inspect(const void *bytes, size_t size, const char *arch,
                        struct executable *executable, struct error *err)
{
    struct image image = {bytes, size};
    *executable = (struct executable){0};
    Elf64_Ehdr header;
    if (!fetch(image, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return fail(err, "it is not an ELF executable: give the output of gcc -static, or let the "
                         "baremeter tool compile a .c, .cc or .S file");
    if (!inspect_header(&header, arch, executable, err))
        return false;

    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!fetch(image, header.e_phoff + i * sizeof segment, &segment, sizeof segment) ||
            (segment.p_filesz && !holds(image, segment.p_offset, segment.p_filesz)))
            return fail(err, "it is cut short or damaged: build it again");
        if (segment.p_type == PT_INTERP)
            return fail(err, "it is dynamically linked: link it with -static or -static-pie");
        if (segment.p_type == PT_NOTE && segment.p_filesz && !executable->build_id[0])
            find_build_id((struct image){image.bytes + segment.p_offset, segment.p_filesz},
                          segment.p_align == 8 ? 8 : 4, executable);
    }
    if (!executable->build_id[0])
        sprintf(executable->build_id, "crc%08lx", crc32_z(0, bytes, size));
    return true;
}

static bool fetch_section(struct image image, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return fetch(image, 0, &header, sizeof header) && index < header.e_shnum &&
           fetch(image, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

void executable_functions(const void *bytes, size_t size,
                          void (*visit)(void *context, const char *name, uint64_t start,
                                        uint64_t length),
                          void *context)
{
    struct image image = {bytes, size};
    Elf64_Shdr table = {0}, names;
    for (size_t i = 0; table.sh_type != SHT_SYMTAB; i++)
        if (!fetch_section(image, i, &table))
            return;
    if (!fetch_section(image, table.sh_link, &names) || !names.sh_size ||
        !holds(image, names.sh_offset, names.sh_size) ||
        image.bytes[names.sh_offset + names.sh_size - 1])
        return;

    Elf64_Sym symbol;
    for (uint64_t at = 0;
         at < table.sh_size && fetch(image, table.sh_offset + at, &symbol, sizeof symbol);
         at += sizeof symbol)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_name < names.sh_size)
            visit(context, (const char *)image.bytes + names.sh_offset + symbol.st_name,
                  symbol.st_value, symbol.st_size);
}
