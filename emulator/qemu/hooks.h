/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What QEMU calls, at the places that pmu.patch adds. Without the device, none changes anything. */
#pragma once

#include "qemu/osdep.h"

/*
 * Translated code counts CPUX86State.pmu_fuel down by the instructions that it retires, and a block
 * runs only if the fuel lasts for all of it.
 *
 * What else it tells the model is among its cflags: the WATCH_ bits from CF_WATCH_SHIFT up.
 */
#define CF_WATCH_SHIFT 19
#define CF_QUICK_JUMPS 0x00800000u /* no breakpoint is set, so a jump need not look for one */

extern bool baremeter_present;

/* Refuses an unknown switch, listing the known ones. */
bool baremeter_check_options(DeviceState *dev, const QDict *options, Error **errp);

/*
 * Between blocks: notices a change of ring and an empty tank. True if the last block must not be
 * chained to the next, because a PMI was raised or the cflags have changed.
 */
bool baremeter_poll(CPUState *cs);

/* A block has refused to start. True if that was for lack of fuel; the next is then cut to fit. */
bool baremeter_lacks_fuel(CPUState *cs, int instructions);

/*
 * The instruction at `pc` is given up in mid-block. Those of its span before it have retired:
 * `progress` is their number, plus the span's address times PROGRESS_SPAN if memory is watched.
 */
#define PROGRESS_SPAN 256
void baremeter_unwind(CPUState *cs, uint64_t pc, uint64_t progress);

/* Whether the helpers other than baremeter_span_slowly can take it. */
struct span;
bool baremeter_span_is_quick(const struct span *span);

/* For instructions that leave their block by a long jump: INT n and PAUSE, and HLT. */
void baremeter_retire(CPUState *cs, bool branch);
void baremeter_halt(CPUState *cs);

/* An interrupt or exception is about to be delivered. */
void baremeter_interrupted(CPUState *cs);

void baremeter_cpuid(CPUArchState *env, uint32_t leaf, uint32_t subleaf, uint32_t *eax,
                     uint32_t *ebx, uint32_t *ecx, uint32_t *edx);

/* False leaves the MSR to QEMU, which calls baremeter_absent_msr if it does not know it either. */
bool baremeter_msr(CPUState *cs, bool write, uintptr_t return_address);
void baremeter_absent_msr(CPUState *cs, bool write, uintptr_t return_address);

/* Whether this CPU's APIC ignores memory accesses, as in x2APIC mode. */
bool baremeter_apic_hidden(void);
void baremeter_apic_written(void);
/* False leaves the register, which is an offset over 16, to QEMU. */
bool baremeter_apic_extended(unsigned reg, bool write, uint64_t *value);

/* The other way round: the patch adds this to QEMU's APIC. It fires the performance LVT. */
void baremeter_apic_deliver(DeviceState *dev);
