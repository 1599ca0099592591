/* The order of a capture's samples. It is on disk, so that memory follows the distinct stacks. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "lib/base/error.h"

struct sequence;

struct sequence_item {
    uint32_t profile, stack; /* their numbers */
    const void *detail;      /* or NULL */
    size_t detail_bytes;
};

/* If there is no room for its file, sequence_replay() says so. */
struct sequence *sequence_new(void);
void sequence_free(struct sequence *sequence);

void sequence_add(struct sequence *sequence, const struct sequence_item *item);

/* Visits one profile's items. */
bool sequence_replay(struct sequence *sequence, uint32_t profile,
                     void (*visit)(const struct sequence_item *, void *context), void *context,
                     struct error *err);
