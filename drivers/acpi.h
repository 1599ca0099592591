/* Finds ACPI's tables. ACPI 6, "System Description Tables". */
#pragma once

#include "kernel/base.h"

struct acpi_table;

/* Takes the tables that this root pointer leads to, if it is one. */
bool acpi_use(const uint8_t *bytes);

/* Looks for the root pointer on each 16-byte boundary of a physical range. */
bool acpi_search(uint64_t address, uint64_t size);

/* The first with that signature, or NULL. */
const struct acpi_table *acpi_table(const char *signature);

/* A little-endian field of up to 8 bytes; 0 if the table is NULL or too short to have it. */
uint64_t acpi_field(const struct acpi_table *table, uint64_t offset, size_t size);

#define ACPI_MEMORY    0 /* spaces */
#define ACPI_PORTS     1
#define ACPI_ACCESS_32 3

/* A Generic Address Structure. Its address is 0 if the table has none. */
struct acpi_register {
    uint64_t address;
    uint32_t space, bits, access;
};

struct acpi_register acpi_register(const struct acpi_table *table, uint64_t offset);

/* Whether a device's registers are words, and not bytes. */
static inline bool acpi_register_is_wide(struct acpi_register base)
{
    return base.access == ACPI_ACCESS_32 || base.bits == 32;
}

/* Microsoft's "Serial Port Console Redirection Table": two offsets, and kinds of interface. */
#define SPCR_INTERFACE 36
#define SPCR_ADDRESS   40
#define SPCR_16450     1 /* 0 is a 16550 */
#define SPCR_16550_GAS 0x12

static inline bool spcr_is_16550(uint64_t kind)
{
    return kind <= SPCR_16450 || kind == SPCR_16550_GAS;
}
