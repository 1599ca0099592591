/* Boot, from the point where the architecture has filled `boot` and can run C. */
#include "boot/boot.h"
#include "kernel/cpu.h"
#include "kernel/syscall.h"

struct cpu *cpus[ABI_MAX_CPUS];
uint32_t cpu_count;

struct cpu *cpu_new(void)
{
    const uint64_t block = cpu_count < ABI_MAX_CPUS ? memory_take(CPU_BYTES, CPU_BYTES) : 0;
    return block ? memset(physical(block), 0, sizeof(struct cpu)) : NULL;
}

static void begin_cpu(void)
{
    this_cpu()->index = LOAD(cpu_count);
    this_cpu()->wake_tick = this_cpu()->due[DUE_COUNTERS] = NEVER;
    arch_cpu_init();
}

/* CPUs start one at a time, and this lets the next one begin. */
static void finish_cpu(void)
{
    arch_interrupts_init();
    pmu_init();
    cpus[this_cpu()->index] = this_cpu();
    ADD(cpu_count, 1);
}

noreturn void kernel_main(void)
{
    arch_console_init(); /* first, so that later failures are seen */
    if (boot.problem && !boot.framebuffer.address)
        panic("%s", boot.problem);
    machine_fact("arch", ARCH_NAME);
    begin_cpu(); /* traps before any probe, which may fault */
    memory_init();
    arch_platform_init();
    if (boot.problem) /* now that the screen can show it */
        panic("%s", boot.problem);
    finish_cpu();
    arch_start_cpus();
    thread_start_worker();
    monitor_start();
}

noreturn void kernel_secondary(void)
{
    begin_cpu();
    finish_cpu();
    thread_start_worker();
    __builtin_unreachable();
}
