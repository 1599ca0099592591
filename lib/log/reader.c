/* Finds the records in a capture, whatever firmware and terminal programs put around them. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "lib/base/alloc.h"
#include "lib/log/log.h"

#define ESC            0x1b
#define CRC_TAIL_BYTES (sizeof LOG_RECORD_CRC "01234567\"}" - 1)

enum escape {
    PLAIN,
    AFTER_ESC,
    IN_SEQUENCE, /* ECMA-48: "ESC [", parameters, then a final byte */
};

struct log_reader {
    struct log_handlers handlers;
    char *line;
    size_t length, capacity;
    enum escape escape;
    bool after_cr;
    uint64_t line_number;

    bool found, open, whole;
    uint64_t next_seq;
    uint32_t last_crc;
    uint64_t last_line;    /* of the last good record */
    uint64_t damaged_line; /* the first with a bad record since then, or 0 */
};

struct log_reader *log_reader_new(const struct log_handlers *handlers)
{
    struct log_reader *reader = xcalloc(1, sizeof *reader);
    *reader = (struct log_reader){.handlers = *handlers, .line_number = 1, .whole = true};
    return reader;
}

__attribute__((format(printf, 2, 3))) static void damage(struct log_reader *reader,
                                                         const char *format, ...)
{
    char what[160];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    reader->whole = false;
    reader->handlers.damage(reader->handlers.context, what);
}

/* A bad record's own number cannot be trusted, so it is named once the next good one is known. */
static void name_gap(struct log_reader *reader, uint64_t seq)
{
    const uint64_t line = reader->damaged_line ? reader->damaged_line : reader->line_number;
    if (seq == reader->next_seq + 1)
        damage(reader, "line %" PRIu64 ": record %" PRIu64 " is %s", line, reader->next_seq,
               reader->damaged_line ? "damaged" : "missing");
    else
        damage(reader, "line %" PRIu64 ": records %" PRIu64 " to %" PRIu64 " are %s", line,
               reader->next_seq, seq - 1, reader->damaged_line ? "damaged or missing" : "missing");
}

static void close_log(struct log_reader *reader)
{
    if (reader->open && reader->damaged_line)
        damage(reader, "line %" PRIu64 ": record %" PRIu64 " is damaged, and the log is cut there",
               reader->damaged_line, reader->next_seq);
    else if (reader->open)
        damage(reader, "line %" PRIu64 ": the log is cut after record %" PRIu64, reader->last_line,
               reader->next_seq - 1);
    else if (reader->damaged_line)
        damage(reader, "line %" PRIu64 ": a log begins, but none of its records is whole",
               reader->damaged_line);
    reader->open = false;
    reader->next_seq = reader->damaged_line = 0;
}

static void accept(struct log_reader *reader, json_t *record, const char *type, uint32_t crc)
{
    const uint64_t seq = log_get_count(record, "seq");
    if (seq > 0 && crc == reader->last_crc)
        return; /* a console server replays its last line when it reconnects */
    if (seq == 0 || seq < reader->next_seq)
        close_log(reader);
    if (seq > reader->next_seq)
        name_gap(reader, seq);

    reader->found = true;
    reader->open = strcmp(type, "end") != 0;
    reader->next_seq = reader->open ? seq + 1 : 0;
    reader->last_crc = crc;
    reader->last_line = reader->line_number;
    reader->damaged_line = 0;
    reader->handlers.record(reader->handlers.context, type, record);
}

/* `text` begins like a record, and may run on past its end. */
static bool read_record(struct log_reader *reader, const char *text, size_t length)
{
    const char *tail = memmem(text, length, LOG_RECORD_CRC, strlen(LOG_RECORD_CRC));
    if (!tail || (size_t)(text + length - tail) < CRC_TAIL_BYTES)
        return false;
    const size_t covered = (size_t)(tail - text);
    const uint32_t crc = (uint32_t)crc32_z(0, (const Bytef *)text, covered);
    char wanted[CRC_TAIL_BYTES + 1];
    snprintf(wanted, sizeof wanted, LOG_RECORD_CRC "%08" PRIx32 "\"}", crc);
    if (memcmp(tail, wanted, CRC_TAIL_BYTES) != 0)
        return false;

    json_t *record = json_loadb(text, covered + CRC_TAIL_BYTES, JSON_ALLOW_NUL, NULL);
    const char *type = log_find_text(record, "type");
    if (type)
        accept(reader, record, type, crc);
    json_decref(record);
    return type != NULL;
}

static void append(struct log_reader *reader, const char *bytes, size_t size)
{
    if (reader->length + size >= reader->capacity) {
        reader->capacity = 2 * (reader->length + size) + 1;
        reader->line = xreallocarray(reader->line, reader->capacity, 1);
    }
    memcpy(reader->line + reader->length, bytes, size);
    reader->length += size;
    reader->line[reader->length] = '\0';
}

/* A line holds several records where a newline was lost. */
static void end_line(struct log_reader *reader)
{
    const char *const line = reader->length ? reader->line : "";
    const char *start = strstr(line, LOG_RECORD_START);
    if (!start && reader->handlers.text)
        reader->handlers.text(reader->handlers.context, line);
    while (start) {
        const char *next = strstr(start + 1, LOG_RECORD_START);
        const char *end = next ? next : line + reader->length;
        if (!read_record(reader, start, (size_t)(end - start)) && !reader->damaged_line)
            reader->damaged_line = reader->line_number;
        start = next;
    }
    reader->length = 0;
    reader->line_number++;
}

/* Tells whether a printable byte belongs to an escape sequence. A record's brace never does. */
static bool escaped(struct log_reader *reader, char byte)
{
    const enum escape state = reader->escape;
    reader->escape = PLAIN;
    if (state == PLAIN || byte == '{')
        return false;
    if (state == AFTER_ESC && byte == '[')
        reader->escape = IN_SEQUENCE;
    else if ((unsigned char)byte < (state == AFTER_ESC ? '0' : '@'))
        reader->escape = state;
    return true;
}

static void take_control(struct log_reader *reader, char byte)
{
    if (byte == '\r' || byte == '\n') {
        if (!reader->after_cr)
            end_line(reader);
        reader->after_cr = byte == '\r';
        reader->escape = PLAIN;
    } else if (byte == ESC) {
        reader->escape = AFTER_ESC;
    } else if (byte == '\t') {
        append(reader, &byte, 1);
    }
}

void log_reader_feed(struct log_reader *reader, const void *bytes, size_t size)
{
    const char *at = bytes;
    for (const char *const end = at + size; at < end;) {
        if ((unsigned char)*at < ' ') {
            take_control(reader, *at++);
        } else if (escaped(reader, *at)) {
            at++;
        } else {
            const char *const run = at;
            while (at < end && (unsigned char)*at >= ' ')
                at++;
            append(reader, run, (size_t)(at - run));
            reader->after_cr = false;
        }
    }
}

bool log_reader_finish(struct log_reader *reader)
{
    if (reader->length)
        end_line(reader);
    if (!reader->found && !reader->damaged_line)
        damage(reader, "no log was found: no line holds a record");
    close_log(reader);
    const bool whole = reader->whole;
    free(reader->line);
    free(reader);
    return whole;
}
