#include "user/monitor/record/tables.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "user/monitor/record/rows.h"
#include "user/monitor/record/rules.h"

/* In .eh_frame_hdr: the encoding that linkers give the address of .eh_frame, and where that is. */
#define HEADER_ENCODING   0x1b
#define HEADER_POINTER_AT 4

/* Arm's lazy PLT begins with 32 bytes that push a pair: STP X16, X30, [SP, #-16]! */
#define ARM_RESOLVER_BYTES 32
#define ARM_RESOLVER_PUSH  "\xf0\x7b\xbf\xa9"

#define USUAL_ROWS       10 /* for a function, at most */
#define TRAMPOLINE_BYTES 12 /* with the place after its system call */

struct maker {
    const struct tables_request *request;
    Elf64_Ehdr header;
    struct cfi_section sections[2]; /* .eh_frame, then .debug_frame */
    struct cfi_functions functions; /* with no section: a PLT, which may have no CFI */

    uint64_t start; /* of the table, by the file's own addresses */
    struct rows rows;
};

static struct cfi_cursor part_of_file(const struct maker *maker, uint64_t offset, uint64_t size)
{
    const uint8_t *const bytes = (const uint8_t *)maker->request->file.address;
    struct cfi_cursor file = {bytes, bytes + maker->request->file.size, false};
    cfi_take(&file, offset);
    return cfi_take(&file, size);
}

/* Copies, since a file in an archive is not aligned. */
static bool fetch(const struct maker *maker, uint64_t offset, void *out, size_t size)
{
    const struct cfi_cursor part = part_of_file(maker, offset, size);
    if (!part.spent)
        memcpy(out, part.at, size);
    return !part.spent;
}

static bool fetch_section(const struct maker *maker, size_t index, Elf64_Shdr *section)
{
    return index < maker->header.e_shnum &&
           fetch(maker, maker->header.e_shoff + index * sizeof *section, section, sizeof *section);
}

static bool is_named(struct cfi_cursor name, const char *wanted)
{
    const struct cfi_cursor whole = cfi_take(&name, strlen(wanted) + 1);
    return !whole.spent && !memcmp(whole.at, wanted, strlen(wanted) + 1);
}

static void add_plt(struct maker *maker, const Elf64_Shdr *section, struct cfi_cursor code)
{
    const size_t near = MIN((size_t)(code.end - code.at), 8); /* a BTI may come first */
    const bool resolver = maker->header.e_machine == EM_AARCH64 &&
                          memmem(code.at, near, ARM_RESOLVER_PUSH, strlen(ARM_RESOLVER_PUSH));
    cfi_append(
        &maker->functions,
        (struct cfi_function){.start = section->sh_addr + (resolver ? ARM_RESOLVER_BYTES : 0),
                              .end = section->sh_addr + section->sh_size});
}

static void find_sections(struct maker *maker)
{
    Elf64_Shdr names, section;
    if (!fetch_section(maker, maker->header.e_shstrndx, &names))
        return;
    for (size_t i = 0; fetch_section(maker, i, &section); i++) {
        const struct cfi_cursor name =
            part_of_file(maker, names.sh_offset + section.sh_name, names.sh_size - section.sh_name);
        const struct cfi_cursor data = part_of_file(maker, section.sh_offset, section.sh_size);
        const bool debug = is_named(name, ".debug_frame");
        if (data.spent || section.sh_type == SHT_NOBITS || section.sh_flags & SHF_COMPRESSED)
            continue;
        if (debug || is_named(name, ".eh_frame"))
            maker->sections[debug] =
                (struct cfi_section){data.at, section.sh_size, section.sh_addr, debug};
        else if (is_named(name, ".plt") || is_named(name, ".iplt") || is_named(name, ".plt.sec") ||
                 is_named(name, ".plt.got"))
            add_plt(maker, &section, data);
    }
}

