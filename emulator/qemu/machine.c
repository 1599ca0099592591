/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the model's precise samples and energy counters need of the machine. */
#include "vcpu.h"

#include "qemu/timer.h"

/* Only a CPU's own thread touches its model. */
bool machine_access(struct pmu *pmu, uint64_t address, void *bytes, size_t size, bool write)
{
    return cpu_memory_rw_debug(qemu_get_cpu((int)pmu->cpu), address, bytes, size, write) == 0;
}

void machine_registers(struct pmu *pmu, uint64_t registers[18])
{
    CPUX86State *env = cpu_env(qemu_get_cpu((int)pmu->cpu));

    registers[0] = cpu_compute_eflags(env);
    registers[1] = env->eip;
    memcpy(registers + 2, env->regs, 16 * sizeof *registers);
}

uint64_t machine_clock_ns(void)
{
    return (uint64_t)qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}
