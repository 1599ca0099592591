/* One figure from the readings of many runs. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/sort.h"
#include "lib/commands/nanobench.h"
#include "lib/nanobench/nanobench.h"

enum aggregate nanobench_aggregate_of(const struct job *job)
{
    static const struct option_spec *const options[] = {
        [AGGREGATE_AVG] = &nanobench_options.avg,
        [AGGREGATE_MEDIAN] = &nanobench_options.median,
        [AGGREGATE_MIN] = &nanobench_options.min,
        [AGGREGATE_MAX] = &nanobench_options.max,
    };
    for (size_t i = job->setting_count; i--;)
        for (size_t how = 0; how < COUNT(options); how++)
            if (job->settings[i].option == options[how])
                return (enum aggregate)how;
    return AGGREGATE_AVG;
}

double nanobench_aggregate(enum aggregate how, const int64_t *readings, size_t count)
{
    int64_t *sorted = memcpy(xcalloc(count, sizeof *sorted), readings, count * sizeof *sorted);
    sort_counts(sorted, count);

    size_t first = how == AGGREGATE_AVG      ? count / 5
                   : how == AGGREGATE_MEDIAN ? count / 2
                   : how == AGGREGATE_MAX    ? count - 1
                                             : 0;
    size_t kept = how == AGGREGATE_AVG ? count - 2 * first : 1;
    double sum = 0;
    for (size_t i = first; i < first + kept; i++)
        sum += (double)sorted[i];
    free(sorted);
    return sum / (double)kept;
}
