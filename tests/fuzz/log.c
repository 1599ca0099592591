/*
 * A capture, through every report and compare. No mutation would get past a CRC or zlib, so each
 * line that is JSON is also framed afresh, with each column that is a list of numbers coded.
 */
#include "lib/log/log.h"

#include "host/compare/formats.h"
#include "host/compare/machines.h"
#include "host/report/format.h"
#include "lib/base/text.h"
#include "tests/fuzz/fuzz.h"

REGISTRY(report_formats, report_format);
REGISTRY(compare_formats, compare_format);

/* In place of GLib's, which abandons its table each time that grows, and so looks like a leak. */
const char *g_intern_string(const char *string)
{
    static GStringChunk *strings;
    strings = strings ? strings : g_string_chunk_new(4096);
    return string ? g_string_chunk_insert_const(strings, string) : NULL;
}

/* Likewise, so that the order of a table does not follow the addresses of its keys. */
guint g_direct_hash(const void *v)
{
    (void)v;
    return 0;
}

static json_t *coded(json_t *column)
{
    if (json_is_string(column))
        return log_bytes(json_string_value(column), json_string_length(column));
    uint64_t *values = g_new(uint64_t, json_array_size(column) + 1);
    for (size_t i = 0; i < json_array_size(column); i++)
        values[i] = (uint64_t)json_integer_value(json_array_get(column, i));
    json_t *field = log_column(values, json_array_size(column));
    g_free(values);
    return field;
}

static void frame(struct log_writer *writer, const char *line)
{
    json_t *record = json_loads(line, 0, NULL), *column;
    g_autofree char *type = g_strdup(json_string_value(json_object_get(record, "type")));
    if (!type) {
        json_decref(record);
        return;
    }
    json_t *columns = json_object_get(record, "columns");
    const char *name;
    json_object_foreach (columns, name, column)
        json_object_set_new(columns, name, coded(column));
    json_object_del(record, "seq");
    json_object_del(record, "crc");
    log_record(writer, type, record);
}

/* Whatever a log holds, it is no worse than itself. */
static void compare_with_itself(struct report *report, unsigned width, FILE *out)
{
    struct comparison comparison = {
        .log = {report, report},
        .name = {"old", "new"},
        .rules = {.metrics = (const char *const[]){NULL}, .limit = "0"},
    };
    comparison_make(&comparison);
    assert(comparison.changes[CHANGE_WORSE] == 0);
    struct error err;
    for (size_t i = 0; i < REGISTRY_COUNT(compare_formats); i++)
        REGISTRY_AT(compare_formats, i)
            ->write(&comparison, &(struct compare_layout){0, width}, out, &err);
    comparison_clear(&comparison);
    machines_write((const struct machine_log[]){{"one", report}, {"other", report}}, 2, "text",
                   &(struct report_options){.width = width}, out, &err);
}

static void report_on(const void *capture, size_t size)
{
    struct report *report = report_new();
    report->settings = (struct report_settings){.keep_order = true, .keep_output = true};
    struct log_reader *reader =
        log_reader_new(&(struct log_handlers){report_add_record, report_add_damage, NULL, report});
    log_reader_feed(reader, capture, size / 2);
    log_reader_feed(reader, (const char *)capture + size / 2, size - size / 2);
    assert(log_reader_finish(reader) || report->damage->len || !report->boots->len);

    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    struct error err;
    const struct report_options options = {.by = (enum grouping)(size % GROUPINGS),
                                           .width = (unsigned)(size % 100)};
    for (size_t i = 0; report->boots->len && i < REGISTRY_COUNT(report_formats); i++)
        REGISTRY_AT(report_formats, i)->write(report, &options, nowhere, &err);
    if (report->boots->len)
        compare_with_itself(report, options.width, nowhere);
    report_free(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    report_on(data, size);

    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    struct text framed;
    struct log_writer writer = {.out = text_open(&framed)};
    for (char **line = lines; *line; line++)
        frame(&writer, *line);
    g_autofree char *capture = text_close(&framed);
    report_on(capture, framed.size);
    return 0;
}
