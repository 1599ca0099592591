#include "lib/serial/link.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MS              UINT64_C(1000000)
#define FIRST_WAIT_NS   (150 * MS)
#define LONGEST_WAIT_NS (2000 * MS)
#define SAME_POLL_NS    (50 * MS)
#define FRAME_BLOCKS    (FRAME_MAX_DATA / LINK_BLOCK_BYTES)

/* A poll's data: the segment's size, and whether it ends the message. */
enum {
    POLL_SIZE_LOW,
    POLL_SIZE_HIGH,
    POLL_LAST,
    POLL_BYTES
};

static size_t count_set(const struct link_blocks *blocks, size_t among)
{
    size_t count = 0;
    for (size_t i = 0; i < among; i++)
        count += isset(blocks->bits, i) != 0;
    return count;
}

static uint64_t now_ns(const struct link *link)
{
    return link->port.now_ns(link->port.context);
}

static struct frame new_frame(const struct link *link, enum frame_kind kind, size_t index)
{
    return (struct frame){.kind = kind,
                          .from_host = link->port.is_host,
                          .session = link->session,
                          .segment = link->segment,
                          .index = (uint8_t)index};
}

static void next_segment(struct link *link)
{
    link->segment++;
    link->progress++;
    link->blocks = (struct link_blocks){0};
}

void link_open(struct link *link, const struct link_port *port, uint32_t session)
{
    *link = (struct link){
        .port = *port,
        .session = session,
        .out = {.frame_blocks = FRAME_BLOCKS, .burst_blocks = LINK_BLOCKS},
    };
}

void link_close(struct link *link)
{
    free(link->in.bytes);
    *link = (struct link){0};
}

/* Sending. */

static size_t segment_bytes(const struct link *link)
{
    return MIN(link->out.size - link->out.done, LINK_SEGMENT_BYTES);
}

static size_t segment_blocks(const struct link *link)
{
    return howmany(segment_bytes(link), LINK_BLOCK_BYTES);
}

static bool is_last_segment(const struct link *link)
{
    return link->out.done + segment_bytes(link) == link->out.size;
}

/* Adds a poll to the `length` characters of `text`, and writes them all. */
static void write_with_poll(struct link *link, char *text, size_t length)
{
    struct frame poll = new_frame(link, FRAME_POLL, link->out.round);
    poll.size = POLL_BYTES;
    poll.data[POLL_SIZE_LOW] = (uint8_t)segment_bytes(link);
    poll.data[POLL_SIZE_HIGH] = (uint8_t)(segment_bytes(link) >> 8);
    poll.data[POLL_LAST] = is_last_segment(link);
    length += frame_format(&poll, text + length);
    link->port.write(link->port.context, text, length);
    link->out.deadline_ns = now_ns(link) + length * link->port.ns_per_char + link->out.wait_ns;
}

static void write_burst(struct link *link)
{
    char text[LINK_BLOCKS * FRAME_CHARS(LINK_BLOCK_BYTES) + FRAME_CHARS(POLL_BYTES)];
    size_t length = 0;
    link->out.in_flight = 0;
    for (size_t first = 0; first < segment_blocks(link);) {
        const size_t most =
            MIN(link->out.frame_blocks, link->out.burst_blocks - link->out.in_flight);
        size_t count = 0;
        while (count < most && first + count < segment_blocks(link) &&
               isclr(link->blocks.bits, first + count))
            count++;
        if (count) {
            struct frame frame = new_frame(link, FRAME_DATA, first);
            const size_t offset = first * LINK_BLOCK_BYTES;
            frame.size = MIN(count * LINK_BLOCK_BYTES, segment_bytes(link) - offset);
            memcpy(frame.data, link->out.bytes + link->out.done + offset, frame.size);
            length += frame_format(&frame, text + length);
            link->out.in_flight += count;
        }
        first += MAX(count, 1);
    }
    link->out.round++;
    link->out.wait_ns = FIRST_WAIT_NS;
    write_with_poll(link, text, length);
}

/* Noise calls for short frames. A small buffer on the way calls for short bursts. */
static void adapt(struct link *link, size_t arrived)
{
    const size_t sent = link->out.in_flight, lost = sent - MIN(arrived, sent);
    link->retries += lost > 0;
    if (lost > sent / 3)
        link->out.frame_blocks = MAX(link->out.frame_blocks / 2, 1);
    else if (lost <= sent / 10)
        link->out.frame_blocks = MIN(link->out.frame_blocks + 1, FRAME_BLOCKS);
    if (lost > sent * 3 / 4 && sent > FRAME_BLOCKS)
        link->out.burst_blocks = sent / 2;
    else if (lost <= sent / 2)
        link->out.burst_blocks = MIN(link->out.burst_blocks * 3 / 2, LINK_BLOCKS);
}

static void segment_arrived(struct link *link)
{
    adapt(link, link->out.in_flight);
    link->sending = !is_last_segment(link);
    link->out.done += segment_bytes(link);
    next_segment(link);
    if (link->sending)
        write_burst(link);
}

