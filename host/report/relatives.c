#include "host/report/relatives.h"

#include <inttypes.h>

#include "host/report/describe.h"
#include "host/report/profile_table.h"
#include "host/report/writing.h"

/* Beyond the direct ones, and unless all rows are wanted. */
#define DEEPEST       4
#define LEAST_PERCENT 5

struct listing {
    struct table *table;
    const struct report_options *options;
    uint64_t own, all; /* the function's samples, and the profile's */
    unsigned hidden;
};

static int largest_first(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    return (a->total < b->total) - (a->total > b->total);
}

static void add_row(struct listing *listing, uint64_t samples, const struct function *function,
                    unsigned depth)
{
    struct table *table = listing->table;
    table_cell(table, "%.2f%%", share_percent(samples, listing->own));
    table_cell(table, "±%.2f", share_error(samples, listing->own));
    table_cell(table, "%" PRIu64, samples);
    table_cell(table, "%.2f%%", share_percent(samples, listing->all));
    table_cell(table, "%s", function ? function->module->name : "");
    if (function)
        table_function_cell(table, function, depth);
    else
        table_cell(table, listing->options->focus.callers ? "[no caller]" : "[its own code]");
}

static void add_relatives(struct listing *listing, const struct node *node, unsigned depth)
{
    const unsigned top = listing->options->top;
    g_ptr_array_sort(node->children, largest_first);
    for (guint i = 0; i < node->children->len; i++) {
        const struct node *child = node->children->pdata[i];
        const bool minor =
            depth ? depth >= DEEPEST || share_percent(child->total, listing->own) < LEAST_PERCENT
                  : i >= top;
        if (top && minor) {
            listing->hidden++;
            continue;
        }
        add_row(listing, child->total, child->function, depth);
        add_relatives(listing, child, depth + 1);
    }
}

static void write_function(const struct node *node, uint64_t all,
                           const struct report_options *options, FILE *out)
{
    const bool callers = options->focus.callers;
    fprintf(out, "\n%s of %s in %s: %" PRIu64 " samples, %.2f%% of all\n",
            callers ? "Callers" : "Callees", node->name, node->function->module->name, node->total,
            share_percent(node->total, all));
    struct listing listing = {table_new(), options, node->total, all, 0};
    table_column(listing.table, "share", ALIGN_RIGHT);
    table_column(listing.table, "error", ALIGN_RIGHT);
    table_column(listing.table, "samples", ALIGN_RIGHT);
    table_may_drop(listing.table, 1);
    table_column(listing.table, "of all", ALIGN_RIGHT);
    table_name_column(listing.table, "module");
    table_name_column(listing.table, callers ? "called by" : "calls");
    table_fit(listing.table, options->width);
    if (node->self)
        add_row(&listing, node->self, NULL, 0);
    add_relatives(&listing, node, 0);
    table_finish_text(listing.table, out);
    if (listing.hidden)
        fputs("  Small and distant ones are left out: --top 0 shows all\n", out);
}

bool relatives_write(const struct report *report, const struct report_options *options, FILE *out,
                     struct error *err)
{
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE, err);
    struct node *root = profiles ? report_tree(profiles, options->focus, err) : NULL;
    if (!root)
        return false;
    uint64_t all = 0;
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        g_autofree char *summary = describe_profile(profile), *cuts = describe_cuts(profile);
        sentence_write("", summary, out);
        sentence_write("", cuts ? cuts : "It has no stacks.", out);
        all += profile->samples;
    }
    g_ptr_array_sort(root->children, largest_first);
    for (guint i = 0; i < root->children->len; i++)
        write_function(root->children->pdata[i], all, options, out);
    tree_free(root);
    return true;
}
