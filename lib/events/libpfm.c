/* Names from libpfm4's tables. */
#include <perfmon/pfmlib.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

/* No PMU is detected, since the CPU may be another machine's. Each name carries its PMU instead. */
static void open_tables(void)
{
    static bool opened;
    if (opened)
        return;
    opened = true;
    setenv("LIBPFM_FORCE_PMU", "none", 1);
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    pfm_initialize();
    unsetenv("LIBPFM_FORCE_PMU");
    unsetenv("LIBPFM_ENCODE_INACTIVE");
}

static int encode(const struct event_catalog *catalog, const char *name, struct event *event)
{
    uint32_t rings = event->rings_given ? event->flags : EVENT_BOTH_RINGS;
    int levels =
        (rings & ABI_COUNT_USER ? PFM_PLM3 : 0) | (rings & ABI_COUNT_KERNEL ? PFM_PLM0 : 0);
    if (rings & ABI_COUNT_HYPERVISOR && catalog->arch->has_hypervisor)
        levels |= PFM_PLMH;
    char *full = xasprintf("%s::%s", catalog->pmu, name);
    pfm_pmu_encode_arg_t arg = {.size = sizeof arg, .fstr = &event->canonical};
    int status = pfm_get_os_event_encoding(full, levels, PFM_OS_NONE, &arg);
    if (status == PFM_SUCCESS)
        catalog->arch->from_pfm(&catalog->cpu, name, arg.codes, (size_t)arg.count, event);
    free(arg.codes);
    free(full);
    return status;
}

enum lookup libpfm_find(const struct event_catalog *catalog, const char *name, struct event *event,
                        struct error *err)
{
    if (!catalog->pmu)
        return LOOKUP_UNKNOWN;
    open_tables();
    int status = encode(catalog, name, event);
    if (status == PFM_SUCCESS)
        return LOOKUP_FOUND;
    if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_ATTR || status == PFM_ERR_INVAL)
        return LOOKUP_UNKNOWN;
    fail(err, "%s; `list %.*s` shows its unit masks and modifiers", pfm_strerror(status),
         (int)strcspn(name, ":."), name);
    return LOOKUP_FAILED;
}

static enum lookup try_name(const struct event_catalog *catalog, const char *name)
{
    struct event event = {0};
    const enum lookup found = libpfm_find(catalog, name, &event, &(struct error){""});
    event_clear(&event);
    return found;
}

bool libpfm_has(const struct event_catalog *catalog, const char *name)
{
    return try_name(catalog, name) != LOOKUP_UNKNOWN;
}

bool libpfm_takes(const struct event_catalog *catalog, const char *name)
{
    return try_name(catalog, name) == LOOKUP_FOUND;
}

bool libpfm_has_mask(const struct event_catalog *catalog, const char *name, const char *mask)
{
    if (!catalog->pmu)
        return false;
    open_tables();
    char *full = xasprintf("%s::%.*s", catalog->pmu, (int)strcspn(name, ":."), name);
    const int index = pfm_find_event(full);
    free(full);
    pfm_event_attr_info_t attr = {.size = sizeof attr};
    for (int i = 0; pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attr) == PFM_SUCCESS; i++)
        if (attr.type == PFM_ATTR_UMASK && strcasecmp(attr.name, mask) == 0)
            return true;
    return false;
}

static void show(const struct event_catalog *catalog, const pfm_event_info_t *info,
                 event_visitor *visit, void *context)
{
    struct event_detail *masks = xcalloc((size_t)info->nattrs + 1, sizeof *masks);
    struct event_detail *modifiers = xcalloc((size_t)info->nattrs + 1, sizeof *modifiers);
    struct event_entry entry = {
        .table = catalog->pmu,
        .name = info->name,
        .description = info->desc,
        .masks = masks,
        .modifiers = modifiers,
    };
    for (int i = 0; i < info->nattrs; i++) {
        pfm_event_attr_info_t attr = {.size = sizeof attr};
        if (pfm_get_event_attr_info(info->idx, i, PFM_OS_NONE, &attr) != PFM_SUCCESS)
            continue;
        struct event_detail detail = {attr.name, attr.desc, attr.code};
        if (attr.type == PFM_ATTR_UMASK)
            masks[entry.mask_count++] = detail;
        else
            modifiers[entry.modifier_count++] = detail;
    }

    /* Some events encode only with a unit mask. */
    struct event event = {0};
    int status = encode(catalog, info->name, &event);
    for (size_t i = 0; status != PFM_SUCCESS && i < entry.mask_count; i++) {
        char *name = xasprintf("%s:%s", info->name, masks[i].name);
        status = encode(catalog, name, &event);
        free(name);
    }
    event_show(catalog, &entry, &event, visit, context);
    free(masks);
    free(modifiers);
}

static bool core_pmu(int number, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info((pfm_pmu_t)number, info) == PFM_SUCCESS &&
           info->type == PFM_PMU_TYPE_CORE;
}

void libpfm_each(const struct event_catalog *catalog, event_visitor *visit, void *context)
{
    if (!catalog->pmu)
        return;
    open_tables();
    pfm_pmu_info_t pmu;
    for (int number = 0; number < PFM_PMU_MAX; number++) {
        if (!core_pmu(number, &pmu) || strcmp(pmu.name, catalog->pmu) != 0)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
            pfm_event_info_t info = {.size = sizeof info};
            if (pfm_get_event_info(index, PFM_OS_NONE, &info) == PFM_SUCCESS)
                show(catalog, &info, visit, context);
        }
    }
}

const char *libpfm_pmu_with(const char *name)
{
    open_tables();
    pfm_pmu_info_t pmu;
    for (int number = PFM_PMU_MAX - 1; number >= 0; number--) {
        if (!core_pmu(number, &pmu))
            continue;
        char *full = xasprintf("%s::%s", pmu.name, name);
        pfm_pmu_encode_arg_t arg = {.size = sizeof arg};
        const int status = pfm_get_os_event_encoding(full, PFM_PLM3, PFM_OS_NONE, &arg);
        free(arg.codes);
        free(full);
        if (status == PFM_SUCCESS)
            return pmu.name;
    }
    return NULL;
}

bool libpfm_has_pmu(const char *pmu)
{
    open_tables();
    pfm_pmu_info_t info;
    for (int number = 0; number < PFM_PMU_MAX; number++)
        if (core_pmu(number, &info) && strcasecmp(info.name, pmu) == 0)
            return true;
    return false;
}

char *libpfm_pmu_names(bool (*usable)(const char *name))
{
    open_tables();
    char *names = xstrdup("");
    pfm_pmu_info_t pmu;
    for (int number = 0; number < PFM_PMU_MAX; number++) {
        if (!core_pmu(number, &pmu) || !usable(pmu.name))
            continue;
        char *longer = xasprintf("%s%s%s", names, *names ? ", " : "", pmu.name);
        free(names);
        names = longer;
    }
    return names;
}
