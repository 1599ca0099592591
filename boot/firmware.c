/* The kernel's side of the turns with UEFI firmware: see uefi.h. */
#include "abi/efi_payload.h"
#include "boot/uefi.h"
#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/memory/frames.h"
#include "kernel/task.h"

static void turn(struct abi_bytes bytes)
{
    boot_option("save-in", uefi.directory, sizeof uefi.directory);
    uefi.save.log = bytes;
    arch_firmware_turn();
}

static void save(struct abi_save *request)
{
    struct thread *const caller = this_cpu()->current;
    arch_timer_set(NEVER); /* with interrupts still on, so that none of ours is left pending */
    interrupts_off();
    arch_context_save(&caller->context);
    turn(request->log);
    *request = uefi.save;
    arch_space_load(caller->task->space.root);
    arch_context_load(&caller->context);
    clock_arm();
    interrupts_on();
}

/* Only the CPU that the firmware started may call it. */
static void last_words(const char *text, size_t size)
{
    if (this_cpu()->index == 0 && (boot_option_is("save", "on") || boot_option_is("save", "end")))
        turn((struct abi_bytes){boot.image.start + ((uint64_t)text - IMAGE_BASE), size});
}

void firmware_read(void)
{
    if (!uefi.ram_count)
        return;
    for (uint32_t i = 0; i < uefi.ram_count; i++)
        boot_add_ram(uefi.ram[i].start, uefi.ram[i].end - uefi.ram[i].start);
    boot.save = save;
    boot.last_words = last_words;
    if (!uefi.payload.start)
        return;
    const struct efi_payload *const payload = physical(uefi.payload.start);
    boot_set_command_line(payload->command_line);
    boot_add_module(uefi.payload.start + sizeof *payload, uefi.payload.end);
    memcpy(boot.acpi_root, uefi.acpi_root, sizeof boot.acpi_root);
    boot.framebuffer = uefi.framebuffer;
}
