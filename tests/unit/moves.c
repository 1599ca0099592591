/* Differences give the file back exactly, or nothing. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lib/serial/moves.h"

#define BYTES 20000

static uint8_t base[BYTES], file[BYTES];

static int fill_base(void **state)
{
    (void)state;
    for (size_t i = 0; i < BYTES; i++)
        base[i] = (uint8_t)lrand48();
    return 0;
}

/* Returns the size of the difference. */
static size_t round_trip(size_t size, size_t base_size)
{
    size_t coded_size = size;
    uint8_t *coded = moves_take_out(file, &coded_size, base_size ? base : NULL, base_size);
    size_t got_size = coded_size;
    uint8_t *got = moves_put_back(coded, &got_size, base_size ? base : NULL, base_size);
    assert_non_null(got);
    assert_int_equal(got_size, size);
    assert_memory_equal(got, file, size);
    free(coded);
    free(got);
    return coded_size;
}

/* 48 new bytes come first, and every 100 bytes a 32-bit address is 48 lower. */
static void relink(void)
{
    memset(file, 0x90, 48);
    memcpy(file + 48, base, BYTES - 48);
    for (size_t at = 100; at < BYTES; at += 100) {
        uint32_t address;
        memcpy(&address, file + at, sizeof address);
        address -= 48;
        memcpy(file + at, &address, sizeof address);
    }
}

static void a_moved_address_costs_two_bytes(void **state)
{
    (void)state;
    relink();
    const size_t header = 24, stretch = 12, addresses = 199, last_gap = 1;
    assert_int_equal(round_trip(BYTES, BYTES), header + stretch + 48 + 2 * addresses + last_gap);
}

static void any_edit_comes_back(void **state)
{
    (void)state;
    for (size_t round = 0; round < 60; round++) {
        memcpy(file, base, BYTES);
        for (size_t edit = 0; edit < round; edit++) {
            memmove(file + lrand48() % (BYTES - 600), file + lrand48() % (BYTES - 600),
                    (size_t)lrand48() % 600);
            file[lrand48() % BYTES] = (uint8_t)lrand48();
        }
        round_trip(round % 3 ? BYTES - round : round, round % 5 ? BYTES : round);
    }
}

static void damage_or_another_base_gives_nothing(void **state)
{
    (void)state;
    relink();
    size_t size = BYTES;
    uint8_t *coded = moves_take_out(file, &size, base, BYTES);
    assert_null(moves_put_back(coded, &(size_t){size}, file, BYTES));
    assert_null(moves_put_back(coded, &(size_t){size}, base, 100));
    for (size_t i = 0; i < size; i++) {
        assert_null(moves_put_back(coded, &(size_t){i}, base, BYTES));
        coded[i] ^= 0x80;
        uint8_t *got = moves_put_back(coded, &(size_t){size}, base, BYTES);
        assert_true(!got || !memcmp(got, file, BYTES));
        free(got);
        coded[i] ^= 0x80;
    }
    free(coded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moved_address_costs_two_bytes),
        cmocka_unit_test(any_edit_comes_back),
        cmocka_unit_test(damage_or_another_base_gives_nothing),
    };
    return cmocka_run_group_tests(tests, fill_base, NULL);
}
