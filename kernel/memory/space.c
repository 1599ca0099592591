#include "kernel/memory/space.h"

#include "kernel/memory/ranges.h"

struct space kernel_space;

uint64_t space_new_page(const struct space *space)
{
    const uint64_t page =
        (space->files ? memory_take_for_task : memory_take)(PAGE_BYTES, PAGE_BYTES);
    if (page)
        memset(physical(page), 0, PAGE_BYTES);
    return page;
}

bool space_create(struct space *space)
{
    space->root = space_new_page(space);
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

/* Tables stay until the space is destroyed, so another CPU's overflow handler can walk them. */
uint64_t *space_make_entry(const struct space *space, uint64_t address, unsigned wanted,
                           unsigned *level)
{
    for (;;) {
        uint64_t *const entry = space_entry(space, address, level);
        if (*entry || *level <= wanted)
            return entry;
        const uint64_t table = space_new_page(space);
        if (!table)
            return NULL;
        STORE(*entry, entry_for_table(table, space->privileged));
    }
}

uint64_t space_set(struct space *space, uint64_t address, uint64_t frame, unsigned level,
                   unsigned flags)
{
    unsigned found;
    uint64_t *const entry = space_make_entry(space, address, level, &found);
    if (!entry)
        return 0;
    if (!*entry)
        *entry = entry_for_page(frame, flags, found);
    return level_bytes(found);
}

/* Gives each page to `change`, which returns its new entry. */
static ALWAYS_INLINE void change_pages(const struct space *space, uint64_t start, uint64_t end,
                                       uint64_t (*change)(uint64_t, unsigned, unsigned),
                                       unsigned flags)
{
    bool changed = false;
    for (unsigned level; start < end; start = next_entry(start, level)) {
        hook_long_call();
        uint64_t *const entry = space_entry(space, start, &level), old = *entry;
        if (old)
            changed |= (*entry = change(old, level, flags)) != old;
    }
    if (changed)
        hook_space_changed(space);
}

static uint64_t protect(uint64_t entry, unsigned level, unsigned flags)
{
    if (flags & MAP_EXECUTE)
        arch_code_written(physical(entry_address(entry)), level_bytes(level));
    return entry_for_page(entry_address(entry), flags | (entry_flags(entry) & MAP_BORROWED), level);
}

/* A freed page is not reused before the flush, except while every thread is parked. */
static uint64_t drop(uint64_t entry, unsigned level, unsigned only)
{
    if ((entry_flags(entry) & only) != only)
        return entry;
    if (!(entry_flags(entry) & MAP_BORROWED))
        memory_give(entry_address(entry), level_bytes(level));
    return 0;
}

void space_protect(const struct space *space, uint64_t start, uint64_t end, unsigned flags)
{
    change_pages(space, start, end, protect, flags);
}

void space_drop_borrowed(const struct space *space, uint64_t start, uint64_t end)
{
    change_pages(space, start, end, drop, MAP_BORROWED);
}

void space_unmap(struct space *space, uint64_t start, uint64_t end)
{
    change_pages(space, start, end, drop, 0);
}

bool space_move(struct space *space, uint64_t from, uint64_t to, uint64_t size)
{
    /* The first pass only builds tables, so that a failure leaves every page where it was. */
    for (int moving = 0; moving < 2; moving++) {
        unsigned level, target_level;
        for (uint64_t at = from; at < from + size; at = next_entry(at, level)) {
            hook_long_call();
            uint64_t *const source = space_entry(space, at, &level);
            if (!*source)
                continue;
            uint64_t *const target = space_make_entry(space, at - from + to, 0, &target_level);
            if (!target || level)
                return false;
            if (moving)
                *target = SWAP(*source, 0);
        }
    }
    hook_space_changed(space);
    return true;
}

void space_zero(const struct space *space, uint64_t start, uint64_t end)
{
    while (start < end) {
        hook_long_call();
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
