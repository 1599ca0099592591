/*
 * Tasks take memory from the bottom, and the monitor from the top. Each has its own set of free
 * ranges, so whatever the monitor has done, a job that is run again gets the same pages for the
 * same work. Either falls back on the other's.
 *
 * There is no lock. Only a holder of the job's lock or the monitor allocates, and the monitor
 * runs only while the job is parked.
 */
#include "kernel/memory/frames.h"

#include "boot/boot.h"
#include "kernel/memory/space.h"

/* Firmware keeps odd things below this, and other CPUs need a page there to start from. */
#define LOWEST_ADDRESS MIB

/* The least that the monitor takes off the top at a time. */
#define SLICE_BYTES (2 * MIB)

static struct range early_storage[1024];
static struct ranges free_set = {.at = early_storage, .capacity = COUNT(early_storage)};
static struct ranges upper_set;
static uint64_t boundary = UINT64_MAX; /* between the two sets */
static uint64_t free_bytes;
static uint32_t near_node;

void memory_prefer(uint32_t cpu)
{
    near_node = boot.cpu_nodes[cpu];
    if (upper_set.count && upper_set.at->start == boundary) {
        const struct range unused = *upper_set.at;
        ranges_remove(&upper_set, unused.start, unused.end);
        ranges_add(&free_set, unused.start, boundary = unused.end);
    }
}

static uint64_t take_near(uint64_t size, uint64_t alignment)
{
    for (const struct boot_bank *bank = boot.banks; bank < boot.banks + boot.bank_count; bank++) {
        const uint64_t address = bank->node == near_node
                                     ? ranges_take(&free_set, bank->range.start, size, alignment)
                                     : 0;
        if (address && address < bank->range.end)
            return address;
        if (address)
            ranges_add(&free_set, address, address + size);
    }
    return 0;
}

static ALWAYS_INLINE uint64_t take_from(struct ranges *set, uint64_t size, uint64_t alignment)
{
    const uint64_t near = set == &free_set ? take_near(size, alignment) : 0;
    const uint64_t address = near ?: ranges_take(set, 0, size, alignment);
    free_bytes -= address ? size : 0;
    return address;
}

uint64_t memory_take_for_task(uint64_t size, uint64_t alignment)
{
    return take_from(&free_set, size, alignment) ?: take_from(&upper_set, size, alignment);
}

uint64_t memory_take(uint64_t size, uint64_t alignment)
{
    const uint64_t address = take_from(&upper_set, size, alignment);
    if (address || !upper_set.capacity || !free_set.count)
        return address ?: take_from(&free_set, size, alignment);
    const struct range top = free_set.at[free_set.count - 1];
    boundary = top.end - min(top.end - top.start, max(size + alignment, SLICE_BYTES));
    ranges_remove(&free_set, boundary, top.end);
    ranges_add(&upper_set, boundary, top.end);
    return take_from(&upper_set, size, alignment) ?: take_from(&free_set, size, alignment);
}

void memory_give(uint64_t address, uint64_t size)
{
    const uint64_t end = address + size, cut = min(max(address, boundary), end);
    ranges_add(&free_set, address, cut);
    if (cut < end)
        ranges_add(&upper_set, cut, end);
    free_bytes += size;
}

uint64_t memory_free_bytes(void)
{
    return free_bytes;
}

void *memory_map(uint64_t address, uint64_t size, unsigned flags)
{
    const uint64_t large = level_bytes(1), end = align_up(address + size, PAGE_BYTES);
    for (uint64_t at = align_down(address, PAGE_BYTES); at < end;) {
        /* Large pages stay inside the range, since memory beside it may be of another type. */
        const unsigned level = at && at % large == 0 && end - at >= large;
        const uint64_t step =
            space_set(&kernel_space, DIRECT_MAP + at, at, level, flags | MAP_READ | MAP_WRITE);
        if (!step)
            panic("no memory for page tables");
        at = align_down(at, step) + step;
    }
    return physical(address);
}

static void keep(const struct range *range)
{
    ranges_remove(&free_set, align_down(range->start, PAGE_BYTES),
                  align_up(range->end, PAGE_BYTES));
}

/* Gives both sets room for the worst case, in which every other page is free. */
static void widen_sets(void)
{
    const size_t capacity = free_bytes / PAGE_BYTES / 2 + COUNT(early_storage);
    const uint64_t storage =
        memory_take(align_up(2 * capacity * sizeof(struct range), PAGE_BYTES), PAGE_BYTES);
    if (!storage)
        panic("too little memory");
    free_set.at = memcpy(physical(storage), early_storage, sizeof early_storage);
    free_set.capacity = capacity;
    upper_set = (struct ranges){free_set.at + capacity, 0, capacity};
}

void memory_init(void)
{
    for (size_t i = 0; i < boot.ram.count; i++)
        ranges_add(&free_set, max(boot.ram.at[i].start, LOWEST_ADDRESS), boot.ram.at[i].end);
    keep(&boot.image);
    for (uint32_t i = 0; i < boot.module_count; i++)
        keep(&boot.modules[i]);
    free_bytes = ranges_overlap(&free_set, 0, UINT64_MAX);

    /* The lowest pages go first, so these tables lie where the boot map reaches. */
    kernel_space.root = space_new_page(&kernel_space);
    if (!kernel_space.root)
        panic("the loader reported no usable memory");
    for (size_t i = 0; i < boot.ram.count; i++)
        memory_map(boot.ram.at[i].start, boot.ram.at[i].end - boot.ram.at[i].start, 0);
    memory_map(boot.image.start, boot.image.end - boot.image.start, 0);
    for (uint32_t i = 0; i < boot.module_count; i++)
        memory_map(boot.modules[i].start, boot.modules[i].end - boot.modules[i].start, 0);
    const struct boot_framebuffer *const screen = &boot.framebuffer; /* it may be in use by now */
    memory_map(screen->address, (uint64_t)screen->pitch * screen->height, MAP_COMBINE);
    arch_use_kernel_space(kernel_space.root);
    widen_sets();
}
