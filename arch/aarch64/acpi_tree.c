/* ACPI 6: the MADT's GIC structures, the GTDT and the FADT's Arm flags; and Microsoft's SPCR. */
#include "acpi_tree.h"

#include "arm.h"
#include "boot/boot.h"
#include "boot/devicetree.h"
#include "boot/libfdt_env.h"
#include "drivers/acpi.h"
#include "gic.h"

/* After libfdt_env.h, which replaces a header of libfdt's. */
#include <libfdt.h>

/* Kinds of interface in the SPCR. */
#define SPCR_PL011   3
#define SPCR_SBSA_32 0x0d
#define SPCR_SBSA    0x0e

#define TABLE_OEM          10
#define FADT_ARM_FLAGS     129
#define FADT_HYPERVISOR    268
#define ARM_PSCI           1
#define ARM_PSCI_BY_HVC    2
#define GTDT_VIRTUAL_TIMER 64

#define MADT_ENTRIES 44
#define MADT_GICC    11
#define MADT_GICD    12
#define MADT_GICR    14

#define GICC_FLAGS         12 /* bit 0: it is enabled */
#define GICC_PMU_INTERRUPT 20
#define GICC_INTERFACE     32
#define GICC_REDISTRIBUTOR 60
#define GICC_MPIDR         68
#define GICD_ADDRESS       8
#define GICR_ADDRESS       4
#define GICR_BYTES         12

static _Alignas(8) char tree[64 * KIB];

/* The value of a property, as it grows. */
struct cells {
    fdt32_t at[4 * (ABI_MAX_CPUS + 1)];
    size_t count;
};

static void add_cell(struct cells *cells, uint64_t value)
{
    if (cells->count < COUNT(cells->at))
        cells->at[cells->count++] = cpu_to_fdt32((uint32_t)value);
}

static void add_region(struct cells *cells, uint64_t address, uint64_t size)
{
    add_cell(cells, address >> 32);
    add_cell(cells, address);
    add_cell(cells, 0);
    add_cell(cells, size);
}

static void add_interrupt(struct cells *cells, uint64_t id)
{
    add_cell(cells, id < GIC_FIRST_SPI);
    add_cell(cells, id - (id < GIC_FIRST_SPI ? GIC_FIRST_PPI : GIC_FIRST_SPI));
    add_cell(cells, 0);
}

static void put_text(const char *name, const char *text)
{
    fdt_property(tree, name, text, (int)strlen(text) + 1);
}

/* Leaves the node open. */
static void begin_device(const char *kind, const char *name, const struct cells *cells)
{
    fdt_begin_node(tree, kind);
    put_text("compatible", kind);
    if (cells)
        fdt_property(tree, name, cells->at, (int)(cells->count * sizeof cells->at[0]));
}

/* The offset of the MADT's next entry of that type, or 0. `at` is 0 at first. */
static uint64_t next_entry(const struct acpi_table *madt, uint64_t at, uint64_t type)
{
    at = at ? at + acpi_field(madt, at + 1, 1) : MADT_ENTRIES;
    for (uint64_t size; (size = acpi_field(madt, at + 1, 1)); at += size)
        if (acpi_field(madt, at, 1) == type &&
            (type != MADT_GICC || acpi_field(madt, at + GICC_FLAGS, 4) & 1))
            return at;
    return 0;
}

static void put_cpus(const struct acpi_table *madt)
{
    static struct cells interrupts;
    fdt_begin_node(tree, "cpus");
    uint32_t count = 0;
    for (uint64_t at = 0; (at = next_entry(madt, at, MADT_GICC)) && count++ < 2 * ABI_MAX_CPUS;) {
        fdt_begin_node(tree, "cpu");
        put_text("device_type", "cpu");
        put_text("enable-method", "psci");
        fdt_property_u64(tree, "reg", acpi_field(madt, at + GICC_MPIDR, 8));
        fdt_end_node(tree);
        add_interrupt(&interrupts, acpi_field(madt, at + GICC_PMU_INTERRUPT, 4));
    }
    fdt_end_node(tree);
    begin_device("arm,armv8-pmuv3", "interrupts", &interrupts);
    fdt_end_node(tree);
}

