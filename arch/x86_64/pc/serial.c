/* Finds the UART: where serial= says, else by ACPI's SPCR, at the legacy ports, or on PCI. */
#include "boot/boot.h"
#include "drivers/acpi.h"
#include "drivers/uart16550.h"
#include "kernel/clock.h"
#include "kernel/console.h"
#include "kernel/facts.h"
#include "kernel/memory/frames.h"
#include "pc.h"

#define USUAL_BAUD 115200

#define SPCR_BAUD     58
#define SPCR_CLOCK_HZ 76

#define PCI_FUNCTIONS 0x10000
#define PCI_COMMAND   0x04
#define PCI_HEADER    0x0c
#define PCI_BAR0      0x10

#define CLASS_SERIAL  0x0700
#define VENDOR_OXFORD 0x1415
#define VENDOR_WCH    0x1c00

static const uint16_t legacy_ports[] = {0x3f8, 0x2f8, 0x3e8, 0x2e8};

struct place {
    uint64_t address;
    uint32_t stride; /* of registers in memory, 1 or 4; 0 for ports */
    uint32_t clock_hz;
    uint32_t baud; /* 0 keeps the firmware's */
};

static struct place place;
static volatile void *window;

static uint8_t read_register(unsigned index)
{
    return !place.stride       ? port_in8((uint16_t)(place.address + index))
           : place.stride == 1 ? ((volatile uint8_t *)window)[index]
                               : (uint8_t)((volatile uint32_t *)window)[index];
}

static void write_register(unsigned index, uint8_t value)
{
    if (!place.stride)
        port_out8((uint16_t)(place.address + index), value);
    else if (place.stride == 1)
        ((volatile uint8_t *)window)[index] = value;
    else
        ((volatile uint32_t *)window)[index] = value;
}

static struct uart16550 uart = {read_register, write_register, 0};

static bool attach(struct place found)
{
    if (!found.address || found.address >= (found.stride ? BIT(46) : BIT(16) - 7))
        return false;
    place = found;
    window = place.stride ? memory_map(place.address, 8 * place.stride, MAP_DEVICE) : NULL;
    uart.clock_hz =
        (uint32_t)boot_option_number("serial-clock", place.clock_hz ?: UART_PC_CLOCK_HZ);
    const uint64_t baud =
        boot_option_is("baud", "keep") ? 0 : boot_option_number("baud", place.baud);
    return uart16550_attach(&uart, (uint32_t)baud, under_hypervisor());
}

static bool from_legacy(uint32_t baud)
{
    for (size_t i = 0; i < COUNT(legacy_ports); i++)
        if (attach((struct place){.address = legacy_ports[i], .baud = baud}))
            return true;
    return false;
}

static bool from_spcr(void)
{
    static const uint32_t bauds[] = {[3] = 9600, [4] = 19200, [6] = 57600, [7] = 115200};
    const struct acpi_table *const spcr = acpi_table("SPCR");
    const struct acpi_register base = acpi_register(spcr, SPCR_ADDRESS);
    const uint64_t kind = acpi_field(spcr, SPCR_INTERFACE, 1),
                   code = acpi_field(spcr, SPCR_BAUD, 1);
    struct place found = {.address = base.address,
                          .clock_hz = (uint32_t)acpi_field(spcr, SPCR_CLOCK_HZ, 4)};
    if (base.space == ACPI_MEMORY)
        found.stride = acpi_register_is_wide(base) ? 4 : 1;
    /* A UART in memory has no usual clock to work out a divisor from. */
    if (code < COUNT(bauds) && (found.clock_hz || !found.stride))
        found.baud = bauds[code];
    return spcr_is_16550(kind) && base.space <= ACPI_PORTS && attach(found);
}

/* The first port of a card, or of Intel AMT's serial-over-LAN. */
static bool from_pci_function(uint32_t function)
{
    const uint32_t vendor = field(pci_read(function, PCI_ID), 15, 0),
                   bar = pci_read(function, PCI_BAR0);
    const bool ports = bar & 1, wide = field(bar, 2, 0) == 4;
    struct place found = {.address = bar & (ports ? ~3u : ~15u), !ports, .baud = USUAL_BAUD};
    if (wide)
        found.address |= (uint64_t)pci_read(function, PCI_BAR0 + 4) << 32;
    if (!found.address)
        return false;
    if (vendor == VENDOR_WCH && ports)
        found.address += 0xc0;
    if (vendor == VENDOR_OXFORD && !ports) {
        found.address += 0x1000;
        found.clock_hz = 62500000;
    }
    /* Firmware assigns addresses to every card, but may switch on only those that it uses. */
    const uint32_t command = pci_read(function, PCI_COMMAND);
    port_out16(PCI_DATA, (uint16_t)(command | (ports ? 1 : 2)));
    return attach(found);
}

static bool from_pci(void)
{
    for (uint32_t function = 0; function < PCI_FUNCTIONS; function++) {
        const uint32_t class = pci_read(function, PCI_CLASS);
        if (class >> 16 == CLASS_SERIAL && from_pci_function(function))
            return true;
        const bool many = class != UINT32_MAX && pci_read(function, PCI_HEADER) & BIT(23);
        if (function % 8 == 0 && !many)
            function += 7;
    }
    return false;
}

static bool from_option(const char *value)
{
    const uint32_t stride = memcmp(value, "mmio:", 5) == 0     ? 1
                            : memcmp(value, "mmio32:", 7) == 0 ? 4
                                                               : 0;
    if (stride)
        return attach((struct place){boot_number(value + (stride == 1 ? 5 : 7)), stride, 0, 0});
    if (memcmp(value, "com", 3) == 0 && boot_number(value + 3) - 1 < COUNT(legacy_ports))
        return attach((struct place){legacy_ports[boot_number(value + 3) - 1], 0, 0, USUAL_BAUD});
    return text_equal(value, "pci") ? from_pci()
           : text_equal(value, "spcr")
               ? from_spcr()
               : attach((struct place){boot_number(value), 0, 0, USUAL_BAUD});
}

/* Only for a panic before serial_find, so it changes no baud that SPCR may ask to keep. */
void serial_find_early(void)
{
    char value[32];
    if (!boot_option("serial", value, sizeof value))
        from_legacy(0);
}

void serial_find(void)
{
    char value[32] = "auto";
    boot_option("serial", value, sizeof value);
    const char *const how = text_equal(value, "off")  ? NULL
                            : from_option(value)      ? "option"
                            : from_spcr()             ? "spcr"
                            : from_legacy(USUAL_BAUD) ? "legacy"
                            : from_pci()              ? "pci"
                                                      : NULL;
    if (!how) {
        console_attach(NULL, false);
        machine_fact("serial", "none");
        return;
    }
    machine_fact("serial", "%s0x%lx",
                 !place.stride       ? ""
                 : place.stride == 1 ? "mmio:"
                                     : "mmio32:",
                 place.address);
    machine_fact("serial_from", "%s", how);
    /* A UART in memory has no usual clock, so the divisor that firmware left gives no rate. */
    const bool clock_known = !place.stride || place.clock_hz || place.baud ||
                             boot_option_number("baud", boot_option_number("serial-clock", 0));
    const uint32_t baud = clock_known ? uart16550_baud() : 0;
    machine_fact("baud", baud ? "%u" : "keep", baud);
}
