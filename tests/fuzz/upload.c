/* What a serial line brings: frames as text, frames that have passed their CRC, and differences. */
#include <stdlib.h>
#include <string.h>

#include "lib/serial/link.h"
#include "lib/serial/moves.h"
#include "tests/fuzz/fuzz.h"

#define HEAD_BYTES 4

static void discard(void *context, const char *text, size_t length)
{
    (void)context, (void)text, (void)length;
}

static uint64_t advance(void *clock)
{
    return *(uint64_t *)clock += 50000000;
}

/* Each frame is its kind, segment, index and size, then its data. */
static void feed_frames(struct link *link, const uint8_t *data, size_t size)
{
    struct frame_scanner scanner = {0};
    for (size_t at = 0; at + HEAD_BYTES <= size && at + HEAD_BYTES + data[at + 3] <= size;) {
        struct frame sent = {data[at] % 3, true, 1, data[at + 1], data[at + 2], data[at + 3], {0}};
        memcpy(sent.data, data + at + HEAD_BYTES, sent.size);
        at += HEAD_BYTES + sent.size;

        char line[FRAME_CHARS(FRAME_MAX_DATA)];
        struct frame got;
        for (size_t i = 0, length = frame_format(&sent, line); i < length; i++) {
            if (frame_scan(&scanner, line[i], &got)) {
                assert(got.size == sent.size && !memcmp(got.data, sent.data, sent.size));
                link_feed(link, &got);
            }
        }
        link_tick(link);
        size_t message_size;
        char *message = link_take(link, &message_size);
        if (message && !link->sending)
            link_send(link, data, size);
        free(message);
    }
}

static void apply_differences(const uint8_t *data, size_t size)
{
    const uint8_t *const base = data + size / 2;
    const size_t base_size = size - size / 2;
    size_t length = size / 2;
    free(moves_put_back(data, &length, base, base_size));

    length = size / 2;
    uint8_t *difference = moves_take_out(data, &length, base, base_size);
    uint8_t *again = moves_put_back(difference, &length, base, base_size);
    assert(again && length == size / 2 && !memcmp(again, data, length));
    free(again);
    free(difference);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame_scanner scanner = {0};
    struct frame frame;
    for (size_t i = 0; i < size; i++)
        frame_scan(&scanner, (char)data[i], &frame);

    uint64_t clock = 0;
    struct link link;
    link_open(&link, &(struct link_port){discard, advance, &clock, 1000, 1 << 14, false}, 1);
    feed_frames(&link, data, size);
    link_close(&link);
    apply_differences(data, size);
    return 0;
}
