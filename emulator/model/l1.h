/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A first-level cache. Nearly every access hits, so a hit must take one path whichever way has the
 * line: a table guesses the way, and the order of use is kept as times.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_TAG     UINT64_MAX
#define L1_GUESSES 4096 /* no fewer than the sets */

struct l1 {
    uint64_t set_mask, ways;
    struct l1_slot {
        uint64_t line, used;
    } * slots;                    /* set after set */
    uint16_t guesses[L1_GUESSES]; /* each is a slot of its lines' set */
};

static inline void l1_empty(struct l1 *l1)
{
    for (uint64_t n = 0; n < (l1->set_mask + 1) * l1->ways; n++)
        l1->slots[n] = (struct l1_slot){NO_TAG, 0};
    for (uint64_t n = 0; n < L1_GUESSES; n++)
        l1->guesses[n] = (uint16_t)((n & l1->set_mask) * l1->ways);
}

static inline struct l1_slot *l1_guess(const struct l1 *l1, uint64_t line)
{
    return &l1->slots[l1->guesses[line % L1_GUESSES]];
}

/* The slot that has the line, or else the one to give it. */
static inline struct l1_slot *l1_find(struct l1 *l1, uint64_t line)
{
    struct l1_slot *slot = l1_guess(l1, line);

    if (slot->line == line)
        return slot;

    /* The least key wins, with no branch: the line's own, or the oldest. Its low bits are the way.
     */
    const uint64_t first = (line & l1->set_mask) * l1->ways;
    uint64_t least = UINT64_MAX;
    for (uint64_t way = 0; way < l1->ways; way++) {
        slot = &l1->slots[first + way];

        const uint64_t key = ((slot->used + 1) & -(uint64_t)(slot->line != line)) << 8 | way;
        least = key < least ? key : least;
    }
    l1->guesses[line % L1_GUESSES] = (uint16_t)(first + (uint8_t)least);
    return l1_guess(l1, line);
}

/* Brings the line in, and tells whether it was there. */
static inline bool l1_use(struct l1 *l1, uint64_t line, uint64_t time)
{
    struct l1_slot *slot = l1_find(l1, line);
    const bool hit = slot->line == line;

    *slot = (struct l1_slot){line, time};
    return hit;
}

static inline void l1_drop(struct l1 *l1, uint64_t line)
{
    struct l1_slot *slot = l1_find(l1, line);

    if (slot->line == line)
        *slot = (struct l1_slot){NO_TAG, 0};
}
