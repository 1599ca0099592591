#include "host/manual/manual.h"
#include "host/plan/command.h"
#include "host/session/target.h"

#define TARGET_COLUMNS 18

OPTION_TABLE(help_options, man, bash);
const union help_options help_options = {
    .man = {"man", 0, OPTION_FLAG, NULL, "print the manual page, as roff", 0, 0},
    .bash = {"bash", 0, OPTION_FLAG, NULL, "print the completion script for bash", 0, 0},
};

static void print_overview(void)
{
    puts("baremeter runs your code on a tiny kernel, and reports what the CPU did with it.\n\n"
         "Usage: baremeter COMMAND [OPTION...]\n\nCommands:");
    command_list(stdout);
    puts("\nTargets (--target):");
    help_print_row("auto", TARGET_COLUMNS, MANUAL_AUTO, stdout);
    const struct target *target;
    for (size_t i = 0; (target = target_at(i)); i++) {
        g_autofree char *syntax = g_strconcat(target->name, target->argument, NULL);
        help_print_row(syntax, TARGET_COLUMNS, target->summary, stdout);
    }
    puts("\nbaremeter COMMAND --help shows a command's options, and an example.");
}

static enum status help(struct job *job, struct error *err)
{
    if (job_has(job, &help_options.man) || job_has(job, &help_options.bash)) {
        (job_has(job, &help_options.man) ? manual_print_page : manual_print_completion)();
        return STATUS_GOOD;
    }
    if (!job->operand_count) {
        print_overview();
        return STATUS_GOOD;
    }
    const struct command *command = command_find(job->operands[0]);
    if (!command) {
        fail(err, "there is no command '%s': see baremeter help", job->operands[0]);
        return STATUS_REFUSED;
    }
    command_help(command, stdout);
    return STATUS_GOOD;
}

static const struct command command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "list the commands and targets, or explain a command",
    .example = "help record",
    .max_operands = 1,
    .options = OPTION_TABLES(help_options.rows),
};

static const struct host_command host = {.name = "help", .main = help};

COMMAND(command);
HOST_COMMAND(host);
