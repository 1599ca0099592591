#include "host/symbols/module.h"

#include <inttypes.h>

#include "host/symbols/cache.h"
#include "host/symbols/debug_file.h"
#include "host/symbols/lines.h"
#include "host/symbols/names.h"
#include "host/symbols/symtab.h"

struct module_tables {
    struct elf_file *code, *debug;
    GArray *symbols, *stubs, *nameless; /* struct symbol */
    struct lines *lines;
    bool fold_inlined;
    bool stripped; /* only the functions that it exports have names */
    GHashTable *functions;
    GHashTable *locations;    /* by address */
    GHashTable *placeholders; /* locations, by name */
};

static struct span find_text(Elf *elf)
{
    struct span text = {UINT64_MAX, 0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR) {
            text.start = MIN(text.start, header.sh_addr);
            text.end = MAX(text.end, header.sh_addr + header.sh_size);
        }
    }
    return text.end ? text : (struct span){0, UINT64_MAX};
}

static const struct symbol *find_symbol(const struct module_tables *tables, uint64_t address)
{
    const struct symbol *symbol = spans_find(tables->stubs, address);
    if (!symbol)
        symbol = spans_find(tables->symbols, address);
    return symbol ? symbol : spans_find(tables->nameless, address);
}

static void read_tables(struct module *module)
{
    struct module_tables *tables = module->tables;
    Elf *const code = tables->code->elf;
    elf_file_read_dwarf(tables->code);
    if (!elf_section(code, ".debug_info", &(GElf_Shdr){0}) &&
        (tables->debug = debug_file_find(tables->code, module->build_id, module->path)))
        elf_file_read_dwarf(tables->debug);
    const struct elf_file *named = tables->debug ? tables->debug : tables->code;

    tables->lines = lines_new(named->dwarf);
    Elf *const listed = elf_section(code, ".symtab", &(GElf_Shdr){0}) ? code : named->elf;
    tables->stripped = !elf_section(listed, ".symtab", &(GElf_Shdr){0});
    tables->symbols = tables->stripped ? symtab_from_symbols(code, ".dynsym")
                                       : symtab_from_symbols(listed, ".symtab");
    tables->stubs = symtab_from_stubs(code, tables->symbols);
    tables->nameless = symtab_from_unwind_entries(code);
    module->text = find_text(code);
    module->arch = elf_is_arm(code) ? "aarch64" : "x86_64";
    GElf_Ehdr header = {0};
    gelf_getehdr(code, &header);
    const struct symbol *entry = module->kernel ? NULL : find_symbol(tables, header.e_entry);
    module->unwinder = unwinder_new(code, named->dwarf, module->text,
                                    entry ? entry->span : (struct span){0}, elf_is_arm(code));
}

static struct elf_file *find_file(const struct module *module)
{
    g_autofree char *cached = symbols_cache_path(module->build_id, false);
    struct elf_file *file = elf_file_open_same(cached, module->build_id);
    if (!file && (file = elf_file_open_same(module->path, module->build_id)))
        symbols_remember(module->path); /* an upgrade would replace it */
    return file || module->kernel ? file : debug_file_download("executable", module->build_id);
}

static char *why_nameless(const struct module *module)
{
    if (!*module->build_id)
        return g_strdup_printf("the log has no build ID for %s, so addresses stand for names",
                               module->name);
    const bool differs = module->path && g_file_test(module->path, G_FILE_TEST_EXISTS);
    return g_strdup_printf("%s with build ID %s was not found%s, so addresses stand for names: "
                           "give it to `report --executable`",
                           module->name, module->build_id,
                           differs ? " (the file there now differs)" : "");
}

static char *what_it_lacks(const struct module *module)
{
    const struct module_tables *tables = module->tables;
    if (lines_missing_part(tables->lines))
        return g_strdup_printf("%s needs %s, which is gone, so its inlined calls are missing: "
                               "keep its .dwo files, or build without -gsplit-dwarf",
                               module->name, lines_missing_part(tables->lines));
    if (lines_are_known(tables->lines))
        return NULL;
    g_autofree char *package = debug_file_advice(module->build_id, module->path);
    const char *how = package            ? package
                      : tables->stripped ? "give its debug file to `report --executable`"
                                         : "build it with -g";
    if (tables->stripped)
        return g_strdup_printf("%s is stripped, so %s functions go by their addresses: %s",
                               module->name, tables->symbols->len ? "its private" : "its", how);
    return g_strdup_printf("%s has no debug information, so no lines or inlined calls: %s",
                           module->name, how);
}

