/* Starts the other CPUs. ACPI 6, "Multiple APIC Description Table"; Intel SDM, "MP Initialization".
 */
#include "apic.h"
#include "boot/boot.h"
#include "drivers/acpi.h"
#include "drivers/numa.h"
#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "kernel/memory/frames.h"
#include "kernel/memory/space.h"

#define MADT_ENTRIES 44
#define MADT_APIC    0
#define MADT_X2APIC  9
#define MADT_ENABLED 1

#define MSR_TSC  0x10u
#define EFER_LMA BIT(10)

#define MSR_AMD_PENDING 0xc0010055u
#define PENDING_C1E     (BIT(27) | BIT(28)) /* SmiOnCmpHalt and C1eOnCmpHalt */

#define INIT_NS    10000000
#define STARTUP_NS 200000
#define ANSWER_NS  (10 * NS_PER_S)
#define POLL_NS    100000

#define BORROWED_PAGE 0x8000 /* RAM on every PC, and clear of the BIOS's data */

#define ALIGN_TRIES    8
#define ALIGN_SLACK_NS 1000

/* The end of the trampoline in start.S. */
struct __attribute__((packed)) trampoline_data {
    uint64_t gdt[3], stack, root;
    uint32_t low_root, misc_msr, efer, entry;
    uint16_t entry_selector, gdt_limit;
    uint32_t gdt_base;
};

extern const char trampoline[], trampoline_64[], trampoline_data[], trampoline_end[], boot_root[];

static uint64_t first_cpu_tick; /* kept fresh while another CPU starts */
static uint32_t realigned;

/* Fills `ids` with the enabled CPUs but this one, as far as they fit, and counts them all. */
static uint32_t list_cpus(uint32_t *ids)
{
    const struct acpi_table *const madt = acpi_table("APIC");
    uint32_t count = 0;
    for (uint64_t at = MADT_ENTRIES, size; (size = acpi_field(madt, at + 1, 1)); at += size) {
        const uint64_t type = acpi_field(madt, at, 1);
        const bool wide = type == MADT_X2APIC;
        const uint32_t id =
            (uint32_t)(wide ? acpi_field(madt, at + 4, 4) : acpi_field(madt, at + 3, 1));
        bool wanted = (wide || type == MADT_APIC) &&
                      acpi_field(madt, at + (wide ? 8 : 4), 4) & MADT_ENABLED &&
                      id != this_cpu()->info.hardware_id;
        /* All ones marks an unused entry, and as a destination it means every CPU. */
        wanted &= id != (wide ? UINT32_MAX : UINT8_MAX);
        /* Some firmware lists a CPU in both forms. */
        for (uint32_t i = 0; i < min(count, ABI_MAX_CPUS - 1); i++)
            wanted &= ids[i] != id;
        if (wanted && count++ < ABI_MAX_CPUS - 1)
            ids[count - 1] = id;
    }
    return count;
}

/* Halting, so that an emulator gives the time to the CPU that we wait for. */
static void nap(uint64_t ns)
{
    for (const uint64_t end = clock_after(ns); clock_ticks() < end; wait_for_interrupt())
        arch_timer_set(end);
}

/* A tick that CPU 0 read during this call. The first new one may have been read before it. */
static uint64_t fresh_tick(void)
{
    uint64_t tick = LOAD(first_cpu_tick);
    for (int changes = 0; changes < 2; changes++)
        for (const uint64_t old = tick; (tick = LOAD(first_cpu_tick)) == old;)
            spin_pause();
    return tick;
}

/* Some firmware leaves the TSCs seconds apart. One that is not provably off is never written. */
static void align_ticks(void)
{
    if (this_cpu()->index == 0 || under_hypervisor())
        return;
    const uint64_t slack = clock_from_ns(ALIGN_SLACK_NS);
    bool moved = false;
    /* An SMI may spoil a try, which the next one mends. */
    for (int try = 0; try < ALIGN_TRIES; try++) {
        const uint64_t before = clock_ticks(), theirs = fresh_tick(), took = clock_ticks() - before;
        if (theirs - before + slack > took + 2 * slack)
            moved |= arch_register_write(MSR_TSC, theirs);
    }
    realigned += moved;
}

