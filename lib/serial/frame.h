/*
 * The frames that the tool and a serving machine exchange; docs/serial.md has the format.
 * Each is one line of 7-bit text without `~` or a control character, so it passes console servers,
 * ipmitool and ssh unchanged.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAME_START          '@'
#define FRAME_MAX_DATA       256
#define FRAME_OVERHEAD_BYTES 12 /* header and CRC */
/* Of a whole line with `size` bytes of data. */
#define FRAME_CHARS(size) ((((size) + FRAME_OVERHEAD_BYTES) * 5 + 3) / 4 + 2)

enum frame_kind {
    FRAME_DATA,
    FRAME_POLL,
    FRAME_STATUS,
};

struct frame {
    enum frame_kind kind;
    bool from_host; /* so that an echo is never taken for an answer */
    uint32_t session;
    uint16_t segment;
    uint8_t index;
    size_t size;
    uint8_t data[FRAME_MAX_DATA];
};

/* Writes FRAME_CHARS(frame->size) characters, and returns that. */
size_t frame_format(const struct frame *frame, char *line);

/* Decodes what stands between FRAME_START and the line's end. False if it is damaged. */
bool frame_parse(const char *text, size_t length, struct frame *frame);

/* Finds frames in a stream. It starts zeroed. */
struct frame_scanner {
    bool inside;
    size_t length;
    char text[FRAME_CHARS(FRAME_MAX_DATA)];
};

/* True if this byte ends a good frame. */
bool frame_scan(struct frame_scanner *scanner, char byte, struct frame *frame);
