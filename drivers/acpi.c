#include "drivers/acpi.h"

#include "boot/boot.h"
#include "kernel/memory/frames.h"

#define HEADER_BYTES         36
#define ROOT_V1_BYTES        20
#define MOST_TABLE_BYTES     (16 * MIB)
#define MOST_DIRECTORY_BYTES (8 * KIB)

struct __attribute__((packed)) acpi_table {
    char signature[4];
    uint32_t length;
};

struct __attribute__((packed)) root_pointer {
    char signature[8];
    uint8_t checksum, oem[6], revision;
    uint32_t rsdt, length;
    uint64_t xsdt;
};

static const struct acpi_table *directory;
static size_t entry_bytes;

static const struct acpi_table *table_at(uint64_t address)
{
    if (!address || address >= BIT(46))
        return NULL;
    const struct acpi_table *const table = memory_map(address, sizeof *table, 0);
    if (table->length < HEADER_BYTES || table->length > MOST_TABLE_BYTES)
        return NULL;
    return memory_map(address, table->length, 0);
}

bool acpi_use(const uint8_t *bytes)
{
    const struct root_pointer *const root = (const struct root_pointer *)bytes;
    if (memcmp(root->signature, "RSD PTR ", sizeof root->signature) != 0)
        return false;
    uint8_t sum = 0;
    for (size_t i = 0; i < ROOT_V1_BYTES; i++)
        sum += bytes[i];
    if (sum)
        return false;
    const bool wide = root->revision >= 2 && root->xsdt;
    boot.acpi_directory = wide ? root->xsdt : root->rsdt;
    directory = table_at(boot.acpi_directory);
    entry_bytes = wide ? sizeof root->xsdt : sizeof root->rsdt;
    return directory;
}

bool acpi_search(uint64_t address, uint64_t size)
{
    const uint8_t *const bytes = memory_map(address, size + sizeof(struct root_pointer), 0);
    for (uint64_t at = 0; at < size; at += 16)
        if (acpi_use(bytes + at))
            return true;
    return false;
}

uint64_t acpi_field(const struct acpi_table *table, uint64_t offset, size_t size)
{
    uint64_t value = 0;
    if (table && offset + size <= table->length)
        memcpy(&value, (const char *)table + offset, size);
    return value;
}

struct acpi_register acpi_register(const struct acpi_table *table, uint64_t offset)
{
    const uint64_t head = acpi_field(table, offset, 4);
    return (struct acpi_register){.address = acpi_field(table, offset + 4, 8),
                                  .space = field(head, 7, 0),
                                  .bits = field(head, 15, 8),
                                  .access = field(head, 31, 24)};
}

const struct acpi_table *acpi_table(const char *signature)
{
    const uint64_t end = directory ? min(directory->length, MOST_DIRECTORY_BYTES) : 0;
    for (uint64_t at = HEADER_BYTES; at < end; at += entry_bytes) {
        const struct acpi_table *const table = table_at(acpi_field(directory, at, entry_bytes));
        if (table && memcmp(table->signature, signature, sizeof table->signature) == 0)
            return table;
    }
    return NULL;
}
