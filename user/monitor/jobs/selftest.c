/* Proves the machine. The checks are in user/monitor/selftest/. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/selftest.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/selftest/checks.h"
#include "user/monitor/selftest/tap.h"

#define BLOCK_COLUMNS 96 /* so that a photograph of the screen holds all of it */

static char *copy_facts(void)
{
    return xstrndup((const char *)monitor.machine.facts.address, monitor.machine.facts.size);
}

static void tell_facts(void)
{
    char *text = copy_facts(), *rest = text;
    tap_comment("baremeter " BAREMETER_VERSION);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        tap_comment("%s", line);
    free(text);
}

static void check_cpu(uint32_t number)
{
    const struct abi_cpu *cpu = &monitor.cpus[number];
    const struct abi_pmu *pmu = &cpu->pmu;
    tap_comment("CPU %u: %.*s family 0x%x, model 0x%x, stepping %u, core type 0x%x", number,
                (int)sizeof cpu->vendor, cpu->vendor, cpu->family, cpu->model, cpu->stepping,
                cpu->core_type);
    if (pmu->source == ABI_SOURCE_TIMER) {
        tap_check(false, "no PMU, so a timer stands in: %.*s", (int)sizeof pmu->why_not,
                  pmu->why_not);
    } else {
        tap_check(true, "PMU %.*s, source %s", (int)sizeof pmu->name, pmu->name,
                  monitor_source(cpu));
        if (pmu->reserved)
            tap_comment("counters left alone: mask 0x%" PRIx64, pmu->reserved);
        check_counters(number);
        check_interrupts(number);
        check_features(number);
    }
    check_timer(number);
}

/* A CPU whose PMU failed at boot is a kind of its own, so that it is named. */
static bool first_of_its_kind(uint32_t number)
{
    const struct abi_cpu *cpu = &monitor.cpus[number];
    for (const struct abi_cpu *earlier = monitor.cpus; earlier < cpu; earlier++)
        if (earlier->core_type == cpu->core_type && earlier->model == cpu->model &&
            earlier->pmu.source == cpu->pmu.source)
            return false;
    return true;
}

/* Several facts to a line. */
static void pack_facts(void)
{
    char *const text = copy_facts();
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        for (char *next; (next = strchr(end + 1, '\n')) && next - line <= BLOCK_COLUMNS; end = next)
            *end = ';';
        tap_comment("%.*s", (int)(end - line), line);
    }
    free(text);
}

static void tell_bug_report(void)
{
    tap_comment("---- For a bug report, copy from here ----");
    tap_comment("baremeter " BAREMETER_VERSION " on %u CPU%s", monitor.machine.cpu_count,
                monitor.machine.cpu_count == 1 ? "" : "s");
    for (uint32_t number = 0; number < monitor.machine.cpu_count; number++) {
        const struct abi_pmu *pmu = &monitor.cpus[number].pmu;
        if (first_of_its_kind(number))
            tap_comment("%s PMU '%.*s' on CPU %u: slots 0x%" PRIx64 ", reserved 0x%" PRIx64,
                        monitor_source(&monitor.cpus[number]), (int)sizeof pmu->name, pmu->name,
                        number, pmu->slots, pmu->reserved);
    }
    pack_facts();
    tap_repeat_failures();
    tap_comment("---- to here ----");
}

static enum status run(const struct job *job, struct error *err)
{
    if (backend->host) {
        fail(err, "selftest proves baremeter's own drivers, and this target runs %s's",
             backend->host);
        return STATUS_REFUSED;
    }
    const struct abi_cpu *chosen = monitor_cpu(job, err);
    if (!chosen)
        return STATUS_REFUSED;

    tap_begin();
    tell_facts();
    for (uint32_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++)
        if (job_has(job, &selftest_options.cpu) ? &monitor.cpus[cpu] == chosen
                                                : first_of_its_kind(cpu))
            check_cpu(cpu);
    check_tick_rate();
    check_energy((uint32_t)(chosen - monitor.cpus));
    tell_bug_report();
    unsigned failures = tap_end();
    if (!failures)
        return STATUS_GOOD;
    fail(err, "%u check%s of the self-test failed", failures, failures == 1 ? "" : "s");
    return STATUS_FAILED;
}

static const struct monitor_job selftest = {.name = "selftest", .run = run};

MONITOR_JOB(selftest);
