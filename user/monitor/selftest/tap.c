#include "user/monitor/selftest/tap.h"

#include <stdarg.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/monitor.h"

#define LINE_BYTES 1024

static unsigned checks, failures;
static char **failed; /* the text of each failure */

/* A record for each line, so that the log of a machine that hangs shows how far it got. */
static void print(char *line)
{
    log_record(&monitor.log, "output", json_pack("{siso}", "stream", 1, "text", log_string(line)));
    monitor_say("%s", line);
    free(line);
}

void tap_begin(void)
{
    checks = failures = 0;
    print(xstrdup("TAP version 13\n"));
}

void tap_comment(const char *format, ...)
{
    char text[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    print(xasprintf("# %s\n", text));
}

void tap_check(bool ok, const char *format, ...)
{
    char text[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (!ok)
        APPEND(failed, failures) = xstrdup(text);
    print(xasprintf("%sok %u - %s\n", ok ? "" : "not ", ++checks, text));
}

void tap_skip(const char *what, const char *why)
{
    tap_check(true, "%s # SKIP %s", what, why);
}

void tap_repeat_failures(void)
{
    tap_comment("%u of %u checks failed", failures, checks);
    for (unsigned i = 0; i < failures; i++)
        tap_comment("failed: %s", failed[i]);
}

unsigned tap_end(void)
{
    for (unsigned i = 0; i < failures; i++)
        free(failed[i]);
    free(failed);
    failed = NULL;
    print(xasprintf("1..%u\n", checks));
    return failures;
}
