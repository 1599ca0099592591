/* The firmware gets a CPU as it left it, and we trust nothing in the one that comes back. */
#include "apic.h"
#include "boot/uefi.h"
#include "kernel/cpu.h"
#include "kernel/memory/space.h"

extern const char boot_root[];
void firmware_turn(uint64_t to_physical);

void arch_firmware_turn(void)
{
    const uint64_t to_physical = boot.image.start - IMAGE_BASE;
    /* If not, this is a panic, and the APIC may be untouched. */
    const bool started = LOAD(cpu_count);
    if (started)
        apic_give_back();
    arch_space_load((uint64_t)boot_root + to_physical);
    firmware_turn(to_physical);
    arch_cpu_repair();
    if (kernel_space.root)
        arch_space_load(kernel_space.root);
    if (started)
        arch_interrupts_init();
}
