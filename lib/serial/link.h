/*
 * Carries messages, whole and in order, over a line that drops and damages bytes.
 *
 * The ends take turns, since a polled UART overruns whenever its machine does anything but listen.
 * The sender writes a burst of frames and a poll; the receiver speaks only to answer a poll, with
 * the blocks that it has. A link does no I/O and never waits: its owner feeds it and ticks it.
 */
#pragma once

#include "lib/serial/frame.h"

#define LINK_BLOCK_BYTES   32
#define LINK_BLOCKS        256
#define LINK_SEGMENT_BYTES (LINK_BLOCKS * LINK_BLOCK_BYTES)

struct link_port {
    void (*write)(void *context, const char *text, size_t length); /* may lose any of it */
    uint64_t (*now_ns)(void *context);
    void *context;
    uint64_t ns_per_char; /* how long what write() has taken may still be on its way */
    size_t max_message_bytes;
    bool is_host;
};

/* Of the current segment, a bit for each block that the receiver has. */
struct link_blocks {
    uint8_t bits[LINK_BLOCKS / 8];
};

struct link {
    /* The owner may read these. */
    uint32_t session;
    bool sending;
    bool overflowed;   /* a message was too large to hold, so the link is stuck */
    uint64_t progress; /* grows whenever the other end is known to have got further */
    uint64_t retries;  /* bursts and polls that had to be repeated */

    struct link_port port;
    uint16_t segment; /* one count for both directions */
    struct link_blocks blocks;

    struct {
        const uint8_t *bytes;
        size_t size, done;
        uint8_t round;
        size_t frame_blocks, burst_blocks; /* both shrink on a bad line */
        size_t in_flight;
        uint64_t wait_ns, deadline_ns;
    } out;

    struct {
        uint8_t piece[LINK_SEGMENT_BYTES];
        uint8_t *bytes;
        size_t size;
        bool whole;
        uint32_t answered; /* the latest poll's segment and round */
        uint64_t quiet_until_ns;
    } in;
};

void link_open(struct link *link, const struct link_port *port, uint32_t session);
void link_close(struct link *link);

/* Starts on a message. The bytes stay in place until `sending` is false. */
void link_send(struct link *link, const void *bytes, size_t size);
/* How many of them have arrived. */
size_t link_sent(const struct link *link);

/* Frames of another session, and echoes, are ignored. */
void link_feed(struct link *link, const struct frame *frame);
/* Polls again if an answer is overdue. Call it every LINK_TICK_MS or sooner. */
void link_tick(struct link *link);
#define LINK_TICK_MS 20

/* The message that has arrived, followed by a NUL, or NULL. The caller frees it. */
char *link_take(struct link *link, size_t *size);
