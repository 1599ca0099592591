#include "host/plan/packages.h"

#include <glib.h>

#include "host/os/tool.h"
#include "host/plan/paths.h"

char *packages_advice(const char *names)
{
    g_autofree char *script = product_path("pmu-model/../scripts/need.sh"), *messages = NULL;
    char *advice = NULL;
    /* A PATH that lacks the tool in question may lack the script's own as well. */
    const char *const argv[] = {
        "/usr/bin/env", "PATH=/usr/bin:/bin", script, "--show", names, NULL};
    if (tool_run(&(struct tool){argv, NULL, &advice, &messages}, &(struct error){""}))
        return g_strchomp(advice);
    g_free(advice);
    return g_strdup_printf("install what Debian calls %s", names);
}
