/*
 * Arm IHI 0048 (GICv2) and IHI 0069 (GICv3), as seen from the non-secure side. Every interrupt has
 * the same priority, and none nests.
 */
#include "gic.h"

#include "arm.h"
#include "boot/devicetree.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"

/* The distributor. A redistributor's second frame has the same registers for IDs below 32. */
#define GICD_CTLR       0x0000
#define GICD_TYPER      0x0004
#define GICD_IGROUPR    0x0080
#define GICD_ISENABLER  0x0100
#define GICD_ICENABLER  0x0180
#define GICD_ICACTIVER  0x0380
#define GICD_IPRIORITYR 0x0400
#define GICD_ITARGETSR  0x0800
#define GICD_ICFGR      0x0c00
#define GICD_SGIR       0x0f00
#define GICD_IROUTER    0x6000

#define GICD_ENABLE_V2    0x01u
#define GICD_ENABLE_V3    0x12u /* affinity routing, and group 1 */
#define GICD_ROUTING      0x10u
#define GICD_WRITING      (1u << 31)
#define GICD_SGIR_TO_SELF (2u << 24)

#define GICC_CTLR   0x00
#define GICC_PMR    0x04
#define GICC_IAR    0x0c
#define GICC_EOIR   0x10
#define GICC_APR    0xd0
#define GICC_BYPASS 0x1e0u

#define GICR_CTLR        0x00
#define GICR_TYPER       0x08
#define GICR_AFFINITY    0x0c
#define GICR_WAKER       0x14
#define GICR_FRAME_BYTES (64 * KIB)
#define GICR_WRITING     0x08u
#define GICR_VIRTUAL     0x02u /* it has four frames, not two */
#define GICR_LAST        0x10u
#define GICR_SLEEP       0x02u
#define GICR_ASLEEP      0x04u

#define PRIORITY      0xa0
#define PRIORITY_MASK 0xf0
#define MOST_POLLS    1000000

static int node;
static bool v3;
static volatile void *distributor, *cpu_interface;

static volatile void *map_region(uint32_t index, uint64_t *size)
{
    uint64_t address;
    if (!devicetree_region(node, index, &address, size))
        panic("the device tree lacks region %u of the interrupt controller", index);
    return map_lasting(address, *size, MAP_DEVICE);
}

/* A bit that firmware keeps from us may never clear, and the PMU's trial shows what works. */
static void await_clear(const volatile void *base, uint64_t offset, uint32_t bit)
{
    for (uint32_t polls = 0; v3 && polls < MOST_POLLS && device_read(base, offset) & bit; polls++)
        spin_pause();
}

static void set_distributor(uint32_t control)
{
    device_write(distributor, GICD_CTLR, control);
    await_clear(distributor, GICD_CTLR, GICD_WRITING);
}

/* Turns 32 interrupts off. A GICv2's groups are the firmware's, or else right as they reset. */
static void quiet(const volatile void *base, uint64_t word)
{
    device_write(base, GICD_ICENABLER + 4 * word, UINT32_MAX);
    device_write(base, GICD_ICACTIVER + 4 * word, UINT32_MAX);
    if (v3)
        device_write(base, GICD_IGROUPR + 4 * word, UINT32_MAX);
}

void gic_init(void)
{
    node = devicetree_find(-1, "arm,gic-v3");
    v3 = node >= 0;
    if (!v3)
        node = devicetree_find(-1, "arm,gic-400 arm,cortex-a15-gic arm,cortex-a7-gic");
    if (node < 0)
        panic("the device tree has no GICv2 or GICv3");
    machine_fact("gic", v3 ? "v3" : "v2");

    uint64_t size;
    distributor = map_region(0, &size);
    if (!v3)
        cpu_interface = map_region(1, &size);
    /* Routing may be turned on only while the groups are off, and never off again. */
    set_distributor(v3 ? device_read(distributor, GICD_CTLR) & GICD_ROUTING : 0);
    if (v3)
        set_distributor(GICD_ROUTING);
    for (uint64_t word = 1; word <= field(device_read(distributor, GICD_TYPER), 4, 0); word++)
        quiet(distributor, word);
    await_clear(distributor, GICD_CTLR, GICD_WRITING);
    set_distributor(v3 ? GICD_ENABLE_V3 : GICD_ENABLE_V2);
}

static volatile char *find_redistributor(uint64_t mpidr)
{
    const uint32_t affinity = field(mpidr, 39, 32) << 24 | field(mpidr, 23, 0);
    const uint64_t stride = devicetree_number(node, "redistributor-stride", 0);
    for (uint32_t i = 0; i < devicetree_number(node, "#redistributor-regions", 1); i++) {
        uint64_t size;
        volatile char *const region = map_region(1 + i, &size);
        uint32_t type = 0;
        for (uint64_t at = 0; at < size && !(type & GICR_LAST);
             at += stride ?: (type & GICR_VIRTUAL ? 4 : 2) * GICR_FRAME_BYTES) {
            if (device_read(region + at, GICR_AFFINITY) == affinity)
                return region + at;
            type = device_read(region + at, GICR_TYPER);
        }
    }
    panic("the GIC has no redistributor for CPU 0x%lx", mpidr);
}

