#include "user/monitor/console/outlets.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/console/deadline.h"
#include "user/monitor/console/saving.h"
#include "user/monitor/console/screen.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"

#define PAGE_NS UINT64_C(10000000000)

static bool only_on_screen;

static ssize_t write_everywhere(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    fwrite(bytes, 1, size, stdout);
    fflush(stdout);
    saving_write(bytes, size);
    screen_write(bytes, size);
    return (ssize_t)size;
}

FILE *outlets_open(void)
{
    if (!monitor.machine.screen_columns && !monitor.machine.can_save)
        return stdout;
    return fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_everywhere});
}

void outlets_begin_job(uint64_t job, uint64_t jobs, const char *line)
{
    screen_progress(job, jobs, line);
    deadline_restart();
    saving_between_jobs();
    deadline_restart();
}

static char *describe_serial(void)
{
    const char *port = machine_fact("serial"), *baud = machine_fact("baud");
    if (!baud)
        return xstrdup("There is no serial port.");
    return xasprintf("%s: %s, baud %s.",
                     monitor.afterwards ? "Waiting for jobs on the serial port" : "Serial port",
                     port, baud);
}

void outlets_finish(void)
{
    struct error result = {""};
    bool saved = false;
    deadline_restart();
    if (saving_is_wanted()) {
        screen_results("Saving the log: leave the stick in.", false);
        saved = saving_finish(&result);
        log_text(&(struct log_writer){.out = stdout}, "%s", result.text);
    }

    /* A UART may have no cable, unless a tool says by text=off that it reads there. */
    const bool has_port = machine_fact("baud");
    const bool at_risk = monitor.machine.screen_columns && !saved && (monitor.text || !has_port);
    only_on_screen = at_risk && monitor.end != ABI_HALT && !deadline_seconds();
    if (only_on_screen && has_port)
        monitor_say("No log was saved, so the machine stays on until Enter is pressed here.");
    char *serial = describe_serial();
    char *sentence = xasprintf("%s%s%s%s", result.text, result.text[0] ? " " : "", serial,
                               !only_on_screen ? ""
                               : has_port      ? " It stays on until Enter comes from there."
                                               : " So the machine stays on.");
    screen_results(sentence, at_risk && (only_on_screen || !has_port));
    free(sentence);
    free(serial);
    if (monitor.end == ABI_HALT || monitor.afterwards)
        deadline_cancel();
}

/* Nobody may have a keyboard, so the pages turn by themselves. */
void outlets_linger(void)
{
    while (only_on_screen || (monitor.end == ABI_HALT && screen_has_pages())) {
        char key;
        if (!backend->console_read(&key, 1, PAGE_NS))
            screen_turn_page();
        else if (key == '\r' || key == '\n')
            only_on_screen = false;
    }
}
