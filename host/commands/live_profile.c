#include "host/commands/live_profile.h"

#include <inttypes.h>
#include <unistd.h>

#include "host/report/text.h"
#include "lib/log/log.h"

#define TOP_ROWS   15
#define PROGRESS_S 5

/* Whole lines, since the task's own output shares the terminal. */
static void show_progress(const char *type, const json_t *fields)
{
    static int64_t shown_us;
    static uint64_t gathered, arrived;
    const int64_t now_us = g_get_monotonic_time();
    if (g_str_equal(type, "sampling")) {
        shown_us = now_us;
        gathered = arrived = 0;
    }
    const bool running = g_str_equal(type, "progress"), arriving = g_str_equal(type, "samples");
    gathered = running ? log_get_count(fields, "samples") : gathered;
    arrived += arriving ? log_get_count(fields, "count") : 0;
    if (!(running || arriving) || now_us - shown_us < (int64_t)PROGRESS_S * G_USEC_PER_SEC ||
        !isatty(STDERR_FILENO))
        return;
    shown_us = now_us;
    if (running)
        complain("%" PRIu64 " samples so far; Ctrl-C ends the recording", gathered);
    else
        complain("%" PRIu64 " samples have arrived, of %" PRIu64 " or more", arrived,
                 MAX(gathered, arrived));
}

void live_profile_record(struct view *view, const char *type, json_t *fields)
{
    show_progress(type, fields);
    if (!view->state) {
        view->state = report_new();
        report_add_record(view->state, "log", view->log);
    }
    report_add_record(view->state, type, fields);
}

void live_profile_finish(struct view *view)
{
    struct report *report = view->state;
    fflush(stdout);
    if (report->jobs->len)
        text_write_top(report->jobs->pdata[report->jobs->len - 1], TOP_ROWS, stderr);
    report_free(report);
}
