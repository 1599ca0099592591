/* The board around the CPU: its timer, and its firmware's power calls (PSCI, Arm DEN 0022). */
#include "acpi_tree.h"
#include "arm.h"
#include "boot/boot.h"
#include "boot/devicetree.h"
#include "gic.h"
#include "kernel/clock.h"
#include "kernel/deadline.h"
#include "kernel/facts.h"

#define PSCI_KINDS         "arm,psci-0.2 arm,psci-1.0"
#define PSCI_SYSTEM_OFF    0x84000008
#define PSCI_SYSTEM_RESET  0x84000009
#define PSCI_CPU_ON        0xc4000003
#define PSCI_NOT_SUPPORTED (-1)

#define VIRTUAL_TIMER 2 /* among the timer node's interrupts */
#define TIMER_ENABLE  1
#define HALT_TICKS    BIT(24)

uint32_t timer_interrupt;
static enum {
    NO_PSCI,
    BY_SMC,
    BY_HVC
} conduit;

static int64_t psci_call(uint64_t function, uint64_t first, uint64_t second)
{
    register uint64_t x0 __asm__("x0") = function;
    register uint64_t x1 __asm__("x1") = first;
    register uint64_t x2 __asm__("x2") = second;
    register uint64_t x3 __asm__("x3") = 0;
    register uint64_t by_hvc __asm__("x4") = conduit == BY_HVC;
    if (conduit == NO_PSCI)
        return PSCI_NOT_SUPPORTED;
    /* The first version of the calling convention keeps none of X0 to X17. */
    __asm__ volatile("dsb sy; cbz %4, 1f; hvc #0; b 2f; 1: smc #0; 2:"
                     : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3), "+r"(by_hvc)
                     :
                     : "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                       "x16", "x17", "memory");
    return (int32_t)x0;
}

int64_t psci_cpu_on(uint64_t mpidr, uint64_t entry)
{
    return psci_call(PSCI_CPU_ON, mpidr, entry);
}

/* No register says so. But only a hypervisor answers HVC, and virtual boards name themselves. */
bool under_hypervisor(void)
{
    return devicetree_says(devicetree_find(-1, PSCI_KINDS), "method", "hvc") ||
           devicetree_is(0, "linux,dummy-virt") || devicetree_node("/hypervisor") >= 0;
}

static void find_timer(void)
{
    const int node = devicetree_find(-1, "arm,armv8-timer arm,armv7-timer");
    timer_interrupt = gic_interrupt_of(node, VIRTUAL_TIMER);
    if (!timer_interrupt)
        panic("the device tree gives no interrupt for the virtual timer");
    /* The property is there for firmware that leaves the register wrong. */
    const uint64_t stated = devicetree_number(node, "clock-frequency", 0);
    clock_hz = stated ?: (uint32_t)SYSREG_READ(cntfrq_el0);
    if (!clock_hz)
        panic("the timer's rate is unknown: give its node a clock-frequency");
    machine_fact("tick_source", stated ? "device tree" : "cntfrq");
    machine_fact("tick_invariant", "yes");
}

void arch_platform_init(void)
{
    if (!devicetree_in_use()) {
        acpi_tree_make();
        console_find();
    }
    const int psci = devicetree_find(-1, PSCI_KINDS);
    conduit = psci < 0 ? NO_PSCI : devicetree_says(psci, "method", "hvc") ? BY_HVC : BY_SMC;
    machine_fact("board", "%s", devicetree_text(0, "model") ?: "unnamed");
    machine_fact("hypervisor", under_hypervisor() ? "unknown" : "none");
    gic_init();
    find_timer();
    deadline_set(boot_option_number("deadline", 0));
}

uint64_t arch_watchdog_set(uint64_t seconds)
{
    (void)seconds;
    return 0; /* there is no driver for one */
}

const char *arch_tick_rate(uint64_t n, uint64_t *hz) /* NOLINT(readability-non-const-parameter) */
{
    (void)n;
    (void)hz;
    return NULL; /* the architecture has one clock */
}

void arch_interrupts_init(void)
{
    arch_timer_set(NEVER);
    gic_cpu_init();
    gic_enable(timer_interrupt);
}

void arch_timer_set(uint64_t tick)
{
    if (tick != NEVER)
        SYSREG_WRITE(cntv_cval_el0, tick);
    SYSREG_WRITE(cntv_ctl_el0, tick == NEVER ? 0 : TIMER_ENABLE);
    BARRIER("isb");
}

/* Halting, so that an emulator gives the time to whatever we wait for. It takes no interrupt. */
void nap(uint64_t ns)
{
    const uint64_t end = clock_after(ns);
    for (arch_timer_set(end); clock_ticks() < end;)
        BARRIER("dsb sy; wfi");
    arch_timer_set(NEVER);
}

noreturn void arch_power(enum abi_power how)
{
    interrupts_off();
    if (how != ABI_HALT)
        psci_call(how == ABI_REBOOT ? PSCI_SYSTEM_RESET : PSCI_SYSTEM_OFF, 0, 0);
    /* With a timer set, or QEMU's -icount warns that time stands still. */
    for (;;) {
        arch_timer_set(clock_ticks() + HALT_TICKS);
        BARRIER("wfi");
    }
}
