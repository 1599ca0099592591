/*
 * Boot information: the same bytes as Multiboot 1 and 2, ACPI tables, AML and a device tree.
 * Where a format has physical addresses, the input lies at INPUT in 8 GiB of zeros.
 */
#include "boot/boot.h"

#include <libfdt.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "boot/devicetree.h"
#include "boot/multiboot.h"
#include "drivers/acpi.h"
#include "kernel/memory/frames.h"
#include "tests/fuzz/fuzz.h"
#include "user/monitor/backends/x86_64/aml.h"

#define INPUT        0x100
#define MEMORY_BYTES (8 * GIB)

void *memory_map(uint64_t address, uint64_t size, unsigned flags)
{
    (void)size, (void)flags;
    return physical(address % (4 * GIB));
}

/* Whatever was read, RAM is whole pages, in order. Then forgets it. */
static void check_boot(void)
{
    for (size_t i = 0; i < boot.ram.count; i++) {
        const struct range *const ram = &boot.ram.at[i];
        assert(ram->start < ram->end && (ram->start | ram->end) % PAGE_BYTES == 0);
        assert(!i || ram[-1].end < ram->start);
    }
    assert(boot.module_count <= ABI_MAX_MODULES);
    boot_option_number("baud", 0);
    boot_option_is("pmu", "off");
    boot = (struct boot_info){.ram = {.at = boot.ram.at, .capacity = boot.ram.capacity}};
}

static void read_acpi(void)
{
    uint8_t root[36] = "RSD PTR ";
    memcpy(root + 16, &(uint32_t){INPUT}, sizeof(uint32_t));
    for (size_t i = 0; i < 20; i++)
        root[8] -= i == 8 ? 0 : root[i];
    if (acpi_use(root))
        acpi_register(acpi_table("FACP"), 116);
}

/* These two formats state their own size, which is all that the kernel can know of it. */
static void read_sized(const uint8_t *data, size_t size)
{
    uint32_t *const copy = memcpy(malloc(size), data, size);
    copy[0] = (uint32_t)size;
    multiboot2_read((uint64_t)copy - DIRECT_MAP);
    check_boot();

    fdt_set_magic(copy, FDT_MAGIC);
    fdt_set_totalsize(copy, (uint32_t)size);
    if (devicetree_read(copy)) {
        uint64_t address, length;
        devicetree_region(devicetree_console(), 0, &address, &length);
        devicetree_region(devicetree_find(0, "arm,pl011 arm,*-pmu"), 1, &address, &length);
        for (int cpu = -1; (cpu = devicetree_next_cpu(cpu)) >= 0;)
            devicetree_number(cpu, "reg", 0);
    }
    check_boot();
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const void *memory;
    if (!memory)
        memory = mmap(physical(0), MEMORY_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    assert(memory == physical(0));

    memcpy(physical(INPUT), data, size);
    multiboot1_read(INPUT);
    check_boot();
    read_acpi();
    memset(physical(INPUT), 0, size);

    uint8_t types[2];
    aml_find_off(data, size, types);
    if (size >= DEVICETREE_HEADER_BYTES)
        read_sized(data, size);
    return 0;
}
