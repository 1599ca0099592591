#include "kernel/memory/mappings.h"

#include <linux/mman.h>

#include "kernel/memory/ranges.h"

#define MAX_MAPPINGS 32768
#define LIST_BYTES   (MAX_MAPPINGS * sizeof(struct abi_mapping))

/* A sparse mapping is filled at once if that takes no more than one such part of what is free. */
#define SPARSE_SHARE 8

uint64_t memory_reserve;

uint64_t memory_for_tasks(void)
{
    return memory_free_bytes() - min(memory_free_bytes(), memory_reserve);
}

bool mappings_create(struct space *space)
{
    const uint64_t frame = memory_take(LIST_BYTES, PAGE_BYTES);
    space->first_room = memory_for_tasks();
    space->mappings = frame ? physical(frame) : NULL;
    return frame && space_create(space);
}

void mappings_destroy(struct space *space)
{
    space_destroy(space);
    if (space->mappings)
        memory_give((uint64_t)space->mappings - DIRECT_MAP, LIST_BYTES);
}

static size_t first_above(const struct space *space, uint64_t address)
{
    return ranges_search(space->mappings, space->count, sizeof *space->mappings, address);
}

const struct abi_mapping *mapping_above(const struct space *space, uint64_t address)
{
    const size_t index = first_above(space, address);
    return index < space->count ? &space->mappings[index] : NULL;
}

struct abi_mapping mapping_part(const struct abi_mapping *whole, uint64_t start, uint64_t end)
{
    struct abi_mapping part = *whole;
    part.start = start;
    part.end = end;
    part.offset += whole->node ? start - whole->start : 0;
    return part;
}

/* Where a large page is to go, no table of small ones may be left from earlier. */
static uint64_t first_table(const struct space *space, uint64_t at, uint64_t end, unsigned level)
{
    for (unsigned found; level && at < end; at += level_bytes(level))
        if (space_entry(space, at, &found), found < level)
            return at;
    return 0;
}

uint64_t mappings_find_gap(const struct space *space, uint64_t lowest, uint64_t size,
                           unsigned level)
{
    for (size_t i = first_above(space, lowest); i < space->count;) {
        const uint64_t start = align_up(lowest, level_bytes(level));
        if (start + size > space->mappings[i].start) {
            lowest = max(lowest, space->mappings[i++].end);
            continue;
        }
        const uint64_t table = first_table(space, start, start + size, level);
        if (!table)
            return start;
        lowest = table + 1;
    }
    return 0; /* the stack is the last */
}

static void append(struct abi_mapping *list, size_t *count, struct abi_mapping next)
{
    struct abi_mapping *const last = *count ? &list[*count - 1] : NULL;
    if (last && last->end == next.start && last->protection == next.protection &&
        last->flags == next.flags && last->node == next.node &&
        mapping_part(last, next.start, next.end).offset == next.offset)
        last->end = next.end;
    else
        list[(*count)++] = next;
}

/* Puts `with`, or nothing, in place of a range's records, and joins neighbours that are alike. */
static bool record(struct space *space, uint64_t start, uint64_t end,
                   const struct abi_mapping *with)
{
    struct abi_mapping *const all = space->mappings, pieces[3];
    const size_t first = first_above(space, start - 1);
    size_t last = first, count = 0;
    while (last < space->count && all[last].start <= end)
        last++;
    if (first < last && all[first].start < start)
        append(pieces, &count, mapping_part(&all[first], all[first].start, start));
    if (with)
        append(pieces, &count, *with);
    if (first < last && all[last - 1].end > end)
        append(pieces, &count, mapping_part(&all[last - 1], end, all[last - 1].end));

    const size_t total = space->count - (last - first) + count;
    if (total > MAX_MAPPINGS)
        return false;
    if (total != space->count)
        memmove(all + first + count, all + last, (space->count - last) * sizeof *all);
    memcpy(all + first, pieces, count * sizeof *all);
    space->count = total;
    return true;
}

bool mappings_remove(struct space *space, uint64_t start, uint64_t end)
{
    if (start < end && !record(space, start, end, NULL))
        return false;
    space_unmap(space, start, end);
    return true;
}

static unsigned rights_of(const struct abi_mapping *mapping)
{
    const uint32_t protection = mapping->protection;
    return MAP_USER | (protection ? MAP_READ : 0) | (protection & PROT_WRITE ? MAP_WRITE : 0) |
           (protection & PROT_EXEC ? MAP_EXECUTE : 0);
}

/* What the monitor holds for a task, it maps as sparse. */
static uint64_t room_for(const struct space *space, const struct abi_mapping *mapping)
{
    return space->files || mapping->flags & ABI_MAPPING_SPARSE ? memory_for_tasks()
                                                               : memory_free_bytes();
}

/* Another CPU may use the page as soon as it sees the entry. */
static void publish(uint64_t *entry, uint64_t frame, unsigned rights)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *entry = entry_for_page(frame, rights, 0);
}

