/* The contexts of a `samples` record of any format: whose a sample is, and what called its code. */
#pragma once

#include "host/report/profile.h"

struct column {
    uint64_t *values; /* NULL if the record lacks it */
    size_t count;
};

/* False if it is there, but malformed. */
bool column_read(const json_t *record, const char *name, struct column *column);

struct contexts;

/* NULL if they are malformed. The record outlives them. */
struct contexts *contexts_open(const json_t *record);
void contexts_close(struct contexts *contexts); /* takes NULL too */

size_t contexts_count(const struct contexts *contexts);
bool contexts_have_callers(const struct contexts *contexts);

/* The stack of a sample at `ip` in that context. All of a record's go to one profile and scope. */
struct stack *contexts_stack(struct contexts *contexts, struct profile *profile,
                             const struct sample_scope *scope, size_t context, uint64_t ip);
