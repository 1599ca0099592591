/* Turns words into a job, by its command's tables. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/job/tables.h"

struct parser {
    struct job *job;
    char *const *next; /* the words not yet taken */
    struct error *err;
};

static const struct option_spec *find_letter(const struct command *command, char letter)
{
    const struct option_spec *option;
    bool of_boot;
    for (size_t i = 0; (option = command_table(command, i, &of_boot)); i++)
        for (; option->name; option++)
            if (option->letter == letter)
                return command_option(command, option->name);
    return NULL;
}

static bool begins(const struct option_spec *option, const char *prefix)
{
    return option->help && text_begins(option->name, prefix);
}

/* The first table with a match decides, so our options never make a borrowed prefix ambiguous.
 * Nor does a later option that extends the first match: -as is -asm, beside -asm_init. */
static bool find_prefix(const struct command *command, const char *prefix,
                        const struct option_spec **found, struct error *err)
{
    const struct option_spec *option;
    bool of_boot;
    for (size_t i = 0; !*found && (option = command_table(command, i, &of_boot)); i++) {
        for (; option->name; option++) {
            if (!begins(option, prefix) || (*found && begins(option, (*found)->name)))
                continue;
            if (*found)
                return fail(err, "-%s could be -%s or -%s", prefix, (*found)->name, option->name);
            *found = option;
        }
    }
    return true;
}

static bool fail_unknown(const struct parser *parser, const char *option)
{
    const char *name = parser->job->command->name, *advice = job_advice(name, option);
    if (advice)
        return fail(parser->err, "%s has no option %s: %s", name, option, advice);
    return fail(parser->err, "%s has no option %s: see baremeter %s --help", name, option, name);
}

/* `value` is what was attached to the option, or NULL. */
static bool take_option(struct parser *parser, const struct option_spec *option, const char *value)
{
    if (option->kind == OPTION_FLAG && value)
        return fail(parser->err, "--%s takes no value", option->name);
    if (option->kind != OPTION_FLAG && !value) {
        if (!*parser->next)
            return fail(parser->err, "--%s needs a value", option->name);
        value = *parser->next++;
    }
    return job_add(parser->job, option, value, parser->err);
}

static bool take_letters(struct parser *parser, const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option_spec *option = find_letter(parser->job->command, *letter);
        if (!option)
            return fail_unknown(parser, word);
        if (option->kind != OPTION_FLAG)
            return take_option(parser, option, letter[1] ? letter + 1 : NULL);
        if (!take_option(parser, option, NULL))
            return false;
    }
    return true;
}

static bool take_name(struct parser *parser, const char *word)
{
    const struct command *command = parser->job->command;
    const char *start = word + (word[1] == '-' ? 2 : 1), *end = strchrnul(start, '=');
    char *name = xstrndup(start, (size_t)(end - start));
    const struct option_spec *option = command_option(command, name);
    bool ok = true;
    if (!option && *name && command->flags & COMMAND_ONE_DASH) {
        option = name[1] ? NULL : find_letter(command, *name);
        ok = find_prefix(command, name, &option, parser->err);
    }
    free(name);
    return ok && (option ? take_option(parser, option, *end ? end + 1 : NULL)
                         : fail_unknown(parser, word));
}

static bool take_words(struct parser *parser)
{
    struct job *job = parser->job;
    unsigned flags = job->command->flags;
    bool options = true, ok = true;
    while (ok && *parser->next && !job->wants_help) {
        const char *word = *parser->next++;
        if (!options || word[0] != '-' || !word[1]) {
            APPEND(job->operands, job->operand_count) = xstrdup(word);
            options &= !(flags & COMMAND_PROGRAM);
        } else if (!strcmp(word, "--")) {
            options = false;
        } else if (!strcmp(word, "-h") || !strcmp(word, "--help") || !strcmp(word, "-help")) {
            job->wants_help = true;
        } else if (word[1] == '-' || flags & COMMAND_ONE_DASH) {
            ok = take_name(parser, word);
        } else {
            ok = take_letters(parser, word);
        }
    }
    size_t count = job->operand_count;
    APPEND(job->operands, count) = NULL;
    return ok;
}

static bool check(const struct job *job, struct error *err)
{
    const struct command *command = job->command;
    if (job->operand_count < command->min_operands)
        return fail(err, "%s needs %s, as in: baremeter %s", command->name, command->operands,
                    command->example);
    if (job->operand_count > command->max_operands)
        return fail(err, "%s did not expect '%s': see baremeter %s --help", command->name,
                    job->operands[command->max_operands], command->name);
    return !command->check || command->check(job, err);
}

static struct job *parse(char *const *words, const char *line, struct error *err)
{
    const char *name = words[0] ? words[0] : "";
    const struct command *command = command_find(name);
    if (!command) {
        const char *advice = *name == '-' ? "options follow the command" : job_advice(NULL, name);
        fail(err, "there is no command '%s': %s", name, advice ? advice : "see baremeter help");
        return NULL;
    }
    struct job *job = xcalloc(1, sizeof *job);
    job->command = command;
    struct parser parser = {job, words + 1, err};
    if (!take_words(&parser) || (!job->wants_help && !check(job, err))) {
        job_free(job);
        return NULL;
    }
    job->line = xstrdup(job_text(job, &hidden_options.as_typed, line));
    job_remove(job, &hidden_options.as_typed);
    return job;
}

/* The arguments of a cmd target may hold a password, and logs get passed around. */
static char *line_for_log(char *const *words)
{
    char **shown = NULL;
    size_t count = 0;
    for (char *const *word = words; *word; word++) {
        const bool hide = text_begins(*word, "cmd:") || (**word == '-' && strstr(*word, "=cmd:"));
        APPEND(shown, count) = xstrndup(*word, hide ? strcspn(*word, " \t") : strlen(*word));
    }
    APPEND(shown, count) = NULL;
    char *line = words_join(shown);
    words_free(shown);
    return line;
}

struct job *job_parse(char *const *words, struct error *err)
{
    char *line = line_for_log(words);
    struct job *job = parse(words, line, err);
    free(line);
    return job;
}

static bool check_in_file(const struct job *job, struct error *err)
{
    if (!(job->command->flags & COMMAND_IN_FILE))
        return fail(err, "%s runs on the host, and cannot be a job", job->command->name);
    if (job->wants_help)
        return fail(err, "--help cannot be a job");
    for (size_t i = 0; i < job->setting_count; i++)
        if (job->settings[i].of_boot)
            return fail(err, "--%s applies to a whole boot: give it to baremeter run instead",
                        job->settings[i].option->name);
    return true;
}

struct job *job_parse_line(const char *line, struct error *err)
{
    char **words = words_split(line, err);
    struct job *job = words ? parse(words, line, err) : NULL;
    words_free(words);
    if (!job || check_in_file(job, err))
        return job;
    job_free(job);
    return NULL;
}