/* Sets the entry for a file's page, unless that is beyond its end. False if memory is out. */
static bool file_page(const struct space *space, const struct abi_mapping *mapping,
                      uint64_t address, uint64_t *entry)
{
    const struct abi_node *const node = space_peek(space->files, (uint64_t)mapping->node, MAP_READ);
    const uint64_t offset = mapping->offset + (address - mapping->start);
    if (offset >= node->size)
        return true;
    const uint64_t from = node->address + offset, size = min(node->size - offset, PAGE_BYTES);
    const unsigned rights = rights_of(mapping);
    const bool borrows = from % PAGE_BYTES == 0 && (mapping->flags & ABI_MAPPING_SHARED ||
                                                    (!(rights & MAP_WRITE) && size == PAGE_BYTES));
    const uint64_t frame = borrows ? (uint64_t)space_peek(space->files, from, MAP_READ) - DIRECT_MAP
                                   : space_new_page(space);
    if (!frame)
        return false;
    if (!borrows)
        space_copy(NULL, (uint64_t)physical(frame), space->files, from, size);
    if (rights & MAP_EXECUTE)
        arch_code_written(physical(frame), PAGE_BYTES);
    publish(entry, frame, rights | (borrows ? MAP_BORROWED : 0));
    return true;
}

static bool fill(const struct space *space, const struct abi_mapping *mapping, uint64_t at,
                 uint64_t end)
{
    const unsigned rights = rights_of(mapping);
    for (unsigned level; at < end; at = next_entry(at, level)) {
        hook_long_call();
        uint64_t *entry = space_entry(space, at, &level);
        if (*entry)
            continue;
        if (!room_for(space, mapping) ||
            (level && !(entry = space_make_entry(space, at, 0, &level))))
            return false;
        if (mapping->node) {
            if (!file_page(space, mapping, at, entry))
                return false;
            continue;
        }
        const uint64_t frame = space_new_page(space);
        if (!frame)
            return false;
        publish(entry, frame, rights);
    }
    return true;
}

/* Hundreds of threads must not spend all memory on stacks that they will never touch. */
static bool can_wait(const struct space *space, const struct abi_mapping *mapping, uint64_t room)
{
    return mapping->flags & ABI_MAPPING_SPARSE && space->files && !space->privileged &&
           (mapping->end - mapping->start > room / SPARSE_SHARE ||
            (mapping->flags & ABI_MAPPING_STACK && room < space->first_room / 2));
}

static bool overlaps_any(const struct space *space, const struct abi_mapping *mapping)
{
    const struct abi_mapping *const next = mapping_above(space, mapping->start);
    return next && next->start < mapping->end;
}

bool mapping_update(struct space *space, const struct abi_mapping *mapping)
{
    const uint64_t start = mapping->start, end = mapping->end, room = room_for(space, mapping);
    const bool lazy = !mapping->protection || can_wait(space, mapping, room);
    if (!lazy && !mapping->node && end - start > room && !space_peek(space, start, 0))
        return false;
    const bool has_pages = overlaps_any(space, mapping);
    if (!record(space, start, end, mapping))
        return false;
    if (has_pages && mapping->node && mapping->protection & PROT_WRITE &&
        !(mapping->flags & ABI_MAPPING_SHARED))
        space_drop_borrowed(space, start, end);
    if (has_pages)
        space_protect(space, start, end, rights_of(mapping));
    return lazy || fill(space, mapping, start, end);
}

bool mapping_add(struct space *space, const struct abi_mapping *mapping)
{
    if (overlaps_any(space, mapping) && !mappings_remove(space, mapping->start, mapping->end))
        return false;
    if (mapping_update(space, mapping))
        return true;
    mappings_remove(space, mapping->start, mapping->end);
    return false;
}

bool mapping_add_frames(struct space *space, const struct abi_mapping *mapping, uint64_t frame,
                        unsigned level)
{
    const bool lent = mapping->flags & ABI_MAPPING_LENT;
    const unsigned rights = rights_of(mapping) | (lent ? MAP_BORROWED : 0);
    const uint64_t size = mapping->end - mapping->start;
    uint64_t done = 0;
    for (uint64_t step = record(space, mapping->start, mapping->end, mapping); step && done < size;
         done += step)
        step = space_set(space, mapping->start + done, frame + done, level, rights);
    if (done == size)
        return true;
    if (!lent)
        memory_give(frame + done, size - done);
    mappings_remove(space, mapping->start, mapping->end);
    return false;
}

bool mapping_move(struct space *space, uint64_t from, uint64_t size, const struct abi_mapping *to)
{
    space_unmap(space, to->start, to->end);
    return space->count + 3 <= MAX_MAPPINGS &&
           space_move(space, from, to->start, to->end - to->start) &&
           record(space, to->start, to->end, to) && mappings_remove(space, from, from + size);
}

bool mapping_allows(const struct space *space, uint64_t address, unsigned needed)
{
    const struct abi_mapping *const mapping = mapping_above(space, address);
    return mapping && mapping->start <= address && (rights_of(mapping) & needed) == needed;
}

void *space_bring_in(const struct space *space, uint64_t address, unsigned needed)
{
    const uint64_t page = align_down(address, PAGE_BYTES);
    if (mapping_allows(space, address, needed))
        fill(space, mapping_above(space, address), page, page + PAGE_BYTES);
    return space_peek(space, address, needed);
}

bool space_copy(const struct space *to_space, uint64_t to, const struct space *from_space,
                uint64_t from, uint64_t size)
{
    while (size) {
        void *const target = to_space ? space_reach(to_space, to, MAP_WRITE) : (void *)to;
        const void *const source =
            from_space ? space_reach(from_space, from, MAP_READ) : (void *)from;
        if (!target || !source)
            return false;
        const uint64_t piece = min(size, PAGE_BYTES - max(to % PAGE_BYTES, from % PAGE_BYTES));
        memcpy(target, source, piece);
        to += piece;
        from += piece;
        size -= piece;
        if (size)
            hook_long_call();
    }
    return true;
}
