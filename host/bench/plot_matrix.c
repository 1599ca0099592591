#include "abi.h"
#include "host/bench/plot.h"
#include "host/bench/tables.h"
#include "host/bench/words.h"
#include "host/report/report.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

#define SIDE          680 /* of the whole map, at most */
#define LARGEST_CELL  44
#define CELL_FOR_TEXT 30
#define MARGIN        34
#define LABEL_GAP     24
#define LEGEND_STEPS  5
#define LEGEND_STEP   56
#define LEGEND_HEIGHT 48
#define DARK_FROM     0.55

struct map {
    struct scale scale;
    unsigned cell;
    FILE *out;
};

static double heat_of(const struct map *map, double figure)
{
    const struct scale scale = map->scale;
    return scale.most > scale.least ? (figure - scale.least) / (scale.most - scale.least) : 0;
}

/* From pale yellow to dark red: the lightness alone tells the order. */
static void write_square(const struct map *map, unsigned x, unsigned y, unsigned width,
                         unsigned height, double figure, const char *title)
{
    const double heat = heat_of(map, figure);
    markup(map->out,
           "<rect x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\" fill=\"hsl(%.0f,90%%,%.0f%%)\">"
           "<title>%s</title></rect>\n",
           x, y, width, height, 50 - 50 * heat, 86 - 56 * heat, title);
    if (width >= CELL_FOR_TEXT)
        fprintf(map->out, "<text class=\"%s\" x=\"%u\" y=\"%u\">%s</text>\n",
                heat > DARK_FROM ? "on-dark" : "on-light", x + width / 2, y + height / 2 + 4,
                words_brief(figure).text);
}

static void write_pair(const struct map *map, const json_t *point, const json_t *value)
{
    const unsigned cell = map->cell, side = cell - (cell > 8);
    const unsigned one = MARGIN + (unsigned)log_get_count(point, "cpu") * cell;
    const unsigned other = MARGIN + (unsigned)log_get_count(point, "parameter") * cell;
    const double figure = log_get_number(value, "value");
    g_autofree char *title = g_strdup_printf("CPUs %s: %s %s", words_parameter(point).text,
                                             words_figure(figure).text, report_text(value, "name"));
    write_square(map, one, other, side, side, figure, title);
    write_square(map, other, one, side, side, figure, title);
}

static void write_frame(const struct map *map, unsigned cpus, const json_t *metric)
{
    unsigned every = 1;
    while (every * map->cell < LABEL_GAP)
        every *= 2;
    fprintf(map->out, "<text x=\"0\" y=\"%d\">CPU</text>\n", MARGIN - 8);
    for (unsigned cpu = 0; cpu < cpus; cpu += every) {
        const unsigned middle = MARGIN + cpu * map->cell + map->cell / 2;
        fprintf(map->out,
                "<text x=\"%u\" y=\"%d\" text-anchor=\"middle\">%u</text>"
                "<text x=\"%d\" y=\"%u\" text-anchor=\"end\">%u</text>\n",
                middle, MARGIN - 8, cpu, MARGIN - 8, middle + 4, cpu);
    }
    const unsigned y = MARGIN + cpus * map->cell + 16;
    const unsigned steps = map->scale.most > map->scale.least ? LEGEND_STEPS : 1;
    for (unsigned step = 0; step < steps; step++)
        write_square(map, MARGIN + step * LEGEND_STEP, y, LEGEND_STEP, 20,
                     map->scale.least +
                         (map->scale.most - map->scale.least) * step / (LEGEND_STEPS - 1),
                     report_text(metric, "name"));
    markup(map->out, "<text x=\"%u\" y=\"%u\">%s</text>\n", MARGIN + steps * LEGEND_STEP + 8,
           y + 14, report_text(metric, "name"));
}

bool plot_matrix(const struct series *series, FILE *out)
{
    const json_t *metric = series_charted(series);
    uint64_t highest = 0;
    for (guint i = 0; i < series->points->len; i++) {
        const json_t *point = series->points->pdata[i];
        highest = MAX(highest, MAX(log_get_count(point, "cpu"), log_get_count(point, "parameter")));
    }
    if (highest >= ABI_MAX_CPUS)
        return false;
    const unsigned cpus = (unsigned)highest + 1;
    const struct map map = {bench_scale(series, metric), MIN(SIDE / cpus, LARGEST_CELL), out};
    markup(out, "<svg class=\"plot heat\" viewBox=\"0 0 760 %u\" role=\"img\" aria-label=\"%s\">\n",
           MARGIN + cpus * map.cell + LEGEND_HEIGHT, series->name);
    write_frame(&map, cpus, metric);
    for (guint i = 0; i < series->points->len; i++) {
        const json_t *value = series_value(series->points->pdata[i], metric);
        if (value)
            write_pair(&map, series->points->pdata[i], value);
    }
    fputs("</svg>\n", out);
    return true;
}
