/* Chooses the tables for a CPU. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

/* The first also serves a CPU that none knows. */
static const struct event_arch *const arches[] = {&events_x86_64, &events_aarch64};

struct event_catalog *event_catalog_new(const struct abi_cpu *cpu)
{
    struct event_catalog *catalog = xcalloc(1, sizeof *catalog);
    catalog->cpu = *cpu;
    catalog->arch = arches[0];
    for (size_t i = 0; i < COUNT(arches); i++)
        if (arches[i]->knows(cpu))
            catalog->arch = arches[i];
    catalog->pmu = catalog->arch->pmu_name(cpu);
    return catalog;
}

struct event_catalog *event_catalog_for_arch(const char *arch, bool any_name)
{
    struct event_catalog *catalog =
        event_catalog_new(&(struct abi_cpu){.pmu.source = ABI_SOURCE_HARDWARE});
    for (size_t i = 0; i < COUNT(arches); i++)
        if (strcmp(arches[i]->name, arch) == 0)
            catalog->arch = arches[i];
    catalog->any_name = any_name || !libpfm_has_pmu(catalog->arch->some_pmu);
    return catalog;
}

static const struct event_arch *find_example(const char *pmu, struct abi_cpu *cpu)
{
    for (size_t i = 0; i < COUNT(arches); i++)
        if (arches[i]->example_cpu(pmu, cpu))
            return arches[i];
    return NULL;
}

static bool has_example(const char *pmu)
{
    return find_example(pmu, &(struct abi_cpu){0});
}

const char *event_pmu_elsewhere(const char *pmu)
{
    const struct event_arch *arch = find_example(pmu, &(struct abi_cpu){0});
    return arch && !libpfm_has_pmu(pmu) ? arch->name : NULL;
}

struct event_catalog *event_catalog_for_pmu(const char *pmu, struct error *err)
{
    struct abi_cpu cpu = {.pmu.source = ABI_SOURCE_HARDWARE};
    if (pmu && event_pmu_elsewhere(pmu)) {
        fail(err, "the table of PMU '%s' is in the build for %s", pmu, event_pmu_elsewhere(pmu));
        return NULL;
    }
    if (pmu && !find_example(pmu, &cpu)) {
        char *names = libpfm_pmu_names(has_example);
        fail(err, "unknown PMU '%s'; the PMUs are %s (--arch shows others)", pmu, names);
        free(names);
        return NULL;
    }
    return event_catalog_new(&cpu);
}

void event_catalog_free(struct event_catalog *catalog)
{
    if (catalog)
        json_decref(catalog->entries);
    free(catalog);
}

void event_show(const struct event_catalog *catalog, struct event_entry *entry, struct event *event,
                event_visitor *visit, void *context)
{
    event_finish(catalog, event);
    entry->unsupported = event->unsupported;
    entry->select = event->select;
    entry->node_wide = event->node_wide;
    entry->needs_records = event->needs_records;
    if (!entry->modifiers && !event->software && event->slots != EVENT_SLOT(ABI_SLOT_TIMER)) {
        entry->modifiers = catalog->arch->modifiers;
        while (entry->modifiers[entry->modifier_count].name)
            entry->modifier_count++;
    }
    visit(context, entry);
    event_clear(event);
}

void event_catalog_each(struct event_catalog *catalog,
                        void (*visit)(void *context, const struct event_entry *entry),
                        void *context)
{
    if (catalog->cpu.vendor[0] || !catalog->entries)
        generic_each(catalog, visit, context);
    files_each(catalog, visit, context);
    libpfm_each(catalog, visit, context);
    common_each(catalog, visit, context);
}
