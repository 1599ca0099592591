/* The encodings are those of ACPI 6, "ACPI Machine Language Specification". */
#include "user/monitor/backends/x86_64/aml.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* On the heap and with no byte to spare, so that the sanitizer sees any overrun. */
static int find(const char *code, size_t size)
{
    uint8_t types[2], *copy = memcpy(malloc(size), code, size);
    const bool found = aml_find_off(copy, size, types);
    free(copy);
    return found ? types[0] * 10 + types[1] : -1;
}

#define FIND(code) find(code, sizeof(code) - 1)

static void reads_each_kind_of_constant(void **state)
{
    (void)state;
    assert_int_equal(FIND("..\x08_S5_\x12\x06\x04\x00\x01\x00\x00"), 1);
    assert_int_equal(FIND("..\x08_S5_\x12\x07\x04\x0a\x07\x00\x00\x00"), 70);
    assert_int_equal(FIND("..\x08\\_S5_\x12\x0a\x02\x0b\x05\x00\x0c\x06\x00\x00\x00"), 56);
    assert_int_equal(FIND("..\x08_S5_\x12\x47\x00\x02\x0a\x05\x0a\x03"), 53);
    assert_int_equal(FIND("..\x08_S5_\x12\x04\x01\x0a\x05\x01"), 55);
}

static void passes_over_what_is_not_the_definition(void **state)
{
    (void)state;
    assert_int_equal(FIND("..\x70_S5_\x12\x06\x02\x01\x01\x08_S5_\x12\x06\x02\x0a\x07\x0a\x07"),
                     77);
    assert_int_equal(FIND("..\x08_S5_\x12\x0a\x02SS5ASS5B"), -1);
    assert_int_equal(FIND("..\x08_S4_\x12\x06\x04\x00\x00\x00\x00"), -1);
}

static void stays_inside_a_cut_table(void **state)
{
    (void)state;
    static const char code[] = "..\x08_S5_\x12\xc9\x00\x00\x00\x02\x0a\x05\x0a\x03";
    for (size_t size = 1; size < 15; size++)
        assert_int_equal(find(code, size), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_kind_of_constant),
        cmocka_unit_test(passes_over_what_is_not_the_definition),
        cmocka_unit_test(stays_inside_a_cut_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
