/* Chooses the counter that a sampler uses. */
#include <string.h>

#include "lib/commands/record.h"
#include "user/monitor/core/catalog.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/sampler.h"

#define DEFAULT_PERIOD 100000

static bool choose(struct sampler_config *config, const struct abi_cpu *cpu,
                   struct event_list *list, struct error *err)
{
    if (list->count != 1)
        return fail(err, "only one event can be sampled, not '%s'", config->event);
    const struct event *event = &list->events[0];
    uint64_t period = config->counter.period ? config->counter.period : event->period;

    if (cpu->pmu.source == ABI_SOURCE_TIMER && event->canonical &&
        !strcmp(event->canonical, "cycles")) {
        monitor_note(event->rings_given ? "warning" : "info",
                     "there is no PMU, so a timer samples in place of %s%s", config->event,
                     event->rings_given ? ", and in every ring" : "");
        config->event = "cpu-clock";
        config->counter = (struct abi_counter){.slot = ABI_SLOT_TIMER,
                                               .flags = ABI_COUNT_USER | ABI_COUNT_KERNEL};
    } else {
        struct event_schedule schedule;
        if (!events_schedule(list, cpu->pmu.slots, &schedule, err))
            return false;
        if (schedule.count)
            config->counter = schedule.rounds[0].counters[0];
        event_schedule_free(&schedule);
        config->slots = event->wide ? EVENT_SLOT(config->counter.slot) : event->slots;
        config->unsupported = event->unsupported;
        if (event->unsupported)
            return fail(err, "%s is not supported: %s%s", config->event, event->unsupported,
                        cpu->pmu.source == ABI_SOURCE_TIMER ? "; without -e, a timer samples" : "");
    }
    config->counter.period = period ? period : DEFAULT_PERIOD;
    return true;
}

bool sampler_choose(struct sampler_config *config, const struct job *job, const char *event,
                    uint64_t period, struct error *err)
{
    const struct abi_cpu *cpu = monitor_cpu(job, err);
    if (!cpu)
        return false;
    config->event = event ? event : "cycles";
    config->counter.period = period;

    struct event_catalog *catalog = job_catalog(job, cpu, err);
    struct event_list list = {0};
    bool ok = catalog && events_parse(catalog, config->event, &list, err) &&
              choose(config, cpu, &list, err);
    event_list_free(&list);
    event_catalog_free(catalog);
    if (job_has(job, &record_options.no_jitter))
        config->counter.flags |= ABI_COUNT_NO_JITTER;
    return ok;
}
