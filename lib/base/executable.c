#include "lib/base/executable.h"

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

static bool is_note(struct image notes, uint64_t at, const Elf64_Nhdr *note, const char *name,
                    uint32_t type)
{
    return note->n_type == type && note->n_namesz == strlen(name) + 1 &&
           !memcmp(notes.bytes + at + sizeof *note, name, note->n_namesz);
}

static void read_notes(struct image notes, uint64_t align, struct executable *executable)
{
    Elf64_Nhdr note;
    for (uint64_t at = 0; fetch(notes, at, &note, sizeof note);) {
        const uint64_t value = round_up(at + sizeof note + note.n_namesz, align);
        if (!holds(notes, value, note.n_descsz))
            return;
        if (is_note(notes, at, &note, "GNU", NT_GNU_BUILD_ID) && !executable->build_id[0] &&
            note.n_descsz <= sizeof executable->build_id / 2)
            for (size_t i = 0; i < note.n_descsz; i++)
                sprintf(executable->build_id + 2 * i, "%02x", notes.bytes[value + i]);
        executable->has_library |=
            is_note(notes, at, &note, EXECUTABLE_NOTE_NAME, EXECUTABLE_NOTE_LIBRARY);
        at = round_up(value + note.n_descsz, align);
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
        return fail(err, "it is built for %s: build it with %s-linux-gnu-gcc",
                    executable->arch                          ? executable->arch
                    : header->e_ident[EI_CLASS] == ELFCLASS32 ? "a 32-bit architecture"
                                                              : "another architecture",
                    arch ? arch : machines[0].arch);
    return header->e_type == ET_EXEC || header->e_type == ET_DYN ||
           fail(err, "it is an object file: link it into a program");
}

bool executable_segment(const void *bytes, size_t size, size_t index, Elf64_Phdr *segment)
{
    const struct image image = {bytes, size};
    Elf64_Ehdr header;
    return fetch(image, 0, &header, sizeof header) && index < header.e_phnum &&
           header.e_phentsize == sizeof *segment && header.e_phoff <= size &&
           fetch(image, header.e_phoff + index * sizeof *segment, segment, sizeof *segment);
}

bool executable_identify(const void *bytes, size_t size, const char *arch,
                         struct executable *executable, struct error *err)
{
    struct image image = {bytes, size};
    *executable = (struct executable){0};
    Elf64_Ehdr header;
    if (!fetch(image, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return fail(err, "it is not an ELF executable: the baremeter tool also takes a script that "
                         "begins with #!, or a .c, .cc or .S file");
    if (!inspect_header(&header, arch, executable, err))
        return false;

    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!executable_segment(bytes, size, i, &segment) ||
            (segment.p_filesz && !holds(image, segment.p_offset, segment.p_filesz)))
            return fail(err, "it is cut short or damaged: build it again");
        if (!segment.p_filesz)
            continue;
        const struct image part = {image.bytes + segment.p_offset, segment.p_filesz};
        if (segment.p_type == PT_INTERP && part.bytes[part.size - 1])
            return fail(err, "the path of its dynamic loader is damaged: build it again");
        if (segment.p_type == PT_INTERP)
            executable->interpreter = (const char *)part.bytes;
        if (segment.p_type == PT_NOTE)
            read_notes(part, segment.p_align == 8 ? 8 : 4, executable);
    }
    if (!executable->build_id[0])
        sprintf(executable->build_id, "crc%08lx", crc32_z(0, bytes, size));
    return true;
}

bool executable_inspect(const void *bytes, size_t size, const char *arch,
                        struct executable *executable, struct error *err)
{
    Elf64_Ehdr header;
    if (!executable_identify(bytes, size, arch, executable, err))
        return false;
    memcpy(&header, bytes, sizeof header);
    return header.e_entry || fail(err, "it is a library: give the program that uses it");
}

/* A segment of this type, or nothing. Of PT_LOAD, it is the part from `address` on. */
static struct image contents_at(struct image image, uint32_t type, uint64_t address)
{
    Elf64_Phdr segment;
    for (size_t i = 0; executable_segment(image.bytes, image.size, i, &segment); i++) {
        const uint64_t skip = type == PT_LOAD ? address - segment.p_vaddr : 0;
        if (segment.p_type == type && skip < segment.p_filesz &&
            holds(image, segment.p_offset, segment.p_filesz))
            return (struct image){image.bytes + segment.p_offset + skip, segment.p_filesz - skip};
    }
    return (struct image){0};
}

const char **executable_dynamic_texts(const void *bytes, size_t size, int64_t tag)
{
    const struct image image = {bytes, size}, entries = contents_at(image, PT_DYNAMIC, 0);
    struct image names = {0};
    Elf64_Dyn entry;
    for (uint64_t at = 0; !names.size && fetch(entries, at, &entry, sizeof entry) && entry.d_tag;
         at += sizeof entry)
        if (entry.d_tag == DT_STRTAB)
            names = contents_at(image, PT_LOAD, entry.d_un.d_ptr);

    const char **texts = NULL;
    size_t count = 0;
    for (uint64_t at = 0; fetch(entries, at, &entry, sizeof entry) && entry.d_tag;
         at += sizeof entry) {
        const uint64_t name = entry.d_un.d_val;
        if (entry.d_tag == tag && name < names.size &&
            memchr(names.bytes + name, 0, names.size - name))
            APPEND(texts, count) = (const char *)names.bytes + name;
    }
    APPEND(texts, count) = NULL;
    return texts;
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
