#include "host/symbols/lines.h"

#include <dwarf.h>
#include <stdbool.h>

#include "host/symbols/definitions.h"
#include "host/symbols/names.h"
#include "host/symbols/spans.h"

/* libdw's own look-ups need .debug_aranges, which clang omits, and walk a whole unit each time. */
struct lines {
    GArray *units;          /* struct die_span */
    GHashTable *functions;  /* a unit's address in memory -> GArray of struct die_span */
    GHashTable *identities; /* a DIE's address in memory -> struct function_identity */
    const char *missing_part;
};

struct die_span {
    struct span span;
    Dwarf_Die die;
};

static int add_spans(Dwarf_Die *die, void *spans)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        const struct die_span entry = {{start, end}, *die};
        if (start != 0 && start < end) /* the linker moves what it discards to 0 */
            g_array_append_val(spans, entry);
    }
    return DWARF_CB_OK;
}

struct lines *lines_new(Dwarf *dwarf)
{
    struct lines *lines = g_new0(struct lines, 1);
    lines->units = g_array_new(FALSE, FALSE, sizeof(struct die_span));
    lines->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    lines->identities = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        add_spans(&die, lines->units);
    spans_sort(lines->units);
    return lines;
}

void lines_free(struct lines *lines)
{
    g_array_unref(lines->units);
    g_hash_table_unref(lines->functions);
    g_hash_table_unref(lines->identities);
    g_free(lines);
}

const char *lines_missing_part(const struct lines *lines)
{
    return lines->missing_part;
}

bool lines_are_known(const struct lines *lines)
{
    return lines->units->len > 0;
}

/* With -gsplit-dwarf, the executable has only a unit's lines. A .dwo file has the rest. */
static Dwarf_Die whole_unit(struct lines *lines, Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return *unit;
    if (split.addr)
        return split;
    Dwarf_Attribute name;
    if (dwarf_attr(unit, DW_AT_dwo_name, &name) || dwarf_attr(unit, DW_AT_GNU_dwo_name, &name))
        lines->missing_part = name_plain(dwarf_formstring(&name));
    return *unit;
}

static struct die_span *find_function(struct lines *lines, Dwarf_Die *unit, uint64_t address)
{
    GArray *functions = g_hash_table_lookup(lines->functions, unit->addr);
    if (!functions) {
        functions = g_array_new(FALSE, FALSE, sizeof(struct die_span));
        Dwarf_Die whole = whole_unit(lines, unit);
        dwarf_getfuncs(&whole, add_spans, functions, 0);
        spans_sort(functions);
        g_hash_table_insert(lines->functions, unit->addr, functions);
    }
    return spans_find(functions, address);
}

/* Moves `scope` to its child that covers `address`. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) == 1) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static struct function_identity identity_of(struct lines *lines, Dwarf_Die *die)
{
    /* All the inlined calls of a function share its entry. */
    Dwarf_Attribute link;
    Dwarf_Die origin = *die;
    dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &link), &origin);
    struct function_identity *identity = g_hash_table_lookup(lines->identities, origin.addr);
    if (!identity) {
        identity = g_new(struct function_identity, 1);
        *identity = definition_of(&origin);
        g_hash_table_insert(lines->identities, origin.addr, identity);
    }
    return *identity;
}

unsigned lines_find(struct lines *lines, uint64_t address,
                    struct source_place places[LINES_MAX_DEPTH])
{
    places[0] = (struct source_place){0};
    struct die_span *unit = spans_find(lines->units, address);
    if (!unit)
        return 1;
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    if (dwarf_lineno(line, &places[0].line) == 0)
        places[0].file = definition_path(&unit->die, dwarf_linesrc(line, NULL, NULL));

    struct die_span *function = find_function(lines, &unit->die, address);
    if (!function)
        return 1;
    Dwarf_Die calls[LINES_MAX_DEPTH - 1]; /* outermost first */
    unsigned count = 0;
    for (Dwarf_Die scope = function->die; count < G_N_ELEMENTS(calls) && descend(&scope, address);)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            calls[count++] = scope;
    for (unsigned i = 0; i < count; i++) {
        Dwarf_Die *call = &calls[count - 1 - i];
        places[i].function = identity_of(lines, call);
        places[i + 1].file = definition_file(call, DW_AT_call_file);
        places[i + 1].line = definition_number(call, DW_AT_call_line);
    }
    places[count].function = identity_of(lines, &function->die);
    return count + 1;
}
