/* Looks up commands and their options. */
#include <string.h>

#include "lib/job/tables.h"

REGISTRY(commands, command);
REGISTRY(boot_option_tables, option_spec);

const union hidden_options hidden_options = {
    .as_typed = {"as-typed", 0, OPTION_TEXT, NULL, NULL, 0, 0},
};

const struct command *command_find(const char *name)
{
    for (size_t i = 0; i < REGISTRY_COUNT(commands); i++)
        if (!strcmp(REGISTRY_AT(commands, i)->name, name))
            return REGISTRY_AT(commands, i);
    return NULL;
}

const struct option_spec *command_table(const struct command *command, size_t index, bool *of_boot)
{
    size_t own = 0;
    while (command->options && command->options[own])
        own++;
    *of_boot = index > own;
    if (index < own)
        return command->options[index];
    if (index == own)
        return hidden_options.rows;

    index -= own + 1;
    bool boots = command->flags & (COMMAND_BOOTS | COMMAND_IGNORES_BOOT);
    return boots && index < REGISTRY_COUNT(boot_option_tables)
               ? REGISTRY_AT(boot_option_tables, index)
               : NULL;
}

static const struct option_spec *find_option(const struct command *command, const char *name,
                                             bool *of_boot)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = command_table(command, i, of_boot)); i++)
        for (; option->name; option++)
            if (!strcmp(option->name, name))
                return option;
    return NULL;
}

const struct option_spec *command_option(const struct command *command, const char *name)
{
    bool of_boot;
    return find_option(command, name, &of_boot);
}

bool option_is_of_boot(const struct command *command, const struct option_spec *option)
{
    bool of_boot;
    return find_option(command, option->name, &of_boot) == option && of_boot;
}

const struct option_spec *command_shown_option(const struct command *command, bool boot,
                                               size_t index)
{
    const struct option_spec *option;
    bool of_boot;
    if (boot && command->flags & COMMAND_IGNORES_BOOT)
        return NULL;
    for (size_t i = 0; (option = command_table(command, i, &of_boot)); i++)
        for (; option->name && of_boot == boot; option++)
            if (option->help && command_option(command, option->name) == option && !index--)
                return option;
    return NULL;
}

const char *command_dashes(const struct command *command, bool boot)
{
    return !boot && command->flags & COMMAND_ONE_DASH ? "-" : "--";
}

const struct command *command_after(const struct command *previous)
{
    const struct command *next = NULL;
    for (size_t i = 0; i < REGISTRY_COUNT(commands); i++) {
        const struct command *command = REGISTRY_AT(commands, i);
        if ((!previous || strcmp(command->name, previous->name) > 0) &&
            (!next || strcmp(command->name, next->name) < 0))
            next = command;
    }
    return next;
}
