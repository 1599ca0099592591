/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the model wants to hear of the running code, and the words that it is told in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "work.h"

enum {
    WATCH_MEMORY = 1,   /* fetches, loads and stores */
    WATCH_BRANCHES = 2, /* those that a predictor could get wrong */
    WATCH_STEPS = 4,    /* a chance to interrupt after each of those, for exact overflows */
    WATCH_TAKEN = 8,    /* each taken branch */
    WATCH_ALL = 15,
};

enum branch_kind {
    BRANCH_NONE,
    BRANCH_CONDITIONAL,
    BRANCH_JUMP,
    BRANCH_CALL,
    BRANCH_INDIRECT_JUMP,
    BRANCH_INDIRECT_CALL,
    BRANCH_RETURN,
    BRANCH_FAR,
};

#define SPAN_ACCESSES 32

/* Instructions that run in a row, as far as is known before they run. */
struct span {
    uint64_t start;
    uint16_t bytes;
    uint8_t turns; /* 1 if it is a turn of a REP instead */
    uint8_t loads, stores, count;
    struct span_access {
        uint8_t last_byte;   /* its size less one */
        uint8_t kind;        /* one that loads and stores the same place is a load */
        uint8_t instruction; /* how many come before its own in the span */
        bool writes : 1;
        bool streams : 1; /* a non-temporal store */
    } accesses[SPAN_ACCESSES];
};

static inline unsigned signal_watch(enum signal signal)
{
    if (signal < SIGNAL_MISPREDICTIONS)
        return 0;
    if (signal < SIGNAL_LOADS)
        return WATCH_BRANCHES;
    return signal < SIGNAL_ISSUED ? WATCH_MEMORY : WATCH_MEMORY | WATCH_BRANCHES;
}
