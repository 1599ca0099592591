/* The kernel has already acted on these boot options. Here they fail if it could not. */
#include <stdlib.h>
#include <string.h>

#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"

#define BAUD_TOLERANCE 0.03 /* beyond this, the stop bit is misread */

static bool check_serial(const char *value, struct error *err)
{
    const char *port = machine_fact("serial"), *from = machine_fact("serial_from");
    if (!port || !strcmp(value, "auto") || !strcmp(value, "off") ||
        (from && !strcmp(from, "option")))
        return true;
    return fail(err, "serial=%s names no UART of this machine; the port in use is %s", value, port);
}

static bool check_number(const char *key, const char *value, struct error *err)
{
    return (*value && *value != '0' && strlen(value) < 10 && !value[strspn(value, "0123456789")]) ||
           fail(err, "%s= takes a whole number, not '%s'", key, value);
}

static bool check_baud(const char *value, struct error *err)
{
    const char *got = machine_fact("baud");
    if (!strcmp(value, "keep"))
        return true;
    if (!check_number("baud", value, err))
        return false;
    const double error = got ? strtod(got, NULL) / strtod(value, NULL) - 1 : 0;
    return (error > -BAUD_TOLERANCE && error < BAUD_TOLERANCE) ||
           fail(err,
                "the UART runs at baud %s, the nearest to %s; for a faster card, give its "
                "serial-clock=HZ",
                got, value);
}

static bool check_clock(const char *value, struct error *err)
{
    return check_number("serial-clock", value, err);
}

static bool check_input(const char *value, struct error *err)
{
    return !strcmp(value, "on") || !strcmp(value, "off") ||
           fail(err, "input= is on or off, not '%s'", value);
}

static const struct boot_key input = {.name = "input", .set = check_input};
static const struct boot_key serial = {.name = "serial", .set = check_serial};
static const struct boot_key baud = {.name = "baud", .set = check_baud};
static const struct boot_key serial_clock = {.name = "serial-clock", .set = check_clock};

BOOT_KEY(input);
BOOT_KEY(serial);
BOOT_KEY(baud);
BOOT_KEY(serial_clock);
