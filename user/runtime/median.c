#include "user/runtime/median.h"

#include "lib/base/sort.h"

double bmrt_median(double *figures, size_t count)
{
    sort_figures(figures, count);
    return count ? figures[count / 2] : 0;
}
