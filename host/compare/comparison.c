#include "host/compare/comparison.h"

#include <math.h>

#include "host/compare/conditions.h"
#include "host/compare/shifts.h"
#include "host/report/describe.h"
#include "host/symbols/names.h"

enum rank {
    RANK_COUNT,
    RANK_EMULATED_CYCLES, /* they repeat the instructions */
    RANK_TIME,
    RANK_OTHER,
    RANK_UNMEASURED,
};

/* Some that `stat` adds unasked swing widely for no loss, as with the mere place of code. */
static bool is_incidental(const struct measure *measure, const json_t *value)
{
    static const char *const names[] = {"context-switches", "cpu-migrations", "page-faults"};
    const char *name = report_text(value, "name");
    bool swings =
        g_str_equal(report_text(value, "source"), "simulated") && !g_str_has_prefix(name, "cost");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        swings |= g_str_has_prefix(name, names[i]);
    return swings && !measure->named_events && g_str_equal(measure->job->command, "stat");
}

static enum rank rank_of(const struct measure *measure, const json_t *value)
{
    const char *unit = report_text(value, "unit");
    if (!value_is_measured(value))
        return RANK_UNMEASURED;
    if (is_incidental(measure, value))
        return RANK_OTHER;
    if (g_str_equal(unit, "events") || g_str_equal(unit, "instructions"))
        return g_str_equal(report_text(value, "name"), "cycles") &&
                       g_str_equal(report_text(value, "source"), "emulated")
                   ? RANK_EMULATED_CYCLES
                   : RANK_COUNT;
    return g_str_equal(unit, "ns") || g_str_equal(unit, "ticks") ? RANK_TIME : RANK_OTHER;
}

static enum rank lowest_rank(const struct measure *measure)
{
    enum rank lowest = RANK_OTHER;
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(measure->result, "values"), index, value) {
        const enum rank rank = rank_of(measure, value);
        lowest = MIN(lowest, rank);
    }
    return lowest;
}

/* A job may gain a benchmark or an event, and still be the job that the old log has. */
static bool job_has_partner(const struct comparison *comparison, const struct report_job *job)
{
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const struct pair *pair = comparison->pairs->pdata[i];
        if (pair->side[OLD] && pair->side[NEW] && pair->side[NEW]->job == job)
            return true;
    }
    return false;
}

bool finding_is_compared(const struct finding *finding)
{
    return finding->value[OLD] && finding->value[NEW];
}

const json_t *finding_value(const struct finding *finding)
{
    return finding->value[finding->value[OLD] ? OLD : NEW];
}

static void add_finding(struct comparison *comparison, struct finding finding)
{
    if (finding_is_compared(&finding)) {
        const struct delta_rules rules = {
            comparison->rules.noise_percent,
            conditions_have_same_cpu(comparison->log[OLD], comparison->log[NEW])};
        finding.delta = delta_of(finding.pair, finding.value, rules);
        finding.over_limit = comparison->rules.limit && finding.delta.change == CHANGE_WORSE &&
                             fabs(finding.delta.percent) > comparison->rules.limit_percent;
        comparison->compared++;
        comparison->changes[finding.delta.change]++;
    } else {
        finding.missing =
            finding.value[OLD] || !job_has_partner(comparison, finding.pair->side[NEW]->job);
    }
    g_array_append_val(comparison->findings, finding);
}

/* The metrics that were named, or else the values of the lowest rank. */
static void add_values(struct comparison *comparison, const struct pair *pair, enum side side)
{
    const struct measure *own = pair->side[side];
    if (!own)
        return;
    const char *const *named = comparison->rules.metrics;
    const enum rank lowest = lowest_rank(own);
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(own->result, "values"), index, value) {
        const enum rank rank = rank_of(own, value);
        const char *name = report_text(value, "name");
        if (*named ? rank == RANK_UNMEASURED || !g_strv_contains(named, name) : rank != lowest) {
            if (!*named && rank == RANK_OTHER && is_incidental(own, value) &&
                !g_ptr_array_find(comparison->left_out, name, NULL))
                g_ptr_array_add(comparison->left_out, (void *)name);
            continue;
        }
        const json_t *other = measure_counterpart(pair->side[!side], own, value);
        struct finding finding = {.pair = pair};
        finding.value[side] = value;
        finding.value[!side] = value_is_measured(other) ? other : NULL;
        if (side == OLD || !finding.value[OLD])
            add_finding(comparison, finding);
    }
}

static void add_pair(struct comparison *comparison, const struct pair *pair)
{
    const guint first = comparison->findings->len;
    const unsigned judged = comparison->compared - comparison->changes[CHANGE_UNKNOWN];
    add_values(comparison, pair, OLD);
    add_values(comparison, pair, NEW);
    for (guint i = first; i < comparison->findings->len; i++) {
        struct finding *finding = &g_array_index(comparison->findings, struct finding, i);
        finding->unjudged = finding_is_compared(finding) &&
                            comparison->compared - comparison->changes[CHANGE_UNKNOWN] == judged;
    }
}

/* Where there are results, those decide, and profiles only explain them. */
static void add_pairs(struct comparison *comparison)
{
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const struct pair *pair = comparison->pairs->pdata[i];
        if (pair->side[OLD] && pair->side[NEW] && pair->side[OLD]->profile)
            g_ptr_array_add(comparison->shifts, shifts_new(pair));
        else
            add_pair(comparison, pair);
    }
    const bool has_results = comparison->compared > 0;
    for (guint i = 0; !has_results && i < comparison->shifts->len; i++)
        add_pair(comparison, ((const struct shifts *)comparison->shifts->pdata[i])->pair);
}

