/* A line of events, a line that is a metric, then a file that is a table or, if not, a map. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/events.h"
#include "lib/stat/stat.h"
#include "tests/fuzz/fuzz.h"

static const struct abi_cpu cpus[] = {
    {"GenuineIntel", 6, 0x5e,
     .pmu = {.slots = 0x70000000f, .source = ABI_SOURCE_HARDWARE, .version = 4}},
    {"AuthenticAMD", 0x17, 0x31,
     .pmu = {.slots = 0x3f, .source = ABI_SOURCE_HARDWARE, .version = 1}},
};

static const void *read_file(void *text, const char *path, size_t *size)
{
    *size = strlen(text);
    return strstr(path, ".json") || strstr(path, "mapfile.csv") ? text : NULL;
}

static void walk(void *text, const char *directory, void (*found)(void *, const char *),
                 void *state)
{
    (void)text, (void)directory;
    found(state, "tree/table.json");
}

static void check_schedule(struct event_list *list, uint64_t slots)
{
    struct error err;
    struct event_schedule schedule;
    if (!events_schedule(list, slots, &schedule, &err))
        return;
    size_t placed = 0;
    for (size_t i = 0; i < schedule.count; i++)
        placed += schedule.rounds[i].count;
    for (size_t i = 0; i < list->count; i++)
        placed += list->events[i].unsupported != NULL;
    assert(placed == list->count);
    event_schedule_free(&schedule);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const text = xstrndup((const char *)data, size), *file = text;
    const char *const names = strsep(&file, "\n"), *const metric = strsep(&file, "\n");
    const struct abi_cpu *const cpu = &cpus[size % COUNT(cpus)];
    struct event_catalog *catalog = event_catalog_new(cpu);
    struct error err;
    if (file)
        event_catalog_load(catalog, *file == '[' || *file == '{' ? "table.json" : "tree",
                           &(struct event_files){read_file, walk, file}, &err);

    struct event_list list = {0};
    err.text[0] = 0;
    const bool parsed = events_parse(catalog, names, &list, &err);
    assert(parsed == !err.text[0]);
    if (parsed)
        check_schedule(&list, cpu->pmu.slots);
    json_t *values = json_pack("[{sssi}{ssss}]", "name", "cycles", "value", 7, "name", "branches",
                               "unsupported", "absent");
    if (metric)
        stat_add_metric(values, metric, &err);
    json_decref(values);
    event_list_free(&list);
    event_catalog_free(catalog);
    free(text);
    return 0;
}
