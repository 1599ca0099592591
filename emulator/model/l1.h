/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A first-level cache. Nearly every access hits, so a hit must take one short path whichever way
 * has the line: lines are also in a direct-mapped index, which notes the time of their last use.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_TAG     UINT64_MAX
#define L1_ENTRIES 4096 /* no fewer than the sets */
#define L1_SLOTS   8192

struct l1_line {
    uint64_t line, used;
};

struct l1 {
    uint64_t set_mask, ways;
    struct l1_line index[L1_ENTRIES];
    /* Set after set. A slot's time is good only if its line has lost its entry in the index. */
    struct l1_line slots[L1_SLOTS];
};

static inline void l1_empty(struct l1 *l1)
{
    for (uint64_t n = 0; n < (l1->set_mask + 1) * l1->ways; n++)
        l1->slots[n] = (struct l1_line){NO_TAG, 0};
    for (uint64_t n = 0; n < L1_ENTRIES; n++)
        l1->index[n] = (struct l1_line){NO_TAG, 0};
}

static inline struct l1_line *l1_entry(struct l1 *l1, uint64_t line)
{
    return &l1->index[line % L1_ENTRIES];
}

/* Empties the slot that has the line, or else the oldest of its set; tells which it was. */
static inline bool l1_vacate(struct l1 *l1, uint64_t line, bool or_oldest, struct l1_line **vacant)
{
    const uint64_t first = (line & l1->set_mask) * l1->ways;
    uint64_t least = UINT64_MAX;

    /* The least key wins, with no branch. It ends in its slot's number. */
    for (uint64_t n = first; n < first + l1->ways; n++) {
        struct l1_line *slot = &l1->slots[n];
        const struct l1_line *entry = l1_entry(l1, slot->line);
        const uint64_t newer = entry->used & -(uint64_t)(entry->line == slot->line);

        slot->used = newer > slot->used ? newer : slot->used;

        const uint64_t key = ((slot->used + 1) & -(uint64_t)(slot->line != line)) * L1_SLOTS + n;
        least = key < least ? key : least;
    }

    struct l1_line *slot = *vacant = &l1->slots[least % L1_SLOTS];
    const bool found = slot->line == line;
    if (found || or_oldest) {
        if (l1_entry(l1, slot->line)->line == slot->line)
            *l1_entry(l1, slot->line) = (struct l1_line){NO_TAG, 0};
        *slot = (struct l1_line){NO_TAG, 0};
    }
    return found;
}

static inline bool l1_has(const struct l1 *l1, uint64_t line)
{
    const struct l1_line *const set = &l1->slots[(line & l1->set_mask) * l1->ways];

    for (uint64_t way = 0; way < l1->ways; way++) {
        if (set[way].line == line)
            return true;
    }
    return false;
}

/* Brings the line in, and tells whether it was there. */
static inline bool l1_use(struct l1 *l1, uint64_t line, uint64_t time)
{
    struct l1_line *entry = l1_entry(l1, line), *slot = entry;
    const bool hit = entry->line == line || l1_vacate(l1, line, true, &slot);

    *entry = *slot = (struct l1_line){line, time};
    return hit;
}

static inline void l1_drop(struct l1 *l1, uint64_t line)
{
    struct l1_line *slot;

    l1_vacate(l1, line, false, &slot);
}
