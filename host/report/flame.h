/* Draws a call tree as an SVG element, which assets/flame.css colours and flame.js zooms. */
#pragma once

#include "host/report/tree.h"

#define FLAME_WIDTH_PIXELS 980 /* what labels are cut for, until a script knows better */

enum flame_direction {
    FLAME_UP,
    FLAME_DOWN, /* the root on top, so a deep stack does not push the graph off the page */
};

/* Colours frames by something else than their kind. */
struct flame_tint {
    /* Returns a class of assets/flame.css, and may add to the frame's tooltip. */
    const char *(*of)(const struct node *node, GString *tooltip, const void *context);
    const void *context;
};

struct flame {
    const struct node *root;
    struct flame_tint tint;     /* or all 0 */
    const char *title, *remark; /* only for flame_write_file() */
};

/* It fills the width of what holds it. */
void flame_write(const struct flame *flame, enum flame_direction direction, FILE *out);

/* A file of its own, with one graph below the other. */
void flame_write_file(const struct flame *flames, size_t count, FILE *out);