bool finding_fails(const struct comparison *comparison, const struct finding *finding)
{
    const bool gap = finding->missing || finding->unjudged;
    return finding->over_limit ||
           (comparison->rules.limit && gap && !comparison->rules.allow_missing);
}

const char *finding_verdict(const struct finding *finding)
{
    static const char *const verdicts[CHANGES] = {"equal", "worse", "better", "unknown"};
    if (finding_is_compared(finding))
        return verdicts[finding->delta.change];
    return !finding->value[OLD] ? "new" : finding->pair->side[NEW] ? "no longer measured" : "gone";
}

static bool explain(const struct comparison *comparison, const struct finding *finding,
                    struct error *err)
{
    if (finding->unjudged)
        return fail(err,
                    "%s is not exact and ran too few times, so it cannot pass: give each log 5 "
                    "runs or more, as with stat -r 9",
                    finding->pair->label);
    return fail(err, "%s lacks %s of %s, so it cannot pass without --allow-missing",
                comparison->name[finding->value[OLD] ? NEW : OLD],
                report_text(finding_value(finding), "name"), finding->pair->label);
}

static bool passes_gate(const struct comparison *comparison, struct error *err)
{
    const struct finding *gap = NULL;
    unsigned over = 0;
    for (guint i = comparison->findings->len; i-- > 0;) {
        const struct finding *finding = &g_array_index(comparison->findings, struct finding, i);
        over += finding->over_limit;
        gap = finding_fails(comparison, finding) ? finding : gap;
    }
    if (over)
        return fail(err, "%u of %u got worse by more than %s", over, comparison->compared,
                    comparison->rules.limit);
    for (enum side side = comparison->rules.allow_missing ? NEW : OLD; side < SIDES; side++)
        if (report_status(comparison->log[side]))
            return fail(err, "%s is damaged or has a failed job, so it cannot pass",
                        comparison->name[side]);
    if (gap)
        return explain(comparison, gap, err);
    return comparison->changes[CHANGE_UNKNOWN] < comparison->compared ||
           fail(err,
                "nothing has a verdict, so nothing can pass: repeat the runs, as with stat -r 9");
}

static enum status judge(const struct comparison *comparison, struct error *err)
{
    if (!comparison->compared) {
        fail(err, "the logs have no measured %s in common",
             *comparison->rules.metrics ? "result with that --metric" : "result");
        return STATUS_REFUSED;
    }
    if (comparison->rules.limit && !passes_gate(comparison, err))
        return STATUS_FAILED;
    for (enum side side = OLD; side < SIDES; side++) {
        if (comparison->log[side]->damage->len) {
            fail(err, "%s is damaged, so this comparison is incomplete", comparison->name[side]);
            return STATUS_FAILED;
        }
    }
    return STATUS_GOOD;
}

static bool has_metric(const struct comparison *comparison, const char *name)
{
    for (guint i = 0; i < comparison->findings->len; i++) {
        const struct finding *finding = &g_array_index(comparison->findings, struct finding, i);
        if (g_str_equal(report_text(finding_value(finding), "name"), name))
            return true;
    }
    return false;
}

static void add_warnings(struct comparison *comparison)
{
    /* A misspelt one would leave a hole in the gate. */
    for (const char *const *name = comparison->rules.metrics; *name; name++)
        if (!has_metric(comparison, *name))
            g_ptr_array_add(
                comparison->warnings,
                g_strdup_printf(
                    "no result has a measured '%s': `baremeter report` lists the metrics",
                    name_plain(*name)));
    unsigned widened = 0;
    for (guint i = 0; i < comparison->findings->len; i++)
        widened += g_array_index(comparison->findings, struct finding, i).delta.widened;
    if (widened)
        g_ptr_array_add(
            comparison->warnings,
            g_strdup_printf("a busy SMT sibling shared the core, so %u interval%s too wide to show "
                            "most changes: measure again when the machine is quiet",
                            widened, widened == 1 ? " is" : "s are"));
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    for (guint i = 0; i < comparison->shifts->len; i++)
        for (enum side side = OLD; side < SIDES; side++)
            describe_problems(
                ((const struct shifts *)comparison->shifts->pdata[i])->pair->side[side]->profile,
                problems);
    for (guint i = 0; i < problems->len; i++)
        g_ptr_array_add(comparison->warnings, g_strdup(problems->pdata[i]));
}

void comparison_make(struct comparison *comparison)
{
    for (enum side side = OLD; side < SIDES; side++)
        comparison->measures[side] = measures_new(comparison->log[side]);
    comparison->pairs = pairs_new(comparison->measures[OLD], comparison->measures[NEW]);
    comparison->findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    comparison->left_out = g_ptr_array_new();
    comparison->shifts = g_ptr_array_new_with_free_func((GDestroyNotify)shifts_free);
    comparison->warnings =
        conditions_warnings(comparison->log[OLD], comparison->log[NEW], comparison->pairs);
    add_pairs(comparison);
    add_warnings(comparison);
    comparison->status = judge(comparison, &comparison->failure);
}

void comparison_clear(struct comparison *comparison)
{
    g_ptr_array_unref(comparison->warnings);
    g_ptr_array_unref(comparison->left_out);
    g_ptr_array_unref(comparison->shifts);
    g_array_unref(comparison->findings);
    g_ptr_array_unref(comparison->pairs);
    for (enum side side = OLD; side < SIDES; side++)
        g_ptr_array_unref(comparison->measures[side]);
}
