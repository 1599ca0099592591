#include "apic.h"

#include "boot/boot.h"
#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "kernel/memory/frames.h"

#define MSR_APIC_BASE 0x1bu
#define BASE_X2APIC   BIT(10)
#define BASE_ENABLED  BIT(11)

#define APIC_VERSION       0x030u
#define APIC_PRIORITY      0x080u
#define APIC_SPURIOUS      0x0f0u
#define APIC_IN_SERVICE    0x100u /* eight of them */
#define APIC_COMMAND       0x300u
#define APIC_DESTINATION   0x310u
#define APIC_LVT_TIMER     0x320u
#define APIC_LVT_THERMAL   0x330u
#define APIC_LVT_LINT0     0x350u
#define APIC_LVT_LINT1     0x360u
#define APIC_LVT_ERROR     0x370u
#define APIC_TIMER_INITIAL 0x380u
#define APIC_TIMER_CURRENT 0x390u
#define APIC_TIMER_DIVIDE  0x3e0u

#define SPURIOUS_ENABLE 0x100u
#define LVT_MASKED      0x10000u
#define LVT_READ_ONLY   0x5000u
#define COMMAND_PENDING 0x1000u
#define COMMAND_ASSERT  0x4000u
#define DIVIDE_BY_1     0xbu

#define PIC_FIRST  0x20
#define PIC_SECOND 0xa0

#define MOST_POLLS 100000

volatile uint32_t *apic_window;
static uint64_t timer_hz;

static uint32_t apic_read(uint32_t offset)
{
    return apic_window ? apic_window[offset / 4] : (uint32_t)msr_read(MSR_X2APIC(offset));
}

/* Masked, an 8259 can still raise a spurious interrupt, so move it off the exceptions' vectors. */
static void silence_pic(uint16_t port, uint8_t vector, uint8_t cascade)
{
    port_out8(port, 0x11);
    const uint8_t words[] = {vector, cascade, 0x01, 0xff};
    for (size_t i = 0; i < COUNT(words); i++)
        port_out8(port + 1, words[i]);
}

static uint32_t timer_elapsed(void)
{
    return ~apic_read(APIC_TIMER_CURRENT);
}

static void choose_mode(void)
{
    const uint64_t base = msr_read(MSR_APIC_BASE);
    if (!timer_hz) { /* the first time */
        /* Firmware may have locked x2APIC mode, so it is never left. */
        if (!(base & BASE_X2APIC))
            apic_window = memory_map(base & PTE_ADDRESS, PAGE_BYTES, MAP_DEVICE);
        machine_fact("apic", apic_window ? "xapic" : "x2apic");
    }
    /* The way to x2APIC mode leads through xAPIC mode. */
    if (!(base & BASE_ENABLED))
        msr_write(MSR_APIC_BASE, base | BASE_ENABLED);
    if (!apic_window && !(base & BASE_X2APIC))
        msr_write(MSR_APIC_BASE, base | BASE_ENABLED | BASE_X2APIC);
}

/* What living firmware gets back, in this order. */
static struct {
    uint32_t offset, value;
} kept[] = {{APIC_LVT_LINT0, 0},     {APIC_LVT_LINT1, 0},    {APIC_LVT_ERROR, 0},
            {APIC_LVT_PERF, 0},      {APIC_TIMER_DIVIDE, 0}, {APIC_LVT_TIMER, 0},
            {APIC_TIMER_INITIAL, 0}, {APIC_SPURIOUS, 0}};
static uint8_t kept_masks[2];

static void take_from_firmware(void)
{
    if (!boot.save) {
        silence_pic(PIC_FIRST, 0x20, 4);
        silence_pic(PIC_SECOND, 0x28, 2);
        return;
    }
    for (size_t i = 0; i < COUNT(kept); i++)
        kept[i].value = apic_read(kept[i].offset);
    /* An 8259's vectors cannot be read back, so they stay; UEFI has moved them already. */
    kept_masks[0] = port_in8(PIC_FIRST + 1);
    kept_masks[1] = port_in8(PIC_SECOND + 1);
    port_out8(PIC_FIRST + 1, 0xff);
    port_out8(PIC_SECOND + 1, 0xff);
}

