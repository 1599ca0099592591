/* Expected numbers are those of the Arm ARM, and of Linux's drivers/perf/arm_pmuv3.c. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <string.h>
#include <strings.h>

#include "lib/events/aarch64/aarch64.h"

#define BIT(n)    (UINT64_C(1) << (n))
#define SIX_SLOTS (0x3f | EVENT_SLOT(ABI_SLOT_FIXED))

static struct event_list list;
static struct error err;

/* A part that no table knows. */
static struct abi_cpu core(uint32_t version, uint64_t low_events, uint64_t high_events)
{
    return (struct abi_cpu){.vendor = ABI_VENDOR_ARM,
                            .native_model = 0x412fdef3,
                            .pmu = {.source = ABI_SOURCE_HARDWARE,
                                    .version = version,
                                    .common_events = {low_events, high_events}}};
}

static bool parse(struct abi_cpu cpu, const char *text)
{
    struct event_catalog *catalog = event_catalog_new(&cpu);
    event_list_free(&list);
    bool parsed = events_parse(catalog, text, &list, &err);
    event_catalog_free(catalog);
    return parsed;
}

static int clear(void **state)
{
    (void)state;
    event_list_free(&list);
    return 0;
}

static void the_common_table_is_sound(void **state)
{
    (void)state;
    uint64_t low = 0;
    for (const struct event_detail *event = arm_common_events; event->name; event++) {
        assert_true(strlen(event->description) >= strlen("Core cycles"));
        assert_int_equal(event->code & ~UINT64_C(0x403f), 0);
        low |= event->code < 64 ? BIT(event->code) : 0;
        for (const struct event_detail *other = arm_common_events; other < event; other++) {
            assert_true(strcasecmp(event->name, other->name) != 0);
            assert_int_not_equal(event->code, other->code);
        }
        assert_true(parse(core(6, 0, 0), event->name));
        assert_int_equal(list.events[0].select, event->code);
    }
    assert_int_equal(low, UINT64_MAX);
}

static void check_generic(void *context, const struct event_entry *entry)
{
    if (strcmp(entry->table, "generic") != 0 || entry->unsupported || !entry->modifiers)
        return;
    assert_in_range(entry->select, 1, 0x3f);
    assert_true(*entry->description);
    ++*(size_t *)context;
}

static void generic_names_are_common_events(void **state)
{
    (void)state;
    struct abi_cpu cpu = core(6, 0, 0);
    struct event_catalog *catalog = event_catalog_new(&cpu);
    size_t count = 0;
    event_catalog_each(catalog, check_generic, &count);
    event_catalog_free(catalog);
    assert_int_equal(count, 19);
}

static void pmceid_decides(void **state)
{
    (void)state;
    assert_true(parse(core(4, BIT(0x08) | BIT(0x0c), BIT(5)),
                      "instructions,branches,STALL_BACKEND_MEM,r40,cycles,cache-misses,r4004"));
    for (size_t i = 0; i < list.count; i++)
        assert_int_equal(list.events[i].unsupported != NULL, i >= 5);
    assert_int_equal(list.events[1].select, 0x0c);
    assert_true(parse(core(4, BIT(0x0c) | BIT(0x21), 0), "branches"));
    assert_int_equal(list.events[0].select, 0x21);
    assert_true(parse(core(1, BIT(0x08), 0), "r400"));
    assert_non_null(strstr(list.events[0].unsupported, "end at 0x3ff"));
}

static void modifiers_and_terms_are_arms(void **state)
{
    (void)state;
    assert_true(parse(core(6, 0, 0), "cycles:u,inst_spec:hv,r8:k=1:u=0:hv=1,"
                                     "armv8_pmuv3_0/event=0x1b,long,period=500/k"));
    assert_int_equal(list.events[0].flags, ABI_COUNT_USER);
    assert_int_equal(list.events[1].flags, ABI_COUNT_HYPERVISOR);
    assert_int_equal(list.events[2].flags, ABI_COUNT_KERNEL | ABI_COUNT_HYPERVISOR);
    assert_int_equal(list.events[3].select, 0x1b);
    assert_int_equal(list.events[3].period, 500);
    static const char *const wrong[] = {"r10000", "cpu/event=8,umask=1/", "cycles:c=1"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(parse(core(6, 0, 0), wrong[i]));
    assert_true(parse(core(6, 0, 0), "cpu_core/event=8/,inst_spec:e"));
    assert_non_null(strstr(list.events[0].unsupported, "no cpu_core core"));
    assert_true(list.events[1].alone);
}

static void cycles_take_their_own_counter(void **state)
{
    (void)state;
    struct event_schedule schedule;
    assert_true(parse(core(6, 0, 0), "{r1,r2,r3,cycles,r4,r5,r6}"));
    assert_true(events_schedule(&list, SIX_SLOTS, &schedule, &err));
    assert_int_equal(schedule.rounds[0].counters[3].slot, ABI_SLOT_FIXED);
    event_schedule_free(&schedule);
}

static void midr_chooses_the_table(void **state)
{
    (void)state;
    struct abi_cpu cpu = core(4, 0, 0);
    assert_null(arm_pmu_name(&cpu));
    cpu.native_model = 0x413fd0c1; /* Neoverse N1 r3p1 */
    assert_string_equal(arm_pmu_name(&cpu), "arm_n1");
    cpu.native_model = 0x513fd0c1; /* another maker's part of that number */
    assert_null(arm_pmu_name(&cpu));
    cpu.native_model = 0x4137d0c1; /* another architecture */
    assert_null(arm_pmu_name(&cpu));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_common_table_is_sound),
        cmocka_unit_test(generic_names_are_common_events),
        cmocka_unit_test(pmceid_decides),
        cmocka_unit_test(modifiers_and_terms_are_arms),
        cmocka_unit_test(cycles_take_their_own_counter),
        cmocka_unit_test(midr_chooses_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, clear);
}
