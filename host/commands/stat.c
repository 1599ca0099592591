#include "lib/stat/stat.h"

#include <string.h>

#include "host/plan/command.h"
#include "lib/log/log.h"

static void print_counts(struct view *view)
{
    json_t *results = json_array(), *record;
    size_t i;
    json_array_foreach (view->records, i, record)
        if (!strcmp(log_get_text(record, "type"), "result") &&
            !strcmp(log_get_text(record, "kind"), "stat"))
            json_array_append(results, record);
    fflush(stdout);
    stat_print(view->job, results, stderr);
    json_decref(results);
}

static void print_interval(struct view *view, const char *type, json_t *record)
{
    if (strcmp(type, "interval") != 0)
        return;
    fflush(stdout);
    stat_print_interval(view->job, record, stderr);
}

static const struct host_command stat_command = {
    .name = "stat", .record = print_interval, .finish = print_counts};

HOST_COMMAND(stat_command);
