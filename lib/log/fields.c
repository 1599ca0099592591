/* Codes text, addresses and bytes as the values of a record's keys. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/alloc.h"
#include "lib/base/base64.h"
#include "lib/log/log.h"

#define MAX_FIELD_BYTES      (1u << 30)
#define LEAST_WINDOW_BITS    9
#define HASH_BITS_AT_LEVEL_0 7 /* zlib's memory level adds to these */
#define REPLACEMENT          "\xef\xbf\xbd"

/* The length of the UTF-8 character at `text`, as Jansson judges it, or 0. */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= strnlen(text, 4); length++) {
        json_t *character = json_stringn(text, length);
        if (character) {
            json_decref(character);
            return length;
        }
    }
    return 0;
}

json_t *log_string(const char *text)
{
    json_t *string = json_string(text);
    if (string || !text)
        return string;
    char *const valid = xcalloc(strlen(text) + 1, strlen(REPLACEMENT));
    for (char *end = valid; *text;) {
        const size_t length = character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT);
        text += length ? length : 1;
    }
    string = json_string(valid);
    free(valid);
    return string;
}

const char *log_find_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const char *log_get_text(const json_t *object, const char *key)
{
    const char *text = log_find_text(object, key);
    return text ? text : "";
}

uint64_t log_get_count(const json_t *object, const char *key)
{
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

double log_get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool log_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

json_t *log_hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

uint64_t log_get_hex(const json_t *field)
{
    return json_is_string(field) ? strtoull(json_string_value(field), NULL, 16) : 0;
}

json_t *log_bytes(const void *bytes, size_t size)
{
    /* zlib clears its tables for each use, so they are no larger than the input needs. */
    int bits = LEAST_WINDOW_BITS;
    while (bits < MAX_WBITS && size >> (bits - 1))
        bits++;
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, bits, bits - HASH_BITS_AT_LEVEL_0,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        errx(1, "out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, size);
    uint8_t *const packed = stream.next_out = xreallocarray(NULL, stream.avail_out, 1);
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
        errx(1, "could not compress %zu bytes", size);
    char *const text = base64_encode(packed, stream.total_out);
    json_t *field = json_string_nocheck(text);
    deflateEnd(&stream);
    free(packed);
    free(text);
    return field;
}

void *log_get_bytes(const json_t *field, size_t *size)
{
    *size = 0;
    if (!json_is_string(field) || json_string_length(field) > MAX_FIELD_BYTES)
        return NULL;
    size_t packed_size;
    uint8_t *packed = base64_decode(json_string_value(field), &packed_size);
    z_stream stream = {.next_in = packed, .avail_in = (uInt)packed_size};
    uint8_t *bytes = NULL;
    int status = inflateInit(&stream);
    for (size_t room = 1 << 14; status == Z_OK && room <= MAX_FIELD_BYTES; room *= 2) {
        bytes = xreallocarray(bytes, room, 1);
        stream.next_out = bytes + stream.total_out;
        stream.avail_out = (uInt)(room - stream.total_out);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    free(packed);
    if (status != Z_STREAM_END) {
        free(bytes);
        return NULL;
    }
    *size = stream.total_out;
    return bytes;
}
