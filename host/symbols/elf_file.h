/* ELF files on this computer, mapped into memory. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct elf_file {
    const char *path; /* interned */
    Elf *elf;
    Dwarf *dwarf;       /* after elf_file_read_dwarf(), if it has any */
    int descriptor;     /* until then; libdw finds related files through it */
    GPtrArray *buffers; /* of sections that were decompressed here */
};

/* NULL unless `path` is a regular ELF file. `path` may be NULL. */
struct elf_file *elf_file_open(const char *path);
/* Likewise, and NULL unless it has this ID. */
struct elf_file *elf_file_open_same(const char *path, const char *build_id);
void elf_file_free(struct elf_file *file); /* it may be NULL */

/* Call it once for each file that stays open. */
void elf_file_read_dwarf(struct elf_file *file);

/* The ID that a log has for it: its build ID, or else "crc" and its checksum. Free with g_free. */
char *elf_identify(Elf *elf);
uint32_t elf_checksum_of(Elf *elf);

bool elf_is_arm(Elf *elf);

/* NULL if it has no such section. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
