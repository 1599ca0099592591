/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One CPU's caches and data TLB, and its view of the shared last level. All replace by LRU. */
#pragma once

#include "config.h"
#include "l1.h"
#include "watch.h"

struct cache {
    uint64_t *tags; /* set after set, the most recently used way first */
    uint64_t set_mask, ways;
};

struct access {
    uint64_t address;
    enum access_kind kind;
    enum level level; /* that served it */
    bool tlb_miss;
};

struct caches {
    uint64_t clock; /* of both L1s */
    struct cache l2, tlb;
    unsigned line_bits, cpu;
    bool in_use;
    bool shared;        /* with other CPUs, whose writes take lines away */
    uint64_t space;     /* tells one address space's lines from another's */
    uint64_t code_line; /* the last one fetched */
    uint64_t streamed;  /* the line that non-temporal stores are filling */
    /* The latest span's last load and store, if caches_run_slowly ran it; else of another kind. */
    struct access last[ACCESS_KINDS];
    struct l1 l1d, l1i;
};

/* Between these two, the caches hold lines. They start empty. */
void caches_start(struct caches *caches, const struct config *config, unsigned cpu, bool shared);
void caches_stop(struct caches *caches);

void caches_enter_space(struct caches *caches, uint64_t page_table);

/*
 * The quick way, for spans that caches_suit allows. It returns how many of the `count` accesses it
 * has done, or -1 if not even the fetch; caches_finish does the rest.
 */
bool caches_suit(const struct config *config, const struct span *span, bool shared);
int caches_try(struct caches *caches, const struct span *span, int count, const uint64_t *addresses,
               struct work *work);
void caches_finish(struct caches *caches, const struct span *span, int done,
                   const uint64_t *addresses, struct work *work);
void caches_run(struct caches *caches, const struct span *span, const uint64_t *addresses,
                struct work *work);
void caches_run_slowly(struct caches *caches, const struct span *span, const uint64_t *addresses,
                       struct work *work);
/* Accesses of `size` bytes each that cover a range. */
void caches_sweep(struct caches *caches, enum access_kind kind, uint64_t start, uint64_t count,
                  unsigned size, struct work *work);

/* CLFLUSH and WBINVD. */
void caches_flush_line(struct caches *caches, uint64_t address);
void caches_flush_all(struct caches *caches);
