/* Folding sentences for a terminal. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* lib/base/error.h has one too */
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/fold.h"
#include "lib/base/text.h"

static void lines_end_between_words(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        unsigned width;
        const char *wanted;
    } cases[] = {
        {"one two three", 0, "> one two three\n"},
        {"one two three", 15, "> one two three\n"},
        {"one two three", 14, "> one two\n  three\n"},
        {"one two three", 9, "> one two\n  three\n"},
        {"one two three", 1, "> one\n  two\n  three\n"},
        {"é é é é", 9, "> é é é é\n"},
        {"it is gone: do this now", 22, "> it is gone:\n  do this now\n"},
        {"a: do this now", 13, "> a: do this\n  now\n"},
        {"run sudo apt install a b", 12, "> run\n  sudo apt install a b\n"},
        {"bad text\n  a long quotation", 8, "> bad\n  text\n  a long quotation\n"},
        {"", 1, "> \n"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct text text;
        fold_write("> ", cases[i].text, 2, cases[i].width, text_open(&text));
        assert_string_equal(text_close(&text), cases[i].wanted);
        free(text.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lines_end_between_words)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
