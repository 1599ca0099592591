/* The events that `stat` counts unasked. The sets are perf's. */
#include "lib/base/alloc.h"
#include "lib/commands/stat.h"
#include "lib/stat/stat.h"

void stat_imply_events(const struct job *job, struct event_catalog *catalog,
                       struct event_list *list, bool with_counters)
{
    static const char *const details[] = {
        "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
        ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
         "iTLB-load-misses"),
        "L1-dcache-prefetches,L1-dcache-prefetch-misses",
    };
    if (!list->count) {
        events_imply(catalog, "task-clock,context-switches,cpu-migrations,page-faults", list);
        if (with_counters)
            events_imply(catalog, "cycles,instructions,branches,branch-misses", list);
    }
    const struct setting *more = NULL;
    for (size_t i = 0; i < COUNT(details) && (more = job_next(job, &stat_options.detailed, more));
         i++)
        events_imply(catalog, details[i], list);
}
