/* What the Intel and AMD drivers share. */
#pragma once

#include "kernel/cpu.h"
#include "x86.h"

/* The event select register: IA32_PERFEVTSELx, and AMD's PERF_CTL. */
#define SELECT_EVENT  UINT64_C(0xff)
#define SELECT_UMASK  UINT64_C(0xff00)
#define SELECT_USR    BIT(16)
#define SELECT_OS     BIT(17)
#define SELECT_EDGE   BIT(18)
#define SELECT_INT    BIT(20)
#define SELECT_EN     BIT(22)
#define SELECT_INVERT BIT(23)
#define SELECT_CMASK  UINT64_C(0xff000000)
#define SELECT_COMMON (SELECT_EVENT | SELECT_UMASK | SELECT_EDGE | SELECT_INVERT | SELECT_CMASK)

#define MSR_DEBUGCTL           0x1d9u
#define DEBUGCTL_LBR           BIT(0)
#define DEBUGCTL_BRANCH_FREEZE BIT(11) /* on a PMI */
#define MSR_PEBS_ENABLE        0x3f1u

#define GENERAL_SLOTS UINT64_C(0xffffffff)

/*
 * The shortest period for cycles, counted in the kernel too. Jitter and skid may leave a quarter
 * of it, which must outlast the WRMSRs and the IRET that end the handler.
 */
#define SHORTEST_KERNEL_CYCLES 4000

/* Each fills cpu->arch.pmu and cpu->info.pmu, and leaves the counters quiet. */
const struct pmu_ops *intel_probe(struct cpu *cpu, const char **why_not);
const struct pmu_ops *amd_probe(struct cpu *cpu, const char **why_not);

/* The SMIs that a spare counter has seen; false while there is none. */
bool amd_count_smis(const struct cpu *cpu, uint64_t *smis);

/* Reads an MSR that may be absent, and states its value for bug reports. */
bool pmu_probe_msr(uint32_t index, uint64_t *value);

/* Offers a general counter to tasks, unless it faults or the firmware is using it. */
void pmu_add_general(struct cpu *cpu, uint32_t slot, uint32_t select_msr, uint32_t counter_msr);

/* Those of `bits` that an event select keeps. */
uint64_t pmu_accepted_bits(const struct cpu *cpu, uint64_t bits);

/* Whether to leave alone a counter that the firmware left running. */
bool pmu_respect_firmware(void);

/* The parts of `check`, `program` and `release` that hold for any general counter. */
int64_t pmu_check_general(const struct cpu *cpu, struct abi_counter *config);
void pmu_program_general(struct cpu *cpu, uint64_t slot, uint64_t select);
uint64_t pmu_select_for(const struct abi_counter *config);
void pmu_release_general(struct cpu *cpu, uint64_t slot);

/* A precise counter's samples come another way. */
static inline bool pmu_interrupts(const struct abi_counter *config)
{
    return config->period && !(config->flags & ABI_COUNT_PRECISE);
}

static inline void pmu_release_details(struct x86_pmu *pmu, uint64_t slot)
{
    pmu->branch_slots &= ~BIT(slot);
    pmu->precise_slots &= ~BIT(slot);
}

bool pmu_write(struct cpu *cpu, uint64_t slot, uint64_t value);
void pmu_start(struct cpu *cpu, uint64_t slots);
void pmu_stop(struct cpu *cpu, uint64_t slots);
void pmu_acknowledge(struct cpu *cpu, uint64_t slots);
