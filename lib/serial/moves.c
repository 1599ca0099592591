/*
 * The coded form is the file's size and CRC, the size of each stream, and the streams. Numbers are
 * 32 bits, little-endian. Like things share a stream, since they compress better side by side.
 */
#include "lib/serial/moves.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"

#define KEY_BYTES  16
#define INDEX_BITS 22 /* at most */
#define LEAST_GAIN 32 /* a shorter stretch is left to the compressor */
#define MOST_LOSS  8  /* a stretch ends once unequal bytes have won back this much */
#define LONG_GAP   255

enum stream {
    STRETCHES,   /* for each: the count of new bytes before it, its length, its place in the base */
    GAPS,        /* the unchanged bytes before each correction; LONG_GAP adds to the next */
    CORRECTIONS, /* signed, and carried upwards, so that a small change of address is one byte */
    NEW_BYTES,
    STREAMS,
};

static void put_number(size_t number, FILE *out)
{
    for (int shift = 0; shift < 32; shift += 8)
        putc((uint8_t)(number >> shift), out);
}

static size_t hash(const uint8_t *key, int bits)
{
    uint64_t words[KEY_BYTES / 8];
    memcpy(words, key, sizeof words);
    const uint64_t odd = 0x9e3779b97f4a7c15;
    return (words[0] * odd + words[1]) * odd >> (64 - bits);
}

/* Where in the base each key first occurs. Of a large base, a sample is enough. */
static uint32_t *index_base(const uint8_t *base, size_t size, int bits)
{
    uint32_t *index = xcalloc((size_t)1 << bits, sizeof *index);
    const size_t step = 1 + (size >> (INDEX_BITS - 1));
    for (size_t end = size; end >= KEY_BYTES + step; end -= step)
        index[hash(base + end - KEY_BYTES, bits)] = (uint32_t)(end - KEY_BYTES);
    return index;
}

/* The length over which equal bytes lead unequal ones by the most; 0 if that is too little. */
static size_t likeness(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t length = 0;
    int64_t gain = 0, best = 0;
    for (size_t i = 0; i < most && gain >= best - MOST_LOSS; i++) {
        gain += a[i] == b[i] ? 1 : -1;
        if (gain > best) {
            best = gain;
            length = i + 1;
        }
    }
    return best >= LEAST_GAIN ? length : 0;
}

/* The last gap runs to the stretch's end, and has no correction. */
static void put_corrections(const uint8_t *bytes, const uint8_t *base, size_t length,
                            const struct text *streams)
{
    int sum = 0;
    for (size_t i = 0, gap = 0; i <= length; i++) {
        const uint8_t correction = i < length ? (uint8_t)(bytes[i] - base[i] - (sum >> 8)) : 0;
        if (i < length)
            sum = (sum >> 8) + base[i] + (int8_t)correction;
        if (i < length && !correction) {
            gap++;
            continue;
        }
        for (; gap >= LONG_GAP; gap -= LONG_GAP)
            putc(LONG_GAP, streams[GAPS].out);
        putc((int)gap, streams[GAPS].out);
        if (correction)
            putc(correction, streams[CORRECTIONS].out);
        gap = 0;
    }
}

static uint8_t *join(struct text *streams, const uint8_t *bytes, size_t *size)
{
    struct text whole;
    put_number(*size, text_open(&whole));
    put_number(crc32_z(0, bytes, *size), whole.out);
    for (size_t i = 0; i < STREAMS; i++) {
        text_close(&streams[i]);
        put_number(streams[i].size, whole.out);
    }
    for (size_t i = 0; i < STREAMS; i++) {
        fwrite(streams[i].bytes, 1, streams[i].size, whole.out);
        free(streams[i].bytes);
    }
    text_close(&whole);
    *size = whole.size;
    return (uint8_t *)whole.bytes;
}

