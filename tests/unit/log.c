/* The log's writer and reader. Expected values are from docs/log-format.md. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#undef fail /* lib/base/error.h has one too */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/log/log.h"

static void on_record(void *context, const char *type, json_t *record)
{
    (void)record;
    fprintf(context, "%s ", type);
}

static void on_damage(void *context, const char *what)
{
    fprintf(context, "[%s] ", what);
}

/* The types that were read, damage in brackets, and the verdict. The caller frees it. */
static char *read_in_pieces(const char *capture, size_t size, size_t piece)
{
    struct text seen;
    FILE *out = text_open(&seen);
    struct log_reader *reader = log_reader_new(
        &(struct log_handlers){.record = on_record, .damage = on_damage, .context = out});
    for (size_t at = 0; at < size; at += piece)
        log_reader_feed(reader, capture + at, size - at < piece ? size - at : piece);
    fputs(log_reader_finish(reader) ? "whole" : "broken", out);
    return text_close(&seen);
}

/* Records of the types log, job, done and end: `lines` is one line each, without its newline. */
static char *lines[4];
static char *clean;

static int write_lines(void **state)
{
    (void)state;
    static const char *const types[] = {"log", "job", "done", "end"};
    struct text text;
    struct log_writer log = {.out = text_open(&text)};
    for (size_t i = 0; i < COUNT(types); i++)
        log_record(&log, types[i], json_pack("{si}", "status", 0));
    clean = text_close(&text);
    const char *at = clean;
    for (size_t i = 0; i < COUNT(lines); i++, at = strchr(at, '\n') + 1)
        lines[i] = xstrndup(at, strcspn(at, "\n"));
    return 0;
}

/* In `pattern`, A to D stand for the lines, a to d for their first halves, and _ for a NUL. */
static void expect(const char *pattern, const char *wanted)
{
    struct text capture;
    FILE *out = text_open(&capture);
    for (const char *at = pattern; *at; at++) {
        if (*at >= 'A' && *at <= 'D')
            fputs(lines[*at - 'A'], out);
        else if (*at >= 'a' && *at <= 'd')
            fwrite(lines[*at - 'a'], 1, strlen(lines[*at - 'a']) / 2, out);
        else
            fputc(*at == '_' ? 0 : *at, out);
    }
    text_close(&capture);
    for (size_t piece = 1; piece <= 4096; piece *= 8) {
        char *seen = read_in_pieces(capture.bytes, capture.size, piece);
        assert_string_equal(seen, wanted);
        free(seen);
    }
    free(capture.bytes);
}

#define WHOLE "log job done end whole"

static void a_record_has_its_number_first_and_its_crc_last(void **state)
{
    (void)state;
    struct text text;
    struct log_writer log = {.out = text_open(&text), .seq = 7, .job = 1};
    log_record(&log, "done", json_pack("{si}", "status", 0));
    /* The CRC is the one in gzip's trailer for the same bytes. */
    assert_string_equal(
        text_close(&text),
        "{\"seq\":7,\"type\":\"done\",\"job\":1,\"status\":0,\"crc\":\"dd4c77b0\"}\n");
    free(text.bytes);
}

static void noise_and_line_ends_change_nothing(void **state)
{
    (void)state;
    expect("A\nB\nC\nD\n", WHOLE);
    expect("A\r\nB\r\r\nC\rD", WHOLE);
    expect("___\xff\xfe\x1b[2J\x1b[1;1Hlogo\x1b(0qqq\nA\n_\n{\"x\":1}\nB_\nC\nD\n\x1b[0m", WHOLE);
    expect("[2031-01-05 10:00:01] A\n[10:00:02.250] B\n10:00 C\n10:01 D\n", WHOLE);
    expect("\x1b[A\n\x1b"
           "B\n\x1b[0;37mC\x1b[K\nD\n",
           WHOLE);
    expect("ABCD", WHOLE);
    expect("A\nB\nB\nC\nD\n", WHOLE);
}

static void escapes_and_nuls_may_stand_inside_a_record(void **state)
{
    (void)state;
    struct text capture;
    FILE *out = text_open(&capture);
    for (const char *at = clean; *at; at++)
        fprintf(out, "%c%c\x1b[1;37m", *at, 0);
    text_close(&capture);
    char *seen = read_in_pieces(capture.bytes, capture.size, 7);
    assert_string_equal(seen, WHOLE);
    free(seen);
    free(capture.bytes);
}

static void damage_is_named_and_the_rest_is_read(void **state)
{
    (void)state;
    expect("A\nC\nD\n", "log [line 2: record 1 is missing] done end broken");
    expect("A\nD\n", "log [line 2: records 1 to 2 are missing] end broken");
    expect("A\r\n\r\nb\r\nC\r\nD\r\n", "log [line 3: record 1 is damaged] done end broken");
    expect("A\nbC\nD\n", "log [line 2: record 1 is damaged] done end broken");
    expect("B\nC\nD\n", "[line 1: record 0 is missing] job done end broken");
    expect("A\nB\n", "log job [line 2: the log is cut after record 1] broken");
    expect("A\nB\nC\nd",
           "log job done [line 4: record 3 is damaged, and the log is cut there] broken");
    expect("", "[no log was found: no line holds a record] broken");
}

static void each_boot_is_judged_by_itself(void **state)
{
    (void)state;
    expect("A\nB\nC\nD\nlogo\nA\nB\nC\nD\n", "log job done end " WHOLE);
    expect("A\nB\nA\nB\nC\nD\n",
           "log job [line 2: the log is cut after record 1] log job done end broken");
    expect("A\nB\nC\nD\na",
           "log job done end [line 5: a log begins, but none of its records is whole] broken");
}

