/* Names that an architecture defines for all its cores. libpfm4's table for a core comes first. */
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

static void encode(const struct event_detail *common, struct event *event)
{
    event->canonical = xstrdup(common->name);
    event->select = common->code;
}

bool common_find(const struct event_catalog *catalog, const char *key, struct event *event)
{
    for (const struct event_detail *common = catalog->arch->common; common && common->name;
         common++) {
        if (strcasecmp(key, common->name) == 0 && !libpfm_has(catalog, common->name)) {
            encode(common, event);
            return true;
        }
    }
    return false;
}

void common_each(const struct event_catalog *catalog, event_visitor *visit, void *context)
{
    for (const struct event_detail *common = catalog->arch->common; common && common->name;
         common++) {
        if (libpfm_has(catalog, common->name))
            continue;
        struct event event = {0};
        encode(common, &event);
        struct event_entry entry = {
            .table = "common", .name = common->name, .description = common->description};
        event_show(catalog, &entry, &event, visit, context);
    }
}