uint8_t *moves_take_out(const uint8_t *bytes, size_t *size, const uint8_t *base, size_t base_size)
{
    struct text streams[STREAMS];
    for (size_t i = 0; i < STREAMS; i++)
        text_open(&streams[i]);
    const int bits = MIN(64 - __builtin_clzll(16 * base_size + 1), INDEX_BITS);
    uint32_t *index = index_base(base, base_size, bits);
    size_t end = 0;
    for (size_t at = 0; at + KEY_BYTES <= *size; at = MAX(at + 1, end)) {
        const size_t from = index[hash(bytes + at, bits)], most = MIN(*size - at, base_size - from);
        const bool found = most >= KEY_BYTES && !memcmp(bytes + at, base + from, KEY_BYTES);
        const size_t length = found ? likeness(bytes + at, base + from, most) : 0;
        if (!length)
            continue;
        put_number(at - end, streams[STRETCHES].out);
        put_number(length, streams[STRETCHES].out);
        put_number(from, streams[STRETCHES].out);
        fwrite(bytes + end, 1, at - end, streams[NEW_BYTES].out);
        put_corrections(bytes + at, base + from, length, streams);
        end = at + length;
    }
    if (end < *size)
        fwrite(bytes + end, 1, *size - end, streams[NEW_BYTES].out);
    free(index);
    return join(streams, bytes, size);
}

/* Reading past the end gives zeros, and spoils the whole. */
struct reader {
    const uint8_t *at;
    size_t left;
    bool *ok;
};

static uint8_t get_byte(struct reader *reader)
{
    *reader->ok &= reader->left > 0;
    if (!reader->left)
        return 0;
    reader->left--;
    return *reader->at++;
}

static size_t get_number(struct reader *reader)
{
    size_t number = 0;
    for (int shift = 0; shift < 32; shift += 8)
        number |= (size_t)get_byte(reader) << shift;
    return number;
}

static struct reader get_part(struct reader *reader, size_t size)
{
    *reader->ok &= size <= reader->left;
    const struct reader part = {reader->at, MIN(size, reader->left), reader->ok};
    reader->at += part.left;
    reader->left -= part.left;
    return part;
}

static size_t get_gap(struct reader *gaps)
{
    size_t gap = 0;
    for (uint8_t part = LONG_GAP; part == LONG_GAP; gap += part)
        part = get_byte(gaps);
    return gap;
}

static void correct(uint8_t *bytes, struct reader base, struct reader *streams)
{
    int sum = 0;
    for (size_t i = 0, next = get_gap(&streams[GAPS]); i < base.left; i++) {
        sum = (sum >> 8) + base.at[i];
        if (i == next) {
            sum += (int8_t)get_byte(&streams[CORRECTIONS]);
            next += 1 + get_gap(&streams[GAPS]);
        }
        bytes[i] = (uint8_t)sum;
    }
}

uint8_t *moves_put_back(const uint8_t *bytes, size_t *size, const uint8_t *base, size_t base_size)
{
    bool ok = true;
    struct reader whole = {bytes, *size, &ok}, streams[STREAMS];
    *size = get_number(&whole);
    const size_t crc = get_number(&whole);
    struct reader sizes = get_part(&whole, STREAMS * sizeof(uint32_t));
    for (size_t i = 0; i < STREAMS; i++)
        streams[i] = get_part(&whole, get_number(&sizes));

    /* No byte of the streams stands for more than a long gap. */
    ok &= *size <= streams[NEW_BYTES].left + streams[GAPS].left * LONG_GAP;
    uint8_t *result = ok ? calloc(*size + 1, 1) : NULL;
    for (size_t at = 0; result && ok && at < *size;) {
        const bool last = !streams[STRETCHES].left;
        const size_t count = last ? *size - at : get_number(&streams[STRETCHES]);
        const size_t length = last ? 0 : get_number(&streams[STRETCHES]);
        const size_t from = last ? 0 : get_number(&streams[STRETCHES]);
        const struct reader fresh = get_part(&streams[NEW_BYTES], count);
        ok &= count + length <= *size - at && from + length <= base_size;
        if (ok)
            memcpy(result + at, fresh.at, count);
        if (ok && length)
            correct(result + at + count, (struct reader){base + from, length, &ok}, streams);
        at += count + length;
    }
    if (result && ok && crc32_z(0, result, *size) == crc)
        return result;
    free(result);
    return NULL;
}
