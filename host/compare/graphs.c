#include "host/compare/graphs.h"

#include <math.h>

#include "host/compare/tables.h"

/* The change, as a part of the larger figure, from which a colour gets stronger. */
#define CLEAR 0.15
#define STARK 0.4

static const char *tint(const struct node *node, GString *tooltip, const void *context)
{
    static const char *const classes[][3] = {{"shrank step1", "shrank step2", "shrank"},
                                             {"grew step1", "grew step2", "grew"}};
    const struct graph_side *own = context;
    const struct node *partner = g_hash_table_lookup(own->partners, node);
    uint64_t samples[SIDES];
    samples[own->side] = node->total;
    samples[!own->side] = partner ? partner->total : 0;
    const struct estimates estimates = estimates_of(own->pair, samples);
    g_autofree char *change = estimates_in_words(&estimates);
    g_string_append_printf(tooltip, "; %s %s", change, own->pair->side[NEW]->profile->event);
    if (!estimates_differ(&estimates))
        return "other";
    const double part =
        estimates_change(&estimates) / fmax(estimates.events[OLD], estimates.events[NEW]);
    return classes[part > 0][(fabs(part) >= CLEAR) + (fabs(part) >= STARK)];
}

static void match(struct graphs *graphs, const struct shifts *shifts, struct node *old,
                  struct node *new)
{
    g_hash_table_insert(graphs->side[OLD].partners, old, new);
    g_hash_table_insert(graphs->side[NEW].partners, new, old);
    const bool one_task = !old->parent && old->children->len == 1 && new->children->len == 1;
    for (guint i = 0; i < old->children->len; i++) {
        struct node *before = old->children->pdata[i];
        const void *function = g_hash_table_lookup(shifts->partners[OLD], before->function);
        for (guint j = 0; j < new->children->len; j++) {
            struct node *after = new->children->pdata[j];
            if (before->function ? after->function == function
                                 : one_task || after->name == before->name)
                match(graphs, shifts, before, after);
        }
    }
}

struct graphs *graphs_new(const struct shifts *shifts)
{
    struct graphs *graphs = g_new(struct graphs, 1);
    for (enum side side = OLD; side < SIDES; side++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, (void *)shifts->pair->side[side]->profile);
        struct node *root = tree_new(one, (struct focus){0});
        graphs->side[side] =
            (struct graph_side){shifts->pair, side, root, g_hash_table_new(NULL, NULL)};
        graphs->flame[side] = (struct flame){.root = root, .tint = {tint, &graphs->side[side]}};
    }
    match(graphs, shifts, graphs->side[OLD].root, graphs->side[NEW].root);
    return graphs;
}

void graphs_free(struct graphs *graphs)
{
    for (enum side side = OLD; side < SIDES; side++) {
        g_hash_table_unref(graphs->side[side].partners);
        tree_free(graphs->side[side].root);
    }
    g_free(graphs);
}
