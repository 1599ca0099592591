/* Writes records, and the lines for people between them. */
#include "lib/log/log.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"

static uLong put(FILE *out, uLong crc, const char *text)
{
    fputs(text, out);
    return crc32_z(crc, (const Bytef *)text, strlen(text));
}

void log_record_with(struct log_writer *log, const char *type, json_t *fields, const char *key,
                     const char *plain)
{
    json_t *record = json_pack("{sIss}", "seq", (json_int_t)log->seq++, "type", type);
    if (log->job)
        json_object_set_new(record, "job", json_integer((json_int_t)log->job));
    if (json_object_update_missing(record, fields) != 0)
        errx(1, "could not build a '%s' record", type);
    char *text = json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    if (!text)
        errx(1, "could not write a '%s' record", type);

    text[strlen(text) - 1] = 0; /* its brace */
    uLong crc = put(log->out, 0, text);
    const char *const member[] = {",\"", key, "\":\"", plain, "\""};
    for (size_t i = 0; key && i < COUNT(member); i++)
        crc = put(log->out, crc, member[i]);
    fprintf(log->out, LOG_RECORD_CRC "%08lx\"}\n", crc);
    fflush(log->out);
    free(text);
    json_decref(record);
    json_decref(fields);
}

void log_record(struct log_writer *log, const char *type, json_t *fields)
{
    log_record_with(log, type, fields, NULL, NULL);
}

/* The length of the control character at `text`, C1 included, or 0. */
static size_t control_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] == 0xc2 && bytes[1] < 0xa0)
        return 2;
    return (bytes[0] < ' ' && bytes[0] != '\n' && bytes[0] != '\t') || bytes[0] == 0x7f;
}

void log_text(struct log_writer *log, const char *format, ...)
{
    char *raw;
    va_list args;
    va_start(args, format);
    if (vasprintf(&raw, format, args) < 0)
        errx(1, "out of memory");
    va_end(args);

    json_t *valid = log_string(raw);
    const char *const text = json_string_value(valid);
    for (const char *at = text; *at; at++) {
        if (at[0] == '\r' && at[1] == '\n')
            continue;
        if ((at == text || at[-1] == '\n') && text_begins(at, LOG_PANIC))
            putc(' ', log->out);
        const size_t control = control_length(at);
        putc(control ? '?' : *at, log->out);
        if (control)
            at += control - 1;
        else if (text_begins(at, LOG_RECORD_START))
            putc(' ', log->out);
    }
    if (!*text || text[strlen(text) - 1] != '\n')
        putc('\n', log->out);
    fflush(log->out);
    json_decref(valid);
    free(raw);
}
