/* The first C with the MMU on: reads what the loader left. */
#include "arm.h"
#include "boot/boot.h"
#include "boot/devicetree.h"
#include "kernel/memory/frames.h"

#define CPACR_FP (UINT64_C(3) << 20)

extern const char image_end[];

uint32_t entry_level;

/* Called from start.S. */
noreturn void arm_start(uint64_t tree, uint64_t image, uint32_t level);

noreturn void arm_start(uint64_t tree, uint64_t image, uint32_t level)
{
    entry_level = level;
    boot.image = (struct range){image, image + ((uint64_t)image_end - IMAGE_BASE)};
    SYSREG_WRITE(cpacr_el1, CPACR_FP); /* libfdt may use vector registers; no task has any yet */

    early_map(tree, DEVICETREE_HEADER_BYTES, 0);
    const uint64_t size = devicetree_size(physical(tree));
    /* Without a device tree there is no console to complain on. */
    if (!size || !devicetree_read(map_lasting(tree, size, 0)))
        arch_power(ABI_HALT);
    boot_remove_ram(tree, size);
    kernel_main();
}

void arch_console_init(void)
{
    console_find();
    /* Only now, so that RAM in many pieces cannot leave the port without an early table. */
    for (size_t i = 0; i < boot.ram.count; i++)
        early_map(boot.ram.at[i].start, boot.ram.at[i].end - boot.ram.at[i].start, 0);
}
