/* The kernel's side of the turns with UEFI firmware: see boot/uefi.h. */
#include "apic.h"
#include "boot/boot.h"
#include "boot/uefi.h"
#include "kernel/cpu.h"
#include "kernel/task.h"

extern const char boot_root[];
void firmware_turn(uint64_t to_physical);

/* The firmware gets a CPU as it left it, and we trust nothing in the one that comes back. */
static void save(struct abi_save *request)
{
    struct thread *const caller = this_cpu()->current;
    const uint64_t to_physical = boot.image.start - IMAGE_BASE;
    arch_timer_set(NEVER); /* with interrupts still on, so that none of ours is left pending */
    interrupts_off();
    arch_context_save(&caller->context);
    apic_give_back();
    arch_space_load((uint64_t)boot_root + to_physical);

    uefi.save = *request;
    firmware_turn(to_physical);
    *request = uefi.save;

    arch_cpu_repair();
    arch_space_load(caller->task->space.root);
    arch_interrupts_init();
    arch_context_load(&caller->context);
    interrupts_on();
}

void firmware_adopt(void)
{
    for (uint32_t i = 0; i < uefi.ram_count; i++)
        boot_add_ram(uefi.ram[i].start, uefi.ram[i].end - uefi.ram[i].start);
    if (uefi.ram_count)
        boot.save = save;
}
