#include "host/compare/conditions.h"

#include "host/bench/series.h"

/* True if it warned. */
static bool check(GPtrArray *warnings, const char *what, const json_t *old, const json_t *new,
                  const char *key)
{
    const char *before = report_text(old, key), *after = report_text(new, key);
    if (g_str_equal(before, after))
        return false;
    g_ptr_array_add(warnings, g_strdup_printf("%s: %s, then %s", what, *before ? before : "none",
                                              *after ? after : "none"));
    return true;
}

static const json_t *header_of(const struct report *report)
{
    return report->boots->len ? ((const struct report_boot *)report->boots->pdata[0])->header
                              : NULL;
}

bool conditions_have_same_cpu(const struct report *old, const struct report *new)
{
    static const char *const keys[] = {"vendor", "family", "model"};
    const json_t *before = json_array_get(json_object_get(header_of(old), "cpus"), 0);
    const json_t *after = json_array_get(json_object_get(header_of(new), "cpus"), 0);
    bool same = true;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        same &= json_equal(json_object_get(before, keys[i]), json_object_get(after, keys[i])) != 0;
    return same;
}

static const json_t *pmu_of(const json_t *header)
{
    return json_object_get(json_array_get(json_object_get(header, "cpus"), 0), "pmu");
}

static void check_headers(GPtrArray *warnings, const json_t *old, const json_t *new)
{
    static const char *const of_machine[][2] = {
        {"arch", "the architectures differ"},   {"cpu", "the CPUs differ"},
        {"microcode", "the microcode differs"}, {"hypervisor", "the hypervisors differ"},
        {"linux", "the Linux kernels differ"},  {"governor", "the clock governors differ"},
    };
    static const char *const of_cpu[][2] = {
        {"vendor", "the CPUs' vendors differ"},
        {"family", "the CPUs' families differ"},
        {"model", "the CPUs' models differ"},
    };
    check(warnings, "the sources differ", old, new, "source");
    for (size_t i = 0; i < G_N_ELEMENTS(of_machine); i++)
        check(warnings, of_machine[i][1], json_object_get(old, "machine"),
              json_object_get(new, "machine"), of_machine[i][0]);
    for (size_t i = 0; i < G_N_ELEMENTS(of_cpu); i++)
        if (check(warnings, of_cpu[i][1], json_array_get(json_object_get(old, "cpus"), 0),
                  json_array_get(json_object_get(new, "cpus"), 0), of_cpu[i][0]))
            break;
    check(warnings, "the simulated caches differ", pmu_of(old), pmu_of(new), "model");
}

/* It takes `warning` over. */
static void add_once(GPtrArray *warnings, char *warning)
{
    if (g_ptr_array_find_with_equal_func(warnings, warning, g_str_equal, NULL))
        g_free(warning);
    else
        g_ptr_array_add(warnings, warning);
}

static void check_job(GPtrArray *warnings, const struct pair *pair)
{
    const struct measure *old = pair->side[OLD], *new = pair->side[NEW];
    if (!old || !new)
        return;
    if (old->profile && (profile_was_stopped(old->profile) || profile_was_stopped(new->profile)))
        add_once(warnings,
                 g_strdup_printf("%s was stopped early, so its events are not those of a whole run",
                                 pair->label));
    if (!g_str_equal(old->arguments, new->arguments))
        add_once(warnings, g_strdup_printf("the arguments of %s differ: '%s', then '%s'",
                                           report_text(json_array_get(old->job->tasks, 0), "name"),
                                           old->arguments, new->arguments));
}

GPtrArray *conditions_warnings(const struct report *old, const struct report *new,
                               const GPtrArray *pairs)
{
    static const char *const of_result[][2] = {
        {"tuned", "the options in effect differ"},
        {"threads", "the numbers of threads differ"},
        {"cpu", "the CPUs that were used differ"},
    };
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    check_headers(warnings, header_of(old), header_of(new));
    for (size_t i = 0; i < G_N_ELEMENTS(of_result); i++) {
        for (guint j = 0; j < pairs->len; j++) {
            const struct pair *pair = pairs->pdata[j];
            const struct measure *before = pair->side[OLD], *after = pair->side[NEW];
            if (before && after && !series_problem(before->result) &&
                !series_problem(after->result) &&
                check(warnings, of_result[i][1], before->result, after->result, of_result[i][0]))
                break;
        }
    }
    for (guint i = 0; i < pairs->len; i++)
        check_job(warnings, pairs->pdata[i]);
    return warnings;
}
