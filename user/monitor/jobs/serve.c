/* Waits for work on the serial port, from the tool or from a person. */
#include <string.h>

#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/serve/port.h"
#include "user/monitor/serve/requests.h"
#include "user/monitor/serve/terminal.h"

static void serve(void)
{
    for (;;) {
        terminal_prompt();
        port_await_tool(terminal_key);
        requests_serve();
    }
}

static enum status run(const struct job *job, struct error *err)
{
    (void)job;
    const char *port = machine_fact("serial");
    if (port && !strcmp(port, "none")) {
        fail(err, "serve needs a serial port, and none was found: name one with serial=");
        return STATUS_FAILED;
    }
    monitor_say("After this log, the machine waits for work on its serial port.\n"
                "Give the tool --target serial:DEVICE, or type help there.");
    monitor.afterwards = serve;
    return STATUS_GOOD;
}

static const struct monitor_job job = {.name = "serve", .run = run};

MONITOR_JOB(job);
