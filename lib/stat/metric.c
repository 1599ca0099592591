/* --metric: values that the user derives from counts. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/commands/stat.h"
#include "lib/log/log.h"
#include "lib/stat/stat.h"

#define MEAN      SIZE_MAX /* in place of a run's number */
#define MAX_DEPTH 100

/* NaN if it was not counted. */
static double figure(const json_t *value, size_t run)
{
    const json_t *number = run == MEAN ? json_object_get(value, "value")
                                       : json_array_get(json_object_get(value, "runs"), run);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* An expression is worked out as it is parsed. */
struct parser {
    const char *at;
    const json_t *values;
    size_t run;
    int depth;
    const json_t *missing; /* the first operand that was not counted */
    const char *source;    /* of its operands */
    struct error *err;
    bool failed;
};

static bool accept(struct parser *parser, char wanted)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    bool found = !parser->failed && *parser->at == wanted;
    parser->at += found && wanted;
    return found;
}

static double give_up(struct parser *parser, const char *wanted)
{
    if (!parser->failed && *parser->at)
        fail(parser->err, "expected %s at '%.60s'", wanted, parser->at);
    else if (!parser->failed)
        fail(parser->err, "expected %s at the end", wanted);
    parser->failed = true;
    return NAN;
}

/* Names may hold - and /, so the longest that fits is the one meant. */
static const json_t *take_name(struct parser *parser)
{
    const json_t *best = NULL;
    size_t best_length = 0, i;
    json_t *value;
    json_array_foreach (parser->values, i, value) {
        const char *name = log_get_text(value, "name");
        size_t length = strlen(name);
        if (length <= best_length || strncasecmp(parser->at, name, length) != 0)
            continue;
        char next = parser->at[length];
        if (!next || (!isalnum((unsigned char)next) && !strchr("_.:", next))) {
            best = value;
            best_length = length;
        }
    }
    parser->at += best_length;
    return best;
}

static double sum(struct parser *parser);

static double operand(struct parser *parser)
{
    const json_t *value = take_name(parser);
    if (value) {
        if (!parser->missing && json_object_get(value, "unsupported"))
            parser->missing = value;
        parser->source = stat_weaker_source(parser->source, value);
        return figure(value, parser->run);
    }
    if (!isdigit((unsigned char)*parser->at) && *parser->at != '.')
        return give_up(parser, "a number, or an event exactly as -e names it,");
    char *end;
    double number = strtod(parser->at, &end);
    parser->at = end;
    return number;
}

static double factor(struct parser *parser)
{
    if (parser->depth == MAX_DEPTH)
        return give_up(parser, "less nesting");
    parser->depth++;
    double result;
    if (accept(parser, '-')) {
        result = -factor(parser);
    } else if (accept(parser, '(')) {
        result = sum(parser);
        result = accept(parser, ')') ? result : give_up(parser, "')'");
    } else {
        result = operand(parser);
    }
    parser->depth--;
    return result;
}

static double product(struct parser *parser)
{
    double result = factor(parser);
    for (;;) {
        if (accept(parser, '*')) {
            result *= factor(parser);
        } else if (accept(parser, '/')) {
            double divisor = factor(parser);
            result = divisor == 0 ? NAN : result / divisor;
        } else {
            return result;
        }
    }
}

static double sum(struct parser *parser)
{
    double result = product(parser);
    for (;;) {
        if (accept(parser, '+'))
            result += product(parser);
        else if (accept(parser, '-'))
            result -= product(parser);
        else
            return result;
    }
}

/* NULL unless every run has a result. */
static json_t *each_run(struct parser parser, const char *expression)
{
    json_t *runs = json_array();
    size_t count = 0, i;
    json_t *value;
    json_array_foreach (parser.values, i, value)
        count = count ? count : json_array_size(json_object_get(value, "runs"));
    for (parser.run = 0; parser.run < count; parser.run++) {
        parser.at = expression;
        json_array_append_new(runs, json_real(sum(&parser)));
    }
    if (count && json_array_size(runs) == count)
        return runs;
    json_decref(runs);
    return NULL;
}

static json_t *derive(const json_t *values, const char *expression, struct error *err)
{
    struct parser parser = {
        .at = expression, .values = values, .run = MEAN, .source = "timer", .err = err};
    double result = sum(&parser);
    if (!accept(&parser, '\0')) {
        give_up(&parser, "an operator");
        return NULL;
    }
    if (parser.missing)
        return json_pack("{s:s+}", "unsupported", log_get_text(parser.missing, "name"),
                         " was not counted");
    if (!isfinite(result))
        return json_pack("{s:s}", "unsupported", "it divides by zero, or overflows");
    return json_pack("{s:f, s:s, s:s, s:o*}", "value", result, "unit", "derived", "source",
                     parser.source, "runs", each_run(parser, expression));
}

/* Later metrics, and compare, find a value by its name. */
static bool check_name(const json_t *values, const char *name, struct error *err)
{
    bool taken = strcmp(name, STAT_ELAPSED) == 0;
    for (size_t i = 0; i < json_array_size(values); i++)
        taken |= strcasecmp(name, log_get_text(json_array_get(values, i), "name")) == 0;
    return !taken || fail(err, "another value has that name");
}

bool stat_add_metric(json_t *values, const char *definition, struct error *err)
{
    const char *start = definition + strspn(definition, " \t");
    const char *equals = strchr(start, '='), *end = equals;
    while (end && end > start && isspace((unsigned char)end[-1]))
        end--;
    if (!end || end == start)
        return fail(err, "--metric takes NAME=EXPRESSION, not '%s'", definition);
    char *name = xstrndup(start, (size_t)(end - start));
    json_t *fields = check_name(values, name, err) ? derive(values, equals + 1, err) : NULL;
    if (!fields) {
        free(name);
        return fail_within(err, "--metric '%.200s'", definition);
    }
    json_t *value = json_pack("{s:o}", "name", log_string(name));
    json_object_update_new(value, fields);
    json_array_append_new(values, value);
    free(name);
    return true;
}

bool stat_add_metrics(const struct job *job, json_t *values, struct error *err)
{
    for (const struct setting *metric = NULL;
         (metric = job_next(job, &stat_options.metric, metric));)
        if (!stat_add_metric(values, metric->text, err))
            return false;
    return true;
}
