#include "host/symbols/definitions.h"

#include <dwarf.h>
#include <string.h>

#include "host/symbols/names.h"

#define MOST_LINKS 16 /* a damaged file may link its entries in a circle */

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

int definition_number(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &number);
    return (int)number;
}

const char *definition_path(Dwarf_Die *unit, const char *file)
{
    const char *directory = string_of(unit, DW_AT_comp_dir);
    if (!file)
        return NULL;
    if (directory && g_path_is_absolute(directory)) {
        g_autofree char *path = g_canonicalize_filename(file, directory);
        return name_plain(path);
    }
    return name_plain(g_str_has_prefix(file, "./") ? file + 2 : file);
}

const char *definition_file(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return definition_path(&unit, dwarf_filesrc(files, number, NULL, NULL));
}

/* The entry that stands inside the function's namespace or class. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int i = 0; i < MOST_LINKS && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                                       dwarf_attr(&die, DW_AT_specification, &link));
         i++)
        dwarf_formref_die(&link, &die);
    return die;
}

/* Moves `scope` to its child that is or holds `target`. Entries lie in the order of a walk. */
static bool step_toward(Dwarf_Die *scope, const Dwarf_Die *target)
{
    Dwarf_Die child, next;
    if (dwarf_child(scope, &child) != 0 || child.addr > target->addr)
        return false;
    while (dwarf_siblingof(&child, &next) == 0 && next.addr <= target->addr)
        child = next;
    *scope = child;
    return true;
}

static const char *scope_name(Dwarf_Die *scope, bool is_call_operator)
{
    const int tag = dwarf_tag(scope);
    const char *name = string_of(scope, DW_AT_name);
    if (tag == DW_TAG_namespace)
        return name ? name : "(anonymous namespace)";
    if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
        return name ? name : is_call_operator ? "{lambda}" : "{unnamed type}";
    return tag == DW_TAG_subprogram ? name : NULL;
}

/* GCC gives no mangled name to a C++ function that only its own file can call. */
static void name_by_scopes(Dwarf_Die *die, const char *name, struct function_identity *identity)
{
    Dwarf_Die declared = declaration_of(*die), scope;
    g_autoptr(GString) whole = g_string_new("");
    const bool needs_place = !identity->line; /* as a lambda's operator() does */
    for (bool more = dwarf_diecu(&declared, &scope, NULL, NULL);
         more && step_toward(&scope, &declared) && scope.addr != declared.addr;) {
        const char *part = scope_name(&scope, g_str_has_prefix(name, "operator()"));
        if (part)
            g_string_append_printf(whole, "%s::", part);
        if (needs_place && definition_number(&scope, DW_AT_decl_line)) {
            identity->file = definition_file(&scope, DW_AT_decl_file);
            identity->line = definition_number(&scope, DW_AT_decl_line);
        }
    }
    identity->name = name_plain(g_string_append(whole, name)->str);
    /* Lambdas read alike, and so do the templates that are made for them. */
    if (strstr(whole->str, "{lambda}") || strstr(whole->str, "<lambda("))
        identity->serial = dwarf_dieoffset(&declared);
}

struct function_identity definition_of(Dwarf_Die *die)
{
    struct function_identity identity = {
        .file = definition_file(die, DW_AT_decl_file),
        .line = definition_number(die, DW_AT_decl_line),
    };
    /* Where a build hid its directory, each unit reaches one header by a way of its own. */
    if (identity.file && !g_path_is_absolute(identity.file)) {
        g_autofree char *path = g_canonicalize_filename(identity.file, "/");
        identity.file = name_plain(path + 1);
    }
    const char *mangled = string_of(die, DW_AT_linkage_name), *name = string_of(die, DW_AT_name);
    if (mangled || !name)
        identity.name = name_demangled(mangled ? mangled : "[unknown]");
    else
        name_by_scopes(die, name, &identity);
    return identity;
}
