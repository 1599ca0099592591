/*
 * Translation tables, from before the MMU is on. Only what the device tree calls RAM is ever mapped
 * as memory: a core reads such mappings speculatively, and a device or secure RAM would not bear
 * it.
 */
#include "arm.h"
#include "boot/boot.h"
#include "kernel/memory/space.h"

#define ENTRIES      512
#define EARLY_TABLES 96
#define IMAGE_ENTRY  (ENTRIES - 1) /* of a root */

#define CTR_IDC BIT(28) /* fetches see what is in the data cache */

extern const char image_end[], text_end[];

/* start.S uses these three. */
_Alignas(PAGE_BYTES) uint64_t boot_root[ENTRIES], identity_root[ENTRIES];
void map_image(uint64_t image);

static _Alignas(PAGE_BYTES) uint64_t early_tables[EARLY_TABLES][ENTRIES];
static uint64_t early_tables_at; /* physical */
static size_t early_tables_used;

/* What must be mapped again in the kernel's own tables. */
static struct lasting {
    uint64_t address, size;
    unsigned flags;
} lasting[4];
static size_t lasting_count;
static bool early = true;

/*
 * As space_set: returns the size of what is mapped there now, or 0. It also runs with the MMU off,
 * where the compiler's addresses are physical.
 */
static uint64_t early_set(uint64_t *table, uint64_t address, uint64_t frame, unsigned wanted,
                          unsigned flags)
{
    for (unsigned level = 3;; level--) {
        uint64_t *const slot = &table[address / level_bytes(level) % ENTRIES];
        if (!*slot && level <= wanted)
            *slot = entry_for_page(frame, flags, level) | (address < USER_END ? PTE_NOT_GLOBAL : 0);
        if (*slot && (!level || !entry_is_table(*slot)))
            return level_bytes(level);
        if (!*slot && early_tables_used == EARLY_TABLES)
            return 0;
        if (!*slot)
            *slot = entry_for_table(early_tables_at + early_tables_used++ * PAGE_BYTES, false);
        table = early_tables[(entry_address(*slot) - early_tables_at) / PAGE_BYTES];
    }
}

/* At its linked address, and its code also where it lies, for the moment when the MMU comes on. */
void map_image(uint64_t image)
{
    const unsigned flags = MAP_READ | MAP_WRITE | MAP_EXECUTE;
    early_tables_at = (uint64_t)early_tables;
    for (uint64_t at = image; at < (uint64_t)image_end; at += PAGE_BYTES) {
        early_set(boot_root, IMAGE_BASE + at - image, at, 0, flags);
        if (at < (uint64_t)text_end)
            early_set(identity_root, at, at, 0, flags);
    }
}

/* Stops when the early tables run out, by when the kernel has enough to build its own in. */
void early_map(uint64_t address, uint64_t size, unsigned flags)
{
    const uint64_t end = align_up(address + size, PAGE_BYTES);
    for (uint64_t at = align_down(address, PAGE_BYTES); at < end;) {
        unsigned level = largest_page_level();
        while (level && (at % level_bytes(level) || end - at < level_bytes(level)))
            level--;
        const uint64_t step =
            early_set(boot_root, DIRECT_MAP + at, at, level, flags | MAP_READ | MAP_WRITE);
        if (!step)
            break;
        at = align_down(at, step) + step;
    }
    BARRIER("dsb ish; isb");
}

void *map_lasting(uint64_t address, uint64_t size, unsigned flags)
{
    if (early) {
        lasting[lasting_count++] = (struct lasting){address, size, flags};
        early_map(address, size, flags);
    } else {
        memory_map(address, size, flags);
        BARRIER("dsb ish; isb");
    }
    return physical(address);
}

void arch_use_kernel_space(uint64_t root)
{
    ((uint64_t *)physical(root))[IMAGE_ENTRY] = boot_root[IMAGE_ENTRY];
    for (size_t i = 0; i < lasting_count; i++)
        memory_map(lasting[i].address, lasting[i].size, lasting[i].flags);
    early = false;

    /* Break before make: the two direct maps differ in page sizes, and a TLB may not hold both. */
    for (size_t i = 0; i < IMAGE_ENTRY; i++)
        STORE(boot_root[i], 0);
    BARRIER("dsb ish; tlbi vmalle1; dsb nsh; isb");
    SYSREG_WRITE(ttbr1_el1, root);
    arch_space_load(root);
}

void arch_space_init(uint64_t root)
{
    (void)root; /* the kernel has a base register of its own */
}

/* Every task has ASID 0. The empty space stands between two, so their entries never meet. */
void arch_space_load(uint64_t root)
{
    BARRIER("dsb ish");
    SYSREG_WRITE(ttbr0_el1, kernel_space.root);
    BARRIER("isb; tlbi aside1, xzr; dsb nsh; isb");
    SYSREG_WRITE(ttbr0_el1, root);
    BARRIER("isb");
}

/* It also invalidates: a plain clean is unsafe on early Cortex-A53s (errata 819472 and others). */
void clean_to_memory(const volatile void *start, size_t size)
{
    const uint64_t line = UINT64_C(4) << field(SYSREG_READ(ctr_el0), 19, 16);
    for (uint64_t at = align_down((uint64_t)start, line); at < (uint64_t)start + size; at += line)
        __asm__ volatile("dc civac, %0" : : "r"(at) : "memory");
    BARRIER("dsb sy");
}

/* The code will run at another address, so only a whole invalidation reaches every alias. */
void arch_code_written(const void *start, size_t size)
{
    if (!(SYSREG_READ(ctr_el0) & CTR_IDC))
        clean_to_memory(start, size);
    BARRIER("dsb ish; ic ialluis; dsb ish; isb");
}
