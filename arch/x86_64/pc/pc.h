/* What the files of this directory share. */
#pragma once

#include "x86.h"

#define PCI_ADDRESS 0xcf8
#define PCI_DATA    0xcfc

#define PCI_ID    0x00 /* offsets */
#define PCI_CLASS 0x08 /* and the revision */

/* `function` is bus, device and function in 8, 5 and 3 bits. */
static inline uint32_t pci_read(uint32_t function, uint32_t offset)
{
    port_out32(PCI_ADDRESS, UINT32_C(1) << 31 | function << 8 | offset);
    return port_in32(PCI_DATA);
}

/* serial.c: takes a legacy port, until serial_find can choose. */
void serial_find_early(void);

/* watchdog.c: finds the chipset's, for arch_watchdog_set. */
void watchdog_find(void);
