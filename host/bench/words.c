#include "host/bench/words.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "host/report/report.h"
#include "lib/log/log.h"

static __attribute__((format(printf, 2, 3))) void add_words(struct words *words, const char *format,
                                                            ...)
{
    const size_t length = strlen(words->text);
    va_list args;
    va_start(args, format);
    vsnprintf(words->text + length, sizeof words->text - length, format, args);
    va_end(args);
    /* It may have been cut within a character. */
    const char *end;
    g_utf8_validate(words->text, -1, &end);
    words->text[end - words->text] = '\0';
}

struct words words_figure(double figure)
{
    struct words words = {""};
    const double size = fabs(figure);
    if (size < 0.00005)
        add_words(&words, "0.00");
    else
        add_words(&words, "%.*f", size < 0.01 ? 4 : size < 0.9 ? 3 : size < 1e4 ? 2 : 0, figure);
    return words;
}

struct words words_brief(double figure)
{
    static const char *const prefixes[] = {"", "k", "M", "G"};
    struct words words = {""};
    size_t power = 0;
    for (; fabs(figure) >= 1e4 && power + 1 < G_N_ELEMENTS(prefixes); power++)
        figure /= 1000;
    add_words(&words, "%.*f%s", fabs(figure) < 10, figure, prefixes[power]);
    return words;
}

struct words words_interval(const json_t *value)
{
    struct words words = {""};
    if (json_array_size(json_object_get(value, "runs")) > 1 && json_object_get(value, "low"))
        add_words(&words, "%s to %s", words_figure(log_get_number(value, "low")).text,
                  words_figure(log_get_number(value, "high")).text);
    return words;
}

/* "48 KiB" if the unit is bytes. */
static struct words words_amount(double amount, const char *unit)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    struct words words = {""};
    size_t power = 0;
    const bool bytes = g_str_equal(unit, "bytes");
    /* Only while it stays exact in two decimals. */
    for (; bytes && power + 1 < G_N_ELEMENTS(units) && amount >= 1024 && fmod(amount, 256) == 0;
         power++)
        amount /= 1024;
    add_words(&words, "%.16g%s%s", amount, bytes ? " " : "", bytes ? units[power] : "");
    return words;
}

struct words words_parameter(const json_t *point)
{
    struct words words = {""};
    const char *axis = report_text(point, "axis");
    if (g_str_equal(axis, "bytes"))
        return words_amount(log_get_number(point, "parameter"), "bytes");
    if (g_str_equal(axis, "peer"))
        add_words(&words, "%s-", report_text(point, "cpu"));
    add_words(&words, "%s", report_text(point, "parameter"));
    return words;
}

static bool is_simulated(const json_t *value)
{
    return g_str_equal(report_text(value, "source"), "simulated");
}

struct words words_metric(const json_t *value)
{
    struct words words = {""};
    add_words(&words, "%s%s", report_text(value, "name"),
              is_simulated(value)                   ? " (simulated)"
              : json_object_get(value, "estimated") ? " (estimated)"
                                                    : "");
    return words;
}

struct words words_level(const json_t *level)
{
    const json_t *values = json_object_get(level, "values"), *size = json_array_get(values, 0);
    const json_t *cost = json_array_get(values, 1);
    const char *name = strrchr(report_text(level, "name"), '/');
    struct words words = {""};
    add_words(&words, "%s: %s, %.1f cycles%s", name ? name + 1 : "",
              words_amount(log_get_number(size, "value"), report_text(size, "unit")).text,
              log_get_number(cost, "value"), is_simulated(cost) ? " (simulated)" : "");
    return words;
}

struct words words_remark(const json_t *point)
{
    struct words words = {""};
    const uint64_t dropped = log_get_count(point, "dropped");
    if (json_object_get(point, "empty"))
        add_words(&words, "no more than an empty loop: is the work optimised away?");
    if (json_object_get(point, "shared"))
        add_words(&words, "%sa busy SMT sibling shared the core", *words.text ? "; " : "");
    if (dropped)
        add_words(&words, "%sdropped %" G_GUINT64_FORMAT " run%s that an SMI hit",
                  *words.text ? "; " : "", dropped, dropped == 1 ? "" : "s");
    return words;
}
