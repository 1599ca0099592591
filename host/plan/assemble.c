#include "host/plan/assemble.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "host/os/memory_file.h"
#include "host/os/tool.h"
#include "host/plan/command.h"
#include "lib/nanobench/source.h"

#define PLAIN_PUNCTUATION " \t\n,;[]+-*_|"
#define SECTION_PREFIX    ".text."

struct assembly {
    const char *snippet;
    struct source source;
};

/* What one run of the assembler left. */
struct object {
    int file;
    Elf *elf;       /* NULL if the text has errors */
    char *messages; /* NULL if there are none */
};

static void object_clear(struct object *object)
{
    elf_end(object->elf);
    if (object->file > 0)
        close(object->file);
    g_free(object->messages);
}

static bool spawn_assembler(int source, const char *arch, struct object *object, struct error *err)
{
    g_autofree char *program = tool_name(arch, "as");
    g_autofree char *input = g_strdup_printf("/proc/self/fd/%d", source);
    g_autofree char *output = g_strdup_printf("/proc/self/fd/%d", object->file);
    const char *argv[] = {program, "-o", output, input, NULL};
    struct error why;
    const bool assembled =
        tool_run(&(struct tool){.argv = argv, .messages = &object->messages}, &why);
    if (!object->messages)
        return fail(err, "%s: install binutils for %s", why.text, arch);
    if (!*object->messages)
        g_clear_pointer(&object->messages, g_free);
    elf_version(EV_CURRENT);
    object->elf = assembled ? elf_begin(object->file, ELF_C_READ, NULL) : NULL;
    return true;
}

/* False only if it could not run. Nothing touches the disk. */
static bool run_assembler(const char *text, const char *arch, struct object *object,
                          struct error *err)
{
    const int source = memory_file(text, strlen(text), err);
    object->file = memory_file("", 0, err);
    const bool ran = source >= 0 && object->file >= 0 && spawn_assembler(source, arch, object, err);
    close(source);
    return ran;
}

static const char *describe_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    *header = (GElf_Shdr){0};
    gelf_getshdr(section, header);
    const char *name = elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

static GBytes *section_bytes(Elf_Scn *section)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    return g_bytes_new(data ? data->d_buf : NULL, data ? data->d_size : 0);
}

/* The assembler's first "FILE:LINE: KIND: TEXT" of this kind, as a sentence about the snippet. */
static bool find_message(const struct assembly *assembly, const char *messages, const char *kind,
                         struct error *sentence)
{
    if (!messages)
        return false;
    g_autofree char *pattern = g_strdup_printf("^[^:\\n]*:(?:(\\d+):)? (?:%s): (.*)$", kind);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, messages, 0, &match))
        return false;
    g_autofree char *number = g_match_info_fetch(match, 1), *text = g_match_info_fetch(match, 2);
    uint64_t line = g_ascii_strtoull(number, NULL, 10);
    fail(sentence, "%.400s", text);
    if (line > 1 && line <= assembly->source.line_count)
        source_point(assembly->snippet, assembly->source.lines[line - 1], sentence);
    return true;
}

/* A mistyped register assembles as a symbol, which only a linker would miss. */
static void fail_relocation(const struct assembly *assembly, Elf *elf, Elf_Scn *section,
                            const GElf_Shdr *header, struct error *err)
{
    Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
    GElf_Shdr table = {0};
    GElf_Rela relocation = {0};
    GElf_Sym symbol = {0};
    gelf_getshdr(symbols, &table);
    gelf_getrela(elf_getdata(section, NULL), 0, &relocation);
    gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol);
    const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
    if (symbol.st_shndx != SHN_UNDEF || !name || !*name) {
        fail(err, "a snippet is copied, so it can reach only its own local labels, and only "
                  "relative to the instruction pointer");
        return;
    }

    fail(err, "'%.400s' is neither a register nor a label of this code", name);
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.])%s(?![\\w.])", quoted);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (regex && g_regex_match(regex, assembly->snippet, 0, &match) &&
        g_match_info_fetch_pos(match, 0, &start, NULL))
        source_point(assembly->snippet, (struct place){(size_t)start, strlen(name)}, err);
}

static GBytes *take_code(const struct assembly *assembly, Elf *elf, struct error *err)
{
    Elf_Scn *code = NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = describe_section(elf, section, &header);
        if (header.sh_type == SHT_RELA) {
            fail_relocation(assembly, elf, section, &header, err);
            return NULL;
        }
        if (!strcmp(name, ".text")) {
            code = section;
        } else if (header.sh_size && header.sh_flags & SHF_ALLOC && header.sh_type != SHT_NOTE) {
            fail(err, "only .text is measured, and this code has bytes in %s", name);
            return NULL;
        }
    }
    return section_bytes(code);
}

GBytes *assemble_snippet(const char *snippet, const char *label, const struct nanobench_arch *arch,
                         struct error *err)
{
    struct assembly assembly = {.snippet = snippet};
    struct object object = {0};
    GBytes *code = NULL;
    if (source_expand(&assembly.source, snippet, arch, err) &&
        run_assembler(assembly.source.text, arch->name, &object, err)) {
        struct error warning;
        if (find_message(&assembly, object.messages, "Warning", &warning))
            complain("warning: %s: %s", label, warning.text);
        if (object.elf)
            code = take_code(&assembly, object.elf, err);
        else if (!find_message(&assembly, object.messages, "Error|Fatal error", err))
            fail(err, "the assembler failed: %s",
                 object.messages ? object.messages : "it was killed");
    }
    if (!code)
        fail_within(err, "%s", label);
    object_clear(&object);
    source_free(&assembly.source);
    return code;
}

bool snippet_is_plain(const char *snippet)
{
    while (g_ascii_isalnum(*snippet) || (*snippet && strchr(PLAIN_PUNCTUATION, *snippet)))
        snippet++;
    return !*snippet;
}

/* Each has a section, and they stay in order. */
static GPtrArray *take_sections(Elf *elf, size_t count)
{
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (g_str_has_prefix(describe_section(elf, section, &header), SECTION_PREFIX))
            g_ptr_array_add(codes, section_bytes(section));
        if (header.sh_type == SHT_RELA)
            return NULL;
    }
    return codes->len == count ? g_steal_pointer(&codes) : NULL;
}

GPtrArray *assemble_together(const GPtrArray *snippets, const struct nanobench_arch *arch)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct error unused;
    bool ok = true;
    for (guint i = 0; ok && i < snippets->len; i++) {
        struct source source;
        ok = source_expand(&source, snippets->pdata[i], arch, &unused);
        g_string_append_printf(text, ".section " SECTION_PREFIX "%u\n%s", i, source.text);
        source_free(&source);
    }
    struct object object = {0};
    ok = ok && run_assembler(text->str, arch->name, &object, &unused) && !object.messages;
    GPtrArray *codes = ok && object.elf ? take_sections(object.elf, snippets->len) : NULL;
    object_clear(&object);
    return codes;
}
