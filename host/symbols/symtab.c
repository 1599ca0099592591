#include "host/symbols/symtab.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>
#include <string.h>

#include "host/symbols/elf_file.h"

#define RANK_SIZED       0x100u
#define STUB_BYTES       16
#define SHORT_STUB_BYTES 8
#define JUMP             "\xff\x25" /* jmp *SLOT(%rip) */

/* Prefers the name that a programmer would write: malloc to __libc_malloc. */
static unsigned rank(const GElf_Sym *symbol, const char *name)
{
    const unsigned underscores = (unsigned)MIN(strspn(name, "_"), 3);
    return (symbol->st_size ? RANK_SIZED : 0) + 2 * (3 - underscores) +
           (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static void add_if_code(GArray *symbols, Elf *elf, const GElf_Sym *symbol, const char *name,
                        const char *file)
{
    const int type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr section;
    /* Names with '$' first mark Arm's runs of code and data. */
    if (!name || !*name || (*name == '$' && type == STT_NOTYPE) ||
        (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR))
        return;
    /* An assembler's label has no size, and runs to the next symbol or its section's end. */
    const uint64_t end =
        symbol->st_size ? symbol->st_value + symbol->st_size : section.sh_addr + section.sh_size;
    const struct symbol entry = {{symbol->st_value, end}, name, file, rank(symbol, name)};
    g_array_append_val(symbols, entry);
}

static bool is_inside(const struct symbol *symbol, const struct symbol *function)
{
    return function->rank >= RANK_SIZED && symbol->span.start < function->span.end &&
           (symbol->rank < RANK_SIZED || symbol->span.end <= function->span.end);
}

/* Keeps one name an address, and drops the labels inside functions. */
static void drop_aliases(GArray *symbols)
{
    struct symbol *const all = (struct symbol *)symbols->data;
    guint kept = 0;
    for (guint i = 0; i < symbols->len; i++) {
        struct symbol *last = kept ? &all[kept - 1] : NULL;
        if (last && all[i].span.start == last->span.start) {
            if (all[i].rank > last->rank)
                *last = all[i];
        } else if (!last || !is_inside(&all[i], last)) {
            if (last)
                last->span.end = MIN(last->span.end, all[i].span.start);
            all[kept++] = all[i];
        }
    }
    g_array_set_size(symbols, kept);
}

GArray *symtab_from_symbols(Elf *elf, const char *section)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    GElf_Shdr header = {0};
    Elf_Data *data = elf_getdata(elf_section(elf, section, &header), NULL);
    const char *file = NULL; /* its local symbols follow it */
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = name && *name ? name : NULL;
        add_if_code(symbols, elf, &symbol, name,
                    GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : NULL);
    }
    spans_sort(symbols);
    drop_aliases(symbols);
    return symbols;
}

/* Maps each slot that is filled at run time to its symbol's name, or to that of its resolver. */
static void add_slots(GHashTable *slots, Elf *elf, const char *section, GArray *symbols)
{
    GElf_Shdr header = {0}, names = {0};
    Elf_Data *relocations = elf_getdata(elf_section(elf, section, &header), NULL);
    Elf_Data *targets = elf_getdata(elf_section(elf, ".dynsym", &names), NULL);
    GElf_Rela slot;
    GElf_Sym target;
    for (int i = 0; gelf_getrela(relocations, i, &slot); i++) {
        const uint64_t type = GELF_R_TYPE(slot.r_info), number = GELF_R_SYM(slot.r_info);
        const struct symbol *resolver = type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE
                                            ? spans_find(symbols, (uint64_t)slot.r_addend)
                                            : NULL;
        if (resolver || (number && gelf_getsym(targets, (int)number, &target)))
            g_hash_table_insert(slots, GSIZE_TO_POINTER(slot.r_offset),
                                resolver ? (void *)resolver->name
                                         : elf_strptr(elf, names.sh_link, target.st_name));
    }
}

/* The slot that a stub jumps through, or 0: by JUMP, or by `adrp x16` and `ldr`. */
static uint64_t slot_of(const uint8_t *code, size_t size, uint64_t address, bool arm)
{
    int32_t words[2];
    for (size_t at = 0; arm && at + sizeof words <= size; at += sizeof *words) {
        memcpy(words, code + at, sizeof words);
        const uint32_t adrp = (uint32_t)words[0];
        const int64_t pages = (int32_t)(adrp << 8 & 0xffffe000) / 0x800 + (int32_t)(adrp >> 29 & 3);
        if ((adrp & 0x9f00001f) == 0x90000010)
            return ((address + at) / 4096 + (uint64_t)pages) * 4096 +
                   (uint64_t)(words[1] >> 10 & 0xfff) * 8;
    }
    const uint8_t *jump = arm ? NULL : memmem(code, size - sizeof *words, JUMP, 2);
    if (!jump)
        return 0;
    memcpy(words, jump + 2, sizeof *words);
    return address + (uint64_t)(jump + 2 + sizeof *words - code + words[0]);
}

GArray *symtab_from_stubs(Elf *elf, GArray *functions)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    add_slots(slots, elf, ".rela.plt", functions);
    add_slots(slots, elf, ".rela.dyn", functions);
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        GElf_Shdr header = {0};
        const Elf_Data *code = elf_getdata(elf_section(elf, sections[i], &header), NULL);
        if (!code || !code->d_buf || code->d_size < SHORT_STUB_BYTES)
            continue;
        /* Only where no stub binds lazily does the first begin with its jump. */
        const size_t size = memcmp(code->d_buf, JUMP, 2) == 0 ? SHORT_STUB_BYTES : STUB_BYTES;
        for (size_t at = 0; at + size <= code->d_size; at += size) {
            const uint64_t start = header.sh_addr + at;
            const uint64_t slot =
                slot_of((const uint8_t *)code->d_buf + at, size, start, elf_is_arm(elf));
            const struct symbol stub = {.span = {start, start + size},
                                        .name = g_hash_table_lookup(slots, GSIZE_TO_POINTER(slot))};
            g_array_append_val(symbols, stub);
        }
    }
    spans_sort(symbols);
    return symbols;
}

/* Compilers code an entry's start as 32 bits from its own place, and say so last in the CIE. */
static bool is_relative(const Dwarf_CIE *cie)
{
    return strchr(cie->augmentation, 'R') && cie->augmentation_data_size &&
           cie->augmentation_data[cie->augmentation_data_size - 1] ==
               (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

GArray *symtab_from_unwind_entries(Elf *elf)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    GElf_Shdr header = {0};
    Elf_Data *data = elf_getdata(elf_section(elf, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return symbols;

    const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
    Dwarf_CFI_Entry entry, common;
    Dwarf_Off next, unused;
    for (Dwarf_Off at = 0; dwarf_next_cfi(ident, data, true, at, &next, &entry) == 0; at = next) {
        int32_t range[2]; /* start, then length */
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end < entry.fde.start + sizeof range ||
            dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common) || !is_relative(&common.cie))
            continue;
        memcpy(range, entry.fde.start, sizeof range);
        const uint64_t start =
            header.sh_addr + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf + range[0]);
        const struct symbol symbol = {.span = {start, start + (uint32_t)range[1]}};
        g_array_append_val(symbols, symbol);
    }
    spans_sort(symbols);
    return symbols;
}
