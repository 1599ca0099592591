#include "host/serial/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "host/plan/command.h"

#define BAR_CELLS 24

struct progress progress_begin(const char *label, size_t total_bytes)
{
    return (struct progress){isatty(STDERR_FILENO) ? label : NULL, total_bytes,
                             g_get_monotonic_time()};
}

void progress_show(const struct progress *bar, size_t done_bytes)
{
    if (!bar->label)
        return;
    double share = (double)done_bytes / (double)bar->total;
    double spent_s = (double)(g_get_monotonic_time() - bar->start_us) / G_USEC_PER_SEC;
    g_autofree char *name = g_path_get_basename(bar->label);
    g_autofree char *label = g_strescape(name, NULL);
    g_autofree char *cells = g_strnfill((size_t)(share * BAR_CELLS), '#');
    g_autofree char *total = g_format_size(bar->total);
    fprintf(stderr, ERASE_LINE "%.20s [%-*s] %3.0f%% of %s", label, BAR_CELLS, cells, 100 * share,
            total);
    if (done_bytes)
        fprintf(stderr, ", %.0f s left", spent_s / share - spent_s);
}

void progress_end(const struct progress *bar)
{
    if (bar->label)
        fputs(ERASE_LINE, stderr);
}
