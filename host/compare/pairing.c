#include "host/compare/pairing.h"

/*
 * What must agree beside the label, from the surest to the least sure. Equal lines measure the
 * same, so those pair up in their order. The rest must single out one job of each log.
 */
enum likeness {
    SAME_LINE,
    SAME_OPERANDS_AND_VALUES,
    SAME_OPERANDS,
    SAME_ARGUMENTS,
    SAME_VALUES,
    SAME_LABEL,
    SAME_SAMPLED_EVENT, /* not even the label: profiles of ./before and ./after */
    LIKENESSES,
};

static char *key_of(const struct measure *measure, enum likeness likeness)
{
    GString *key = g_string_new(measure->profile ? measure->profile->event : "");
    if (likeness != SAME_SAMPLED_EVENT || !measure->profile)
        g_string_append_printf(key, "\n%s\n", measure->label);
    if (likeness == SAME_LINE)
        g_string_append(key, measure->line);
    if (likeness == SAME_OPERANDS_AND_VALUES || likeness == SAME_OPERANDS)
        g_string_append(key, measure->operands);
    if (likeness == SAME_ARGUMENTS)
        g_string_append(key, measure->arguments);
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(measure->result, "values"), index, value)
        if (likeness == SAME_OPERANDS_AND_VALUES || likeness == SAME_VALUES)
            g_string_append_printf(key, "\n%s", report_text(value, "name"));
    return g_string_free(key, FALSE);
}

/* Maps each key to an array of its measures. */
static GHashTable *group(const GPtrArray *measures, enum likeness likeness)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < measures->len; i++) {
        g_autofree char *key = key_of(measures->pdata[i], likeness);
        GPtrArray *alike = g_hash_table_lookup(groups, key);
        if (!alike)
            g_hash_table_insert(groups, g_steal_pointer(&key), alike = g_ptr_array_new());
        g_ptr_array_add(alike, measures->pdata[i]);
    }
    return groups;
}

static bool are_of_one_job_each(const GPtrArray *olds, const GPtrArray *news)
{
    const struct measure *const *a = (const void *)olds->pdata, *const *b =
                                                                    (const void *)news->pdata;
    return olds->len == news->len && a[0]->job == a[olds->len - 1]->job &&
           b[0]->job == b[news->len - 1]->job;
}

static void match(GHashTable *const partners[SIDES], const GPtrArray *old, const GPtrArray *new,
                  enum likeness likeness)
{
    g_autoptr(GHashTable) before = group(old, likeness), after = group(new, likeness);
    GHashTableIter each;
    g_hash_table_iter_init(&each, before);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        const GPtrArray *olds = value, *news = g_hash_table_lookup(after, key);
        if (!news || (likeness != SAME_LINE && !are_of_one_job_each(olds, news)))
            continue;
        for (guint i = 0; i < MIN(olds->len, news->len); i++) {
            if (g_hash_table_contains(partners[OLD], olds->pdata[i]) ||
                g_hash_table_contains(partners[NEW], news->pdata[i]))
                continue;
            g_hash_table_insert(partners[OLD], olds->pdata[i], news->pdata[i]);
            g_hash_table_insert(partners[NEW], news->pdata[i], olds->pdata[i]);
        }
    }
}

const struct measure *pair_any(const struct pair *pair)
{
    return pair->side[OLD] ? pair->side[OLD] : pair->side[NEW];
}

static guint count_up(GHashTable *counts, const struct pair *pair)
{
    const struct profile *profile = pair_any(pair)->profile;
    char *key = g_strconcat(pair->label, "\n", profile ? profile->event : "", NULL);
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count;
}

static void extend_label(struct pair *pair, char *more)
{
    g_autofree char *label = pair->label;
    pair->label = g_strconcat(label, *more ? " " : "", more, NULL);
    g_free(more);
}

/* Labels that repeat get their programs' arguments, and then a number. */
static void tell_apart(GPtrArray *pairs)
{
    g_autoptr(GHashTable) plain = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) longer = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pairs->len; i++)
        count_up(plain, pairs->pdata[i]);
    for (guint i = 0; i < pairs->len; i++) {
        struct pair *pair = pairs->pdata[i];
        if (count_up(plain, pair) > 2)
            extend_label(pair, g_strdup(pair_any(pair)->arguments));
        const guint turn = count_up(longer, pair);
        if (turn > 1)
            extend_label(pair, g_strdup_printf("(%u)", turn));
    }
}

static void free_pair(void *pair)
{
    g_free(((struct pair *)pair)->label);
    g_free(pair);
}

static void add_pair(GPtrArray *pairs, const struct measure *old, const struct measure *new)
{
    struct pair *pair = g_memdup2(&(struct pair){NULL, {old, new}}, sizeof *pair);
    pair->label = g_strdup(pair_any(pair)->label);
    g_ptr_array_add(pairs, pair);
}

GPtrArray *pairs_new(const GPtrArray *old, const GPtrArray *new)
{
    g_autoptr(GHashTable) of_old = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_new = g_hash_table_new(NULL, NULL);
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        match((GHashTable *const[]){of_old, of_new}, old, new, likeness);
    GPtrArray *pairs = g_ptr_array_new_with_free_func(free_pair);
    for (guint i = 0; i < old->len; i++)
        add_pair(pairs, old->pdata[i], g_hash_table_lookup(of_old, old->pdata[i]));
    for (guint i = 0; i < new->len; i++)
        if (!g_hash_table_contains(of_new, new->pdata[i]))
            add_pair(pairs, NULL, new->pdata[i]);
    tell_apart(pairs);
    return pairs;
}
