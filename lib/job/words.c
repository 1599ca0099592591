/* Splits a line into words as the shell would, and joins them again. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/job/job.h"

/* Decodes what follows a backslash in $'...', the one way to put any byte on a single line. */
static bool take_escape(const char **in, char **out, struct error *err)
{
    static const char names[] = "nrt\\", bytes[] = "\n\r\t\\";
    const char *at = *in, *name = *at ? strchr(names, *at) : NULL;
    if (name) {
        *(*out)++ = bytes[name - names];
        *in += 1;
        return true;
    }
    if (at[0] != 'x' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]) ||
        (at[1] == '0' && at[2] == '0'))
        return fail(err, "$'...' knows only \\n, \\r, \\t, \\\\ and \\x01 to \\xff");
    *(*out)++ = (char)strtoul((char[]){at[1], at[2], 0}, NULL, 16);
    *in += 3;
    return true;
}

static bool take_quoted(const char **in, char **out, struct error *err)
{
    bool escapes = **in == '$';
    *in += escapes;
    char quote = *(*in)++;
    for (char c; (c = *(*in)++) != quote;) {
        if (!c)
            return fail(err, "a %c quote is not closed", quote);
        if (c == '\\' && escapes) {
            if (!take_escape(in, out, err))
                return false;
        } else if (c == '\\' && quote == '"' && **in && strchr("\"\\$`", **in)) {
            *(*out)++ = *(*in)++;
        } else {
            *(*out)++ = c;
        }
    }
    return true;
}

static bool take_word(const char **in, char *out, struct error *err)
{
    while (**in && !isspace((unsigned char)**in)) {
        if (**in == '\'' || **in == '"' || (**in == '$' && (*in)[1] == '\'')) {
            if (!take_quoted(in, &out, err))
                return false;
            continue;
        }
        if (**in == '\\' && (*in)[1])
            ++*in;
        *out++ = *(*in)++;
    }
    *out = 0;
    return true;
}

char **words_split(const char *line, struct error *err)
{
    char **words = NULL, *word = xcalloc(strlen(line) + 1, 1);
    size_t count = 0;
    bool ok = true;
    while (ok && *(line += strspn(line, " \t\n\v\f\r"))) {
        ok = take_word(&line, word, err);
        if (ok)
            APPEND(words, count) = xstrdup(word);
    }
    APPEND(words, count) = NULL;
    free(word);
    if (ok)
        return words;
    words_free(words);
    return NULL;
}

static char *put_word(char *out, const char *word)
{
    bool plain = *word, controls = false;
    for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
        plain &= isalnum(*c) || strchr("%+,-./:=@_", *c);
        controls |= iscntrl(*c);
    }
    if (plain)
        return stpcpy(out, word);

    out = stpcpy(out, controls ? "$'" : "'");
    for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
        if (controls && (iscntrl(*c) || *c == '\'' || *c == '\\'))
            out += sprintf(out, "\\x%02x", *c);
        else if (*c == '\'')
            out = stpcpy(out, "'\\''");
        else
            *out++ = (char)*c;
    }
    return stpcpy(out, "'");
}

char *words_join(char *const *words)
{
    size_t size = 1;
    for (char *const *word = words; *word; word++)
        size += 4 * strlen(*word) + sizeof " $''";
    char *line = xcalloc(size, 1), *end = line;
    for (char *const *word = words; *word; word++)
        end = put_word(stpcpy(end, word == words ? "" : " "), *word);
    return xreallocarray(line, (size_t)(end - line) + 1, 1);
}

void words_free(char **words)
{
    for (char **word = words; word && *word; word++)
        free(*word);
    free(words);
}
