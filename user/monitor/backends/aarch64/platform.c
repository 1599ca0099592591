#include "user/monitor/backends/platform.h"

#include <stdio.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"

/* The part numbers are those of Linux's arch/arm64/include/asm/cputype.h. */
static const struct {
    uint8_t implementer;
    uint16_t part;
    const char *name;
} names[] = {
    {0x00, 0x051, "QEMU max"},    {0x41, 0xd03, "Cortex-A53"},  {0x41, 0xd04, "Cortex-A35"},
    {0x41, 0xd05, "Cortex-A55"},  {0x41, 0xd07, "Cortex-A57"},  {0x41, 0xd08, "Cortex-A72"},
    {0x41, 0xd09, "Cortex-A73"},  {0x41, 0xd0a, "Cortex-A75"},  {0x41, 0xd0b, "Cortex-A76"},
    {0x41, 0xd0c, "Neoverse N1"}, {0x41, 0xd0d, "Cortex-A77"},  {0x41, 0xd40, "Neoverse V1"},
    {0x41, 0xd41, "Cortex-A78"},  {0x41, 0xd44, "Cortex-X1"},   {0x41, 0xd46, "Cortex-A510"},
    {0x41, 0xd47, "Cortex-A710"}, {0x41, 0xd48, "Cortex-X2"},   {0x41, 0xd49, "Neoverse N2"},
    {0x41, 0xd4d, "Cortex-A715"}, {0x41, 0xd4f, "Neoverse V2"}, {0x41, 0xd80, "Cortex-A520"},
    {0x41, 0xd82, "Cortex-X4"},   {0x43, 0x0af, "ThunderX2"},   {0x46, 0x001, "A64FX"},
    {0x48, 0xd01, "Kunpeng 920"}, {0x50, 0x000, "X-Gene"},      {0xc0, 0xac3, "AmpereOne"},
};

void platform_prepare(void)
{
    const struct abi_cpu *const cpu = monitor.cpus;
    char name[48];
    snprintf(name, sizeof name, "implementer 0x%x, part 0x%x", cpu->family, cpu->model);
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i].implementer == cpu->family && names[i].part == cpu->model)
            snprintf(name, sizeof name, "%s", names[i].name);
    machine_add_fact("cpu", "%s r%up%u", name, cpu->stepping >> 4, cpu->stepping & 0xf);
}

/* An overflow is an ordinary interrupt here. */
uint64_t platform_watchdog_event(const struct abi_cpu *cpu)
{
    (void)cpu;
    return 0;
}

/* PSCI takes a privileged call, so it is the kernel's. */
void platform_power_off(void)
{
}