/* For a file without section headers. The two lie in one segment. */
static void find_by_segment(struct maker *maker)
{
    Elf64_Phdr segment;
    for (size_t i = 0; i < maker->header.e_phnum; i++) {
        if (!fetch(maker, maker->header.e_phoff + i * sizeof segment, &segment, sizeof segment) ||
            segment.p_type != PT_GNU_EH_FRAME)
            continue;
        struct cfi_cursor header = part_of_file(maker, segment.p_offset, segment.p_filesz);
        const bool usual = (cfi_number(&header, HEADER_POINTER_AT) >> 8 & 0xff) == HEADER_ENCODING;
        const uint64_t step = HEADER_POINTER_AT + (uint64_t)(int32_t)cfi_number(&header, 4);
        const struct cfi_cursor data = part_of_file(maker, segment.p_offset + step, UINT64_MAX);
        if (usual)
            maker->sections[0] = (struct cfi_section){data.at, (size_t)(data.end - data.at),
                                                      segment.p_vaddr + step, false};
    }
}

/* Addresses are the file's own, and never fall. */
static void add_row(void *context, uint64_t address, const struct abi_unwind_rule *rule)
{
    struct maker *const maker = context;
    rows_add(&maker->rows, (uint32_t)(address - maker->start), rule);
}

static bool hand_over(const struct tables_request *request, struct rows *rows, struct error *err)
{
    struct abi_unwind_table *const table = rows_finish(rows);
    const bool taken =
        table ? request->take(table, err) : fail(err, "no memory is left to make an unwind table");
    free(table);
    return taken;
}

/* Of two at one address, .eh_frame's comes first, and one with no CFI last. */
static int by_start(const void *left, const void *right)
{
    const struct cfi_function *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->section ? a->section->debug : 2) - (b->section ? b->section->debug : 2);
}

static void add_functions(struct maker *maker, const struct rule_machine *machine, uint64_t start,
                          uint64_t end)
{
    static const struct abi_unwind_rule guess = {.kind = ABI_UNWIND_GUESS},
                                        outermost = {.kind = ABI_UNWIND_OUTERMOST};
    struct rule_reader reader = {
        .frames.registers = &machine->registers, .visit = add_row, .context = maker};
    add_row(maker, start, &guess);
    for (size_t i = 0; i < maker->functions.count && maker->rows.table; i++) {
        const struct cfi_function *const function = &maker->functions.at[i];
        if (function->start < start || function->start >= function->end || function->end > end)
            continue;
        /* A compiler gives a `_start` in C the rules of any other function. */
        if (maker->request->is_program && function->start == maker->header.e_entry)
            add_row(maker, function->start, &outermost);
        else if (function->section)
            rules_of_function(&reader, function);
        else
            add_row(maker, function->start, &machine->entered);
        start = function->end;
        /* In its system call, a signal's trampoline stands just past its end. */
        const bool spaced = i + 1 == maker->functions.count || function[1].start > start;
        start += function->section && reader.frames.common.signal && spaced;
        if (start < end)
            add_row(maker, start, &guess);
    }
}

bool tables_make(const struct tables_request *request, struct error *err)
{
    const uint64_t size = request->end - request->start, start = request->start - request->base;
    struct maker maker = {.request = request, .start = start};
    const struct rule_machine *const machine = fetch(&maker, 0, &maker.header, sizeof maker.header)
                                                   ? rule_machine_for(maker.header.e_machine)
                                                   : NULL;
    if (!machine || size > UINT32_MAX || start + size <= start)
        return true;

    find_sections(&maker);
    if (!maker.sections[0].bytes)
        find_by_segment(&maker);
    for (size_t i = 0; i < COUNT(maker.sections); i++)
        if (maker.sections[i].bytes)
            cfi_list(&maker.sections[i], &maker.functions);
    if (maker.functions.count)
        qsort(maker.functions.at, maker.functions.count, sizeof *maker.functions.at, by_start);

    if (!maker.functions.incomplete)
        maker.rows = rows_begin(request->start, size, USUAL_ROWS * maker.functions.count);
    add_functions(&maker, machine, start, start + size);
    free(maker.functions.at);
    if (!hand_over(request, &maker.rows, err))
        return false;
    if (!request->is_program || machine->signal_return.kind != ABI_UNWIND_SIGNAL)
        return true;
    /* A caller is sought 1 below its return address. */
    struct rows trampoline = rows_begin(ABI_SIGNAL_RETURN - 1, 1 + TRAMPOLINE_BYTES, 1);
    rows_add(&trampoline, 0, &machine->signal_return);
    return hand_over(request, &trampoline, err);
}
