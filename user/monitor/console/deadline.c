#include "user/monitor/console/deadline.h"

#include <sys/param.h>

#include "baremeter.h"
#include "lib/base/number.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

#define GRACE_S 2

static uint64_t allowed_s, start_tick;

static bool set(const char *value, struct error *err)
{
    return (number_parse(value, &allowed_s) && allowed_s) ||
           fail(err, "deadline= takes a whole number of seconds, not '%s'", value);
}

static const struct boot_key key = {.name = "deadline", .set = set};

BOOT_KEY(key);

uint64_t deadline_seconds(void)
{
    return backend->deadline ? allowed_s : 0;
}

static void reset_after(uint64_t seconds)
{
    if (!deadline_seconds())
        return;
    backend->deadline(seconds);
    start_tick = baremeter_ticks();
}

void deadline_restart(void)
{
    reset_after(allowed_s);
}

void deadline_cancel(void)
{
    reset_after(0);
    allowed_s = 0;
}

void deadline_restart_with_grace(void)
{
    reset_after(MIN(allowed_s, UINT32_MAX) + GRACE_S);
}

bool deadline_has_passed(void)
{
    return deadline_seconds() &&
           (baremeter_ticks() - start_tick) / monitor.machine.tick_hz >= allowed_s;
}
