/* Boot, from the point where the architecture has filled `boot` and can run C. */
#include "boot/boot.h"
#include "kernel/facts.h"
#include "kernel/monitor.h"
#include "kernel/pmu/counters.h"
#include "kernel/task.h"
#include "kernel/turns.h"

static void begin_cpu(void)
{
    this_cpu()->index = LOAD(cpu_count);
    memset(this_cpu()->due, 0xff, sizeof this_cpu()->due); /* NEVER */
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
    worker_start();
    monitor_start();
}

noreturn void kernel_secondary(void)
{
    begin_cpu();
    finish_cpu();
    worker_start();
    __builtin_unreachable();
}
