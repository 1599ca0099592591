/* The baremeter command: parses its line, and hands it to the command that it names. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "host/plan/command.h"
#include "host/session/session.h"

static enum status dispatch(char **words, struct error *err)
{
    struct job *job = job_parse(words, err);
    if (!job)
        return STATUS_REFUSED;

    enum status status = STATUS_GOOD;
    const struct host_command *host = host_command_find(job->command->name);
    if (job->wants_help)
        command_help(job->command, stdout);
    else
        status = host->main ? host->main(job, err) : session_run_job(job, err);
    job_free(job);
    return status;
}

/* A file of ours must not take the number of a closed stream. Writing to that still fails. */
static void hold_standard_streams(void)
{
    for (int fd = 0; fd <= 2; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    static char help[] = "help";
    hold_standard_streams();
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, no child would leave its status */
    if (argc < 2) {
        fputs("Usage: baremeter COMMAND [OPTION...]\n\n", stderr);
        command_list(stderr);
        return STATUS_REFUSED;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
        argv[1] = help;

    struct error err = {""};
    enum status status = STATUS_GOOD;
    if (!strcmp(argv[1], "--version"))
        puts("baremeter " BAREMETER_VERSION);
    else
        status = dispatch(argv + 1, &err);
    if (err.text[0])
        complain("%s", err.text);

    if (!output_flush(&err)) {
        complain("%s", err.text);
        status = MAX(status, STATUS_FAILED);
    }
    return (int)status;
}
