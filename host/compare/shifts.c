#include "host/compare/shifts.h"

#include <math.h>
#include <string.h>

#include "host/report/rows.h"

#define SURE_ERRORS 3

/* What must agree beside the name and the module, from the most to the least. Edits move lines. */
enum likeness {
    SAME_PLACE,
    SAME_FILE,
    SAME_NAME,
};

struct estimates estimates_of(const struct pair *pair, const uint64_t samples[SIDES])
{
    struct estimates estimates = {0};
    for (enum side side = OLD; side < SIDES; side++) {
        const struct profile *profile = pair->side[side]->profile;
        const double weight = events_per_sample(profile);
        const double error =
            share_error(samples[side], profile->samples) / 100 * (double)profile->samples;
        estimates.events[side] = weight * (double)samples[side];
        estimates.error = hypot(estimates.error, weight * fmax(error, 1));
    }
    return estimates;
}

double estimates_change(const struct estimates *estimates)
{
    return estimates->events[NEW] - estimates->events[OLD];
}

bool estimates_differ(const struct estimates *estimates)
{
    return fabs(estimates_change(estimates)) > SURE_ERRORS * estimates->error;
}

const struct function *shift_function(const struct shift *shift)
{
    return shift->function[NEW] ? shift->function[NEW] : shift->function[OLD];
}

/* A rebuilt program may have another name, and a library another version. */
static char *key_of(const struct function *function, enum likeness likeness)
{
    const struct module *module = function->module;
    const char *version = strstr(module->name, ".so");
    const char *file =
        likeness < SAME_NAME && function->identity.file ? function->identity.file : "";
    return g_strdup_printf(
        "%d%.*s\n%s\n%s\n%d", module->kernel, version ? (int)(version - module->name) : 0,
        module->name, function->identity.name, strrchr(file, '/') ? strrchr(file, '/') + 1 : file,
        likeness == SAME_PLACE ? function->identity.line : 0);
}

static int by_place(const void *left, const void *right)
{
    const struct function_identity *a = &(*(const struct row *const *)left)->function->identity;
    const struct function_identity *b = &(*(const struct row *const *)right)->function->identity;
    const int order = g_strcmp0(a->file, b->file);
    if (order || a->line != b->line)
        return order ? order : a->line - b->line;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* Maps each key to its functions that have no partner yet, in the order of `rows`. */
static GHashTable *group(const GPtrArray *rows, GHashTable *partners, enum likeness likeness)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < rows->len; i++) {
        const struct function *function = ((const struct row *)rows->pdata[i])->function;
        if (g_hash_table_contains(partners, function))
            continue;
        g_autofree char *key = key_of(function, likeness);
        GPtrArray *alike = g_hash_table_lookup(groups, key);
        if (!alike)
            g_hash_table_insert(groups, g_steal_pointer(&key), alike = g_ptr_array_new());
        g_ptr_array_add(alike, (void *)function);
    }
    return groups;
}

/* Namesakes pair up in the order of their places, if each side has as many. */
static void match(struct shifts *shifts, GPtrArray *const rows[SIDES], enum likeness likeness)
{
    g_autoptr(GHashTable) before = group(rows[OLD], shifts->partners[OLD], likeness);
    g_autoptr(GHashTable) after = group(rows[NEW], shifts->partners[NEW], likeness);
    GHashTableIter each;
    g_hash_table_iter_init(&each, before);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        const GPtrArray *olds = value, *news = g_hash_table_lookup(after, key);
        for (guint i = 0; news && news->len == olds->len && i < olds->len; i++) {
            g_hash_table_insert(shifts->partners[OLD], olds->pdata[i], news->pdata[i]);
            g_hash_table_insert(shifts->partners[NEW], news->pdata[i], olds->pdata[i]);
        }
    }
}

static void add_shift(struct shifts *shifts, const struct row *old, const struct row *new)
{
    const struct shift shift = {
        {old->function, new->function},
        estimates_of(shifts->pair, (const uint64_t[]){old->self, new->self}),
        estimates_of(shifts->pair, (const uint64_t[]){old->total, new->total}),
    };
    g_array_append_val(shifts->list, shift);
}

static int largest_first(const void *left, const void *right)
{
    const struct shift *a = left, *b = right;
    double more = fabs(estimates_change(&b->self)) - fabs(estimates_change(&a->self));
    if (more == 0)
        more = fabs(estimates_change(&b->total)) - fabs(estimates_change(&a->total));
    return more != 0 ? (more > 0) - (more < 0)
                     : strcmp(shift_function(a)->name, shift_function(b)->name);
}

struct shifts *shifts_new(const struct pair *pair)
{
    struct shifts *shifts = g_new(struct shifts, 1);
    *shifts = (struct shifts){
        pair,
        pair->side[OLD]->profile->has_callers && pair->side[NEW]->profile->has_callers,
        g_array_new(FALSE, FALSE, sizeof(struct shift)),
        {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
    };
    g_autoptr(GPtrArray) old = rows_new(pair->side[OLD]->profile, BY_FUNCTION);
    g_autoptr(GPtrArray) new = rows_new(pair->side[NEW]->profile, BY_FUNCTION);
    g_ptr_array_sort(old, by_place);
    g_ptr_array_sort(new, by_place);
    /* A whole file's namesakes first, since one may have moved to the line of another. */
    static const enum likeness order[] = {SAME_FILE, SAME_PLACE, SAME_NAME};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        match(shifts, (GPtrArray *const[]){old, new}, order[i]);

    static const struct row none;
    g_autoptr(GHashTable) old_rows = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < old->len; i++) {
        struct row *row = old->pdata[i];
        g_hash_table_insert(old_rows, (void *)row->function, row);
        if (!g_hash_table_contains(shifts->partners[OLD], row->function))
            add_shift(shifts, row, &none);
    }
    for (guint i = 0; i < new->len; i++) {
        const struct row *row = new->pdata[i];
        const void *partner = g_hash_table_lookup(shifts->partners[NEW], row->function);
        add_shift(shifts, partner ? g_hash_table_lookup(old_rows, partner) : &none, row);
    }
    g_array_sort(shifts->list, largest_first);
    return shifts;
}

void shifts_free(struct shifts *shifts)
{
    g_hash_table_unref(shifts->partners[OLD]);
    g_hash_table_unref(shifts->partners[NEW]);
    g_array_unref(shifts->list);
    g_free(shifts);
}
