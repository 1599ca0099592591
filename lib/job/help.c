/* Prints the help of commands and their options. */
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/fold.h"
#include "lib/job/job.h"

#define HELP_COLUMNS    80
#define COMMAND_COLUMNS 12
#define OPTION_COLUMNS  25

void help_print_row(const char *name, unsigned name_columns, const char *text, FILE *out)
{
    char *lead = xasprintf("  %-*s ", (int)name_columns, name);
    fold_write(lead, text, name_columns + 3, HELP_COLUMNS, out);
    free(lead);
}

static void print_option(const struct option_spec *option, const char *dashes, FILE *out)
{
    const char letter[] = {'-', option->letter, ',', 0};
    const bool valued = option->kind != OPTION_FLAG;
    char *name = xasprintf("%-4s%s%s%s%s ", option->letter ? letter : "", dashes, option->name,
                           valued ? " " : "", valued ? option->value : "");
    help_print_row(name, OPTION_COLUMNS, option->help, out);
    free(name);
}

static void print_options(const struct command *command, bool boot, const char *title, FILE *out)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = command_shown_option(command, boot, i)); i++) {
        fputs(i ? "" : title, out);
        print_option(option, command_dashes(command, boot), out);
    }
}

void command_help(const struct command *command, FILE *out)
{
    char *lead = xasprintf("baremeter %s: ", command->name);
    fold_write(lead, command->summary, 2, HELP_COLUMNS, out);
    free(lead);
    fprintf(out, "\nUsage: baremeter %s [OPTION...]%s%s\n", command->name,
            command->operands ? " " : "", command->operands ? command->operands : "");
    if (command->details)
        fprintf(out, "\n%s\n", command->details);
    print_options(command, false, "\nOptions:\n", out);
    print_options(command, true, "\nOptions of the boot:\n", out);
    fprintf(out, "\nExample:\n  baremeter %s\n", command->example);
}

void command_list(FILE *out)
{
    for (const struct command *command = NULL; (command = command_after(command));)
        help_print_row(command->name, COMMAND_COLUMNS, command->summary, out);
}