void smp_settle_cpu(void)
{
    /* On K8 and family 10h, C1E would stop the APIC's timer once every core halts. */
    if (vendor_is_amd() && this_cpu()->info.family <= 0x10 && !under_hypervisor())
        msr_change(MSR_AMD_PENDING, 0, PENDING_C1E);
    align_ticks();
}

static volatile struct trampoline_data *place_trampoline(uint64_t page)
{
    const uint64_t code = (uint64_t)trampoline, data_at = page + (uint64_t)trampoline_data - code;
    memcpy(physical(page), trampoline, (uint64_t)trampoline_end - code);
    struct trampoline_data *const data = physical(data_at);
    data->root = kernel_space.root;
    data->low_root = (uint32_t)(boot.image.start + (uint64_t)boot_root - IMAGE_BASE);
    uint64_t unused;
    if (vendor_is_intel() && arch_register_read(MSR_MISC_ENABLE, &unused))
        data->misc_msr = MSR_MISC_ENABLE;
    data->efer = (uint32_t)(msr_read(MSR_EFER) & ~EFER_LMA);
    data->entry = (uint32_t)(page + (uint64_t)trampoline_64 - code);
    data->gdt_base = (uint32_t)data_at;
    return data;
}

static bool start_cpu(uint32_t id, uint64_t page, volatile struct trampoline_data *data)
{
    const struct cpu *const cpu = cpu_new();
    const uint32_t before = LOAD(cpu_count);
    if (!cpu)
        return false;
    data->stack = (uint64_t)cpu + CPU_BYTES;
    for (int tries = 0; tries < 2 && data->stack; tries++) {
        apic_send(id, APIC_STARTUP | (uint32_t)(page / PAGE_BYTES));
        nap(STARTUP_NS);
    }
    const bool guest = under_hypervisor();
    for (const uint64_t end = clock_after(ANSWER_NS);
         LOAD(cpu_count) == before && clock_ticks() < end;) {
        if (guest)
            nap(POLL_NS);
        STORE(first_cpu_tick, clock_ticks());
        spin_pause();
    }
    if (LOAD(cpu_count) == before) {
        data->stack = 0;
        apic_send(id, APIC_INIT);
    }
    return LOAD(cpu_count) > before;
}

/* A free page below 1 MiB, where a CPU can start in real mode; or else one to borrow. */
static uint64_t find_low_page(void)
{
    for (uint64_t page = 2 * PAGE_BYTES; page < 0x98000; page += PAGE_BYTES) {
        bool free = ranges_overlap(&boot.ram, page, page + PAGE_BYTES);
        for (uint32_t i = 0; i < boot.module_count; i++)
            free &= boot.modules[i].end <= page || boot.modules[i].start >= page + PAGE_BYTES;
        if (free)
            return page;
    }
    return BORROWED_PAGE;
}

void arch_start_cpus(void)
{
    uint32_t ids[ABI_MAX_CPUS - 1];
    const uint32_t listed = list_cpus(ids), count = (uint32_t)min(listed, COUNT(ids));
    if (count) {
        static uint8_t kept[PAGE_BYTES];
        const uint64_t page = find_low_page();
        memcpy(kept, memory_map(page, PAGE_BYTES, 0), PAGE_BYTES);
        volatile struct trampoline_data *const data = place_trampoline(page);
        for (uint32_t i = 0; i < count; i++)
            if (apic_reaches(ids[i]))
                apic_send(ids[i], APIC_INIT);
        nap(INIT_NS);
        for (uint32_t i = 0; i < count; i++)
            if (apic_reaches(ids[i]) && !start_cpu(ids[i], page, data))
                break;
        memcpy(physical(page), kept, PAGE_BYTES);
    }
    numa_read();
    if (realigned)
        machine_fact("ticks_realigned", "%u of %u CPUs", realigned, cpu_count);
    if (cpu_count <= listed)
        machine_fact("cpus_not_started", "%u of %u (the limit is %u)", listed + 1 - cpu_count,
                     listed + 1, ABI_MAX_CPUS);
}
