#include "host/plan/command.h"

static bool prepare(struct job *job, struct plan *plan, struct error *err)
{
    (void)job;
    return plan_add_program(plan, "builtin:spin", err);
}

/* The monitor prints this format itself. */
static void text(struct view *view, const char *line)
{
    (void)view;
    if (g_str_has_prefix(line, "PerfMon: ") || g_str_has_prefix(line, "Perfmon Overflow data "))
        puts(line);
}

static const struct host_command host = {
    .name = "perfmontest",
    .prepare = prepare,
    .text = text,
};

HOST_COMMAND(host);
