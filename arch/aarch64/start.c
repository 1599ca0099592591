/* The first C with the MMU on: reads what the loader left. */
#include "abi/efi_payload.h"
#include "arm.h"
#include "boot/devicetree.h"
#include "boot/uefi.h"
#include "kernel/memory/frames.h"

#define CPACR_FP (UINT64_C(3) << 20)

extern const char image_end[];

uint32_t entry_level;

/* Called from start.S. */
noreturn void arm_start(uint64_t tree, uint64_t image, uint32_t level);

/* NULL if it is none. */
static const void *map_tree(uint64_t address)
{
    early_map(address, DEVICETREE_HEADER_BYTES, 0);
    const uint64_t size = devicetree_size(physical(address));
    return size ? map_lasting(address, size, 0) : NULL;
}

/* `tree` is 0 under UEFI, which says itself what memory is free. */
noreturn void arm_start(uint64_t tree, uint64_t image, uint32_t level)
{
    entry_level = level;
    boot.image = (struct range){image, image + ((uint64_t)image_end - IMAGE_BASE)};
    SYSREG_WRITE(cpacr_el1, CPACR_FP); /* libfdt may use vector registers; no task has any yet */

    if (tree) {
        const void *const mapped = map_tree(tree);
        /* Without a device tree there is no console to complain on. */
        if (!mapped || !devicetree_read(mapped))
            arch_power(ABI_HALT);
        boot_remove_ram(tree, devicetree_size(mapped));
    } else {
        early_map(uefi.payload.start, sizeof(struct efi_payload), 0);
        firmware_read();
        const void *const mapped = uefi.device_tree ? map_tree(uefi.device_tree) : NULL;
        if (mapped)
            devicetree_use(mapped);
    }
    kernel_main();
}

void arch_console_init(void)
{
    if (devicetree_in_use())
        console_find();
    /* Only now, so that RAM in many pieces cannot leave the port without an early table. */
    for (size_t i = 0; i < boot.ram.count; i++)
        early_map(boot.ram.at[i].start, boot.ram.at[i].end - boot.ram.at[i].start, 0);
}
