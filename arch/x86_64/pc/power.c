/* Halt, reboot and power-off. ACPI 6, "Fixed ACPI Description Table". */
#include "drivers/acpi.h"
#include "drivers/aml.h"
#include "kernel/clock.h"
#include "kernel/deadline.h"
#include "kernel/memory/space.h"
#include "x86.h"

#define FADT_DSDT          40
#define FADT_SMI_COMMAND   48
#define FADT_ACPI_ENABLE   52
#define FADT_PM1_CONTROL   64 /* a, then b */
#define FADT_FLAGS         112
#define FADT_RESET         116
#define FADT_RESET_VALUE   128
#define FADT_X_DSDT        140
#define FADT_X_PM1_CONTROL 172
#define FADT_SLEEP_CONTROL 244

#define FLAG_RESET   BIT(10)
#define FLAG_REDUCED BIT(20) /* there are no PM1 registers */

#define PM1_SCI_EN       0x0001u
#define PM1_SLP_TYP(n)   (((n)&7u) << 10)
#define PM1_SLP_EN       0x2000u
#define SLEEP_SLP_TYP(n) (((n)&7u) << 2)
#define SLEEP_SLP_EN     0x20u

#define RESET_CONTROL    0xcf9
#define KEYBOARD_COMMAND 0x64

static void wait_ms(uint64_t ms)
{
    for (const uint64_t end = clock_after(ms * 1000000); clock_ticks() < end;)
        spin_pause();
}

static void write_byte(struct acpi_register to, uint8_t value)
{
    if (to.address && to.space == ACPI_PORTS)
        port_out8((uint16_t)to.address, value);
    else if (to.address && to.space == ACPI_MEMORY)
        *(volatile uint8_t *)memory_map(to.address, 1, MAP_DEVICE) = value;
}

/* No one way works on every PC. */
static void reboot(const struct acpi_table *fadt)
{
    if (acpi_field(fadt, FADT_FLAGS, 4) & FLAG_RESET) {
        write_byte(acpi_register(fadt, FADT_RESET), (uint8_t)acpi_field(fadt, FADT_RESET_VALUE, 1));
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

static bool find_sleep_types(const struct acpi_table *fadt, uint8_t types[2])
{
    const struct acpi_table *table =
        acpi_table_at(acpi_field(fadt, FADT_X_DSDT, 8) ?: acpi_field(fadt, FADT_DSDT, 4));
    for (uint32_t n = 0; table; table = acpi_nth_table("SSDT", n++))
        if (aml_find_off((const uint8_t *)table, acpi_field(table, ACPI_LENGTH, 4), types))
            return true;
    return false;
}

static uint16_t pm1_control(const struct acpi_table *fadt, unsigned block)
{
    const struct acpi_register wide = acpi_register(fadt, FADT_X_PM1_CONTROL + 12 * block);
    return (uint16_t)(wide.address && wide.space == ACPI_PORTS
                          ? wide.address
                          : acpi_field(fadt, FADT_PM1_CONTROL + 4 * block, 4));
}

static void power_off(const struct acpi_table *fadt)
{
    uint8_t types[2];
    if (!find_sleep_types(fadt, types))
        return;
    if (acpi_field(fadt, FADT_FLAGS, 4) & FLAG_REDUCED) {
        write_byte(acpi_register(fadt, FADT_SLEEP_CONTROL),
                   (uint8_t)(SLEEP_SLP_TYP(types[0]) | SLEEP_SLP_EN));
        return;
    }
    /* Until ACPI mode is on, these registers are the firmware's. */
    const uint16_t ports[] = {pm1_control(fadt, 0), pm1_control(fadt, 1)};
    const uint16_t command = (uint16_t)acpi_field(fadt, FADT_SMI_COMMAND, 4);
    for (int ms = 0; command && ms < 3000 && !(port_in16(ports[0]) & PM1_SCI_EN); ms++) {
        if (ms == 0)
            port_out8(command, (uint8_t)acpi_field(fadt, FADT_ACPI_ENABLE, 1));
        wait_ms(1);
    }
    /* Some chipsets want the type before the enable bit. */
    for (unsigned enable = 0; enable <= PM1_SLP_EN; enable += PM1_SLP_EN)
        for (size_t i = 0; i < COUNT(ports) && ports[i]; i++)
            port_out16(ports[i], (uint16_t)((port_in16(ports[i]) & ~PM1_SLP_TYP(7)) |
                                            PM1_SLP_TYP(types[i]) | enable));
}

noreturn void arch_power(enum abi_power how)
{
    interrupts_off();
    if (how != ABI_HALT) {
        arch_space_load(kernel_space.root); /* where new mappings appear */
        arch_watchdog_set(0);               /* it might outlive the reset, and end the next OS */
        (how == ABI_REBOOT ? reboot : power_off)(acpi_table("FACP"));
    }
    for (;;)
        __asm__ volatile("hlt");
}
