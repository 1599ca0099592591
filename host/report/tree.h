/* Profiles as a call tree: the root, then tasks, then functions from the outermost in. */
#pragma once

#include "host/report/profile.h"

struct node {
    const char *name;
    const struct function *function; /* NULL for the root and for tasks */
    struct node *parent;
    GPtrArray *children; /* by name */
    uint64_t self, total;
};

/* With a function, the root's children have its name, and theirs are its callers or callees. */
struct focus {
    const char *function; /* or NULL */
    bool callers;
};

struct node *tree_new(const GPtrArray *profiles, struct focus focus);
void tree_free(struct node *root);
