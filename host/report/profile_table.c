#include "host/report/profile_table.h"

#include <inttypes.h>

/* One function, line, task or CPU, with its row in each event's profile. */
struct joined {
    const struct row *any;
    double largest; /* its share, in the profile where that is largest */
    guint place;    /* as first met */
    struct row of_event[];
};

static guint hash_row(const void *key)
{
    const struct row *row = key;
    return g_direct_hash(row->function) ^ g_direct_hash(row->name);
}

static gboolean same_row(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->function == b->function && a->name == b->name;
}

static int largest_first(const void *left, const void *right)
{
    const struct joined *a = *(struct joined *const *)left, *b = *(struct joined *const *)right;
    if (a->largest != b->largest)
        return a->largest < b->largest ? 1 : -1;
    return a->place < b->place ? -1 : 1;
}

static GPtrArray *join(const GPtrArray *events, enum grouping by)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_row, same_row);
    for (guint i = 0; i < events->len; i++) {
        const struct profile *profile = events->pdata[i];
        g_autoptr(GPtrArray) rows = rows_new(profile, by);
        for (guint j = 0; j < rows->len; j++) {
            const struct row *row = rows->pdata[j];
            struct joined *joined = g_hash_table_lookup(known, row);
            if (!joined) {
                joined = g_malloc0(sizeof *joined + events->len * sizeof *row);
                *joined = (struct joined){.any = &joined->of_event[i], .place = all->len};
                g_ptr_array_add(all, joined);
            }
            joined->of_event[i] = *row;
            joined->largest = MAX(joined->largest, share_percent(row->self, profile->samples));
            g_hash_table_insert(known, (void *)joined->any, joined);
        }
    }
    g_ptr_array_sort(all, largest_first);
    return all;
}

/* With several events, their shares alone fill a terminal. */
static void add_share_columns(struct table *table, const char *heading, bool essential, bool alone)
{
    table_column(table, heading, ALIGN_RIGHT);
    table_may_drop(table, essential ? 0 : 2);
    table_column(table, "error", ALIGN_RIGHT);
    table_may_drop(table, alone ? 0 : essential ? 1 : 3);
    table_column(table, "samples", ALIGN_RIGHT);
    table_may_drop(table, 4);
}

static void add_share(struct table *table, uint64_t samples, uint64_t all, bool at_least)
{
    table_cell(table, "%s%.2f%%", at_least ? "≥" : "", share_percent(samples, all));
    table_bar(table, share_percent(samples, all));
    table_cell(table, "±%.2f", share_error(samples, all));
    table_cell(table, "%" PRIu64, samples);
}

void table_name_column(struct table *table, const char *heading)
{
    table_column(table, heading, ALIGN_LEFT);
    table_may_shorten(table);
}

void table_function_cell(struct table *table, const struct function *function, unsigned depth)
{
    table_cell(table, "%*s%s%s", 2 * depth, "", function->name,
               function->always_inlined ? " (inlined)" : "");
}

static void add_names(struct table *table, const struct row *row, enum grouping by)
{
    table_cell(table, "%s", row->function ? row->function->module->name : "");
    if (row->function && by == BY_FUNCTION)
        table_function_cell(table, row->function, 0);
    else
        table_cell(table, "%s", row->name);
    table_cell(table, "%s", row->function && by == BY_LINE ? row->function->name : "");
}

struct table *profile_table(const struct profile *profile, const struct report_options *options,
                            unsigned *hidden)
{
    const bool alone = !profile->first_event->next_event;
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (struct profile *event = profile->first_event; event; event = event->next_event)
        if (event->samples)
            g_ptr_array_insert(events, event == profile ? 0 : -1, event);
    bool totals = false;
    for (guint i = 0; i < events->len; i++)
        totals |= ((const struct profile *)events->pdata[i])->has_callers;
    totals &= options->by == BY_FUNCTION || options->by == BY_LINE;

    struct table *table = table_new();
    for (guint i = 0; i < events->len; i++) {
        const struct profile *event = events->pdata[i];
        add_share_columns(table, alone ? "self" : event->event, true, alone);
        if (totals)
            add_share_columns(table, "total", alone, alone);
    }
    table_name_column(table, "module");
    table_may_drop(table, options->by == BY_LINE ? 4 : 0);
    table_name_column(table, grouping_names[options->by]);
    table_name_column(table, "function");
    table_fit(table, options->width);

    *hidden = 0;
    g_autoptr(GPtrArray) rows = join(events, options->by);
    for (guint i = 0; i < rows->len; i++) {
        const struct joined *joined = rows->pdata[i];
        if (joined->largest == 0 && !totals)
            break;
        if (options->top && i >= options->top) {
            ++*hidden;
            continue;
        }
        for (guint j = 0; j < events->len; j++) {
            const struct profile *event = events->pdata[j];
            const struct row *row = &joined->of_event[j];
            add_share(table, row->self, event->samples, false);
            if (totals)
                add_share(table, row->total, event->samples, row_may_be_low(row, event));
        }
        add_names(table, joined->any, options->by);
    }
    return table;
}
