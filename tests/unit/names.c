/* Shortening the names of C++, Rust and files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "host/symbols/shorten.h"

#define SORT "void std::sort<std::pair<int, int>*>(std::pair<int, int>*, bool (*)(int)) (inlined)"
#define NEXT "<core::iter::Map<I, F> as core::iter::Iterator>::next"

static void the_least_telling_parts_go_first(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int width;
        const char *wanted;
    } cases[] = {
        {SORT, 100, SORT},
        {SORT, 75, "void std::sort<std::pair<…>*>(std::pair<…>*, bool (…)(…)) (inlined)"},
        {SORT, 40, "void std::sort<…>(…) (inlined)"},
        {SORT, 20, "std::sort (inlined)"},
        {SORT, 18, "…::sort (inlined)"},
        {"bool std::operator< <char>(char const&, char const&)", 30, "bool std::operator< <…>(…)"},
        {"Matrix<double>::operator()(long, long) const", 20, "Matrix::operator()"},
        {"(anonymous namespace)::Parser::operator>>(int)", 35, "{anon}::Parser::operator>>(int)"},
        {"Pool<Block<4096> >::operator new(unsigned long)", 20, "Pool::operator new"},
        {NEXT, 50, "<Map<I, F> as Iterator>::next"},
        {NEXT, 24, "<Map as Iterator>::next"},
        {"alloc::search::<impl Node<K, V>>::find", 20, "alloc::search::find"},
        {"/usr/src/python/Objects/dictobject.c:1042", 30, "…/Objects/dictobject.c:1042"},
        {"/usr/src/python/Objects/dictobject.c:1042", 17, "dictobject.c:1042"},
        {"/usr/src/python/Objects/dictobject.c:1042", 12, "dictob…:1042"},
        {"libsqlite3.so.0.8.6", 14, "libsqlite3…"},
        {"Matrix<double>::operator/(double) const", 20, "Matrix::operator/"},
        {"a_long_plain_name_in_c", 11, "a_lon…_in_c"},
        {"漢字の関数の名前", 10, "漢字…名前"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *got = name_shortened(cases[i].name, cases[i].width);
        assert_string_equal(got, cases[i].wanted);
    }
}

static void any_name_fits_any_width(void **state)
{
    (void)state;
    static const char *const parts[] = {"<", ">",  "(", ")", "::", " ",   "operator",
                                        "é", "字", "[", "x", "/",  ".so."};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) name = g_string_new("");
        for (int left = g_rand_int_range(random, 0, 30); left; left--)
            g_string_append(name, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        const int width = g_rand_int_range(random, 1, 40);
        g_autofree char *got = name_shortened(name->str, width);
        assert_true(g_utf8_validate(got, -1, NULL));
        assert_in_range(name_width(got), 0, (unsigned)width);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_telling_parts_go_first),
        cmocka_unit_test(any_name_fits_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
