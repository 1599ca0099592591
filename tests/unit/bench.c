/* Sweeps, intervals, passes and levels. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "lib/base/alloc.h"
#include "lib/bench/levels.h"
#include "lib/bench/passes.h"
#include "lib/bench/statistics.h"
#include "lib/bench/sweep.h"

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)

static void check_sweep(const char *text, const int64_t *wanted, size_t count)
{
    struct sweep sweep;
    struct error err;
    assert_true(sweep_parse(text, &sweep, &err));
    assert_int_equal(sweep.count, count);
    assert_memory_equal(sweep.values, wanted, count * sizeof *wanted);
    free(sweep.values);
}

#define CHECK_SWEEP(text, ...)                                                                     \
    check_sweep(text, (const int64_t[]){__VA_ARGS__}, COUNT(((const int64_t[]){__VA_ARGS__})))

static void sweeps_take_each_form(void **state)
{
    (void)state;
    CHECK_SWEEP("5, -1,2k", 5, -1, 2048);
    CHECK_SWEEP("3..30", 3, 6, 12, 24);
    CHECK_SWEEP("1..1000*10", 1, 10, 100, 1000);
    CHECK_SWEEP("-2 .. 4+3", -2, 1, 4);
    CHECK_SWEEP("4..16/4", 4, 5, 6, 7, 8, 10, 12, 14, 16);
    CHECK_SWEEP("1..8/2,8,7", 1, 2, 3, 4, 6, 8, 7);
    CHECK_SWEEP("4611686018427387904..9223372036854775807", INT64_C(1) << 62);
}

static void bad_sweeps_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "no sweep"},
        {"1,", "no sweep"},
        {"1..", "no sweep"},
        {"1.5", "no sweep"},
        {"4KB", "no sweep"},
        {"9999999999999G", "no sweep"},
        {"8..1", "below its start"},
        {"0..8", "never grows"},
        {"1..8*1", "never grows"},
        {"1..8+0", "never grows"},
        {"1..1G+1", "more than 4096"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct sweep sweep;
        struct error err;
        assert_false(sweep_parse(cases[i][0], &sweep, &err));
        assert_non_null(strstr(err.text, cases[i][1]));
        free(sweep.values);
    }
}

/* The ranks are those of the sign test's table at 5%, two-sided. */
static void intervals_have_the_binomial_ranks(void **state)
{
    (void)state;
    static const size_t ranks[][2] = {{1, 1}, {5, 1},  {6, 1},  {8, 1},
                                      {9, 2}, {12, 3}, {21, 6}, {100, 40}};
    for (size_t i = 0; i < COUNT(ranks); i++) {
        const size_t count = ranks[i][0];
        double figures[100];
        for (size_t j = 0; j < count; j++)
            figures[j] = (double)(count - j);
        const struct spread spread = spread_of(figures, count);
        assert_int_equal(spread.min, 1);
        assert_int_equal(spread.median * 2, count + 1);
        assert_int_equal(spread.low, ranks[i][1]);
        assert_int_equal(spread.high, count + 1 - ranks[i][1]);
    }
}

/* Ten runs a pass. Of pass p, the first quiet[p] take 100 + p, and the others twice that. */
static struct digest digest_of(const size_t *quiet, size_t passes)
{
    struct run runs[100];
    for (size_t i = 0; i < 10 * passes; i++) {
        const size_t pass = i / 10;
        const double figure = 100 + (double)pass;
        runs[i] = i % 10 < quiet[pass] ? (struct run){figure, 4, pass}
                                       : (struct run){2 * figure, 2, pass};
    }
    runs[0].width *= 3; /* a fluke */
    return passes_digest(runs, 10 * passes, passes_full_width(runs, 10 * passes));
}

static void only_quiet_runs_count_while_there_are_enough(void **state)
{
    (void)state;
    struct digest digest = digest_of((const size_t[]){10, 0, 5, 4, 6}, 5);
    assert_int_equal(digest.count, 3);
    assert_memory_equal(digest.figures, ((double[]){100, 102, 104}), 3 * sizeof(double));
    assert_int_equal(digest.runs, 21);
    assert_false(digest.shared);
    free(digest.figures);

    digest = digest_of((const size_t[]){10, 0, 0}, 3);
    assert_memory_equal(digest.figures, ((double[]){100, 202, 204}), 3 * sizeof(double));
    assert_true(digest.shared);
    free(digest.figures);

    digest = digest_of((const size_t[]){7}, 1);
    assert_int_equal(digest.count, 7);
    assert_int_equal(digest.min, 100);
    free(digest.figures);
}

/* Caches of 48 KiB, 1.25 MiB and 24 MiB. Past each, the share `kept` of its size still hits. */
static size_t make_ladder(struct level *points, double kept)
{
    static const struct level caches[] = {{48 * KIB, 5}, {1280 * KIB, 16}, {24 * MIB, 70}};
    struct sweep sweep;
    assert_true(sweep_parse("4K..1M/2,1M..2M/4,3M,4M..256M/2", &sweep, &(struct error){""}));
    for (size_t i = 0; i < sweep.count; i++) {
        double cost = 300;
        for (size_t level = COUNT(caches); level--;) {
            const double share = (double)caches[level].size / (double)sweep.values[i];
            const double hits = share >= 1 ? 1 : kept * share * share;
            cost = hits * caches[level].cost + (1 - hits) * cost;
        }
        points[i] = (struct level){sweep.values[i], cost};
    }
    free(sweep.values);
    return sweep.count;
}

static void levels_are_found_through_noise(void **state)
{
    (void)state;
    for (int halves = 0; halves < 2; halves++) {
        struct level points[64] = {0}, levels[LEVELS_MOST];
        const size_t count = make_ladder(points, halves / 2.0);
        points[3].cost *= 3;
        points[12].cost *= 5;
        assert_int_equal(levels_find(points, count, levels), 3);
        assert_int_equal(levels[0].size, 48 * KIB);
        assert_int_equal(levels[1].size, 1280 * KIB);
        assert_int_equal(levels[2].size, 24 * MIB);
        assert_int_equal(levels[0].cost, 5);
        assert_in_range(levels[1].cost, 15, 16);
        assert_int_equal(levels_find(points, 6, levels), 0);
        assert_int_equal(levels_find(points, 0, levels), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweeps_take_each_form),
        cmocka_unit_test(bad_sweeps_are_refused),
        cmocka_unit_test(intervals_have_the_binomial_ranks),
        cmocka_unit_test(only_quiet_runs_count_while_there_are_enough),
        cmocka_unit_test(levels_are_found_through_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
