/* A comparison as one JSON document. */
#include <math.h>

#include "host/compare/formats.h"
#include "host/compare/shifts.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

/* NULL for what JSON cannot hold, such as a change from 0. */
static json_t *number(double figure, bool known)
{
    return known && isfinite(figure) ? json_real(figure) : NULL;
}

static const char *line_of(const struct measure *measure)
{
    return measure ? measure->job->line : NULL;
}

static json_t *finding_json(const struct comparison *comparison, const struct finding *finding)
{
    const json_t *any = finding_value(finding);
    const struct delta *delta = &finding->delta;
    const bool compared = finding_is_compared(finding);
    const bool bounded = compared && delta->change != CHANGE_UNKNOWN;
    return json_pack(
        "{ss ss ss ss sO* sO* so* so* so* ss sb sb sb ss* ss*}", "result", finding->pair->label,
        "metric", report_text(any, "name"), "unit", report_text(any, "unit"), "source",
        report_text(any, "source"), "old", json_object_get(finding->value[OLD], "value"), "new",
        json_object_get(finding->value[NEW], "value"), "percent", number(delta->percent, compared),
        "low", number(delta->low, bounded), "high", number(delta->high, bounded), "verdict",
        finding_verdict(finding), "exact", delta->exact, "shared_core", delta->widened, "fails",
        finding_fails(comparison, finding), "old_job", line_of(finding->pair->side[OLD]), "new_job",
        line_of(finding->pair->side[NEW]));
}

static json_t *estimates_json(const struct estimates *estimates)
{
    return json_pack("{sf sf sf sf sb}", "old", round(estimates->events[OLD]), "new",
                     round(estimates->events[NEW]), "change", round(estimates_change(estimates)),
                     "error", round(estimates->error), "changed", estimates_differ(estimates));
}

static json_t *shifts_json(const struct shifts *shifts)
{
    json_t *functions = json_array();
    for (guint i = 0; i < shifts->list->len; i++) {
        const struct shift *shift = &g_array_index(shifts->list, struct shift, i);
        const struct function *function = shift_function(shift);
        json_array_append_new(functions,
                              json_pack("{ss ss so* so*}", "name", function->name, "module",
                                        function->module->name, "self",
                                        estimates_json(&shift->self), "total",
                                        shifts->has_totals ? estimates_json(&shift->total) : NULL));
    }
    const struct profile *old = shifts->pair->side[OLD]->profile;
    const struct profile *new = shifts->pair->side[NEW]->profile;
    return json_pack("{ss ss ss sI sI so}", "result", shifts->pair->label, "event", new->event,
                     "source", new->source, "old_samples", (json_int_t)old->samples, "new_samples",
                     (json_int_t) new->samples, "functions", functions);
}

static bool write_json(const struct comparison *comparison, const struct compare_layout *layout,
                       FILE *out, struct error *err)
{
    (void)layout;
    (void)err;
    json_t *results = json_array(), *profiles = json_array(), *warnings = json_array();
    for (guint i = 0; i < comparison->findings->len; i++)
        json_array_append_new(results, finding_json(comparison, &g_array_index(comparison->findings,
                                                                               struct finding, i)));
    for (guint i = 0; i < comparison->shifts->len; i++)
        json_array_append_new(profiles, shifts_json(comparison->shifts->pdata[i]));
    for (guint i = 0; i < comparison->warnings->len; i++)
        json_array_append_new(warnings, log_string(comparison->warnings->pdata[i]));
    const bool passed = comparison->status == STATUS_GOOD;
    json_auto_t *document = json_pack(
        "{ss ss so* sb so* so so so}", "old", comparison->name[OLD], "new", comparison->name[NEW],
        "limit_percent", number(comparison->rules.limit_percent, comparison->rules.limit != NULL),
        "passed", passed, "failure", passed ? NULL : log_string(comparison->failure.text),
        "warnings", warnings, "results", results, "profiles", profiles);
    document_write(document, out);
    return true;
}

static const struct compare_format json = {"json", write_json};
COMPARE_FORMAT(json);
