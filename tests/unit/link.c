/* Frames, and the link over a simulated line: 115,200 baud, in front of a polled 16-byte FIFO. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lib/serial/link.h"

#define CHAR_NS    86806 /* ten bits */
#define FIFO_BYTES 16
#define WIRE_BYTES (1 << 16)
#define HOUR_NS    UINT64_C(3600000000000)

struct conditions {
    long one_in;         /* bytes dropped or flipped; 0 for none */
    uint64_t delay_ns;   /* each way */
    size_t buffer_bytes; /* a write loses what is beyond this; 0 for no limit */
};

struct end {
    struct link link;
    struct frame_scanner scanner;
    char wire[WIRE_BYTES]; /* what it has written */
    uint64_t arrival_ns[WIRE_BYTES];
    size_t head, tail;
    uint64_t busy_until_ns; /* when its last byte has left */
};

static struct conditions line;
static struct end host, machine;
static char fifo[FIFO_BYTES];
static size_t fifo_count, overruns;
static uint64_t clock_ns;

/* The machine's write returns only once the bytes have left. */
static uint64_t now_ns(void *context)
{
    return context == &machine && machine.busy_until_ns > clock_ns ? machine.busy_until_ns
                                                                   : clock_ns;
}

static void write_wire(void *context, const char *text, size_t length)
{
    struct end *end = context;
    for (size_t i = 0; i < length && (!line.buffer_bytes || i < line.buffer_bytes); i++) {
        end->busy_until_ns =
            (end->busy_until_ns > clock_ns ? end->busy_until_ns : clock_ns) + CHAR_NS;
        const long draw = line.one_in ? lrand48() % (2 * line.one_in) : 2;
        if (!draw)
            continue;
        end->wire[end->head % WIRE_BYTES] = (char)(text[i] ^ (draw == 1) << lrand48() % 8);
        end->arrival_ns[end->head++ % WIRE_BYTES] = end->busy_until_ns + line.delay_ns;
    }
}

static bool arrives(struct end *from, char *byte)
{
    if (from->tail == from->head || from->arrival_ns[from->tail % WIRE_BYTES] > clock_ns)
        return false;
    *byte = from->wire[from->tail++ % WIRE_BYTES];
    return true;
}

static void receive(struct end *end, char byte)
{
    struct frame frame;
    if (frame_scan(&end->scanner, byte, &frame))
        link_feed(&end->link, &frame);
}

static void step(void)
{
    clock_ns += CHAR_NS;
    assert_true(clock_ns < HOUR_NS);
    char byte;
    while (arrives(&machine, &byte))
        receive(&host, byte);
    link_tick(&host.link);

    while (arrives(&host, &byte)) {
        if (fifo_count < FIFO_BYTES)
            fifo[fifo_count++] = byte;
        else
            overruns++;
    }
    if (machine.busy_until_ns > clock_ns)
        return;
    for (size_t i = 0; i < fifo_count; i++)
        receive(&machine, fifo[i]);
    fifo_count = 0;
    link_tick(&machine.link);
}

static void connect(struct conditions conditions)
{
    line = conditions;
    link_close(&host.link);
    link_close(&machine.link);
    memset(&host, 0, sizeof host);
    memset(&machine, 0, sizeof machine);
    clock_ns = fifo_count = overruns = 0;
    srand48(1);
    link_open(&host.link, &(struct link_port){write_wire, now_ns, &host, CHAR_NS, 1 << 20, true},
              7);
    link_open(&machine.link, &(struct link_port){write_wire, now_ns, &machine, 0, 1 << 20, false},
              7);
}

/* Like the real ends, this goes on as soon as the message is there, answered or not. */
static void transfer(struct end *from, struct end *to, size_t size)
{
    static char bytes[2][100000];
    while (from->link.sending)
        step();
    char *sent = bytes[from == &host], *got;
    for (size_t i = 0; i < size; i++)
        sent[i] = (char)lrand48();
    link_send(&from->link, sent, size);
    size_t got_size;
    while (!(got = link_take(&to->link, &got_size)))
        step();
    assert_int_equal(got_size, size);
    assert_memory_equal(got, sent, size);
    free(got);
}

static void converse(struct conditions conditions)
{
    static const size_t sizes[] = {0, 1, 31, 32, 33, 256, 257, 8191, 8192, 8193, 16384, 5, 5, 5, 5};
    connect(conditions);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        transfer(&host, &machine, sizes[i]);
        transfer(&machine, &host, sizes[i]);
        transfer(&machine, &host, 40);
    }
}

