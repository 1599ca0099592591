#include <math.h>

#include "host/bench/plot.h"
#include "host/bench/tables.h"
#include "host/bench/words.h"
#include "host/report/report.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

#define WIDTH  760
#define HEIGHT 300
#define LEFT   64
#define RIGHT  (WIDTH - 36)
#define TOP    26
#define BOTTOM (HEIGHT - 44)

#define LABEL_GAP      62 /* the least distance between two labels of the parameter */
#define WIDE_PARAMETER 16 /* times the smallest: its axis is logarithmic */

struct dot {
    const json_t *point, *value;
    double parameter;
};

struct plot {
    const struct series *series;
    const json_t *metric;
    GArray *dots; /* by rising parameter */
    struct scale across, up;
    FILE *out;
};

static const struct dot *dot_at(const struct plot *plot, guint index)
{
    return &g_array_index(plot->dots, struct dot, index);
}

static double share_of(struct scale scale, double figure)
{
    figure = CLAMP(figure, scale.least, scale.most);
    if (scale.logarithmic)
        return log(figure / scale.least) / log(scale.most / scale.least);
    return scale.most > scale.least ? (figure - scale.least) / (scale.most - scale.least) : 0;
}

static double x_of(const struct plot *plot, double parameter)
{
    return LEFT + (RIGHT - LEFT) * share_of(plot->across, parameter);
}

static double y_of(const struct plot *plot, double figure)
{
    return BOTTOM - (BOTTOM - TOP) * share_of(plot->up, figure);
}

/* The least of 1, 2 and 5 times a power of ten that is not below `figure`. */
static double round_up(double figure)
{
    const double power = pow(10, floor(log10(figure))), digit = figure / power;
    return power * (digit <= 1.001 ? 1 : digit <= 2.001 ? 2 : digit <= 5.001 ? 5 : 10);
}

static void write_grid_line(const struct plot *plot, double figure)
{
    const double y = y_of(plot, figure);
    fprintf(plot->out,
            "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
            "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n",
            LEFT, y, RIGHT, LEFT - 8, y + 4, figure);
}

/* Widens the scale to round figures, too. */
static void write_grid(struct plot *plot)
{
    struct scale *up = &plot->up;
    if (up->logarithmic) {
        const bool decades = up->most > 1e4 * up->least;
        up->least = round_up(up->least / 2.5);
        up->most = round_up(up->most);
        double figure = up->least;
        while (figure <= up->most * 1.001) {
            write_grid_line(plot, figure);
            figure = decades ? figure * 10 : round_up(figure * 1.5);
        }
        return;
    }
    const double least = fmin(up->least, 0), most = fmax(up->most, 0.01);
    const double step = round_up((most - least) / 5);
    const int first = (int)floor(least / step), last = (int)ceil(most / step);
    *up = (struct scale){first * step, last * step, false};
    for (int line = first; line <= last; line++)
        write_grid_line(plot, line * step);
}

static void write_labels(const struct plot *plot)
{
    double previous = -LABEL_GAP;
    for (guint i = 0; i < plot->dots->len; i++) {
        const double x = x_of(plot, dot_at(plot, i)->parameter);
        if (x - previous < LABEL_GAP)
            continue;
        previous = x;
        markup(plot->out,
               "<path class=\"grid\" d=\"M%.1f %dv5\"/>"
               "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
               x, BOTTOM, x, BOTTOM + 19, words_parameter(dot_at(plot, i)->point).text);
    }
    markup(plot->out,
           "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text><text x=\"8\" "
           "y=\"13\">%s</text>\n",
           (LEFT + RIGHT) / 2, HEIGHT - 6, *plot->series->axis ? plot->series->axis : "parameter",
           words_metric(plot->metric).text);
}

static void write_levels(const struct plot *plot)
{
    for (guint i = 0; i < plot->series->levels->len; i++) {
        const json_t *values = json_object_get(plot->series->levels->pdata[i], "values");
        const double x = x_of(plot, log_get_number(json_array_get(values, 0), "value"));
        fprintf(plot->out,
                "<path class=\"edge\" d=\"M%.1f %dV%d\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"end\">L%u</text>\n",
                x, TOP, BOTTOM, x - 5, TOP + 14, i + 1);
    }
}

static void write_corner(const struct plot *plot, guint index, const char *key)
{
    const struct dot *dot = dot_at(plot, index);
    fprintf(plot->out, "%.1f,%.1f ", x_of(plot, dot->parameter),
            y_of(plot, log_get_number(dot->value, key)));
}

static void write_curve(const struct plot *plot)
{
    const guint count = plot->dots->len;
    fputs("<polygon class=\"interval\" points=\"", plot->out);
    for (guint i = 0; i < 2 * count; i++)
        write_corner(plot, i < count ? i : 2 * count - 1 - i, i < count ? "high" : "low");
    fputs("\"/>\n<polyline class=\"curve\" points=\"", plot->out);
    for (guint i = 0; i < count; i++)
        write_corner(plot, i, "value");
    fputs("\"/>\n", plot->out);
    for (guint i = 0; i < count; i++) {
        const struct dot *dot = dot_at(plot, i);
        const double figure = log_get_number(dot->value, "value");
        markup(plot->out,
               "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s: %s %s</title></circle>\n",
               x_of(plot, dot->parameter), y_of(plot, figure), words_parameter(dot->point).text,
               words_figure(figure).text, words_metric(dot->value).text);
    }
}

static int compare_dots(const void *a, const void *b)
{
    const double one = ((const struct dot *)a)->parameter,
                 other = ((const struct dot *)b)->parameter;
    return (one > other) - (one < other);
}

bool plot_sweep(const struct series *series, FILE *out)
{
    g_autoptr(GArray) dots = g_array_new(FALSE, FALSE, sizeof(struct dot));
    struct plot plot = {series, series_charted(series), dots, .out = out};
    for (guint i = 0; i < series->points->len; i++) {
        const json_t *point = series->points->pdata[i];
        const struct dot dot = {point, series_value(point, plot.metric),
                                log_get_number(point, "parameter")};
        if (dot.value)
            g_array_append_val(dots, dot);
    }
    if (dots->len < 2)
        return false;
    g_array_sort(dots, compare_dots);
    const double first = dot_at(&plot, 0)->parameter,
                 last = dot_at(&plot, dots->len - 1)->parameter;
    plot.across = (struct scale){first, last, first > 0 && last >= WIDE_PARAMETER * first};
    plot.up = bench_scale(series, plot.metric);

    markup(out, "<svg class=\"plot\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
           WIDTH, HEIGHT, series->name);
    write_grid(&plot);
    write_labels(&plot);
    write_levels(&plot);
    write_curve(&plot);
    fputs("</svg>\n", out);
    return true;
}
