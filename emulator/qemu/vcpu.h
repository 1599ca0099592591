/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that join the model to QEMU share. */
#pragma once

#include "qemu/osdep.h"

#include "../model/caches.h"
#include "../model/pmu.h"
#include "../model/predictor.h"
#include "cpu.h"
#include "hooks.h"

struct vcpu {
    struct work work; /* since the model was last up to date */
    struct caches caches;
    bool mispredicted; /* the latest branch */
    struct predictor predictor;
    CPUCacheInfo described[4];

    struct pmu pmu;
    int32_t filled;    /* pmu_fuel when the model was last up to date */
    uint32_t cflags;   /* that the model wants of the next block */
    uint64_t stepping; /* the counters whose overflow each step looks for */
    bool due;          /* the next poll must bring the model up to date */
    bool handed_over;  /* it has been in long mode, so a BIOS is done with it */
    bool x2apic;
    bool apic_by_msr; /* an x2APIC access is passing through QEMU's memory-mapped APIC */
};

extern struct config baremeter_config;

/* Makes the CPU poll before its next block. */
void vcpu_leave_block(CPUX86State *env);
void vcpu_free(struct vcpu *vcpu);

void geometry_describe(struct vcpu *vcpu, CPUX86State *env);

void lapic_hand_over(X86CPU *cpu);
/* Passes on the interrupts that the model has raised. */
void lapic_signal(X86CPU *cpu);
enum msr_result lapic_msr(X86CPU *cpu, struct msr_access *access);
