/* The order of samples. Expected values are from docs/log-format.md and RFC 4648. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/base64.h"
#include "lib/log/order.h"

static void base64_has_the_standards_examples(void **state)
{
    (void)state;
    const char *const texts[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t size = 0; size < COUNT(texts); size++) {
        char *text = base64_encode((const uint8_t *)"foobar", size);
        assert_string_equal(text, texts[size]);
        free(text);
    }
}

static void it_is_coded_as_in_the_example(void **state)
{
    (void)state;
    char *text = log_order((const uint16_t[]){1, 0, 1, 1}, 4, (const uint64_t[]){1, 3}, 2);
    assert_string_equal(text, "JfY=");
    free(text);
}

/* Returns the length of its text. */
static size_t there_and_back(const uint16_t *order, size_t count, size_t sites)
{
    uint64_t *samples = xcalloc(sites, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[order[i]]++;
    char *text = log_order(order, count, samples, sites);
    uint16_t *back = log_get_order(text, count, samples, sites);
    assert_non_null(back);
    assert_memory_equal(back, order, count * sizeof *order);
    const size_t length = strlen(text);
    free(back);
    free(text);
    free(samples);
    return length;
}

static void it_comes_back_in_about_its_entropy(void **state)
{
    (void)state;
    static uint16_t order[LOG_RECORD_SAMPLES];
    for (unsigned bits = 0; bits <= 15; bits++) {
        for (size_t i = 0; i < COUNT(order); i++)
            order[i] = (uint16_t)(i * 40503 % (1u << bits)); /* odd, so the sites share evenly */
        const size_t digits = COUNT(order) * bits / 6;
        assert_in_range(there_and_back(order, COUNT(order), 1u << bits), digits,
                        digits * 101 / 100 + 8);
    }
}

static void so_does_any_count_with_rare_sites(void **state)
{
    (void)state;
    static uint16_t order[LOG_RECORD_SAMPLES];
    for (size_t i = 0; i < COUNT(order); i++)
        order[i] = (uint16_t)__builtin_ctzll(i + 1);
    for (size_t count = 1; count <= COUNT(order); count += 1 + count / 16)
        there_and_back(order, count, (size_t)(64 - __builtin_clzll(count)));
}

static void what_is_malformed_is_refused(void **state)
{
    (void)state;
    const struct {
        const char *text;
        size_t count;
        uint64_t samples[2];
    } cases[] = {
        {"", 4, {1, 3}},
        {"JQ==", 4, {1, 3}}, /* cut */
        {"JfYA", 4, {1, 3}}, /* a byte too many */
        {"Jfc=", 4, {1, 3}}, /* it ends in another state */
        {"JfY=", 5, {1, 3}},
        {"JfY=", 3, {1, 3}},
        {"JfY=", 4, {5, UINT64_MAX}},
        {"", 0, {0, 0}},
        {"gAEA", LOG_RECORD_SAMPLES + 1, {LOG_RECORD_SAMPLES + 1, 0}},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_null(log_get_order(cases[i].text, cases[i].count, cases[i].samples, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(base64_has_the_standards_examples),
        cmocka_unit_test(it_is_coded_as_in_the_example),
        cmocka_unit_test(it_comes_back_in_about_its_entropy),
        cmocka_unit_test(so_does_any_count_with_rare_sites),
        cmocka_unit_test(what_is_malformed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
