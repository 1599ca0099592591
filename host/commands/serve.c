#include <string.h>

#include "host/plan/command.h"

static bool prepare(struct job *job, struct plan *plan, struct error *err)
{
    (void)job;
    return !strcmp(plan->options->command->name, "image") ||
           fail(err,
                "serve is a job for a real machine: boot one from a stick that baremeter image "
                "wrote, then reach it with --target serial:DEVICE");
}

static const struct host_command host = {.name = "serve", .prepare = prepare};

HOST_COMMAND(host);
