#include "lib/nanobench/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"

#define DIGITS        "0123456789"
#define CONTEXT_BYTES 40

struct scanner {
    const char *snippet, *at;
    const char *repeat; /* the `n*|` that is open, or NULL */
    const struct nanobench_arch *arch;
    struct source *source;
    FILE *out;
};

/* The line just written stands for the next `length` bytes. */
static void end_line(struct scanner *scanner, size_t length)
{
    fputc('\n', scanner->out);
    APPEND(scanner->source->lines, scanner->source->line_count) =
        (struct place){(size_t)(scanner->at - scanner->snippet), length};
    scanner->at += length;
}

static bool point(const struct scanner *scanner, const char *at, size_t length, struct error *err)
{
    return source_point(scanner->snippet, (struct place){(size_t)(at - scanner->snippet), length},
                        err);
}

/* Each of these gives the length of what `text` begins with, or 0 if that is something else. */

static size_t repeat_length(const char *text)
{
    size_t digits = strspn(text, DIGITS);
    return digits && text_begins(text + digits, "*|") ? digits + 2 : 0;
}

static size_t nop_length(const char *text)
{
    size_t digits = *text == '|' && !repeat_length(text + 1) ? strspn(text + 1, DIGITS) : 0;
    return digits ? digits + 1 : 0;
}

/* Only one that an extension follows: `fs:` may begin an instruction. */
static size_t label_length(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '.' || *end == '$')
        end++;
    if (end == text || *end++ != ':')
        return 0;
    const char *next = end + strspn(end, " \t");
    return nop_length(next) || repeat_length(next) ? (size_t)(end - text) : 0;
}

/* Skips a string, a character constant, a comment in C's style, or else one byte. */
static const char *skip_token(const char *at)
{
    const char *comment_end = text_begins(at, "/*") ? strstr(at + 2, "*/") : NULL;
    if (comment_end)
        return comment_end + 2;
    if (*at == '\'' && at[1] && at[1] != '\n')
        return at + 2 + (at[2] == '\'');
    if (*at++ != '"')
        return at;
    while (*at && *at != '"' && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == '"');
}

/* Within a statement `|` is the assembler's OR, unless a repeat is open. */
static void take_statement(struct scanner *scanner)
{
    const char *end = scanner->at;
    while (*end && *end != ';' && *end != '\n' && !(*end == '|' && scanner->repeat) &&
           !text_begins(end, scanner->arch->comment))
        end = skip_token(end);
    while (isspace((unsigned char)end[-1]))
        end--;
    for (const char *at = scanner->at; at < end; at++)
        fputc(*at == '\n' ? ' ' : *at, scanner->out);
    end_line(scanner, (size_t)(end - scanner->at));
}

static bool take_nop(struct scanner *scanner, struct error *err)
{
    size_t length = nop_length(scanner->at);
    char *statement = scanner->arch->nop(strtoull(scanner->at + 1, NULL, 10), err);
    if (!statement)
        return point(scanner, scanner->at, length, err);
    fputs(statement, scanner->out);
    free(statement);
    end_line(scanner, length);
    return true;
}

static bool open_repeat(struct scanner *scanner, struct error *err)
{
    size_t length = repeat_length(scanner->at);
    unsigned long long count = strtoull(scanner->at, NULL, 10);
    if (scanner->repeat || count > SOURCE_MAX_REPEATS) {
        fail(err, scanner->repeat ? "repeats do not nest" : "a repeat has at most 1000000 copies");
        return point(scanner, scanner->at, length, err);
    }
    scanner->repeat = scanner->at;
    fprintf(scanner->out, ".rept %llu", count);
    end_line(scanner, length);
    return true;
}

static bool take_next(struct scanner *scanner, struct error *err)
{
    const char *at = scanner->at;
    if (nop_length(at))
        return take_nop(scanner, err);
    if (repeat_length(at))
        return open_repeat(scanner, err);

    if (*at == '|' && scanner->repeat) {
        scanner->repeat = NULL;
        fputs(".endr", scanner->out);
        end_line(scanner, 1);
    } else if (*at == ';' || *at == '|' || isspace((unsigned char)*at)) {
        scanner->at++;
    } else if (text_begins(at, scanner->arch->comment)) {
        scanner->at = strchrnul(at, '\n');
    } else if (label_length(at)) {
        fwrite(at, 1, label_length(at), scanner->out);
        end_line(scanner, label_length(at));
    } else {
        take_statement(scanner);
    }
    return true;
}

bool source_expand(struct source *source, const char *snippet, const struct nanobench_arch *arch,
                   struct error *err)
{
    *source = (struct source){0};
    struct text text;
    struct scanner scanner = {snippet, snippet, NULL, arch, source, text_open(&text)};
    fputs(arch->prelude, scanner.out);
    end_line(&scanner, 0);

    /* As from -asm "$(cat FILE)". */
    if (text_begins(snippet, "\xef\xbb\xbf"))
        scanner.at += 3;
    bool ok = true;
    while (ok && *scanner.at)
        ok = take_next(&scanner, err);
    source->text = text_close(&text);
    if (!ok || !scanner.repeat)
        return ok;
    fail(err, "this repeat has no closing |");
    return point(&scanner, scanner.repeat, repeat_length(scanner.repeat), err);
}

void source_free(struct source *source)
{
    free(source->text);
    free(source->lines);
}

bool source_point(const char *snippet, struct place place, struct error *err)
{
    const char *start = snippet + place.start, *from = start;
    const char *end = start + (place.length < 2 * CONTEXT_BYTES ? place.length : 2 * CONTEXT_BYTES);
    const char *to = end;
    while (from > snippet && from[-1] != '\n' && start - from < CONTEXT_BYTES)
        from--;
    while (*to && *to != '\n' && to - end < CONTEXT_BYTES)
        to++;

    struct text text;
    FILE *out = text_open(&text);
    fputs("\n  ", out);
    for (const char *at = from; at < to; at++)
        fputc(iscntrl((unsigned char)*at) ? ' ' : *at, out);
    fputs("\n  ", out);
    for (const char *at = from; at < end; at++)
        if ((*at & 0xc0) != 0x80)
            fputc(at < start ? ' ' : '^', out);
    fail(err, "%s%s", err->text, text_close(&text));
    free(text.bytes);
    return false;
}
