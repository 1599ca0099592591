#include "lib/serial/frame.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

/* The 85 digits run from here to '{', without FRAME_START. */
#define FIRST_DIGIT '&'
#define RADIX       85
#define FROM_HOST   0x80

struct header {
    uint8_t kind, index;
    uint16_t segment;
    uint32_t session;
};

#define MAX_BYTES (FRAME_MAX_DATA + FRAME_OVERHEAD_BYTES)
_Static_assert(sizeof(struct header) + sizeof(uint32_t) == FRAME_OVERHEAD_BYTES, "no padding");

static char digit_of(uint64_t value)
{
    return (char)(FIRST_DIGIT + value + (FIRST_DIGIT + value >= FRAME_START));
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* Each group of up to 4 bytes becomes a number with one digit more, lowest first in both. */
static char *encode(const uint8_t *bytes, size_t size, char *out)
{
    for (size_t at = 0; at < size; at += 4) {
        const size_t count = at_most(size - at, 4);
        uint64_t group = 0;
        for (size_t i = count; i--;)
            group = group << 8 | bytes[at + i];
        for (size_t i = 0; i <= count; i++, group /= RADIX)
            *out++ = digit_of(group % RADIX);
    }
    return out;
}

/* Returns how many bytes there are; 0 for text that encode() never writes. */
static size_t decode(const char *text, size_t length, uint8_t *bytes)
{
    size_t size = 0;
    for (size_t at = 0; at < length; at += 5) {
        const size_t count = at_most(length - at, 5);
        uint64_t group = 0;
        for (size_t i = count; i--;) {
            const int digit = (uint8_t)text[at + i];
            if (digit < FIRST_DIGIT || digit == FRAME_START || digit > digit_of(RADIX - 1))
                return 0;
            group = group * RADIX + (uint64_t)(digit - FIRST_DIGIT - (digit > FRAME_START));
        }
        for (size_t i = 1; i < count; i++, group >>= 8)
            bytes[size++] = (uint8_t)group;
        if (group || count == 1)
            return 0;
    }
    return size;
}

static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    return htole32((uint32_t)crc32_z(0, bytes, size));
}

size_t frame_format(const struct frame *frame, char *line)
{
    const struct header header = {
        .kind = (uint8_t)(frame->kind | (frame->from_host ? FROM_HOST : 0)),
        .index = frame->index,
        .segment = htole16(frame->segment),
        .session = htole32(frame->session),
    };
    uint8_t bytes[MAX_BYTES];
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, frame->data, frame->size);
    const uint32_t crc = checksum(bytes, sizeof header + frame->size);
    memcpy(bytes + sizeof header + frame->size, &crc, sizeof crc);

    line[0] = FRAME_START;
    *encode(bytes, frame->size + FRAME_OVERHEAD_BYTES, line + 1) = '\n';
    return FRAME_CHARS(frame->size);
}

bool frame_parse(const char *text, size_t length, struct frame *frame)
{
    uint8_t bytes[MAX_BYTES];
    const size_t size = length <= FRAME_CHARS(FRAME_MAX_DATA) - 2 ? decode(text, length, bytes) : 0;
    if (size < FRAME_OVERHEAD_BYTES)
        return false;
    struct header header;
    memcpy(&header, bytes, sizeof header);
    const uint32_t crc = checksum(bytes, size - sizeof crc);
    if (memcmp(&crc, bytes + size - sizeof crc, sizeof crc) != 0 ||
        (header.kind & ~FROM_HOST) > FRAME_STATUS)
        return false;

    *frame = (struct frame){
        .kind = (enum frame_kind)(header.kind & ~FROM_HOST),
        .from_host = header.kind & FROM_HOST,
        .session = le32toh(header.session),
        .segment = le16toh(header.segment),
        .index = header.index,
        .size = size - FRAME_OVERHEAD_BYTES,
    };
    memcpy(frame->data, bytes + sizeof header, frame->size);
    return true;
}

/* Parity bits, and the NULs, XONs and XOFFs that a path may add, are no damage. */
bool frame_scan(struct frame_scanner *scanner, char byte, struct frame *frame)
{
    byte &= 0x7f;
    if (byte == FRAME_START || byte == '\r' || byte == '\n') {
        const bool found = scanner->inside && frame_parse(scanner->text, scanner->length, frame);
        scanner->inside = byte == FRAME_START;
        scanner->length = 0;
        return found;
    }
    if (byte >= ' ' && scanner->length < sizeof scanner->text)
        scanner->text[scanner->length++] = byte;
    return false;
}
