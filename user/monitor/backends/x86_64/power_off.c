/* Switches a PC off. ACPI 6, "Fixed ACPI Description Table" and "Sleeping States". */
#include <string.h>
#include <sys/io.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "user/monitor/backends/platform.h"
#include "user/monitor/backends/x86_64/aml.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/kernel.h"

#define TABLE_LENGTH       4 /* offsets: in every table, and then in the FADT */
#define TABLE_BODY         36
#define FADT_DSDT          40
#define FADT_SMI_COMMAND   48
#define FADT_ACPI_ENABLE   52
#define FADT_PM1_CONTROL   64 /* a, then b */
#define FADT_FLAGS         112
#define FADT_X_DSDT        140
#define FADT_X_PM1_CONTROL 172
#define FADT_SLEEP_CONTROL 244

#define MOST_TABLE_BYTES (16 << 20)
#define ADDRESS_BITS     46

/* A Generic Address Structure: its size, its address's offset, and what its first byte may be. */
#define GENERIC_BYTES   12
#define GENERIC_ADDRESS 4
#define IN_MEMORY       0
#define IN_PORTS        1

#define FLAG_REDUCED (1u << 20) /* there are no PM1 registers */

#define PM1_SCI_EN       0x0001u
#define PM1_SLP_TYP(n)   (((n)&7u) << 10)
#define PM1_SLP_EN       0x2000u
#define SLEEP_SLP_TYP(n) (((n)&7u) << 2)
#define SLEEP_SLP_EN     0x20u

#define ACPI_MODE_MS 3000

struct table {
    const uint8_t *bytes;
    size_t size; /* 0 if there is none */
};

static uint8_t *map(uint64_t address, uint64_t size)
{
    const int64_t start =
        address && !(address >> ADDRESS_BITS) ? KERNEL(ABI_MAP_PHYSICAL, address, size) : -1;
    return start < 0 ? NULL : (uint8_t *)start;
}

/* 0 if the table is too short to have it. */
static uint64_t field(struct table table, size_t offset, size_t size)
{
    uint64_t value = 0;
    if (offset + size <= table.size)
        memcpy(&value, table.bytes + offset, size);
    return value;
}

static struct table table_at(uint64_t address)
{
    const uint8_t *const head = map(address, TABLE_BODY);
    const size_t size = head ? field((struct table){head, TABLE_BODY}, TABLE_LENGTH, 4) : 0;
    const uint8_t *const bytes =
        size >= TABLE_BODY && size <= MOST_TABLE_BYTES ? map(address, size) : NULL;
    return (struct table){bytes, bytes ? size : 0};
}

static bool is_signed(struct table table, const char signature[4])
{
    return table.size && !memcmp(table.bytes, signature, 4);
}

/* The next with that signature, from the directory's entry at `*offset` on. */
static struct table next_table(const char signature[4], size_t *offset)
{
    const struct table directory = table_at(monitor.machine.acpi_directory);
    const size_t entry_bytes = is_signed(directory, "XSDT") ? 8 : 4;
    while (*offset < directory.size) {
        const struct table table = table_at(field(directory, *offset, entry_bytes));
        *offset += entry_bytes;
        if (is_signed(table, signature))
            return table;
    }
    return (struct table){0};
}

static bool find_sleep_types(struct table fadt, uint8_t types[2])
{
    struct table table = table_at(field(fadt, FADT_X_DSDT, 8) ?: field(fadt, FADT_DSDT, 4));
    for (size_t offset = TABLE_BODY; table.size; table = next_table("SSDT", &offset))
        if (aml_find_off(table.bytes, table.size, types))
            return true;
    return false;
}

/* The address of one of the FADT's registers, if it lies in that space; else 0. */
static uint64_t address_in(struct table fadt, size_t offset, uint8_t space)
{
    return field(fadt, offset, 1) == space ? field(fadt, offset + GENERIC_ADDRESS, 8) : 0;
}

static void sleep_reduced(struct table fadt, uint8_t type)
{
    const uint8_t value = (uint8_t)(SLEEP_SLP_TYP(type) | SLEEP_SLP_EN);
    const uint16_t port = (uint16_t)address_in(fadt, FADT_SLEEP_CONTROL, IN_PORTS);
    volatile uint8_t *const cell = map(address_in(fadt, FADT_SLEEP_CONTROL, IN_MEMORY), 1);
    if (port)
        outb(value, port);
    if (cell)
        *cell = value;
}

static uint16_t pm1_control(struct table fadt, size_t block)
{
    return (uint16_t)(address_in(fadt, FADT_X_PM1_CONTROL + GENERIC_BYTES * block, IN_PORTS)
                          ?: field(fadt, FADT_PM1_CONTROL + 4 * block, 4));
}

static void sleep_by_pm1(struct table fadt, const uint8_t types[2])
{
    /* Until ACPI mode is on, these registers are the firmware's. */
    const uint16_t ports[] = {pm1_control(fadt, 0), pm1_control(fadt, 1)};
    const uint16_t command = (uint16_t)field(fadt, FADT_SMI_COMMAND, 4);
    for (int ms = 0; command && ms < ACPI_MODE_MS && !(inw(ports[0]) & PM1_SCI_EN); ms++) {
        if (ms == 0)
            outb((uint8_t)field(fadt, FADT_ACPI_ENABLE, 1), command);
        usleep(1000);
    }
    /* Some chipsets want the type before the enable bit. */
    for (unsigned enable = 0; enable <= PM1_SLP_EN; enable += PM1_SLP_EN)
        for (size_t i = 0; i < COUNT(ports) && ports[i]; i++)
            outw((uint16_t)((inw(ports[i]) & ~PM1_SLP_TYP(7)) | PM1_SLP_TYP(types[i]) | enable),
                 ports[i]);
}

void platform_power_off(void)
{
    const struct table fadt = next_table("FACP", &(size_t){TABLE_BODY});
    uint8_t types[2];
    if (!find_sleep_types(fadt, types) || iopl(3) != 0)
        return;
    if (field(fadt, FADT_FLAGS, 4) & FLAG_REDUCED)
        sleep_reduced(fadt, types[0]);
    else
        sleep_by_pm1(fadt, types);
}
