#include "host/compare/tables.h"

#include <inttypes.h>
#include <math.h>

#include "host/bench/words.h"
#include "host/report/describe.h"
#include "host/report/profile_table.h"
#include "host/symbols/names.h"
#include "lib/log/log.h"

static struct words words_percent(double percent)
{
    struct words words;
    if (isfinite(percent))
        snprintf(words.text, sizeof words.text, "%+.*f%%",
                 percent != 0 && fabs(percent) < 0.01 ? 4 : 2, percent);
    else
        snprintf(words.text, sizeof words.text, "from 0");
    return words;
}

static struct words words_value(const json_t *value)
{
    return value ? words_figure(log_get_number(value, "value")) : (struct words){""};
}

static struct words words_verdict(const struct finding *finding)
{
    const struct delta *delta = &finding->delta;
    const char *why = delta->change != CHANGE_UNKNOWN ? ""
                      : delta->ran_once               ? ": it ran once"
                                                      : ": too few runs";
    struct words words;
    snprintf(words.text, sizeof words.text, "%s%s%s%s", finding_verdict(finding), why,
             delta->widened ? " (shared core)" : "", finding->over_limit ? ", over the limit" : "");
    return words;
}

static void add_finding(struct table *table, const struct finding *finding)
{
    const struct delta *delta = &finding->delta;
    const bool compared = finding_is_compared(finding);
    table_cell(table, "%s", finding->pair->label);
    table_cell(table, "%s", words_metric(finding_value(finding)).text);
    table_cell(table, "%s", words_value(finding->value[OLD]).text);
    table_cell(table, "%s", words_value(finding->value[NEW]).text);
    table_cell(table, "%s", compared ? words_percent(delta->percent).text : "");
    if (compared && delta->change != CHANGE_UNKNOWN &&
        log_get_number(finding->value[OLD], "value") != 0)
        table_cell(table, "%s to %s", words_percent(delta->low).text,
                   words_percent(delta->high).text);
    else
        table_cell(table, "%s", "");
    table_cell(table, "%s", words_verdict(finding).text);
}

struct table *findings_table(const struct comparison *comparison)
{
    struct table *table = table_new();
    table_column(table, "result", ALIGN_LEFT);
    table_column(table, "metric", ALIGN_LEFT);
    table_column(table, "old", ALIGN_RIGHT);
    table_column(table, "new", ALIGN_RIGHT);
    table_column(table, "change", ALIGN_RIGHT);
    table_column(table, "interval", ALIGN_RIGHT);
    bool informs = false;
    for (guint i = 0; i < comparison->findings->len; i++) {
        const struct delta *delta = &g_array_index(comparison->findings, struct finding, i).delta;
        informs |= delta->change != CHANGE_UNKNOWN && !delta->exact && delta->low != delta->high;
    }
    table_may_drop(table, !informs);
    table_column(table, "verdict", ALIGN_LEFT);
    for (guint i = 0; i < comparison->findings->len; i++)
        add_finding(table, &g_array_index(comparison->findings, struct finding, i));
    return table;
}

char *comparison_outcome(const struct comparison *comparison)
{
    if (comparison->status != STATUS_GOOD)
        return g_strconcat("Failed: ", name_plain(comparison->failure.text), NULL);
    if (comparison->rules.limit)
        return g_strconcat("Passed: nothing got worse by more than ", comparison->rules.limit,
                           NULL);
    return g_strdup_printf("%s against %s", comparison->name[NEW], comparison->name[OLD]);
}

char *comparison_source(const struct comparison *comparison)
{
    GString *text = g_string_new("");
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < comparison->findings->len; i++) {
        const struct finding *finding = &g_array_index(comparison->findings, struct finding, i);
        const json_t *value = finding_value(finding);
        const char *source = describe_source(report_text(value, "source"));
        if (g_hash_table_add(said, (void *)source))
            g_string_append_printf(text, "%s%s (%s)", text->len ? ", " : "Sources: ", source,
                                   report_text(value, "name"));
    }
    return g_string_free(text, FALSE);
}

char *findings_summary(const struct comparison *comparison)
{
    const unsigned *changes = comparison->changes;
    return g_strdup_printf("%u equal, %u worse, %u better, %u unknown", changes[CHANGE_EQUAL],
                           changes[CHANGE_WORSE], changes[CHANGE_BETTER], changes[CHANGE_UNKNOWN]);
}

