/* The chipset's watchdog: Intel's TCO timer, from ICH6 on, or that of AMD's FCH, from Zen on. */
#include "kernel/deadline.h"
#include "kernel/facts.h"
#include "kernel/memory/frames.h"
#include "pc.h"

#define INTEL         0x8086
#define LPC           (0x1f << 3)
#define LPC_PM_BASE   0x40
#define LPC_RCBA      0xf0
#define PM_TCO        0x60
#define RCBA_GCS      0x3410
#define GCS_NO_REBOOT 0x20u
#define SMBUS         (LPC | 4) /* it has the timer from Skylake on */
#define SMBUS_CLASS   0x0c05
#define SMBUS_TCO     0x50
#define SMBUS_TCO_ON  0x54 /* bit 8 */

#define TCO_RELOAD    0x00
#define TCO_STATUS    0x04
#define TCO_CONTROL   0x08
#define TCO_TIMER     0x12 /* in ticks of 0.6 s */
#define TCO_EXPIRED   0x0008
#define TCO_NO_REBOOT 0x0001u /* from Cannon Lake on */
#define TCO_NMI_NOW   0x0100u /* a 1 written back would toggle it */
#define TCO_HALT      0x0800u
#define TCO_MOST_S    613

#define FCH_SMBUS    (0x14 << 3)
#define FCH_ID       0x790b1022
#define FCH_ZEN      0x51 /* the first revision */
#define FCH_PM       0xfed80300
#define FCH_WATCHDOG 0xfeb00000
#define FCH_RUN      0x01
#define FCH_TRIGGER  0x80

static uint16_t tco;
static volatile uint32_t *fch; /* its control, then its count */

static void find_tco(void)
{
    const uint32_t rcba = pci_read(LPC, LPC_RCBA);
    if (pci_read(SMBUS, PCI_CLASS) >> 16 == SMBUS_CLASS) {
        if (pci_read(SMBUS, SMBUS_TCO_ON) & BIT(8))
            tco = (uint16_t)(pci_read(SMBUS, SMBUS_TCO) & ~1u);
    } else if (rcba & 1) {
        volatile uint32_t *const gcs = memory_map((rcba & ~0x3fffu) + RCBA_GCS, 4, MAP_DEVICE);
        *gcs &= ~GCS_NO_REBOOT;
        if (!(*gcs & GCS_NO_REBOOT)) /* a pin of the chip can forbid it */
            tco = (uint16_t)((pci_read(LPC, LPC_PM_BASE) & 0xff80) + PM_TCO);
    }
}

void watchdog_find(void)
{
    if (field(pci_read(LPC, PCI_ID), 15, 0) == INTEL)
        find_tco();
    if (pci_read(FCH_SMBUS, PCI_ID) == FCH_ID &&
        field(pci_read(FCH_SMBUS, PCI_CLASS), 7, 0) >= FCH_ZEN) {
        volatile uint8_t *const decode = memory_map(FCH_PM, 4, MAP_DEVICE);
        decode[0] |= 0x80;                                  /* its registers appear */
        decode[3] = (uint8_t)((decode[3] & ~0x0cu) | 0x03); /* it is on, and counts seconds */
        fch = memory_map(FCH_WATCHDOG, 8, MAP_DEVICE);
    }
    machine_fact("watchdog", tco ? "intel-tco" : fch ? "amd-fch" : "none");
}

/* Most chips reset only when the timer runs out a second time, which is late but never early. */
static uint64_t set_tco(uint64_t seconds)
{
    const unsigned control =
        port_in16(tco + TCO_CONTROL) & ~(TCO_NO_REBOOT | TCO_NMI_NOW | TCO_HALT);
    if (seconds)
        port_out16(tco + TCO_TIMER, (uint16_t)((seconds * 10 + 5) / 6));
    port_out16(tco + TCO_STATUS, TCO_EXPIRED);
    port_out16(tco + TCO_RELOAD, 1);
    port_out16(tco + TCO_CONTROL, (uint16_t)(control | (seconds ? 0 : TCO_HALT)));
    return seconds;
}

static uint64_t set_fch(uint64_t seconds)
{
    fch[0] = 0;
    if (seconds) {
        fch[1] = (uint32_t)seconds;
        fch[0] = FCH_RUN;
        fch[0] = FCH_RUN | FCH_TRIGGER; /* it takes only a write of its own */
    }
    return seconds;
}

uint64_t arch_watchdog_set(uint64_t seconds)
{
    return tco ? set_tco(min(seconds, TCO_MOST_S)) : fch ? set_fch(min(seconds, UINT16_MAX)) : 0;
}
