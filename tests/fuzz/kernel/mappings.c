/* A task's mappings, over real page tables, beside a model of each page. All memory must come back.
 */
#include "kernel/memory/mappings.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "kernel/memory/ranges.h"
#include "tests/fuzz/fuzz.h"

#define MEMORY_BYTES (4 * MIB)
#define PAGES        64
#define BASE         (2 * MIB - PAGES / 2 * PAGE_BYTES) /* across two tables */
#define UNMAPPED     0xff

uint64_t pte_no_execute = BIT(63);
static struct range free_runs[MEMORY_BYTES / PAGE_BYTES];
static struct ranges free_memory = {free_runs, 0, COUNT(free_runs)};

/* Free pages are poisoned, so the sanitizer sees any use of one. */
uint64_t memory_take(uint64_t size, uint64_t alignment)
{
    const uint64_t address = ranges_take(&free_memory, 0, size, alignment);
    if (address)
        ASAN_UNPOISON_MEMORY_REGION(physical(address), size);
    return address;
}

uint64_t memory_take_for_task(uint64_t size, uint64_t alignment)
{
    return memory_take(size, alignment);
}

void memory_give(uint64_t address, uint64_t size)
{
    assert(!size || !ranges_overlap(&free_memory, address, address + size));
    ranges_add(&free_memory, address, address + size);
    ASAN_POISON_MEMORY_REGION(physical(address), size);
}

uint64_t memory_free_bytes(void)
{
    return ranges_overlap(&free_memory, 0, UINT64_MAX);
}

/* One CPU, with no TLB or caches. */
void hook_long_call(void)
{
}

void hook_space_changed(const struct space *space)
{
    (void)space;
}

void arch_space_init(uint64_t root)
{
    (void)root;
}

void arch_code_written(const void *start, size_t size)
{
    (void)start, (void)size;
}

struct page {
    uint8_t protection, byte;
};

/* An action, a first page, a count and a value. */
static void act(struct space *space, struct page *model, const uint8_t *step)
{
    const size_t first = step[1] % PAGES, count = 1 + step[2] % (PAGES - first);
    const struct abi_mapping mapping = {
        .start = BASE + first * PAGE_BYTES,
        .end = BASE + (first + count) * PAGE_BYTES,
        .protection = step[3] % 8,
    };
    const uint8_t action = step[0] % 4;
    if (action == 0) {
        const bool written = space_copy(space, mapping.start, NULL, (uintptr_t)&step[3], 1);
        assert(written ==
               (model[first].protection != UNMAPPED && model[first].protection & PROT_WRITE));
        model[first].byte = written ? step[3] : model[first].byte;
        return;
    }
    assert(action == 1   ? mapping_update(space, &mapping)
           : action == 2 ? mapping_add(space, &mapping)
                         : mappings_remove(space, mapping.start, mapping.end));
    for (struct page *page = model + first; page < model + first + count; page++)
        *page = (struct page){action == 3 ? UNMAPPED : step[3] % 8, action == 1 ? page->byte : 0};
}

static void compare(const struct space *space, const struct page *model)
{
    size_t runs = 0;
    for (size_t i = 0; i < PAGES; i++) {
        const uint64_t address = BASE + i * PAGE_BYTES;
        const struct abi_mapping *const mapping = mapping_above(space, address);
        const uint8_t *const byte = space_peek(space, address, MAP_READ),
                             protection = model[i].protection;
        assert(protection ==
               (mapping && mapping->start <= address ? mapping->protection : UNMAPPED));
        assert(protection && protection != UNMAPPED ? *byte == model[i].byte : !byte);
        runs += protection != UNMAPPED && (!i || model[i - 1].protection != protection);
    }
    assert(space->count == runs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const void *memory;
    if (!memory) {
        memory = mmap(physical(MIB), MEMORY_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        assert(memory == physical(MIB));
        memory_give(MIB, MEMORY_BYTES);
    }

    struct space space = {0};
    struct page model[PAGES];
    for (size_t i = 0; i < PAGES; i++)
        model[i] = (struct page){UNMAPPED, 0};
    assert(mappings_create(&space));
    for (size_t at = 0; at + 4 <= min(size, 128); at += 4) {
        act(&space, model, data + at);
        compare(&space, model);
    }
    mappings_destroy(&space);
    assert(memory_free_bytes() == MEMORY_BYTES);
    return 0;
}