static bool passes(const char *capture, size_t size)
{
    char *seen = read_in_pieces(capture, size, size + 1);
    const bool whole = strstr(seen, "broken") == NULL;
    if (whole)
        assert_string_equal(seen, WHOLE);
    free(seen);
    return whole;
}

static void no_cut_passes_as_whole(void **state)
{
    (void)state;
    for (size_t size = 0; size < strlen(clean) - 1; size++)
        assert_false(passes(clean, size));
}

static void no_flipped_bit_goes_unseen(void **state)
{
    (void)state;
    char *copy = xstrdup(clean);
    for (size_t at = 0; clean[at]; at++) {
        for (int bit = 0; bit < 8 && clean[at] != '\n'; bit++) {
            copy[at] = (char)(clean[at] ^ 1 << bit);
            assert_false(passes(copy, strlen(clean)));
        }
        copy[at] = clean[at];
    }
    free(copy);
}

static void text_is_never_a_record_or_an_escape(void **state)
{
    (void)state;
    struct text text;
    struct log_writer log = {.out = text_open(&text)};
    log_text(&log, "%s", "{\"seq\":0}\r\n\x1b[2J\xc2\x9b\xff\tend");
    assert_string_equal(text_close(&text), "{ \"seq\":0}\n?[2J?\xef\xbf\xbd\tend\n");
    free(text.bytes);
}

static void a_record_quoted_in_another_stays_text(void **state)
{
    (void)state;
    struct text text;
    struct log_writer log = {.out = text_open(&text)};
    log_record(&log, "end", json_pack("{so}", "text", log_string(clean)));
    text_close(&text);
    char *seen = read_in_pieces(text.bytes, text.size, text.size);
    assert_string_equal(seen, "end whole");
    free(seen);
    free(text.bytes);
}

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return *seed ^ *seed >> 32;
}

static void bytes_come_back(void **state)
{
    (void)state;
    static uint8_t bytes[100000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)next_random(&seed);
    const size_t sizes[] = {0, 1, 2, 3, 16384, sizeof bytes};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        json_t *field = log_bytes(bytes, sizes[i]);
        size_t size;
        void *back = log_get_bytes(field, &size);
        assert_non_null(back);
        assert_int_equal(size, sizes[i]);
        assert_memory_equal(back, bytes, size);
        free(back);
        json_decref(field);
    }
}

static void columns_come_back(void **state)
{
    (void)state;
    static uint64_t values[40000] = {UINT64_MAX, 0, UINT64_C(1) << 63, INT64_MAX};
    const uint64_t masks[] = {0, 0x3ff, UINT64_MAX};
    const size_t counts[] = {0, 1, 4, COUNT(values)};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(masks) * COUNT(counts); i++) {
        const size_t wanted = counts[i % COUNT(counts)];
        for (size_t j = 4; j < wanted; j++)
            values[j] = next_random(&seed) & masks[i / COUNT(counts)];
        json_t *field = log_column(values, wanted);
        size_t count;
        uint64_t *back = log_get_column(field, &count);
        assert_non_null(back);
        assert_int_equal(count, wanted);
        assert_memory_equal(back, values, count * sizeof *values);
        free(back);
        json_decref(field);
    }
}

static void a_column_is_coded_as_in_the_example(void **state)
{
    (void)state;
    json_t *field = log_column((const uint64_t[]){0x401000, 16}, 2);
    size_t size;
    void *codes = log_get_bytes(field, &size);
    assert_int_equal(size, 8);
    assert_memory_equal(codes, "\x02\x20\xe0\xbf\x80\x04\x01\x00", size);
    free(codes);
    json_decref(field);
}

static void malformed_columns_are_refused(void **state)
{
    (void)state;
    json_t *const fields[] = {
        json_integer(1),
        json_string("not zlib"),
        json_string("eJxjWnCg"),                  /* cut */
        log_bytes("", 0),                         /* no count */
        log_bytes("\x02\x05", 2),                 /* a short list */
        log_bytes("\x01\x05\x01", 3),             /* an index past the list */
        log_bytes("\x01\x05\x80", 3),             /* an unfinished index */
        log_bytes("\xff\xff\xff\xff\x7f\x01", 6), /* a vast list */
    };
    for (size_t i = 0; i < COUNT(fields); i++) {
        size_t count;
        assert_null(log_get_column(fields[i], &count));
        json_decref(fields[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_has_its_number_first_and_its_crc_last),
        cmocka_unit_test(noise_and_line_ends_change_nothing),
        cmocka_unit_test(escapes_and_nuls_may_stand_inside_a_record),
        cmocka_unit_test(damage_is_named_and_the_rest_is_read),
        cmocka_unit_test(each_boot_is_judged_by_itself),
        cmocka_unit_test(no_cut_passes_as_whole),
        cmocka_unit_test(no_flipped_bit_goes_unseen),
        cmocka_unit_test(text_is_never_a_record_or_an_escape),
        cmocka_unit_test(a_record_quoted_in_another_stays_text),
        cmocka_unit_test(bytes_come_back),
        cmocka_unit_test(columns_come_back),
        cmocka_unit_test(a_column_is_coded_as_in_the_example),
        cmocka_unit_test(malformed_columns_are_refused),
    };
    return cmocka_run_group_tests(tests, write_lines, NULL);
}