/* Redistributors are listed in ranges, or else with each CPU. A GICv2 has none. */
static void put_gic(const struct acpi_table *madt)
{
    static struct cells regions;
    add_region(&regions, acpi_field(madt, next_entry(madt, 0, MADT_GICD) + GICD_ADDRESS, 8),
               64 * KIB);
    for (uint64_t at = 0; (at = next_entry(madt, at, MADT_GICR));)
        add_region(&regions, acpi_field(madt, at + GICR_ADDRESS, 8),
                   acpi_field(madt, at + GICR_BYTES, 4));
    const uint64_t first = next_entry(madt, 0, MADT_GICC);
    const bool ranges = next_entry(madt, 0, MADT_GICR);
    const bool v3 = ranges || acpi_field(madt, first + GICC_REDISTRIBUTOR, 8);
    if (!v3)
        add_region(&regions, acpi_field(madt, first + GICC_INTERFACE, 8), 8 * KIB);
    for (uint64_t at = first; v3 && !ranges && at; at = next_entry(madt, at, MADT_GICC))
        add_region(&regions, acpi_field(madt, at + GICC_REDISTRIBUTOR, 8), 128 * KIB);
    begin_device(v3 ? "arm,gic-v3" : "arm,gic-400", "reg", &regions);
    fdt_property_u32(tree, "#redistributor-regions", (uint32_t)regions.count / 4 - 1);
    fdt_end_node(tree);
}

static void put_timer(void)
{
    static struct cells interrupts;
    for (int i = 0; i < 3; i++) /* the virtual timer's is the third, and the only one in use */
        add_interrupt(&interrupts, acpi_field(acpi_table("GTDT"), GTDT_VIRTUAL_TIMER, 4));
    begin_device("arm,armv8-timer", "interrupts", &interrupts);
    fdt_end_node(tree);
}

static void put_console(void)
{
    static struct cells region;
    const struct acpi_table *const spcr = acpi_table("SPCR");
    const struct acpi_register base = acpi_register(spcr, SPCR_ADDRESS);
    const uint64_t kind = acpi_field(spcr, SPCR_INTERFACE, 1);
    const bool pl011 = kind == SPCR_PL011 || kind == SPCR_SBSA_32 || kind == SPCR_SBSA;
    if (!base.address || base.space != ACPI_MEMORY || !(pl011 || spcr_is_16550(kind)))
        return;
    add_region(&region, base.address, PAGE_BYTES);
    begin_device(pl011 ? "arm,sbsa-uart" : "ns16550a", "reg", &region);
    if (acpi_register_is_wide(base)) {
        fdt_property_u32(tree, "reg-shift", 2);
        fdt_property_u32(tree, "reg-io-width", 4);
    }
    fdt_end_node(tree);
}

static void put_firmware(const struct acpi_table *fadt)
{
    const uint64_t flags = acpi_field(fadt, FADT_ARM_FLAGS, 2);
    if (flags & ARM_PSCI) {
        begin_device("arm,psci-0.2", NULL, NULL);
        put_text("method", flags & ARM_PSCI_BY_HVC ? "hvc" : "smc");
        fdt_end_node(tree);
    }
    if (acpi_field(fadt, FADT_HYPERVISOR, 8)) {
        fdt_begin_node(tree, "hypervisor");
        fdt_end_node(tree);
    }
}

void acpi_tree_make(void)
{
    const struct acpi_table *const madt = acpi_use(boot.acpi_root) ? acpi_table("APIC") : NULL;
    if (!madt)
        panic("the firmware gives neither a device tree nor ACPI's tables");
    const uint64_t maker[] = {acpi_field(madt, TABLE_OEM, 6)};
    char model[32];
    format(model, sizeof model, "ACPI tables of %s", (const char *)maker);

    fdt_create(tree, sizeof tree);
    fdt_finish_reservemap(tree);
    fdt_begin_node(tree, "");
    fdt_property_u32(tree, "#address-cells", 2);
    fdt_property_u32(tree, "#size-cells", 2);
    put_text("model", model);
    put_cpus(madt);
    put_gic(madt);
    put_timer();
    put_console();
    put_firmware(acpi_table("FACP"));
    fdt_end_node(tree);
    if (fdt_finish(tree) != 0 || !devicetree_use(tree))
        panic("ACPI's tables describe more than a device tree of 64 KiB holds");
}
