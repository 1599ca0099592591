#include "host/report/rows.h"

#include <math.h>
#include <string.h>

const char *const grouping_names[GROUPINGS] = {"function", "task", "cpu", "line"};

struct tally {
    struct row row; /* its `function` is part of the key */
    const char *text;
    int64_t number;
    unsigned open; /* how often the calls being visited have it, since recursion counts once */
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

static struct tally *find_tally(GHashTable *tallies, enum grouping by, struct tally key)
{
    struct tally *tally = g_hash_table_lookup(tallies, &key);
    if (!tally) {
        tally = g_memdup2(&key, sizeof key);
        tally->row.name = row_name(tally, by);
        g_hash_table_add(tallies, tally);
    }
    return tally;
}

static struct tally *tally_of(GHashTable *tallies, enum grouping by, const struct frame *frame)
{
    struct tally key = {.row.function = frame->function};
    if (by == BY_LINE) {
        key.text = frame->file;
        key.number = frame->line;
    }
    return find_tally(tallies, by, key);
}

static struct row count_call(GHashTable *tallies, enum grouping by, const struct call *call);

/* Adds the call and those beside it to their caller's sums. One with no `caller` is shown apart. */
static void count_callees(GHashTable *tallies, enum grouping by, const struct call *call,
                          struct row *sums)
{
    for (; call; call = call->beside[1]) {
        const struct row below = call->caller ? count_call(tallies, by, call) : (struct row){0};
        sums->total += below.total;
        sums->cut += below.cut;
        count_callees(tallies, by, call->beside[0], sums);
    }
}

/* Returns the sums of the call and its callees. */
static struct row count_call(GHashTable *tallies, enum grouping by, const struct call *call)
{
    const struct location *at = call->location;
    struct tally *const innermost = tally_of(tallies, by, &at->frames[0]);
    innermost->open++;
    for (unsigned i = 1; i < at->depth; i++)
        tally_of(tallies, by, &at->frames[i])->open++;
    struct row sums = {0};
    for (const struct stack *stack = call->stacks; stack; stack = stack->next)
        sums.self += stack->samples;
    sums.total = sums.self;
    sums.cut = call->cut ? sums.self : 0;
    count_callees(tallies, by, call->inner, &sums);
    for (unsigned i = 0; i < at->depth; i++) {
        struct tally *tally = i ? tally_of(tallies, by, &at->frames[i]) : innermost;
        tally->row.self += i ? 0 : sums.self;
        if (--tally->open == 0) {
            tally->row.total += sums.total;
            tally->row.cut += sums.cut;
        }
    }
    return sums;
}

static void count_stack(GHashTable *tallies, enum grouping by, const struct profile *profile,
                        const struct stack *stack)
{
    /* A histogram keeps neither tasks nor CPUs. */
    struct tally *tally =
        profile->is_histogram ? find_tally(tallies, BY_TASK, (struct tally){.text = MODULE_UNKNOWN})
        : by == BY_TASK       ? find_tally(tallies, by, (struct tally){.text = stack->task})
                              : find_tally(tallies, by, (struct tally){.number = stack->cpu});
    tally->row.self += stack->samples;
    tally->row.total += stack->samples;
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
    const GPtrArray *outermost = calls_outermost(profile->calls);
    if (by == BY_TASK || by == BY_CPU)
        for (guint i = 0; i < profile->stacks->len; i++)
            count_stack(tallies, by, profile, profile->stacks->pdata[i]);
    else
        for (guint i = 0; i < outermost->len; i++)
            count_call(tallies, by, outermost->pdata[i]);

    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies);
    for (void *tally; g_hash_table_iter_next(&each, &tally, NULL);) {
        if (((struct row *)tally)->total)
            g_ptr_array_add(rows, tally);
        else /* only samples that are left out pass through it */
            g_free(tally);
    }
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
