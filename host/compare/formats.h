/* The ways to write a comparison. Each is a file that registers itself. */
#pragma once

#include "host/compare/comparison.h"
#include "lib/base/registry.h"

struct compare_layout {
    unsigned top;   /* functions of each pair of profiles; 0 for all, changed or not */
    unsigned width; /* of a terminal; 0 keeps names whole */
};

struct compare_format {
    const char *name;
    /* Fails, before it writes, if the comparison has nothing for this format. */
    bool (*write)(const struct comparison *comparison, const struct compare_layout *layout,
                  FILE *out, struct error *err);
};

#define COMPARE_FORMAT(object) REGISTER(compare_formats, object)

#define COMPARE_FORMAT_NAMES "text, markdown, json, junit, html or svg"

const struct compare_format *compare_format_find(const char *name, struct error *err);
