/* Folded stacks, the input of flamegraph.pl: "task;outer;inner COUNT". */
#include <inttypes.h>

#include "host/report/format.h"
#include "host/report/tree.h"

static void write_node(const struct node *node, GString *path, FILE *out)
{
    const size_t length = path->len;
    if (length)
        g_string_append_c(path, ';');
    /* The format has no escape, and its own tools also turn ';' into ':'. */
    for (const char *at = *node->name ? node->name : "?"; *at; at++)
        g_string_append_c(path, *at == ';' ? ':' : *at);
    if (node->self)
        fprintf(out, "%s %" PRIu64 "\n", path->str, node->self);
    for (guint i = 0; i < node->children->len; i++)
        write_node(node->children->pdata[i], path, out);
    g_string_truncate(path, length);
}

static bool write_folded(const struct report *report, const struct report_options *options,
                         FILE *out, struct error *err)
{
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE, err);
    struct node *root = profiles ? report_tree(profiles, options->focus, err) : NULL;
    if (!root)
        return false;
    g_autoptr(GString) path = g_string_new("");
    for (guint i = 0; i < root->children->len; i++)
        write_node(root->children->pdata[i], path, out);
    tree_free(root);
    return true;
}

static const struct report_format folded = {"folded", FORMAT_BARE | FORMAT_FOCUS, write_folded};
REPORT_FORMAT(folded);
