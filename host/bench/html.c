/* Benchmark results in the HTML report. */
#include "host/bench/plot.h"
#include "host/bench/tables.h"
#include "host/bench/words.h"
#include "host/report/format.h"
#include "host/report/writing.h"

static void write_sweep(const struct series *series, FILE *out)
{
    markup(out, "<h3>%s <span class=\"question\">%s</span></h3>\n", series->name, series->what);
    const bool drawn = series->matrix ? plot_matrix(series, out) : plot_sweep(series, out);
    for (guint i = 0; i < series->levels->len; i++)
        markup(out, "<span class=\"level\">inferred %s</span>\n",
               words_level(series->levels->pdata[i]).text);
    fprintf(out, "<details%s><summary>Figures</summary>\n", drawn ? "" : " open");
    table_finish_html(bench_full_table(&series, 1, 0), out);
    fputs("</details>\n", out);
}

static void write_section(const struct report_job *job, FILE *out)
{
    g_autoptr(GPtrArray) all = series_gather(job->results, job->records);
    const struct series *const *series = (const struct series *const *)all->pdata;
    for (guint first = 0, count; first < all->len; first += MAX(count, 1)) {
        count = series_count_plain(all, first);
        if (count)
            table_finish_html(bench_full_table(series + first, count, 0), out);
        else
            write_sweep(series[first], out);
    }
    g_autofree char *footnote = bench_footnote(all);
    if (*footnote)
        markup(out, "<p class=\"question\">%s</p>\n", footnote);
}

static const struct report_section bench_html = {.kind = "bench", .html = write_section};
REPORT_SECTION(bench_html);
