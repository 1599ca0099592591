/* Two profiles as flame graphs whose colours say what grew and what shrank. */
#pragma once

#include "host/compare/shifts.h"
#include "host/report/flame.h"

/* Code that is gone has no width in the new graph, so the old one is drawn too. */
struct graphs {
    struct flame flame[SIDES];
    struct graph_side {
        const struct pair *pair;
        enum side side;
        struct node *root;
        GHashTable *partners; /* its nodes -> the other side's */
    } side[SIDES];
};

struct graphs *graphs_new(const struct shifts *shifts);
void graphs_free(struct graphs *graphs);
