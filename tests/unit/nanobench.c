/* Event bits are those of IA32_PERFEVTSELx in Intel's SDM; the rest is worked out by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/nanobench/nanobench.h"
#include "lib/nanobench/source.h"
#include "lib/nanobench/x86_64/x86_64.h"

static struct error err;
static struct config config;

static const struct nanobench_arch arch = {
    .name = "test",
    .prelude = "prelude",
    .comment = "#",
    .nop = x86_nop_statement,
    .parse_event = x86_parse_event,
    .parse_register = x86_parse_register,
};

static void assert_error(const char *part)
{
    if (!strstr(err.text, part))
        assert_string_equal(err.text, part);
}

static const void *read_text(void *text, const char *path, size_t *size)
{
    (void)path;
    *size = strlen(text);
    return text;
}

static bool load(const char *option, const char *text)
{
    config_free(&config);
    struct setting setting = {.option = &(struct option_spec){.name = option},
                              .text = (char[]){"f"}};
    struct job job = {.settings = &setting, .setting_count = 1};
    struct event_files files = {.read = read_text, .context = (void *)text};
    return config_load(&config, &job, &arch, &files, &err);
}

static void config_lines_give_their_bits(void **state)
{
    (void)state;
    assert_true(load("config", "\xef\xbb\xbf# a comment\r\n\r\n"
                               " a3.0c.CMSK=0x0C.INV.EDG.AnyT\tTwo words \r\n"
                               "28A.01\n"
                               "CD.01.MSR_3F6H=0x20.CTR=3.TakenAlone LATENCY\n"
                               "0E.01.CMSK=010 OCTAL"));
    assert_int_equal(config.event_count, 4);
    assert_int_equal(config.events[0].select, 0x0ca40ca3);
    assert_string_equal(config.events[0].name, "Two words");
    assert_int_equal(config.events[1].select, 0x20000018a);
    assert_string_equal(config.events[1].name, "28A.01");
    assert_int_equal(config.events[2].extra_register, 0x3f6);
    assert_int_equal(config.events[2].extra_value, 0x20);
    assert_int_equal(config.events[2].slots, EVENT_SLOT(3));
    assert_true(config.events[2].alone);
    assert_int_equal(config.events[3].select, 0x0800010e);
}

static void bad_config_lines_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"C0.00 A\n\nC0.00.FAST B", "f:3: unknown modifier 'FAST'"},
        {"C0 A", "f:1: event C0 needs a dot"},
        {"C0.100 A", "not '100'"},
        {"INST_RETIRED.ANY", "is no event number"},
        {"C0.00.CMSK=256", "CMSK= takes a number up to 0xff"},
        {"C0.00.CMSK", "CMSK= takes a number"},
        {"C0.00.INV=1", "INV takes no value"},
        {"B7.01.MSR_RSP0=1.MSR_RSP1=2", "MSR_RSP1 is a second"},
        {"# nothing\n", "f holds no events"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_false(load("config", cases[i][0]));
        assert_error(cases[i][1]);
    }
}

static void msr_lines_give_their_writes(void **state)
{
    (void)state;
    assert_true(load("msr_config", "msr_0xE01=0x20.msr_700=7 msr_706 BOX 0\nmsr_611"));
    const struct register_line *line = config.registers;
    assert_int_equal(line->number, 0x706);
    assert_string_equal(line->name, "BOX 0");
    assert_int_equal(line->write_count, 2);
    assert_memory_equal(line->writes, ((struct register_write[]){{0xe01, 0x20}, {0x700, 7}}),
                        2 * sizeof *line->writes);
    assert_string_equal(line[1].name, "msr_611");
    assert_false(load("msr_config", "msr_700=1\n"));
    assert_error("f:1: expected an MSR");
}

static void extensions_expand(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a; b\r\nc # d; e", "a\nb\nc\n"},
        {"|2|1 a", ".byte 102,144\n.byte 144\na\n"},
        {"3*|a; |1|2*|b|", ".rept 3\na\n.byte 144\n.endr\n.rept 2\nb\n.endr\n"},
        {"2*|a;|3*|b|", ".rept 2\na\n.endr\n.rept 3\nb\n.endr\n"},
        {"top: |1; fs: a", "top:\n.byte 144\nfs: a\n"},
        {"mov eax, 1|2", "mov eax, 1|2\n"},
        {".ascii \"a;#\\\"|\"; mov al, ';' /* ;\n */",
         ".ascii \"a;#\\\"|\"\nmov al, ';' /* ;  */\n"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct source source;
        assert_true(source_expand(&source, cases[i][0], &arch, &err));
        assert_string_equal(source.text + strlen("prelude\n"), cases[i][1]);
        source_free(&source);
    }
}

static void bad_extensions_are_pointed_at(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"nop; |16", "a NOP has 1 to 15 bytes, not 16\n  nop; |16\n       ^^^"},
        {"a\n2*|b", "this repeat has no closing |\n  2*|b\n  ^^^"},
        {"2*|3*|a||", "repeats do not nest\n  2*|3*|a||\n     ^^^"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct source source;
        assert_false(source_expand(&source, cases[i][0], &arch, &err));
        assert_string_equal(err.text, cases[i][1]);
        source_free(&source);
    }
}

/* Sorted, these are 1 2 3 4 5 6 7 9 50 90. */
static void aggregates_are_nanobenchs(void **state)
{
    (void)state;
    static const int64_t readings[] = {90, 3, 1, 7, 5, 50, 2, 9, 4, 6};
    assert_true(nanobench_aggregate(AGGREGATE_AVG, readings, 10) == 34.0 / 6);
    assert_true(nanobench_aggregate(AGGREGATE_AVG, readings, 4) == 101.0 / 4);
    assert_true(nanobench_aggregate(AGGREGATE_MEDIAN, readings, 10) == 6);
    assert_true(nanobench_aggregate(AGGREGATE_MIN, readings, 10) == 1);
    assert_true(nanobench_aggregate(AGGREGATE_MAX, readings, 10) == 90);
}

static void figures_keep_their_sign_and_rows_their_line(void **state)
{
    (void)state;
    json_t *result = json_loads("{\"values\": [{\"name\": \"a\\nb\", \"value\": -0.004},"
                                "{\"name\": \"c\", \"value\": -1.5, \"range\": [-2, 0.125]}]}",
                                0, NULL);
    struct text text;
    nanobench_print(&(struct job){0}, result, text_open(&text));
    assert_string_equal(text_close(&text), "a b: 0.00\nc: -1.50 [-2.00;0.13]\n");
    free(text.bytes);
    json_decref(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(config_lines_give_their_bits),
        cmocka_unit_test(bad_config_lines_are_named),
        cmocka_unit_test(msr_lines_give_their_writes),
        cmocka_unit_test(extensions_expand),
        cmocka_unit_test(bad_extensions_are_pointed_at),
        cmocka_unit_test(aggregates_are_nanobenchs),
        cmocka_unit_test(figures_keep_their_sign_and_rows_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
