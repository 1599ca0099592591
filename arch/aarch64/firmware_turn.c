/* The firmware's turn. It polls its disks, so the GIC stays as we set it up. */
#include "arm.h"
#include "boot/uefi.h"
#include "kernel/memory/space.h"

extern const char identity_root[];
void firmware_turn(uint64_t to_physical);

void arch_firmware_turn(void)
{
    const uint64_t to_physical = boot.image.start - IMAGE_BASE;
    arch_space_load((uint64_t)identity_root + to_physical);
    firmware_turn(to_physical);
    arch_space_load(kernel_space.root);
    arch_cpu_repair();
}