static void init_v3(struct cpu *cpu)
{
    volatile char *const own = find_redistributor(cpu->info.hardware_id);
    device_write(own, GICR_WAKER, device_read(own, GICR_WAKER) & ~GICR_SLEEP);
    await_clear(own, GICR_WAKER, GICR_ASLEEP);
    cpu->arch.private_interrupts = own + GICR_FRAME_BYTES;
    quiet(cpu->arch.private_interrupts, 0);
    await_clear(own, GICR_CTLR, GICR_WRITING);

    SYSREG_WRITE(icc_sre_el1, SYSREG_READ(icc_sre_el1) | 1);
    BARRIER("isb");
    if (!(SYSREG_READ(icc_sre_el1) & 1))
        panic("the firmware has not enabled the GICv3's system registers");
    SYSREG_WRITE(icc_pmr_el1, PRIORITY_MASK);
    SYSREG_WRITE(icc_bpr1_el1, 0);
    SYSREG_WRITE(icc_ap1r0_el1, 0); /* the loader may have left an interrupt unfinished */
    SYSREG_WRITE(icc_ctlr_el1, 0);  /* the end of an interrupt also deactivates it */
    SYSREG_WRITE(icc_igrpen1_el1, 1);
    BARRIER("isb");
}

static void init_v2(struct cpu *cpu)
{
    cpu->arch.private_interrupts = distributor;
    /* A private interrupt's target reads as whoever asks; as 0 if there is one CPU. */
    for (uint64_t id = 0; id < GIC_FIRST_SPI && !cpu->arch.gic_target; id++)
        cpu->arch.gic_target = device_read8(distributor, GICD_ITARGETSR + id);
    quiet(distributor, 0);
    for (uint64_t word = 0; word < 4; word++)
        device_write(cpu_interface, GICC_APR + 4 * word, 0);
    device_write(cpu_interface, GICC_PMR, PRIORITY_MASK);
    device_write(cpu_interface, GICC_CTLR,
                 (device_read(cpu_interface, GICC_CTLR) & GICC_BYPASS) | 1);
}

void gic_cpu_init(void)
{
    (v3 ? init_v3 : init_v2)(this_cpu());
    gic_enable(GIC_KICK);
}

uint32_t gic_interrupt_of(int device, uint32_t n)
{
    /* A specifier is a type (0 shared, 1 private), a number within it, and flags. */
    const uint32_t first = n * (uint32_t)devicetree_number(node, "#interrupt-cells", 3);
    uint32_t type, number;
    if (!devicetree_cell(device, "interrupts", first, &type) ||
        !devicetree_cell(device, "interrupts", first + 1, &number))
        return 0;
    if (type == 1 && number < GIC_FIRST_SPI - GIC_FIRST_PPI)
        return GIC_FIRST_PPI + number;
    return type == 0 && number < GIC_FIRST_SPECIAL - GIC_FIRST_SPI ? GIC_FIRST_SPI + number : 0;
}

void gic_enable(uint32_t id)
{
    const struct cpu *const cpu = this_cpu();
    const volatile void *const base =
        id < GIC_FIRST_SPI ? cpu->arch.private_interrupts : distributor;
    device_write8(base, GICD_IPRIORITYR + id, PRIORITY);
    if (id >= GIC_FIRST_PPI) {
        const uint64_t at = GICD_ICFGR + id / 16 * 4;
        device_write(base, at, device_read(base, at) & ~(2u << id % 16 * 2)); /* level, not edge */
    }
    if (id >= GIC_FIRST_SPI && v3) {
        device_write(base, GICD_IROUTER + 8 * id, (uint32_t)cpu->info.hardware_id);
        device_write(base, GICD_IROUTER + 8 * id + 4, (uint32_t)(cpu->info.hardware_id >> 32));
    } else if (id >= GIC_FIRST_SPI) {
        device_write8(base, GICD_ITARGETSR + id, (uint8_t)cpu->arch.gic_target);
    }
    device_write(base, GICD_ISENABLER + id / 32 * 4, 1u << id % 32);
}

/* The barrier keeps what a kick's sender wrote from being read before the kick. */
uint32_t gic_accept(void)
{
    const uint32_t token =
        v3 ? (uint32_t)SYSREG_READ(icc_iar1_el1) : device_read(cpu_interface, GICC_IAR);
    BARRIER("dsb sy");
    return token;
}

void gic_end(uint32_t token)
{
    BARRIER("isb"); /* the source has dropped its line */
    if (v3)
        SYSREG_WRITE(icc_eoir1_el1, token);
    else
        device_write(cpu_interface, GICC_EOIR, token);
}

void arch_kick(const struct cpu *cpu)
{
    const uint64_t mpidr = cpu->info.hardware_id;
    BARRIER("dsb ish"); /* it must find what it is woken for */
    if (v3) {
        SYSREG_WRITE(icc_sgi1r_el1, (uint64_t)field(mpidr, 39, 32) << 48 |
                                        (uint64_t)field(mpidr, 7, 4) << 44 |
                                        (uint64_t)field(mpidr, 23, 16) << 32 | GIC_KICK << 24 |
                                        field(mpidr, 15, 8) << 16 | BIT(field(mpidr, 3, 0)));
        BARRIER("isb");
    } else {
        device_write(distributor, GICD_SGIR,
                     (cpu == this_cpu() ? GICD_SGIR_TO_SELF : cpu->arch.gic_target << 16) |
                         GIC_KICK);
    }
}

void arch_kick_hard(const struct cpu *cpu)
{
    arch_kick(cpu); /* there is no NMI */
}
