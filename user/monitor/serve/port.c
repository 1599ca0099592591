#include "user/monitor/serve/port.h"

#include <string.h>
#include <time.h>

#include "lib/serial/link.h"
#include "lib/serial/service.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

#define SECOND UINT64_C(1000000000)
/* The tool may be compressing a large file, or be held up by a pager. */
#define PATIENCE_NS (600 * SECOND)
#define MOST_POLLED 256 /* bytes: endless noise must not hold up a task */

static struct link link;
static bool in_session;

static uint64_t now_ns(void *unused)
{
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void write_frames(void *unused, const char *text, size_t length)
{
    (void)unused;
    fwrite(text, 1, length, stdout);
    fflush(stdout);
}

static bool next_byte(char *byte, uint64_t timeout_ns)
{
    static char bytes[256];
    static size_t at, size;
    if (at == size) {
        size = backend->console_read(bytes, sizeof bytes, timeout_ns);
        at = 0;
    }
    if (at == size)
        return false;
    *byte = bytes[at++];
    return true;
}

/* Each signal repeats one character, and `run` counts those. */
static bool ends_signal(const char *signal, size_t *run, char byte)
{
    *run = (byte & 0x7f) == signal[0] ? *run % strlen(signal) + 1 : 0;
    return *run == strlen(signal);
}

static bool ends_knock(char byte)
{
    static size_t run;
    return ends_signal(SERVICE_KNOCK, &run, byte);
}

static bool ends_frame(char byte, struct frame *frame)
{
    static struct frame_scanner scanner;
    return frame_scan(&scanner, byte, frame) && frame->from_host;
}

void port_await_tool(void (*key)(char byte))
{
    char byte;
    struct frame frame;
    for (;;) {
        if (!next_byte(&byte, SECOND))
            continue;
        if (ends_knock(byte))
            return;
        if (ends_frame(byte, &frame) && !frame.segment)
            break;
        key(byte);
    }
    const struct link_port port = {
        .write = write_frames,
        .now_ns = now_ns,
        .max_message_bytes = monitor.machine.memory_bytes / 2,
    };
    link_close(&link);
    link_open(&link, &port, frame.session);
    link_feed(&link, &frame);
    in_session = true;
}

bool port_in_session(void)
{
    return in_session;
}

/* Whatever is no signal and no frame is line noise. */
static void hear(char byte)
{
    static size_t run;
    struct frame frame;
    monitor.interrupted |= ends_signal(SERVICE_INTERRUPT, &run, byte);
    if (ends_knock(byte) || link.overflowed)
        in_session = false;
    else if (ends_frame(byte, &frame) && in_session)
        link_feed(&link, &frame);
}

void port_poll(void)
{
    char byte;
    for (size_t i = 0; i < MOST_POLLED && next_byte(&byte, 0); i++)
        hear(byte);
}

/* Listens until the link gets further, or the session ends. */
static void advance(void)
{
    const uint64_t progress = link.progress, deadline_ns = now_ns(NULL) + PATIENCE_NS;
    while (in_session && link.progress == progress) {
        char byte;
        if (next_byte(&byte, LINK_TICK_MS * SECOND / 1000)) {
            hear(byte);
        } else {
            link_tick(&link);
            in_session = now_ns(NULL) < deadline_ns;
        }
    }
}

char *port_receive(size_t *size)
{
    char *message = NULL;
    while (in_session && !(message = link_take(&link, size)))
        advance();
    return message;
}

void port_send(const void *bytes, size_t size)
{
    if (in_session)
        link_send(&link, bytes, size);
    while (in_session && link.sending)
        advance();
}
