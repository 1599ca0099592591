/* Tables of address ranges: GArrays whose elements each begin with a struct span. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct span {
    uint64_t start, end;
};

static inline bool span_holds(struct span span, uint64_t address)
{
    return address >= span.start && address < span.end;
}

/* Stable, so elements that start together keep their order. */
void spans_sort(GArray *spans);

/* The last element that starts at or before `address`, if it covers it; else NULL. */
void *spans_find(GArray *spans, uint64_t address);
