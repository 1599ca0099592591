#include "host/report/rows.h"

#include <math.h>
#include <string.h>

const char *const grouping_names[GROUPINGS] = {"function", "task", "cpu", "line"};

struct tally {
    struct row row; /* its `function` is part of the key */
    const char *text;
    int64_t number;
    const struct stack *last; /* the latest in `total`, since recursion must not count twice */
};

static guint hash_tally(const void *key)
{
    const struct tally *tally = key;
    return g_direct_hash(tally->row.function) ^ g_direct_hash(tally->text) ^
           (guint)tally->number * 7919u;
}

static gboolean same_tally(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    return a->row.function == b->row.function && a->text == b->text && a->number == b->number;
}

static const char *row_name(const struct tally *tally, enum grouping by)
{
    if (by == BY_FUNCTION)
        return tally->row.function->name;
    if (by == BY_TASK)
        return tally->text;
    if (by == BY_LINE && !tally->text)
        return "[no line]";
    g_autofree char *name =
        by == BY_CPU ? g_strdup_printf("%" G_GINT64_FORMAT, tally->number)
                     : g_strdup_printf("%s:%" G_GINT64_FORMAT, tally->text, tally->number);
    return g_intern_string(name);
}

static void count(GHashTable *tallies, enum grouping by, struct tally key,
                  const struct stack *stack, bool innermost)
{
    struct tally *tally = g_hash_table_lookup(tallies, &key);
    if (!tally) {
        tally = g_memdup2(&key, sizeof key);
        tally->row.name = row_name(tally, by);
        g_hash_table_add(tallies, tally);
    }
    if (innermost)
        tally->row.self += stack->samples;
    if (tally->last != stack) {
        tally->row.total += stack->samples;
        tally->row.cut += stack->top->cut ? stack->samples : 0;
    }
    tally->last = stack;
}

static void count_frames(GHashTable *tallies, enum grouping by, const struct stack *stack)
{
    for (const struct call *call = stack->top; call; call = call->caller) {
        for (unsigned j = 0; j < call->location->depth; j++) {
            const struct frame *frame = &call->location->frames[j];
            struct tally key = {.row.function = frame->function};
            if (by == BY_LINE) {
                key.text = frame->file;
                key.number = frame->line;
            }
            count(tallies, by, key, stack, call == stack->top && j == 0);
        }
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    if (a->self != b->self)
        return a->self < b->self ? 1 : -1;
    if (a->total != b->total)
        return a->total < b->total ? 1 : -1;
    if (a->name != b->name || !a->function)
        return strcmp(a->name, b->name);
    const int order = strcmp(a->function->name, b->function->name);
    return order ? order : strcmp(a->function->module->name, b->function->module->name);
}

GPtrArray *rows_new(const struct profile *profile, enum grouping by)
{
    g_autoptr(GHashTable) tallies = g_hash_table_new(hash_tally, same_tally);
    for (guint i = 0; i < profile->stacks->len; i++) {
        const struct stack *stack = profile->stacks->pdata[i];
        if (profile->is_histogram && (by == BY_TASK || by == BY_CPU)) /* it keeps neither */
            count(tallies, BY_TASK, (struct tally){.text = MODULE_UNKNOWN}, stack, true);
        else if (by == BY_TASK)
            count(tallies, by, (struct tally){.text = stack->task}, stack, true);
        else if (by == BY_CPU)
            count(tallies, by, (struct tally){.number = stack->cpu}, stack, true);
        else
            count_frames(tallies, by, stack);
    }

    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies);
    for (void *tally; g_hash_table_iter_next(&each, &tally, NULL);)
        g_ptr_array_add(rows, tally);
    g_ptr_array_sort(rows, hottest_first);
    return rows;
}

bool row_may_be_low(const struct row *row, const struct profile *profile)
{
    return share_percent(profile->cut - row->cut, profile->samples) >
           share_error(row->total, profile->samples);
}

double share_percent(uint64_t samples, uint64_t all)
{
    return all ? 100.0 * (double)samples / (double)all : 0;
}

double share_error(uint64_t samples, uint64_t all)
{
    /* With one more sample in and one more out, so that none or all of a few is no certainty. */
    const double percent = share_percent(samples + 1, all + 2);
    return all ? sqrt(percent * (100 - percent) / (double)all) : 0;
}
