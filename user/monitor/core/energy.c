#include "user/monitor/core/energy.h"

#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/core/registers.h"

static bool is_first_of(enum rapl_scope scope, uint32_t number)
{
    const struct abi_cpu *const cpu = &monitor.cpus[number];
    for (const struct abi_cpu *earlier = monitor.cpus; earlier < cpu; earlier++)
        if (scope == RAPL_MACHINE || (earlier->package == cpu->package &&
                                      (scope != RAPL_CORE || earlier->core == cpu->core)))
            return false;
    return true;
}

bool energy_open(struct energy_meter *meter, const char *name, struct error *err)
{
    struct rapl_counter counter;
    uint64_t units, value;
    if (backend->host)
        return fail(err, "under %s, energy is for `perf stat -a` to count", backend->host);
    if (!rapl_find(monitor.cpus, name, &counter, err))
        return false;
    /* A counter that has used nothing since power came on is not there. */
    if (!register_read(0, counter.units_msr, &units) || !units ||
        !register_read(0, counter.msr, &value) || !(uint32_t)value)
        return fail(err, "%s",
                    monitor.cpus->pmu.source == ABI_SOURCE_VIRTUAL
                        ? "the hypervisor offers no energy counters"
                        : "this machine has no counter of that energy");
    *meter = (struct energy_meter){.msr = counter.msr, .unit_joules = rapl_joules(&counter, units)};
    for (uint32_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++)
        if (is_first_of(counter.scope, cpu))
            meter->cpus[meter->count++] = cpu;
    energy_read(meter, false);
    return true;
}

void energy_read(struct energy_meter *meter, bool add)
{
    for (size_t i = 0; i < meter->count; i++) {
        uint64_t value = meter->last[i];
        register_read(meter->cpus[i], meter->msr, &value);
        meter->units += add ? (uint32_t)value - meter->last[i] : 0;
        meter->last[i] = (uint32_t)value;
    }
}
