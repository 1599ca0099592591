/* Halt and reboot; the monitor switches a PC off. ACPI 6, "Fixed ACPI Description Table". */
#include "drivers/acpi.h"
#include "kernel/clock.h"
#include "kernel/deadline.h"
#include "kernel/memory/space.h"
#include "x86.h"

#define FADT_FLAGS       112
#define FADT_RESET       116
#define FADT_RESET_VALUE 128
#define FLAG_RESET       BIT(10)

#define RESET_CONTROL    0xcf9
#define KEYBOARD_COMMAND 0x64

static void wait_ms(uint64_t ms)
{
    for (const uint64_t end = clock_after(ms * 1000000); clock_ticks() < end;)
        spin_pause();
}

/* No one way works on every PC. */
static void reboot(void)
{
    const struct acpi_table *const fadt = acpi_table("FACP");
    const struct acpi_register reset = acpi_register(fadt, FADT_RESET);
    const uint8_t value = (uint8_t)acpi_field(fadt, FADT_RESET_VALUE, 1);
    if (acpi_field(fadt, FADT_FLAGS, 4) & FLAG_RESET && reset.address) {
        if (reset.space == ACPI_PORTS)
            port_out8((uint16_t)reset.address, value);
        if (reset.space == ACPI_MEMORY)
            *(volatile uint8_t *)memory_map(reset.address, 1, MAP_DEVICE) = value;
        wait_ms(100);
    }
    port_out8(KEYBOARD_COMMAND, 0xfe);
    wait_ms(100);
    port_out8(RESET_CONTROL, 2);
    wait_ms(1);
    port_out8(RESET_CONTROL, 6);
    wait_ms(100);
    static const uint16_t no_table[5];
    __asm__ volatile("lidt %0; ud2" : : "m"(no_table)); /* a triple fault */
}

noreturn void arch_power(enum abi_power how)
{
    interrupts_off();
    if (how == ABI_REBOOT) {
        arch_space_load(kernel_space.root); /* where new mappings appear */
        arch_watchdog_set(0);               /* it might outlive the reset, and end the next OS */
        reboot();
    }
    for (;;)
        __asm__ volatile("hlt");
}
