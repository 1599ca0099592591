/* A comparison as test results: a case for each figure, and a last one for the whole. */
#include "host/compare/formats.h"
#include "host/compare/tables.h"
#include "host/report/verdict.h"
#include "host/symbols/names.h"
#include "lib/base/text.h"

static struct verdict *judge_finding(const struct comparison *comparison,
                                     const struct finding *finding)
{
    g_autofree char *sentence = finding_sentence(finding);
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->name = g_strdup_printf("%s: %s", finding->pair->label,
                                    report_text(finding_value(finding), "name"));
    verdict->group = "compare";
    verdict->failure = finding_fails(comparison, finding) ? g_strdup(sentence) : NULL;
    verdict->details = g_steal_pointer(&sentence);
    return verdict;
}

static struct verdict *judge_whole(const struct comparison *comparison,
                                   const struct compare_layout *layout)
{
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->name = g_strdup("the new log passes");
    verdict->group = "compare";
    if (comparison->status != STATUS_GOOD)
        verdict->failure = g_strdup(name_plain(comparison->failure.text));
    struct text text;
    FILE *out = text_open(&text);
    for (guint i = 0; i < comparison->warnings->len; i++)
        fprintf(out, "warning: %s\n", (const char *)comparison->warnings->pdata[i]);
    compare_format_find("text", &(struct error){""})->write(comparison, layout, out, NULL);
    verdict->details = text_close(&text);
    return verdict;
}

static bool write_junit(const struct comparison *comparison, const struct compare_layout *layout,
                        FILE *out, struct error *err)
{
    (void)err;
    g_autoptr(GPtrArray) verdicts = g_ptr_array_new_with_free_func(verdict_free);
    for (guint i = 0; i < comparison->findings->len; i++)
        g_ptr_array_add(verdicts, judge_finding(comparison, &g_array_index(comparison->findings,
                                                                           struct finding, i)));
    g_ptr_array_add(verdicts, judge_whole(comparison, layout));
    verdicts_write_junit(verdicts, out);
    return true;
}

static const struct compare_format junit = {"junit", write_junit};
COMPARE_FORMAT(junit);
