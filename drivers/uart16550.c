#include "drivers/uart16550.h"

#include "kernel/console.h"

enum {
    DATA,
    INTERRUPT_ENABLE,
    FIFO_CONTROL, /* reads as the interrupt identity */
    LINE_CONTROL,
    MODEM_CONTROL,
    LINE_STATUS,
    SCRATCH = 7,
    DIVISOR_LOW = 0,
    DIVISOR_HIGH,
};

#define FIFO_ENABLE   0x01
#define FIFO_LEVEL_14 0xc0 /* nothing to a polled chip, but QEMU takes in this many at a time */
#define FIFO_WORKS    0xc0
#define FIFO_BYTES    16
#define LINE_8N1      0x03
#define LINE_DIVISOR  0x80
#define MODEM_DTR_RTS 0x03
#define STATUS_DATA   0x01
#define STATUS_ROOM   0x20 /* the whole FIFO is empty */
#define STATUS_IDLE   0x40

static const struct uart16550 *uart;
static size_t fifo_bytes;

static size_t send(const char *bytes, size_t size)
{
    if (!(uart->read(LINE_STATUS) & STATUS_ROOM))
        return 0;
    size = min(size, fifo_bytes);
    for (size_t i = 0; i < size; i++)
        uart->write(DATA, (uint8_t)bytes[i]);
    return size;
}

static size_t receive(char *bytes, size_t size)
{
    size_t count = 0;
    while (count < size && uart->read(LINE_STATUS) & STATUS_DATA)
        bytes[count++] = (char)uart->read(DATA);
    return count;
}

static bool idle(void)
{
    return uart->read(LINE_STATUS) & STATUS_IDLE;
}

/* An empty bus reads as all ones, or as the last byte that crossed it. */
static bool is_present(const struct uart16550 *device)
{
    device->write(SCRATCH, 0x5a);
    return device->read(LINE_STATUS) != 0xff && device->read(SCRATCH) == 0x5a;
}

static uint32_t divisor_for(const struct uart16550 *device, uint32_t baud)
{
    return (uint32_t)min(max((device->clock_hz / 16 + baud / 2) / baud, 1), UINT16_MAX);
}

uint32_t uart16550_baud(void)
{
    console_flush();
    uart->write(LINE_CONTROL, LINE_8N1 | LINE_DIVISOR);
    const uint32_t divisor = uart->read(DIVISOR_LOW) | (uint32_t)uart->read(DIVISOR_HIGH) << 8;
    uart->write(LINE_CONTROL, LINE_8N1);
    return divisor ? uart->clock_hz / 16 / divisor : 0;
}

bool uart16550_attach(const struct uart16550 *device, uint32_t baud, bool patient)
{
    static const struct serial_ops ops = {send, receive, idle};
    if (!is_present(device))
        return false;
    uart = device;
    if (baud) {
        const uint32_t divisor = divisor_for(uart, baud);
        uart->write(LINE_CONTROL, LINE_DIVISOR);
        uart->write(DIVISOR_LOW, (uint8_t)divisor);
        uart->write(DIVISOR_HIGH, (uint8_t)(divisor >> 8));
    }
    uart->write(LINE_CONTROL, LINE_8N1);
    uart->write(INTERRUPT_ENABLE, 0);
    uart->write(MODEM_CONTROL, MODEM_DTR_RTS);
    uart->write(FIFO_CONTROL, FIFO_ENABLE | FIFO_LEVEL_14);
    fifo_bytes = (uart->read(FIFO_CONTROL) & FIFO_WORKS) == FIFO_WORKS ? FIFO_BYTES : 1;
    console_attach(&ops, patient);
    return true;
}
