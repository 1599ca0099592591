#include "kernel/cpu.h"

#include "kernel/memory/space.h"

struct cpu *cpus[ABI_MAX_CPUS];
uint32_t cpu_count;

struct cpu *cpu_new(void)
{
    const uint64_t block = cpu_count < ABI_MAX_CPUS ? memory_take(CPU_BYTES, CPU_BYTES) : 0;
    return block ? memset(physical(block), 0, sizeof(struct cpu)) : NULL;
}

void cpu_call(struct cpu *cpu, void (*function)(void *argument), void *argument)
{
    cpu->errand_argument = argument;
    STORE(cpu->errand, function);
    arch_kick(cpu);
    /* With no pause, which would round up the time of a ping. */
    do
        hook_long_call();
    while (LOAD(cpu->errand));
}
