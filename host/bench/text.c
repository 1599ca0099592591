#include "host/bench/text.h"

#include "host/bench/tables.h"
#include "host/bench/words.h"
#include "host/report/format.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

#define WIDEST_MATRIX 16 /* CPUs; a wider one is shown as rows */

/* False if it is too wide, or has holes that need explaining. */
static bool write_matrix(const struct series *series, FILE *out)
{
    const json_t *charted = series_charted(series), *cells[WIDEST_MATRIX][WIDEST_MATRIX] = {0};
    size_t cpus = 0;
    for (guint i = 0; i < series->points->len; i++) {
        const json_t *point = series->points->pdata[i];
        const uint64_t cpu = log_get_count(point, "cpu"), peer = log_get_count(point, "parameter");
        if (MAX(cpu, peer) >= WIDEST_MATRIX || series_problem(point))
            return false;
        cells[cpu][peer] = cells[peer][cpu] = series_value(point, charted);
        cpus = MAX(cpus, MAX(cpu, peer) + 1);
    }
    fprintf(out, "%6s", report_text(charted, "name"));
    for (size_t peer = 0; peer < cpus; peer++)
        fprintf(out, " %6zu", peer);
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        fprintf(out, "\n%6zu", cpu);
        for (size_t peer = 0; peer < cpus; peer++) {
            if (cells[cpu][peer])
                fprintf(out, " %6s", words_brief(log_get_number(cells[cpu][peer], "value")).text);
            else
                fprintf(out, " %6s", "-");
        }
    }
    fputc('\n', out);
    return true;
}

static void write_sweep(const struct series *series, bool verbose, FILE *out)
{
    g_autofree char *lead = g_strconcat(series->name, *series->what ? ": " : "", NULL);
    sentence_write(lead, series->what, out);
    if (verbose)
        table_finish_text(bench_full_table(&series, 1, table_screen_width(out)), out);
    else if (!series->matrix || series->points->len == 1 || !write_matrix(series, out))
        table_finish_text(bench_sweep_table(series, table_screen_width(out)), out);
    for (guint i = 0; i < series->levels->len; i++)
        fprintf(out, "  inferred %s\n", words_level(series->levels->pdata[i]).text);
}

void bench_write_text(const json_t *results, const json_t *definitions, bool verbose, FILE *out)
{
    g_autoptr(GPtrArray) all = series_gather(results, definitions);
    const struct series *const *series = (const struct series *const *)all->pdata;
    for (guint first = 0, count; first < all->len; first += MAX(count, 1)) {
        if (first)
            fputc('\n', out);
        count = series_count_plain(all, first);
        if (count)
            table_finish_text(bench_full_table(series + first, count, table_screen_width(out)),
                              out);
        else
            write_sweep(series[first], verbose, out);
    }
    g_autofree char *footnote = bench_footnote(all);
    fputs(footnote, out);
}

static void write_section(const struct report_job *job, FILE *out)
{
    bench_write_text(job->results, job->records, false, out);
}

static const struct report_section bench_text = {.kind = "bench", .text = write_section};
REPORT_SECTION(bench_text);