const char *module_problem(struct module *module)
{
    g_autofree char *problem = module->file ? what_it_lacks(module) : why_nameless(module);
    return problem ? name_plain(problem) : NULL;
}

Elf *module_elf(const struct module *module)
{
    return module->file ? module->tables->code->elf : NULL;
}

struct module *module_open(const struct module_request *request)
{
    struct module *module = g_new0(struct module, 1);
    module->name = name_plain(request->name ? request->name : MODULE_UNKNOWN);
    module->build_id = name_plain(request->build_id);
    module->path = g_intern_string(request->path);
    module->kernel = request->kernel;
    module->tables = g_new0(struct module_tables, 1);
    module->tables->fold_inlined = request->fold_inlined;
    module->tables->functions = functions_new();
    module->tables->placeholders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->tables->locations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (*module->build_id && (module->tables->code = find_file(module))) {
        module->file = module->tables->code->path;
        read_tables(module);
    }
    return module;
}

void module_free(struct module *module)
{
    struct module_tables *tables = module->tables;
    if (module->file) {
        unwinder_free(module->unwinder);
        lines_free(tables->lines);
        g_array_unref(tables->symbols);
        g_array_unref(tables->nameless);
        g_array_unref(tables->stubs);
        elf_file_free(tables->code);
        elf_file_free(tables->debug);
    }
    g_hash_table_unref(tables->functions);
    g_hash_table_unref(tables->locations);
    g_hash_table_unref(tables->placeholders);
    g_free(tables);
    g_free(module);
}

static const char *symbol_name(const struct module *module, const struct symbol *symbol,
                               uint64_t address)
{
    if (symbol && symbol == spans_find(module->tables->stubs, address)) {
        g_autofree char *name =
            g_strconcat(symbol->name ? name_demangled(symbol->name) : "", "@plt", NULL);
        return name_plain(symbol->name ? name : "[plt]");
    }
    if (symbol && symbol->name)
        return name_demangled(symbol->name);
    if (!symbol && module->file && !span_holds(module->text, address))
        return name_plain(MODULE_UNKNOWN);
    g_autofree char *hex = g_strdup_printf("0x%" PRIx64, symbol ? symbol->span.start : address);
    return name_plain(hex);
}

/* The symbol's name is the one that a programmer knows, and DWARF's place is the surer. */
static void name_holder(const struct module *module, const struct symbol *symbol, uint64_t address,
                        struct function_identity *holder)
{
    if (holder->name && !(symbol && symbol->name))
        return;
    holder->name = symbol_name(module, symbol, address);
    if (!holder->line && symbol && symbol->rank) {
        holder->file = symbol->file ? name_plain(symbol->file) : NULL;
        holder->serial = symbol->span.start;
    }
}

static struct location *new_location(struct module *module, const struct source_place *places,
                                     unsigned depth)
{
    struct location *location = g_malloc0(sizeof *location + depth * sizeof(struct frame));
    location->depth = depth;
    for (unsigned i = 0; i < depth; i++)
        location->frames[i] = (struct frame){
            functions_get(module->tables->functions, module, &places[i].function, i + 1 < depth),
            places[i].file,
            places[i].line,
        };
    return location;
}

const struct location *module_locate(struct module *module, uint64_t address)
{
    struct module_tables *tables = module->tables;
    struct location *location = g_hash_table_lookup(tables->locations, GSIZE_TO_POINTER(address));
    if (location)
        return location;

    const struct symbol *symbol = NULL;
    struct source_place places[LINES_MAX_DEPTH] = {0};
    unsigned depth = 1;
    if (module->file) {
        symbol = find_symbol(tables, address);
        depth = lines_find(tables->lines, address, places);
    }
    name_holder(module, symbol, address, &places[depth - 1].function);
    const unsigned folded = tables->fold_inlined ? depth - 1 : 0;
    location = new_location(module, places + folded, depth - folded);
    location->address = address;
    if (symbol)
        location->symbol = symbol->span;
    g_hash_table_insert(tables->locations, GSIZE_TO_POINTER(address), location);
    return location;
}

const struct location *module_placeholder(struct module *module, const char *name)
{
    name = g_intern_string(name);
    struct location *location = g_hash_table_lookup(module->tables->placeholders, name);
    if (!location) {
        location = new_location(module, &(struct source_place){.function.name = name}, 1);
        g_hash_table_insert(module->tables->placeholders, (void *)name, location);
    }
    return location;
}
