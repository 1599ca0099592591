/* The PC around the CPU: its screen, its firmware's tables, its serial port and its clock. */
#include "boot/boot.h"
#include "drivers/acpi.h"
#include "drivers/screen.h"
#include "kernel/deadline.h"
#include "kernel/memory/frames.h"
#include "pc.h"

#define START_S 60

#define EBDA_SEGMENT_AT 0x40e
#define BIOS_AREA       0xe0000

static void find_acpi(void)
{
    if (acpi_use(boot.acpi_root))
        return;
    const uint16_t *const segment = memory_map(EBDA_SEGMENT_AT, sizeof *segment, 0);
    if (!acpi_search((uint64_t)*segment << 4, KIB))
        acpi_search(BIOS_AREA, MIB - BIOS_AREA);
}

void arch_console_init(void)
{
    serial_find_early();
    const struct boot_framebuffer *const screen = &boot.framebuffer;
    if (screen->address + (uint64_t)screen->pitch * screen->height <= 4 * GIB)
        screen_init(); /* the boot map reaches it */
}

void arch_platform_init(void)
{
    const uint64_t deadline_s = boot_option_number("deadline", 0);
    if (deadline_s) { /* first: it needs no clock, and the probes below may hang */
        watchdog_find();
        arch_watchdog_set(max(deadline_s, START_S));
    }
    screen_init();
    find_acpi();
    serial_find();
    tsc_init();
    deadline_set(deadline_s);
}
