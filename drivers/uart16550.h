/* The 16550 and its kin, polled. */
#pragma once

#include "kernel/base.h"

#define UART_PC_CLOCK_HZ 1843200

/* How to reach the registers, which may be ports or memory of any stride. */
struct uart16550 {
    uint8_t (*read)(unsigned index);
    void (*write)(unsigned index, uint8_t value);
    uint32_t clock_hz;
};

/* Makes it the console, at 8N1, if it is there. It takes the nearest baud; 0 keeps the firmware's.
 */
bool uart16550_attach(const struct uart16550 *device, uint32_t baud, bool patient);

/* The rate at which the attached one runs, by the divisor that it holds; 0 if that is 0. */
uint32_t uart16550_baud(void);