char *findings_footnote(const struct comparison *comparison)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < comparison->left_out->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "Compared only with -m: ",
                               (const char *)comparison->left_out->pdata[i]);
    return g_string_free(text, FALSE);
}

char *finding_sentence(const struct finding *finding)
{
    const struct words metric = words_metric(finding_value(finding));
    if (!finding_is_compared(finding))
        return g_strdup_printf("%s: %s, %s", metric.text, words_value(finding_value(finding)).text,
                               finding_verdict(finding));
    return g_strdup_printf("%s: %s to %s, %s, %s", metric.text,
                           words_value(finding->value[OLD]).text,
                           words_value(finding->value[NEW]).text,
                           words_percent(finding->delta.percent).text, words_verdict(finding).text);
}

/* In three digits: "0", "850", "1.20M". */
static struct words words_events(double events, const char *plus)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t power = 0;
    for (; fabs(events) >= 999.5 && power + 1 < G_N_ELEMENTS(prefixes); power++)
        events /= 1000;
    const int decimals = !power || fabs(events) >= 99.95 ? 0 : fabs(events) >= 9.995 ? 1 : 2;
    struct words words;
    snprintf(words.text, sizeof words.text, "%s%.*f%s", events > 0 ? plus : "", decimals, events,
             prefixes[power]);
    return words;
}

char *estimates_in_words(const struct estimates *estimates)
{
    return g_strdup_printf("%s ±%s", words_events(estimates_change(estimates), "+").text,
                           words_events(estimates->error, "").text);
}

static void add_change(struct table *table, const struct estimates *estimates)
{
    table_cell(table, "%s", words_events(estimates_change(estimates), "+").text);
    table_cell(table, "±%s", words_events(estimates->error, "").text);
}

static bool has_changed(const struct shifts *shifts, const struct shift *shift)
{
    return estimates_differ(&shift->self) ||
           (shifts->has_totals && estimates_differ(&shift->total));
}

struct table *shifts_table(const struct shifts *shifts, unsigned top, unsigned *hidden)
{
    struct table *table = table_new();
    table_column(table, "old", ALIGN_RIGHT);
    table_column(table, "new", ALIGN_RIGHT);
    table_column(table, "change", ALIGN_RIGHT);
    table_column(table, "error", ALIGN_RIGHT);
    if (shifts->has_totals) {
        table_column(table, "with callees", ALIGN_RIGHT);
        table_column(table, "error", ALIGN_RIGHT);
        table_may_drop(table, 1);
    }
    table_name_column(table, "module");
    table_name_column(table, "function");

    unsigned count = 0;
    for (guint i = 0; i < shifts->list->len; i++) {
        const struct shift *shift = &g_array_index(shifts->list, struct shift, i);
        if (top && (!has_changed(shifts, shift) || ++count > top))
            continue;
        table_cell(table, "%s", words_events(shift->self.events[OLD], "").text);
        table_cell(table, "%s", words_events(shift->self.events[NEW], "").text);
        add_change(table, &shift->self);
        if (shifts->has_totals)
            add_change(table, &shift->total);
        table_cell(table, "%s", shift_function(shift)->module->name);
        table_function_cell(table, shift_function(shift), 0);
    }
    *hidden = count > top ? count - top : 0;
    return table;
}

char *shifts_footnote(const struct shifts *shifts, unsigned top, unsigned hidden)
{
    if (hidden)
        return g_strdup_printf("%u more changed: --top 0 shows all.", hidden);
    for (guint i = 0; i < shifts->list->len; i++)
        if (!top || has_changed(shifts, &g_array_index(shifts->list, struct shift, i)))
            return g_strdup("");
    return g_strdup("No function changed by three times its error. A shorter period shows more.");
}

char *shifts_heading(const struct shifts *shifts)
{
    const struct profile *old = shifts->pair->side[OLD]->profile;
    const struct profile *new = shifts->pair->side[NEW]->profile;
    GString *text = g_string_new("");
    g_string_printf(text, "%s: %s (%s), from %" PRIu64 " and %" PRIu64 " samples",
                    shifts->pair->label, new->event, describe_source(new->source), old->samples,
                    new->samples);
    if (old->cut || new->cut)
        g_string_append_printf(text, "; %" PRIu64 " and %" PRIu64 " stacks were cut", old->cut,
                               new->cut);
    return g_string_free(text, FALSE);
}
