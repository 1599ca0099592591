/* The branches and the data access of samples, and their columns in a `samples` record. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "abi/details.h"

/* In a branch's `flags`, as in perf's struct perf_branch_entry. */
#define BRANCH_MISPREDICTED 1u
#define BRANCH_PREDICTED    2u
#define BRANCH_CYCLES_SHIFT 4 /* 16 bits: since the branch before; 0 if the CPU does not say */

struct branch {
    uint64_t from, to, flags;
};

struct sample_detail {
    uint64_t address; /* of its data; 0 if it has none */
    uint64_t latency; /* in cycles; 0 if the CPU does not say */
    uint64_t source;  /* perf's union perf_mem_data_src */
    uint64_t branch_count;
    struct branch branches[ABI_MAX_BRANCHES]; /* the latest first */
};

enum detail_column {
    DETAIL_ADDRESS,
    DETAIL_LATENCY,
    DETAIL_SOURCE,
    DETAIL_BRANCHES,
    DETAIL_FROM, /* this and the later ones have a number for each branch */
    DETAIL_TO,
    DETAIL_FLAGS,
    DETAIL_COLUMNS,
};

/* The details of one record's samples, in their order. It starts zeroed, but for the two flags. */
struct detail_columns {
    bool has_data, has_branches;
    struct {
        uint64_t *values;
        size_t count, taken;
    } column[DETAIL_COLUMNS];
};

void detail_columns_add(struct detail_columns *details, const struct sample_detail *detail);

/* Adds them to a record's `columns`, and leaves `details` empty. */
void detail_columns_write(struct detail_columns *details, json_t *columns);

/* False, with nothing to free, unless those that are there fit so many samples. */
bool detail_columns_read(struct detail_columns *details, const json_t *columns, size_t samples);
void detail_columns_next(struct detail_columns *details, struct sample_detail *detail);

void detail_columns_clear(struct detail_columns *details);
