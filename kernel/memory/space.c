#include "kernel/memory/space.h"

#include "kernel/memory/ranges.h"
#include "kernel/thread.h"

struct space kernel_space;

uint64_t table_new(void)
{
    const uint64_t page = memory_take(PAGE_BYTES, PAGE_BYTES);
    if (page)
        memset(physical(page), 0, PAGE_BYTES);
    return page;
}

bool space_create(struct space *space)
{
    space->root = table_new();
    if (space->root)
        arch_space_init(space->root);
    return space->root;
}

static void destroy_table(uint64_t table, unsigned level, uint64_t count)
{
    const uint64_t *const entries = physical(table);
    struct range run = {0}; /* neighbours go back together */
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t entry = entries[i], address = entry_address(entry);
        if (level && entry_is_table(entry)) {
            destroy_table(address, level - 1, 512);
        } else if (entry && !(entry_flags(entry) & MAP_BORROWED)) {
            if (address != run.end) {
                memory_give(run.start, run.end - run.start);
                run.start = address;
            }
            run.end = address + level_bytes(level);
        }
    }
    memory_give(run.start, run.end - run.start);
    memory_give(table, PAGE_BYTES);
}

void space_destroy(struct space *space)
{
    if (space->root)
        destroy_table(space->root, 3, (USER_END - 1) / level_bytes(3) + 1);
    space->root = 0;
}

/*
 * As space_entry, but adds tables down to `wanted`. They stay until the space is destroyed, so
 * another CPU's overflow handler can always walk them.
 */
static uint64_t *make_entry(struct space *space, uint64_t address, unsigned wanted, unsigned *level)
{
    for (;;) {
        uint64_t *const entry = space_entry(space, address, level);
        if (*entry || *level <= wanted)
            return entry;
        const uint64_t table = table_new();
        if (!table)
            return NULL;
        STORE(*entry, entry_for_table(table, space->privileged));
    }
}

uint64_t space_set(struct space *space, uint64_t address, uint64_t frame, unsigned level,
                   unsigned flags)
{
    unsigned found;
    uint64_t *const entry = make_entry(space, address, level, &found);
    if (!entry)
        return 0;
    if (!*entry)
        *entry = entry_for_page(frame, flags, found);
    return level_bytes(found);
}

static void protect(uint64_t *entry, unsigned level, unsigned flags)
{
    /* Borrowed memory stays as its lender mapped it. */
    if (entry_flags(*entry) & MAP_BORROWED)
        return;
    if (flags & MAP_EXECUTE)
        arch_code_written(physical(entry_address(*entry)), level_bytes(level));
    *entry = entry_for_page(entry_address(*entry), flags, level);
}

bool space_populate(struct space *space, uint64_t start, uint64_t end, unsigned flags)
{
    bool changed = false;
    unsigned level = 0;
    for (; start < end; start = next_entry(start, level)) {
        thread_checkpoint();
        uint64_t *const entry = make_entry(space, start, flags & MAP_READ ? 0 : 3, &level);
        if (!entry)
            break;
        if (*entry) {
            protect(entry, level, flags);
            changed = true;
        } else if (flags & MAP_READ) {
            const uint64_t page = table_new();
            if (!page)
                break;
            *entry = entry_for_page(page, flags, 0);
        }
    }
    if (changed)
        threads_forget_translations(space);
    return start >= end;
}

void space_unmap(struct space *space, uint64_t start, uint64_t end)
{
    /* Freed pages are not reused before the flush below, except while every thread is parked. */
    bool changed = false;
    for (unsigned level; start < end; start = next_entry(start, level)) {
        thread_checkpoint();
        uint64_t *const entry = space_entry(space, start, &level);
        if (*entry) {
            if (!(entry_flags(*entry) & MAP_BORROWED))
                memory_give(entry_address(*entry), level_bytes(level));
            *entry = 0;
            changed = true;
        }
    }
    if (changed)
        threads_forget_translations(space);
}

bool space_move(struct space *space, uint64_t from, uint64_t to, uint64_t size)
{
    /* The first pass only builds tables, so that a failure leaves every page where it was. */
    for (int moving = 0; moving < 2; moving++) {
        unsigned level, target_level;
        for (uint64_t at = from; at < from + size; at = next_entry(at, level)) {
            thread_checkpoint();
            uint64_t *const source = space_entry(space, at, &level);
            if (!*source)
                continue;
            uint64_t *const target = make_entry(space, at - from + to, 0, &target_level);
            if (!target || level)
                return false;
            if (moving)
                *target = SWAP(*source, 0);
        }
    }
    threads_forget_translations(space);
    return true;
}

void space_zero(const struct space *space, uint64_t start, uint64_t end)
{
    while (start < end) {
        thread_checkpoint();
        unsigned level;
        const uint64_t entry = *space_entry(space, start, &level);
        if (entry && !(entry_flags(entry) & MAP_BORROWED))
            memset(space_peek(space, start, 0), 0, PAGE_BYTES);
        start = next_entry(start, entry ? 0 : level);
    }
}

bool space_splits_page(const struct space *space, uint64_t address)
{
    unsigned level;
    return *space_entry(space, address, &level) && address % level_bytes(level);
}

bool space_copy(const struct space *to_space, uint64_t to, const struct space *from_space,
                uint64_t from, uint64_t size)
{
    while (size) {
        thread_checkpoint();
        void *const target = to_space ? space_peek(to_space, to, MAP_WRITE) : (void *)to;
        const void *const source =
            from_space ? space_peek(from_space, from, MAP_READ) : (void *)from;
        if (!target || !source)
            return false;
        const uint64_t piece = min(size, PAGE_BYTES - max(to % PAGE_BYTES, from % PAGE_BYTES));
        memcpy(target, source, piece);
        to += piece;
        from += piece;
        size -= piece;
    }
    return true;
}
