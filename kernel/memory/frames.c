/*
 * There is no lock. Only a holder of the job's lock or the monitor allocates, and the monitor
 * runs only while the job is parked.
 */
#include "kernel/memory/frames.h"

#include "boot/boot.h"
#include "kernel/memory/space.h"

/* Firmware keeps odd things below this, and other CPUs need a page there to start from. */
#define LOWEST_ADDRESS MIB

static struct range early_storage[1024];
static struct ranges free_set = {.at = early_storage, .capacity = COUNT(early_storage)};
static uint64_t free_bytes;
static uint32_t near_node;

void memory_prefer(uint32_t cpu)
{
    near_node = boot.cpu_nodes[cpu];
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

uint64_t memory_take(uint64_t size, uint64_t alignment)
{
    const uint64_t address =
        take_near(size, alignment) ?: ranges_take(&free_set, 0, size, alignment);
    if (address)
        free_bytes -= size;
    return address;
}

void memory_give(uint64_t address, uint64_t size)
{
    ranges_add(&free_set, address, address + size);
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

/* Gives the free set room for the worst case, in which every other page is free. */
static void widen_free_set(void)
{
    const size_t capacity = free_bytes / PAGE_BYTES / 2 + COUNT(early_storage);
    const uint64_t storage =
        memory_take(align_up(capacity * sizeof(struct range), PAGE_BYTES), PAGE_BYTES);
    if (!storage)
        panic("too little memory");
    free_set.at = memcpy(physical(storage), early_storage, sizeof early_storage);
    free_set.capacity = capacity;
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
    kernel_space.root = table_new();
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
    widen_free_set();
}
