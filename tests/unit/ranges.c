/* The kernel's allocator, against a model with a flag for each address. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "kernel/memory/ranges.h"

#define ADDRESSES 200

static uint64_t lowest_fit(const bool *model, uint64_t lowest, uint64_t size, uint64_t alignment)
{
    for (uint64_t start = align_up(lowest, alignment); start + size <= ADDRESSES;
         start += alignment) {
        uint64_t run = 0;
        while (run < size && model[start + run])
            run++;
        if (run == size)
            return start;
    }
    return 0;
}

static void ranges_follow_the_model(void **state)
{
    (void)state;
    struct range storage[ADDRESSES / 2];
    struct ranges set = {storage, 0, COUNT(storage)};
    bool model[ADDRESSES] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 5000; step++) {
        const uint64_t size = 1 + random_next(&seed) % 12, action = random_next(&seed) % 3;
        uint64_t start = 1 + random_next(&seed) % (ADDRESSES - size);
        if (action == 0) {
            assert_true(ranges_add(&set, start, start + size));
        } else if (action == 1) {
            assert_true(ranges_remove(&set, start, start + size));
        } else {
            const uint64_t expected = lowest_fit(model, start, size, 4);
            start = ranges_take(&set, start, size, 4);
            assert_int_equal(start, expected);
        }
        for (uint64_t i = 0; start && i < size; i++)
            model[start + i] = action == 0;

        size_t runs = 0;
        for (uint64_t at = 1; at < ADDRESSES; at++) {
            assert_int_equal(ranges_overlap(&set, at, at + 1), model[at]);
            runs += model[at] && !model[at - 1];
        }
        assert_int_equal(set.count, runs);
    }
}

static void a_full_set_refuses_and_stays_whole(void **state)
{
    (void)state;
    struct range storage[1];
    struct ranges set = {storage, 0, COUNT(storage)};
    assert_true(ranges_add(&set, 10, 20));
    assert_false(ranges_add(&set, 30, 40));
    assert_false(ranges_remove(&set, 12, 14));
    assert_int_equal(ranges_take(&set, 0, UINT64_MAX, 1), 0);
    assert_int_equal(ranges_overlap(&set, 0, 100), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_follow_the_model),
        cmocka_unit_test(a_full_set_refuses_and_stays_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
