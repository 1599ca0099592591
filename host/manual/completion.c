/* Completion for bash: the tables as variables, then the script that reads them. */
#include "host/manual/manual.h"
#include "host/os/embed.h"
#include "host/session/target.h"

EMBED(completion_script, "host/manual/completion.bash");
extern const char completion_script[];

static void print_options(const struct command *command, bool boot)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = command_shown_option(command, boot, i)); i++) {
        const char *mark = option->kind == OPTION_FLAG ? "" : "=";
        printf("%s%s%s ", command_dashes(command, boot), option->name, mark);
        if (option->letter)
            printf("-%c%s ", option->letter, mark);
    }
}

void manual_print_completion(void)
{
    puts("declare -gA _baremeter_options=(");
    for (const struct command *command = NULL; (command = command_after(command));) {
        printf("    [%s]=' ", command->name);
        print_options(command, false);
        print_options(command, true);
        puts("--help '");
    }

    fputs(")\n_baremeter_take_program=' ", stdout);
    for (const struct command *command = NULL; (command = command_after(command));)
        if (command->flags & COMMAND_PROGRAM)
            printf("%s ", command->name);

    fputs("'\n_baremeter_targets='auto", stdout);
    const struct target *target;
    for (size_t i = 0; (target = target_at(i)); i++)
        printf(" %s%s", target->name, target_needs_argument(target) ? ":" : "");
    printf("'\n\n%s", completion_script);
}
