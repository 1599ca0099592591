/* How the figures of benchmarks are written. */
#pragma once

#include <jansson.h>

/* These return text by value, for use within one expression. */
struct words {
    char text[160];
};

struct words words_figure(double figure);
struct words words_brief(double figure); /* in about five characters: "83", "17M" */
struct words words_interval(const json_t *value);
struct words words_parameter(const json_t *point);
struct words words_metric(const json_t *value); /* "cycles (estimated)", "cost (simulated)" */
struct words words_level(const json_t *level);
/* "dropped 3 runs that an SMI hit" and the like; often empty. */
struct words words_remark(const json_t *point);
