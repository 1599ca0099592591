#include "host/commands/live_profile.h"

#include "host/report/text.h"

#define TOP_ROWS 15

void live_profile_record(struct view *view, const char *type, json_t *fields)
{
    if (!view->state) {
        view->state = report_new();
        report_add_record(view->state, "log", view->log);
    }
    report_add_record(view->state, type, fields);
}

void live_profile_finish(struct view *view)
{
    const struct report_job *job = report_last_job(view->state);
    fflush(stdout);
    if (job)
        text_write_top(job, TOP_ROWS, stderr);
    report_free(view->state);
}