/* A full frame carries 256 bytes in 337 characters, which is 76%. */
static void a_clean_line_is_kept_full_and_never_overruns(void **state)
{
    (void)state;
    converse((struct conditions){0});
    assert_int_equal(overruns + host.link.retries + machine.link.retries, 0);
    connect((struct conditions){0});
    transfer(&host, &machine, 100000);
    assert_in_range(clock_ns / CHAR_NS, 100000 * 100 / 76, 100000 * 100 / 75);
}

static void messages_survive_noise(void **state)
{
    (void)state;
    for (long one_in = 10000; one_in >= 100; one_in /= 10) {
        converse((struct conditions){.one_in = one_in});
        assert_true(host.link.retries && machine.link.retries);
    }
}

static void messages_survive_a_slow_network(void **state)
{
    (void)state;
    converse((struct conditions){.one_in = 1000, .delay_ns = 400000000});
}

static void messages_survive_a_small_buffer(void **state)
{
    (void)state;
    converse((struct conditions){.buffer_bytes = 255});
}

static void an_oversized_message_is_not_kept(void **state)
{
    (void)state;
    connect((struct conditions){0});
    machine.link.port.max_message_bytes = 3;
    link_send(&host.link, "four", 4);
    while (!machine.link.overflowed)
        step();
    assert_null(link_take(&machine.link, &(size_t){0}));
}

static void echoes_and_other_sessions_are_ignored(void **state)
{
    (void)state;
    connect((struct conditions){0});
    link_send(&host.link, "x", 1);
    link_feed(&host.link, &(struct frame){.kind = FRAME_STATUS, .session = 7, .from_host = true});
    link_feed(&host.link, &(struct frame){.kind = FRAME_STATUS, .session = 8});
    assert_true(host.link.sending);
    link_feed(&host.link, &(struct frame){.kind = FRAME_STATUS, .session = 7});
    assert_false(host.link.sending);
}

static size_t random_line(size_t size, struct frame *frame, char *text)
{
    *frame = (struct frame){FRAME_POLL, true, 0x12345678, 0xabcd, 0xef, size, {0}};
    for (size_t i = 0; i < size; i++)
        frame->data[i] = (uint8_t)(size % 2 ? lrand48() : 0xff);
    return frame_format(frame, text);
}

static void frames_are_plain_text_and_read_back_through_parity_and_padding(void **state)
{
    (void)state;
    for (size_t size = 0; size <= FRAME_MAX_DATA; size++) {
        struct frame frame, got = {0};
        struct frame_scanner scanner = {0};
        char text[FRAME_CHARS(FRAME_MAX_DATA)];
        const size_t length = random_line(size, &frame, text);
        for (size_t i = 0; i < length; i++) {
            if (i && i < length - 1)
                assert_in_range(text[i], '&', '{');
            assert_false(frame_scan(&scanner, "\0\x11\x13"[i % 3], &got));
            const char with_parity = (char)(text[i] | __builtin_parity((uint8_t)text[i]) << 7);
            assert_int_equal(frame_scan(&scanner, with_parity, &got), i == length - 1);
        }
        assert_true(got.kind == FRAME_POLL && got.from_host && got.session == frame.session &&
                    got.segment == frame.segment && got.index == frame.index && got.size == size);
        assert_memory_equal(got.data, frame.data, size);
    }
}

static void any_flipped_bit_or_dropped_byte_spoils_a_frame(void **state)
{
    (void)state;
    struct frame frame;
    char text[FRAME_CHARS(FRAME_MAX_DATA)], copy[sizeof text];
    const size_t length = random_line(101, &frame, text) - 2;
    for (size_t i = 0; i < length; i++) {
        for (int bit = 0; bit < 8; bit++) {
            memcpy(copy, text + 1, length);
            copy[i] = (char)(copy[i] ^ 1 << bit);
            assert_false(frame_parse(copy, length, &frame));
        }
        memmove(copy + i, copy + i + 1, length - i - 1);
        assert_false(frame_parse(copy, length - 1, &frame));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_plain_text_and_read_back_through_parity_and_padding),
        cmocka_unit_test(any_flipped_bit_or_dropped_byte_spoils_a_frame),
        cmocka_unit_test(a_clean_line_is_kept_full_and_never_overruns),
        cmocka_unit_test(messages_survive_noise),
        cmocka_unit_test(messages_survive_a_slow_network),
        cmocka_unit_test(messages_survive_a_small_buffer),
        cmocka_unit_test(an_oversized_message_is_not_kept),
        cmocka_unit_test(echoes_and_other_sessions_are_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
