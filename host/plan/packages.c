#include "host/plan/packages.h"

#include <glib.h>

#include "host/os/tool.h"
#include "host/plan/paths.h"

char *packages_advice(const char *names)
{
    g_autofree char *script = product_path("pmu-model/../scripts/need.sh"), *messages = NULL;
    char *advice = NULL;
    const char *const argv[] = {script, "--show", names, NULL};
    if (tool_run(&(struct tool){argv, NULL, &advice, &messages}, &(struct error){""}))
        return g_strchomp(advice);
    g_free(advice);
    return g_strdup_printf("install what Debian calls %s", names);
}
