/* Samples with more than an address: branch records, Intel's PEBS and AMD's IBS. */
#pragma once

#include "abi/details.h"
#include "pmu.h"

#define BRANCH_RINGS (ABI_COUNT_USER_BRANCHES | ABI_COUNT_KERNEL_BRANCHES)

/* In the global status. */
#define STATUS_BRANCHES_FROZEN BIT(58)
#define STATUS_PEBS_BUFFER     BIT(62)

/* A source of precise samples. `sample` also sets up the next ones. */
struct precise_unit {
    int64_t (*check)(const struct cpu *cpu, const struct abi_counter *config, uint64_t others);
    void (*program)(struct cpu *cpu, struct counter *counter);
    void (*run)(const struct cpu *cpu, bool on);
    void (*sample)(struct cpu *cpu, struct counter *counter, const struct registers *interrupted);
};

/* Each fills in its part of cpu->arch.pmu, or leaves there why it cannot. */
void branches_probe(struct cpu *cpu, uint64_t capabilities);
void pebs_probe(struct cpu *cpu, uint64_t capabilities);
void ibs_probe(struct cpu *cpu);

void branches_run(struct cpu *cpu, bool on);
void branches_read(const struct cpu *cpu, struct abi_detail *detail);

/* details.c: the drivers' operations call these. */
int64_t details_check(const struct cpu *cpu, const struct abi_counter *config, uint64_t active);
void details_program(struct cpu *cpu, const struct abi_counter *config);
void details_run(struct cpu *cpu, bool on);
void details_sample(struct cpu *cpu, struct counter *counter, const struct registers *interrupted);

/* Records one sample, with the three words of `data` if the counter wants them. */
void details_put(struct counter *counter, const struct registers *interrupted, uint64_t ip,
                 enum abi_data_format format, const uint64_t *data);
