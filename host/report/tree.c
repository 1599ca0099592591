#include "host/report/tree.h"

#include <string.h>

#include "host/report/rows.h"

static guint hash_node(const void *key)
{
    const struct node *node = key;
    return g_direct_hash(node->parent) * 31 ^ g_direct_hash(node->name);
}

static gboolean same_node(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->parent == b->parent && a->name == b->name && a->function == b->function;
}

static struct node *node_new(struct node fields)
{
    fields.children = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    return g_memdup2(&fields, sizeof fields);
}

static struct node *enter(GHashTable *nodes, struct node *parent, const char *name,
                          const struct function *function)
{
    const struct node key = {.name = name, .function = function, .parent = parent};
    struct node *node = g_hash_table_lookup(nodes, &key);
    if (!node) {
        node = node_new(key);
        g_ptr_array_add(parent->children, node);
        g_hash_table_add(nodes, node);
    }
    return node;
}

static struct node *enter_function(GHashTable *nodes, struct node *parent,
                                   const struct function *function)
{
    return enter(nodes, parent, function->name, function);
}

/* From the root: its task, then its functions from the outermost in. */
static struct node *enter_all(GHashTable *nodes, struct node *root, const struct stack *stack,
                              const GPtrArray *functions)
{
    struct node *node = enter(nodes, root, stack->task, NULL);
    for (guint i = functions->len; i-- > 0;)
        node = enter_function(nodes, node, functions->pdata[i]);
    return node;
}

/* Recursion counts once: callers begin at the innermost call, and callees at the outermost. */
static struct node *enter_focused(GHashTable *nodes, struct node *root, const GPtrArray *functions,
                                  GHashTable *chosen, bool callers)
{
    struct node *node = NULL;
    for (guint i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[callers ? i : functions->len - 1 - i];
        if (node || g_hash_table_contains(chosen, function))
            node = enter_function(nodes, node ? node : root, function);
    }
    return node;
}

static GHashTable *functions_named(const GPtrArray *profiles, const char *name)
{
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; name && i < profiles->len; i++) {
        g_autoptr(GPtrArray) rows = rows_new(profiles->pdata[i], BY_FUNCTION);
        for (guint j = 0; j < rows->len; j++) {
            const struct function *function = ((const struct row *)rows->pdata[j])->function;
            if (function_goes_by(function, name))
                g_hash_table_add(chosen, (void *)function);
        }
    }
    return chosen;
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct node *const *)left)->name, (*(struct node *const *)right)->name);
}

static uint64_t sort_and_sum(struct node *node)
{
    g_ptr_array_sort(node->children, by_name);
    node->total = node->self;
    for (guint i = 0; i < node->children->len; i++)
        node->total += sort_and_sum(node->children->pdata[i]);
    return node->total;
}

struct node *tree_new(const GPtrArray *profiles, struct focus focus)
{
    g_autoptr(GHashTable) chosen = functions_named(profiles, focus.function);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_node, same_node);
    struct node *root = node_new((struct node){.name = "all"});
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        for (guint j = 0; j < profile->stacks->len; j++) {
            const struct stack *stack = profile->stacks->pdata[j];
            calls_list_functions(stack->top, functions);
            struct node *node = focus.function
                                    ? enter_focused(nodes, root, functions, chosen, focus.callers)
                                    : enter_all(nodes, root, stack, functions);
            if (node)
                node->self += stack->samples;
        }
    }
    sort_and_sum(root);
    return root;
}

void tree_free(struct node *root)
{
    g_ptr_array_unref(root->children);
    g_free(root);
}
