/* Instructions and registers that the x86 files share. */
#pragma once

#include "kernel/arch.h"

#define MSR_MISC_ENABLE 0x1a0u
#define MSR_EFER        0xc0000080u
#define MSR_FS_BASE     0xc0000100u
#define MSR_GS_BASE     0xc0000101u

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* All zeros beyond the highest leaf of its range, where an Intel CPU would repeat another. */
struct cpuid cpuid(uint32_t leaf, uint32_t subleaf);

bool under_hypervisor(void);
bool on_pmu_model(void);
bool on_metal(void); /* or on the PMU model, unless that imitates KVM */
bool vendor_is_intel(void);
bool vendor_is_amd(void); /* Hygon too */

/* For MSRs that are known to exist. Probe any other with arch_register_read. */
static ALWAYS_INLINE uint64_t msr_read(uint32_t index)
{
    uint32_t low, high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(index));
    return (uint64_t)high << 32 | low;
}

static ALWAYS_INLINE void msr_write(uint32_t index, uint64_t value)
{
    /* WRMSR ignores the high halves of RAX and RDX. */
    __asm__ volatile("wrmsr" : : "c"(index), "a"(value), "d"(value >> 32) : "memory");
}

/* Sets and clears bits of an MSR that may be absent. */
bool msr_change(uint32_t index, uint64_t set, uint64_t clear);

/* Defines port_in8 and port_out8, and their wider kin. */
#define PORT_ACCESS(bits)                                                                          \
    static inline uint##bits##_t port_in##bits(uint16_t port)                                      \
    {                                                                                              \
        uint##bits##_t value;                                                                      \
        __asm__ volatile("in %1, %0" : "=a"(value) : "Nd"(port));                                  \
        return value;                                                                              \
    }                                                                                              \
    static inline void port_out##bits(uint16_t port, uint##bits##_t value)                         \
    {                                                                                              \
        __asm__ volatile("out %0, %1" : : "a"(value), "Nd"(port));                                 \
    }

PORT_ACCESS(8)
PORT_ACCESS(16)
PORT_ACCESS(32)

/* serial.c: chooses the console's port, once ACPI's tables are known. */
void serial_find(void);

/* identify.c: fills this CPU's info, and states its CPUID leaves. */
void identify_cpu(void);

/* smp.c: sets a starting CPU's TSC by CPU 0's if they differ, and keeps it running. */
void smp_settle_cpu(void);

/* traps.c: loads the descriptor tables. */
void traps_load(void);

/* entry.S: where an NMI goes unless a shortcut is on. */
void nmi_entry(void);

/* tsc.c */
void tsc_init(void);

/* How many TSC ticks and how many counts of a rising counter pass in the same short time. */
struct rate {
    uint64_t ticks, counts; /* no counts: it does not run */
};
struct rate tsc_compare(uint32_t (*read)(void), uint32_t mask);
