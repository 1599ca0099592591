/* Finds the serial port: the one that /chosen names, or else the first that has a driver. */
#include "arm.h"
#include "boot/devicetree.h"
#include "drivers/pl011.h"
#include "drivers/uart16550.h"

#define PL011_KINDS "arm,pl011 arm,sbsa-uart"

/* 16550s. The nodes of the first two kinds need not say that their registers are 4 bytes apart. */
#define WORD_KINDS   "mediatek,mt6577-uart nvidia,tegra20-uart"
#define SPACED_KINDS WORD_KINDS " ti,am654-uart ti,omap*-uart"
#define UART_KINDS   SPACED_KINDS " ns16550a ns16550 ns16750 ns16850 snps,dw-apb-uart"

static volatile void *registers;
static uint64_t register_shift;
static bool word_wide;

static uint32_t read_word(unsigned offset)
{
    return device_read(registers, offset);
}

static void write_word(unsigned offset, uint32_t value)
{
    device_write(registers, offset, value);
}

static uint8_t read_byte(unsigned index)
{
    const uint64_t offset = index << register_shift;
    return word_wide ? (uint8_t)device_read(registers, offset) : device_read8(registers, offset);
}

static void write_byte(unsigned index, uint8_t value)
{
    if (word_wide)
        device_write(registers, index << register_shift, value);
    else
        device_write8(registers, index << register_shift, value);
}

/* The baud rate stays the loader's, since a port's clock may hang on drivers that we lack. */
static void attach(int node)
{
    static const struct pl011 pl011 = {read_word, write_word};
    static const struct uart16550 uart = {read_byte, write_byte, 0};
    uint64_t address, size;
    if (!devicetree_region(node, 0, &address, &size))
        return;
    registers = map_lasting(address + devicetree_number(node, "reg-offset", 0), size, MAP_DEVICE);
    register_shift =
        devicetree_number(node, "reg-shift", devicetree_is(node, SPACED_KINDS) ? 2 : 0);
    word_wide =
        devicetree_number(node, "reg-io-width", devicetree_is(node, WORD_KINDS) ? 4 : 1) == 4;
    if (devicetree_is(node, PL011_KINDS))
        pl011_attach(&pl011, !devicetree_is(node, "arm,sbsa-uart"), under_hypervisor());
    else
        uart16550_attach(&uart, 0, under_hypervisor());
}

void console_find(void)
{
    const int chosen = devicetree_console();
    const int node = devicetree_is(chosen, PL011_KINDS " " UART_KINDS)
                         ? chosen
                         : devicetree_find(-1, PL011_KINDS " " UART_KINDS);
    if (node >= 0)
        attach(node);
}
