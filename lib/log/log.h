/* Writes and reads the log's records. docs/log-format.md is the format. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/error.h"

#define LOG_FORMAT      3
#define LOG_MAX_SAMPLES 100000000

/* What frames a record. No object inside one may have either key. */
#define LOG_RECORD_START "{\"seq\":"
#define LOG_RECORD_CRC   ",\"crc\":\""

/* Begins the line that the kernel prints when it stops, and no other. */
#define LOG_PANIC "baremeter: panic: "

/* In format 2's column `top_slot`. Slot n, below these, is the nth word from the task's stack
 * pointer. */
#define LOG_LINK_SLOT    255
#define LOG_KERNEL_SLOTS 256 /* added to a slot: the same, in the kernel */

struct log_writer {
    FILE *out;
    uint64_t seq; /* of the next record */
    uint64_t job; /* stamped on records unless 0 */
};

/* Writes one record and flushes. Takes over `fields`, an object. */
void log_record(struct log_writer *log, const char *type, json_t *fields);

/* Likewise, with one more key. Its text needs no escapes, and is spared Jansson's slow search. */
void log_record_with(struct log_writer *log, const char *type, json_t *fields, const char *key,
                     const char *plain);

/* Writes whole lines for people, adding the last newline if it is missing. No text can pass for a
 * record or a panic, or drive a terminal. */
__attribute__((format(printf, 2, 3))) void log_text(struct log_writer *log, const char *format,
                                                    ...);

/* Field values. A string may hold any bytes; those that are not UTF-8 become U+FFFD. */
json_t *log_string(const char *text);
json_t *log_hex(uint64_t value);
json_t *log_bytes(const void *bytes, size_t size);
json_t *log_column(const uint64_t *values, size_t count);

/* Their inverses. The caller frees what they return; NULL means that `field` is malformed. */
uint64_t log_get_hex(const json_t *field);
void *log_get_bytes(const json_t *field, size_t *size);
uint64_t *log_get_column(const json_t *field, size_t *count);

/* An object's members. One that is missing, or of another type, is "", 0 or false. */
const char *log_get_text(const json_t *object, const char *key);
uint64_t log_get_count(const json_t *object, const char *key); /* a negative one is 0 too */
double log_get_number(const json_t *object, const char *key);
bool log_get_flag(const json_t *object, const char *key);

/* As log_get_text(), but NULL where there is no string. */
const char *log_find_text(const json_t *object, const char *key);

/* A reader is fed a capture in pieces of any size, from a file or a live port. */
struct log_reader;

struct log_handlers {
    void (*record)(void *context, const char *type, json_t *record); /* borrowed */
    void (*damage)(void *context, const char *what); /* names the line and the record */
    void (*text)(void *context, const char *line);   /* any other line; may be NULL */
    void *context;
};

struct log_reader *log_reader_new(const struct log_handlers *handlers);
void log_reader_feed(struct log_reader *reader, const void *bytes, size_t size);

/* Reports a log that is cut, frees the reader, and tells whether every log was whole. */
bool log_reader_finish(struct log_reader *reader);
