#include "kernel/memory/ranges.h"

static size_t first_above(const struct ranges *set, uint64_t address)
{
    return ranges_search(set->at, set->count, sizeof *set->at, address);
}

/* Puts `count` ranges in place of those from `first` up to `last`. */
static bool splice(struct ranges *set, size_t first, size_t last, const struct range *with,
                   size_t count)
{
    if (set->count - (last - first) + count > set->capacity)
        return false;
    if (first + count != last)
        memmove(set->at + first + count, set->at + last, (set->count - last) * sizeof *with);
    for (size_t i = 0; i < count; i++)
        set->at[first + i] = with[i];
    set->count = set->count - (last - first) + count;
    return true;
}

bool ranges_add(struct ranges *set, uint64_t start, uint64_t end)
{
    if (start >= end)
        return true;
    const size_t first = start ? first_above(set, start - 1) : 0;
    struct range merged = {start, end};
    size_t last = first;
    for (; last < set->count && set->at[last].start <= end; last++) {
        merged.start = min(merged.start, set->at[last].start);
        merged.end = max(merged.end, set->at[last].end);
    }
    return splice(set, first, last, &merged, 1);
}

bool ranges_remove(struct ranges *set, uint64_t start, uint64_t end)
{
    if (start >= end)
        return true;
    const size_t first = first_above(set, start);
    struct range rest[2];
    size_t last = first, count = 0;
    for (; last < set->count && set->at[last].start < end; last++) {
        if (set->at[last].start < start)
            rest[count++] = (struct range){set->at[last].start, start};
        if (set->at[last].end > end)
            rest[count++] = (struct range){end, set->at[last].end};
    }
    return splice(set, first, last, rest, count);
}

uint64_t ranges_overlap(const struct ranges *set, uint64_t start, uint64_t end)
{
    uint64_t total = 0;
    for (size_t i = first_above(set, start); i < set->count && set->at[i].start < end; i++)
        total += min(end, set->at[i].end) - max(start, set->at[i].start);
    return total;
}

uint64_t ranges_take(struct ranges *set, uint64_t lowest, uint64_t size, uint64_t alignment)
{
    for (size_t i = first_above(set, lowest); i < set->count; i++) {
        const uint64_t start = align_up(max(set->at[i].start, lowest), alignment);
        /* The usual case, once for every page that is mapped. */
        if (start == set->at[i].start && size < set->at[i].end - start) {
            set->at[i].start += size;
            return start;
        }
        if (start <= set->at[i].end && size <= set->at[i].end - start)
            return ranges_remove(set, start, start + size) ? start : 0;
    }
    return 0;
}
