/* Reads and rewrites a job's settings. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/job/tables.h"

void job_free(struct job *job)
{
    if (!job)
        return;
    for (size_t i = 0; i < job->setting_count; i++)
        free(job->settings[i].text);
    free(job->settings);
    words_free(job->operands);
    free(job->line);
    free(job);
}

const struct setting *job_next(const struct job *job, const struct option_spec *option,
                               const struct setting *previous)
{
    for (size_t i = previous ? (size_t)(previous - job->settings) + 1 : 0; i < job->setting_count;
         i++)
        if (!strcmp(job->settings[i].option->name, option->name))
            return &job->settings[i];
    return NULL;
}

static const struct setting *last_setting(const struct job *job, const struct option_spec *option)
{
    for (size_t i = job->setting_count; i--;)
        if (!strcmp(job->settings[i].option->name, option->name))
            return &job->settings[i];
    return NULL;
}

bool job_has(const struct job *job, const struct option_spec *option)
{
    return last_setting(job, option);
}

const char *job_text(const struct job *job, const struct option_spec *option, const char *otherwise)
{
    const struct setting *setting = last_setting(job, option);
    return setting ? setting->text : otherwise;
}

uint64_t job_number(const struct job *job, const struct option_spec *option, uint64_t otherwise)
{
    const struct setting *setting = last_setting(job, option);
    return setting ? setting->number : otherwise;
}

bool job_add(struct job *job, const struct option_spec *option, const char *text, struct error *err)
{
    const char *name = option->name;
    struct setting setting = {.option = command_option(job->command, name)};
    if (!setting.option)
        return fail(err, "%s has no option --%s", job->command->name, name);
    enum option_kind kind = setting.option->kind;
    if (kind != OPTION_FLAG && !text)
        return fail(err, "--%s needs a value", name);
    if (kind == OPTION_PAIR && (*text == '=' || !strchr(text, '=')))
        return fail(err, "--%s takes NAME=VALUE, not '%s'", name, text);
    bool numeric = kind == OPTION_NUMBER || kind == OPTION_SIZE || kind == OPTION_SECONDS;
    if (numeric && !option_number(setting.option, text, &setting.number, err))
        return false;

    setting.text = kind == OPTION_FLAG ? NULL : xstrdup(text);
    setting.of_boot = option_is_of_boot(job->command, setting.option);
    APPEND(job->settings, job->setting_count) = setting;
    return true;
}

void job_remove(struct job *job, const struct option_spec *option)
{
    size_t kept = 0;
    for (size_t i = 0; i < job->setting_count; i++) {
        if (!strcmp(job->settings[i].option->name, option->name))
            free(job->settings[i].text);
        else
            job->settings[kept++] = job->settings[i];
    }
    job->setting_count = kept;
}

char *job_format(const struct job *job)
{
    char **words = NULL;
    size_t count = 0;
    APPEND(words, count) = xstrdup(job->command->name);
    APPEND(words, count) = xasprintf("--%s=%s", hidden_options.as_typed.name, job->line);
    for (size_t i = 0; i < job->setting_count; i++) {
        const struct setting *setting = &job->settings[i];
        if (!setting->of_boot)
            APPEND(words, count) = setting->text
                                       ? xasprintf("--%s=%s", setting->option->name, setting->text)
                                       : xasprintf("--%s", setting->option->name);
    }
    APPEND(words, count) = xstrdup("--");
    for (size_t i = 0; i < job->operand_count; i++)
        APPEND(words, count) = xstrdup(job->operands[i]);
    APPEND(words, count) = NULL;

    char *line = words_join(words);
    words_free(words);
    return line;
}