void apic_give_back(void)
{
    for (size_t i = 0; i < COUNT(kept); i++) {
        const bool entry = kept[i].offset >= APIC_LVT_TIMER && kept[i].offset <= APIC_LVT_ERROR;
        apic_write(kept[i].offset, kept[i].value & ~(entry ? LVT_READ_ONLY : 0));
    }
    apic_write(APIC_PRIORITY, 0);
    port_out8(PIC_FIRST + 1, kept_masks[0]);
    port_out8(PIC_SECOND + 1, kept_masks[1]);
}

void arch_interrupts_init(void)
{
    choose_mode();
    if (this_cpu()->index == 0)
        take_from_firmware();
    /* First: while the APIC is disabled, every entry stays masked. */
    apic_write(APIC_SPURIOUS, SPURIOUS_ENABLE | VECTOR_SPURIOUS);
    apic_write(APIC_PRIORITY, PRIORITY_CLASS << 4);
    apic_write(APIC_LVT_LINT0, LVT_MASKED);
    apic_write(APIC_LVT_LINT1, LVT_MASKED);
    apic_write(APIC_LVT_ERROR, LVT_MASKED | VECTOR_SPURIOUS);
    /* Firmware may have this one raise SMIs to protect the chip; that stays. */
    if (field(apic_read(APIC_VERSION), 23, 16) >= 5 &&
        field(apic_read(APIC_LVT_THERMAL), 10, 8) != 2)
        apic_write(APIC_LVT_THERMAL, LVT_MASKED | VECTOR_SPURIOUS);
    apic_write(APIC_LVT_PERF, APIC_NMI);
    /* An interrupt that the firmware left in service would hold back all lower ones. */
    for (uint32_t word = 0; word < 8; word++)
        for (uint32_t bits = apic_read(APIC_IN_SERVICE + 16 * word); bits; bits &= bits - 1)
            apic_end_interrupt();

    apic_write(APIC_TIMER_DIVIDE, DIVIDE_BY_1);
    if (!timer_hz) {
        apic_write(APIC_LVT_TIMER, LVT_MASKED | VECTOR_TIMER);
        apic_write(APIC_TIMER_INITIAL, UINT32_MAX);
        const struct rate rate = tsc_compare(timer_elapsed, UINT32_MAX);
        if (!rate.counts)
            panic("the local APIC's timer does not run");
        timer_hz = clock_scale(clock_hz, rate.counts, rate.ticks);
    }
    apic_write(APIC_TIMER_INITIAL, 0);
    apic_write(APIC_LVT_TIMER, VECTOR_TIMER);
}

/* Firing early would cost a measurement a second interrupt, hence the 1/4096 on top. */
void arch_timer_set(uint64_t tick)
{
    const uint64_t ticks = tick - min(tick, clock_ticks());
    const uint64_t counts = min(clock_scale(ticks, timer_hz, clock_hz), UINT32_MAX);
    apic_write(APIC_TIMER_INITIAL,
               tick == NEVER ? 0 : (uint32_t)min(counts + counts / 4096 + 1, UINT32_MAX));
}

bool apic_reaches(uint32_t id)
{
    return !apic_window || id < 0xff;
}

static void wait_until_sent(void)
{
    for (uint32_t polls = 0; polls < MOST_POLLS && apic_read(APIC_COMMAND) & COMMAND_PENDING;
         polls++)
        spin_pause();
}

void apic_send(uint32_t id, uint32_t command)
{
    if (!apic_window) {
        /* This WRMSR does not wait for earlier stores. */
        __asm__ volatile("mfence; lfence" : : : "memory");
        msr_write(MSR_X2APIC(APIC_COMMAND), (uint64_t)id << 32 | COMMAND_ASSERT | command);
        return;
    }
    /* We may have interrupted another send between its two writes. */
    const uint32_t interrupted = apic_read(APIC_DESTINATION);
    wait_until_sent();
    apic_write(APIC_DESTINATION, id << 24);
    apic_write(APIC_COMMAND, COMMAND_ASSERT | command);
    wait_until_sent();
    apic_write(APIC_DESTINATION, interrupted);
}

void arch_kick(const struct cpu *cpu)
{
    apic_send((uint32_t)cpu->info.hardware_id, VECTOR_KICK);
}

void arch_kick_hard(const struct cpu *cpu)
{
    apic_send((uint32_t)cpu->info.hardware_id, APIC_NMI);
}
