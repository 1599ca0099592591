#include "host/plan/scripts.h"

#include <stdlib.h>

#include "host/os/tool.h"
#include "host/plan/plan.h"
#include "lib/base/text.h"
#include "lib/job/options.h"

#define MAX_LINE_BYTES  256 /* Linux reads no more */
#define MAX_DEPTH       5
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What follows the #! of a script, or NULL. */
static char *first_line(const char *path)
{
    char line[MAX_LINE_BYTES] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    const bool has_line = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    char *text = line + (text_begins(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    return has_line && text_begins(text, "#!") ? g_strdup(g_strstrip(text + 2)) : NULL;
}

/* Leaves out env itself, and turns its variables into the job's. */
static bool add_env_words(GStrvBuilder *words, struct job *job, const char *argument,
                          struct error *err)
{
    g_auto(GStrv) split = words_split(argument + (text_begins(argument, "-S") ? 2 : 0), err);
    char **word = split;
    for (; split && *word && **word != '-' && strchr(*word, '='); word++)
        if (!job_add(job, &program_options.env, *word, err))
            return false;
    if (!split || !*word || **word == '-')
        return fail(err, "cannot follow 'env %s': name the interpreter as PROGRAM", argument);
    g_strv_builder_addv(words, (const char **)word);
    return true;
}

/* Linux passes all that follows the interpreter as one argument. */
static bool add_interpreter(GStrvBuilder *words, struct job *job, char *line, struct error *err)
{
    char *argument = line;
    const char *interpreter = strsep(&argument, " \t");
    if (!*interpreter)
        return fail(err, "its #! names no interpreter");
    if (argument && g_str_has_suffix(interpreter, "/env"))
        return add_env_words(words, job, g_strchug(argument), err);
    g_strv_builder_add_many(words, interpreter, argument ? g_strchug(argument) : NULL, NULL);
    return true;
}

/* pyenv, rbenv, asdf and their like put a script on the PATH that only asks them what to exec. */
static char *behind_shim(const char *script)
{
    g_autofree char *text = NULL, *name = g_path_get_basename(script), *found = NULL;
    g_autoptr(GRegex) regex =
        g_regex_new("^exec \"?([^\" ]+)\"? exec ", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(script, "/shims/") || !g_file_get_contents(script, &text, NULL, NULL) ||
        !g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *manager = g_match_info_fetch(match, 1);
    const struct tool which = {.argv = (const char *[]){manager, "which", name, NULL},
                               .output = &found};
    return tool_run(&which, &(struct error){""}) ? g_strdup(g_strchomp(found)) : NULL;
}

static bool unwrap(struct job *job, const char *script, char *line, struct error *err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *name = g_path_get_basename(script);
    if (!add_interpreter(builder, job, line, err) ||
        (!job_has(job, &program_options.name) && !job_add(job, &program_options.name, name, err)) ||
        (job_has(job, &program_options.hermetic) &&
         !job_add(job, &program_options.file, script, err)))
        return fail_within(err, "cannot run %s", script);
    g_strv_builder_add(builder, script);
    g_strv_builder_addv(builder, (const char **)job->operands + 1);
    words_free(job->operands);
    job->operands = g_strv_builder_end(builder);
    job->operand_count = g_strv_length(job->operands);
    return true;
}

bool scripts_unwrap(struct job *job, struct error *err)
{
    for (int depth = 0; language_of(job->operands[0]) == NO_SOURCE; depth++) {
        g_autofree char *script = plan_find_program(job->operands[0]);
        g_autofree char *line = first_line(script);
        if (!line)
            break;
        if (depth == MAX_DEPTH)
            return fail(err, "cannot run %s: its interpreters are scripts without end", script);
        char *program = behind_shim(script);
        if (program) {
            free(job->operands[0]);
            job->operands[0] = program;
        } else if (!unwrap(job, script, line, err)) {
            return false;
        }
    }
    return true;
}
