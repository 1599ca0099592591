#include "lib/stat/check.h"

#include <inttypes.h>

#include "lib/commands/event_options.h"
#include "lib/commands/record.h"
#include "lib/commands/stat.h"
#include "lib/commands/topdown.h"
#include "lib/log/log.h"
#include "lib/stat/stat.h"

#define SHORTEST_PERIOD 64 /* that the kernel takes for any counter */

static bool takes(const struct job *job, const struct option_spec *option)
{
    return command_option(job->command, option->name) != NULL;
}

static bool check_period(uint64_t period, struct error *err)
{
    return !period || period >= SHORTEST_PERIOD ||
           fail(err, "a period of %" PRIu64 " is too short to make progress: use %d or more",
                period, SHORTEST_PERIOD);
}

static bool check_periods(const struct job *job, const struct event_list *list, struct error *err)
{
    if (job_has(job, &record_options.period))
        return check_period(job_number(job, &record_options.period, 0), err);
    for (size_t i = 0; i < list->count; i++)
        if (!check_period(list->events[i].period, err))
            return false;
    return true;
}

static bool check_metrics(const struct job *job, const struct event_list *list, struct error *err)
{
    json_t *values = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(values, json_pack("{so}", "name", log_string(list->events[i].name)));
    const bool good = stat_add_metrics(job, values, err);
    json_decref(values);
    return good;
}

bool job_check_events(const struct job *job, const char *arch, struct error *err)
{
    if (!takes(job, &stat_options.event))
        return true;
    const bool has_files =
        takes(job, &event_file_options.events) && job_has(job, &event_file_options.events);
    struct event_catalog *catalog = event_catalog_for_arch(arch, has_files);
    struct event_list list = {0};
    bool good = job_parse_events(job, catalog, &list, err);
    /* The CPU decides which events --topdown adds for a metric to use. */
    if (good && takes(job, &stat_options.metric) && !job_has(job, &topdown_options.topdown) &&
        !job_has(job, &topdown_options.level)) {
        stat_imply_events(job, catalog, &list, true);
        if (job_has(job, &stat_options.detailed))
            events_imply(catalog, EVENT_COST, &list);
        good = check_metrics(job, &list, err);
    }
    good = good && (!takes(job, &record_options.period) || check_periods(job, &list, err));
    event_list_free(&list);
    event_catalog_free(catalog);
    return good;
}
