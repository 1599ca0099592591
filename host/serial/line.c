#include "host/serial/line.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "host/plan/command.h"
#include "host/serial/progress.h"
#include "lib/log/log.h"
#include "lib/serial/service.h"

#define ESCAPE            0x1b
#define TEXT_BYTES        400
#define BITS_PER_CHAR     10
#define MAX_MESSAGE_BYTES (16 << 20)

#define PROMPT_S     0.3 /* for the answer to a knock */
#define MOST_PAUSE_S 15  /* between knocks, and after a menu was drawn */
#define TELL_AFTER_S 3   /* that we are waiting */
#define ANSWER_S     60  /* for a request that runs no job */
#define BLOCKED_MS   5000
#define FAREWELLS    3

static double seconds_since(int64_t start_us)
{
    return (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}

static uint64_t now_ns(void *unused)
{
    (void)unused;
    return (uint64_t)g_get_monotonic_time() * 1000;
}

/* What a blocked line does not take is lost, like anything else on it, and is sent again. */
static void write_text(void *context, const char *text, size_t length)
{
    struct line *line = context;
    while (length && poll(&(struct pollfd){line->fd, POLLOUT, 0}, 1, BLOCKED_MS) > 0) {
        ssize_t count = write(line->fd, text, length);
        if (count < 0)
            return;
        line->written += (size_t)count;
        text += count;
        length -= (size_t)count;
    }
}

void line_open(struct line *line, int fd, const char *name, uint64_t baud, struct capture *capture)
{
    *line = (struct line){.fd = fd, .name = name, .capture = capture, .text = g_string_new(NULL)};
    struct link_port port = {
        .write = write_text,
        .now_ns = now_ns,
        .context = line,
        .ns_per_char = BITS_PER_CHAR * UINT64_C(1000000000) / baud,
        .max_message_bytes = MAX_MESSAGE_BYTES,
        .is_host = true,
    };
    link_open(&line->link, &port, g_random_int());
}

static void take_text(struct line *line, char byte)
{
    if (byte == ESCAPE)
        line->menu_seen_us = g_get_monotonic_time();
    bool at_start = !line->text->len || line->text->str[line->text->len - 1] == '\n';
    if (byte == '\r' || byte == '\n') {
        line->in_frame = false;
        if (!at_start)
            g_string_append_c(line->text, '\n');
    } else if (byte == FRAME_START && at_start) {
        line->in_frame = true;
    } else if (!line->in_frame && g_ascii_isprint(byte)) {
        g_string_append_c(line->text, byte);
        line->prompted |= g_str_has_suffix(line->text->str, SERVICE_PROMPT);
    }
    if (line->text->len > TEXT_BYTES)
        g_string_erase(line->text, 0, 1);
}

static void take_byte(struct line *line, char byte)
{
    struct frame frame;
    take_text(line, (char)(byte & 0x7f));
    if (!frame_scan(&line->scanner, byte, &frame) || frame.from_host ||
        frame.session != line->link.session)
        return;
    link_feed(&line->link, &frame);
    line->prompted = false;
    g_string_truncate(line->text, 0);
}

static void listen_briefly(struct line *line)
{
    if (poll(&(struct pollfd){line->fd, POLLIN, 0}, 1, LINK_TICK_MS) <= 0)
        return;
    char bytes[4096];
    ssize_t count = read(line->fd, bytes, sizeof bytes);
    line->lost = !count || (count < 0 && errno != EAGAIN && errno != EINTR);
    for (ssize_t i = 0; i < count; i++)
        take_byte(line, bytes[i]);
}

static bool fail_with_text(const struct line *line, struct error *err)
{
    g_autofree char *text = g_strdup(line->text->str);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", 0);
    g_autofree char *indented = g_strjoinv("\n  ", lines);
    return *text && fail(err, "%s. The line last carried:\n  %s", err->text, indented);
}

static bool is_open(const struct line *line, struct error *err)
{
    return !line->lost || fail(err, "the connection through %s has closed", line->name);
}

static void knock(struct line *line)
{
    write_text(line, SERVICE_KNOCK, strlen(SERVICE_KNOCK));
}

static void await_prompt(struct line *line)
{
    int64_t start_us = g_get_monotonic_time();
    while (!line->prompted && !line->lost && seconds_since(start_us) < PROMPT_S)
        listen_briefly(line);
}

bool line_connect(struct line *line, struct error *err)
{
    int64_t start_us = g_get_monotonic_time();
    double next_knock_s = 0;
    for (bool told = false; !line->prompted;) {
        /* A machine that is still booting will prompt by itself, and a key could stop its menu. */
        double waited_s = seconds_since(start_us);
        if (waited_s >= next_knock_s &&
            (!line->menu_seen_us || seconds_since(line->menu_seen_us) > MOST_PAUSE_S)) {
            knock(line);
            next_knock_s = waited_s + MIN(waited_s / 2, MOST_PAUSE_S);
        }
        await_prompt(line);
        if (line->prompted)
            break;
        if (!is_open(line, err) || !capture_may_wait(line->capture, seconds_since(start_us), err)) {
            fail_within(err, "found no serving machine on %s", line->name);
            return fail_with_text(line, err);
        }
        if (!told && seconds_since(start_us) > TELL_AFTER_S) {
            complain("waiting for the machine on %s: it must have booted into the serial service, "
                     "at this baud rate, and be between jobs",
                     line->name);
            told = true;
        }
    }
    return true;
}

static bool is_alive(const struct line *line, struct error *err)
{
    /* Until the first answer, a prompt may be the reply to a second knock. */
    if (line->prompted && line->link.progress)
        return fail(err, "the machine is back at its prompt: it was reset, or gave up on us");
    const char *panic = strstr(line->text->str, LOG_PANIC);
    if (panic && line->link.progress && strchr(panic, '\n'))
        return fail(err, "the machine has stopped");
    return !line->link.overflowed || fail(err, "the machine sent an oversized message");
}

/* Listens until the link gets further. */
static bool advance(struct line *line, bool in_job, struct error *err)
{
    const uint64_t progress = line->link.progress;
    int64_t start_us = g_get_monotonic_time();
    for (;;) {
        listen_briefly(line);
        bool further = line->link.progress != progress;
        double silent_s = further ? 0 : seconds_since(start_us);
        if (!capture_may_wait(line->capture, silent_s, err))
            break;
        if (further)
            return true;
        if (!is_open(line, err) || !is_alive(line, err))
            break;
        if (!in_job && silent_s > ANSWER_S) {
            fail(err,
                 "nothing has got through %s for %d s: check the cable, or lower the baud rate",
                 line->name, ANSWER_S);
            break;
        }
        link_tick(&line->link);
    }
    return fail_with_text(line, err);
}

bool line_send(struct line *line, GBytes *message, const char *label, struct error *err)
{
    size_t size;
    const void *bytes = g_bytes_get_data(message, &size);
    struct progress bar = progress_begin(label, size);
    link_send(&line->link, bytes, size);
    bool ok = true;
    while (ok && line->link.sending) {
        progress_show(&bar, link_sent(&line->link));
        ok = advance(line, false, err);
    }
    progress_end(&bar);
    return ok;
}

GBytes *line_receive(struct line *line, bool in_job, struct error *err)
{
    size_t size;
    char *message;
    while (!(message = link_take(&line->link, &size)))
        if (!advance(line, in_job, err))
            return NULL;
    return g_bytes_new_take(message, size);
}

void line_close(struct line *line)
{
    bool in_session = line->link.progress;
    link_close(&line->link);
    for (int i = 0; in_session && !line->prompted && i < FAREWELLS; i++) {
        knock(line);
        await_prompt(line);
    }
    g_string_free(line->text, true);
}