/* Only the first answer to a burst counts, or each late one would start a burst of its own. */
static void take_status(struct link *link, const struct frame *status)
{
    if (!status->size) {
        segment_arrived(link);
    } else if (status->index == link->out.round) {
        const size_t before = count_set(&link->blocks, LINK_BLOCKS);
        for (size_t i = 0; i < MIN(status->size, sizeof link->blocks.bits); i++)
            link->blocks.bits[i] |= status->data[i];
        const size_t arrived = count_set(&link->blocks, LINK_BLOCKS) - before;
        link->progress += arrived;
        adapt(link, arrived);
        write_burst(link);
    }
}

void link_send(struct link *link, const void *bytes, size_t size)
{
    link->sending = true;
    link->blocks = (struct link_blocks){0};
    link->out.bytes = bytes;
    link->out.size = size;
    link->out.done = 0;
    write_burst(link);
}

size_t link_sent(const struct link *link)
{
    const size_t part = count_set(&link->blocks, LINK_BLOCKS) * LINK_BLOCK_BYTES;
    return MIN(link->out.done + part, link->out.size);
}

void link_tick(struct link *link)
{
    if (!link->sending || now_ns(link) < link->out.deadline_ns)
        return;
    char text[FRAME_CHARS(POLL_BYTES)];
    link->retries++;
    link->out.wait_ns = MIN(link->out.wait_ns * 5 / 4, LONGEST_WAIT_NS);
    write_with_poll(link, text, 0);
}

/* Receiving. */

static void take_data(struct link *link, const struct frame *data)
{
    const size_t offset = (size_t)data->index * LINK_BLOCK_BYTES;
    if (offset + data->size > sizeof link->in.piece)
        return;
    memcpy(link->in.piece + offset, data->data, data->size);
    for (size_t i = data->index; i < data->index + howmany(data->size, LINK_BLOCK_BYTES); i++) {
        link->progress += isclr(link->blocks.bits, i);
        link->blocks.bits[i / 8] |= (uint8_t)(1 << i % 8);
    }
}

/* A status with no map says that the segment is whole. */
static void answer(struct link *link, const struct frame *poll, size_t map_bytes)
{
    /* Polls that queued up behind a slow burst arrive together. Answering each would keep us
     * talking, and deaf, when the next burst begins. */
    const uint32_t which = (uint32_t)poll->segment << 8 | poll->index;
    if (which == link->in.answered && now_ns(link) < link->in.quiet_until_ns)
        return;

    struct frame status = new_frame(link, FRAME_STATUS, poll->index);
    status.segment = poll->segment;
    status.size = map_bytes;
    memcpy(status.data, link->blocks.bits, map_bytes);
    char text[FRAME_CHARS(sizeof link->blocks.bits)];
    link->port.write(link->port.context, text, frame_format(&status, text));
    link->in.answered = which;
    link->in.quiet_until_ns = now_ns(link) + SAME_POLL_NS;
}

static bool keep_piece(struct link *link, size_t size)
{
    const size_t total = link->in.size + size;
    uint8_t *bytes =
        total <= link->port.max_message_bytes ? realloc(link->in.bytes, total + 1) : NULL;
    if (!bytes)
        return false;
    memcpy(bytes + link->in.size, link->in.piece, size);
    bytes[total] = 0;
    link->in.bytes = bytes;
    link->in.size = total;
    return true;
}

/* The slow work comes before the answer, while the line is quiet. */
static void take_poll(struct link *link, const struct frame *poll)
{
    const size_t size = poll->data[POLL_SIZE_LOW] | (size_t)poll->data[POLL_SIZE_HIGH] << 8;
    const size_t blocks = howmany(size, LINK_BLOCK_BYTES);
    if (poll->size != POLL_BYTES || blocks > LINK_BLOCKS)
        return;
    if (count_set(&link->blocks, blocks) < blocks) {
        answer(link, poll, howmany(blocks, 8));
    } else if (keep_piece(link, size)) {
        link->in.whole = poll->data[POLL_LAST];
        next_segment(link);
        answer(link, poll, 0);
    } else {
        link->overflowed = true;
    }
}

char *link_take(struct link *link, size_t *size)
{
    if (!link->in.whole)
        return NULL;
    char *message = (char *)link->in.bytes;
    *size = link->in.size;
    link->in.bytes = NULL;
    link->in.size = 0;
    link->in.whole = false;
    return message;
}

void link_feed(struct link *link, const struct frame *frame)
{
    if (frame->session != link->session || frame->from_host == link->port.is_host)
        return;
    const int16_t ahead = (int16_t)(frame->segment - link->segment);
    if (frame->kind == FRAME_STATUS) {
        if (link->sending && !ahead)
            take_status(link, frame);
        return;
    }

    /* The other end has begun its reply, so only its last answer was lost. */
    if (link->sending && ahead == 1 && is_last_segment(link))
        segment_arrived(link);
    if (link->sending)
        return;
    const bool wanted = frame->segment == link->segment && !link->in.whole;
    if (wanted && frame->kind == FRAME_DATA)
        take_data(link, frame);
    else if (wanted)
        take_poll(link, frame);
    else if (ahead == -1 && frame->kind == FRAME_POLL)
        answer(link, frame, 0);
}
