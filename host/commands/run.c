#include "host/plan/command.h"
#include "host/session/session.h"
#include "lib/job/options.h"

static enum status run(struct job *job, struct error *err)
{
    struct plan *plan = plan_new(job, err);
    enum status status = STATUS_REFUSED;
    if (plan && plan_add_job_file(plan, job->operands[0], err))
        status = session_run(plan, err);
    plan_free(plan);
    return status;
}

static const struct command command = {
    .name = "run",
    .operands = "JOBFILE",
    .summary = "run the jobs of a file in one boot",
    .details = "Each line is a command as you would type it, without \"baremeter\". A JOBFILE of\n"
               "- is standard input. The options below are the defaults of every job that has\n"
               "them.",
    .example = "run --timeout 10 nightly.jobs",
    .flags = COMMAND_BOOTS,
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTION_TABLES(task_options.rows, program_options.rows),
};

static const struct host_command host = {.name = "run", .main = run};

COMMAND(command);
HOST_COMMAND(host);
