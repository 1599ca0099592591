/*
 * Top-down, energy, precise samples and branch records, for CPUs that the emulator lacks too.
 * Formulas, counters and layouts are those of Linux's arch/x86/events and its pmu-events.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <linux/perf_event.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/precise.h"
#include "lib/events/rapl.h"
#include "lib/events/topdown.h"
#include "lib/log/log.h"
#include "lib/stat/stat.h"

#define BIT(n)   (UINT64_C(1) << (n))
#define FIXED(n) BIT(ABI_SLOT_FIXED + (n))
#define KERNEL   UINT64_C(0xffffffff80001000)

static struct abi_cpu intel(uint32_t model, uint32_t core_type, unsigned counters, unsigned metrics)
{
    return (struct abi_cpu){
        .vendor = "GenuineIntel",
        .family = 6,
        .model = model,
        .core_type = core_type,
        .pmu = {.source = ABI_SOURCE_HARDWARE,
                .slots = (BIT(counters) - 1) | (metrics ? UINT64_C(0xf) : 7) << ABI_SLOT_FIXED |
                         (BIT(metrics) - 1) << ABI_SLOT_METRIC},
    };
}

static struct abi_cpu amd(uint32_t family, uint32_t model)
{
    return (struct abi_cpu){.vendor = "AuthenticAMD",
                            .family = family,
                            .model = model,
                            .pmu = {.source = ABI_SOURCE_HARDWARE, .slots = 0x3f}};
}

static struct abi_cpu arm(uint32_t part, uint32_t revision, uint64_t events)
{
    return (struct abi_cpu){.vendor = ABI_VENDOR_ARM,
                            .stepping = revision,
                            .native_model = 0x410f0000 | part << 4 | revision,
                            .pmu = {.source = ABI_SOURCE_HARDWARE,
                                    .slots = 0x3f | FIXED(0),
                                    .common_events = {events}}};
}

#define HASWELL     intel(0x3c, 0, 4, 0)
#define SKYLAKE     intel(0x5e, 0, 4, 0)
#define ICE_LAKE    intel(0x6a, 0, 8, 4)
#define GOLDEN_COVE intel(0x8f, 0, 8, 8)
#define LION_COVE   intel(0xc6, EVENT_PERFORMANCE_CORE, 10, 8)
#define GRACEMONT   intel(0x97, EVENT_EFFICIENT_CORE, 6, 0)

static struct event_list parse(const struct abi_cpu *cpu, const char *text)
{
    struct event_catalog *catalog = event_catalog_new(cpu);
    struct event_list list = {0};
    struct error err = {""};
    if (!events_parse(catalog, text, &list, &err))
        assert_string_equal(err.text, "");
    event_catalog_free(catalog);
    return list;
}

struct count {
    uint64_t select;
    json_int_t value;
};

/* The recipe uses just these events, in one round, and makes these shares of them. */
static void check_shares(struct abi_cpu cpu, bool by_kernel, const struct count *counts,
                         size_t count, const char *wanted)
{
    struct topdown topdown;
    struct error err;
    assert_true(topdown_find(&topdown, &cpu, 0, by_kernel, &err));
    struct event_list list = parse(&cpu, topdown.events);
    struct event_schedule schedule;
    assert_true(events_schedule(&list, cpu.pmu.slots, &schedule, &err));
    assert_int_equal(schedule.count, 1);
    assert_int_equal(schedule.rounds[0].count, count);

    json_t *values = json_array();
    for (size_t i = 0, n; i < list.count; i++) {
        for (n = 0; counts[n].select != list.events[i].select;)
            assert_true(++n < count);
        json_array_append_new(
            values, json_pack("{sssI}", "name", list.events[i].name, "value", counts[n].value));
    }
    char got[128] = "";
    for (size_t i = 0; i < topdown.count; i++) {
        assert_true(stat_add_metric(values, topdown.shares[i], &err));
        snprintf(got + strlen(got), sizeof got - strlen(got), "%s%g", i ? " " : "",
                 log_get_number(json_array_get(values, count + i), "value"));
    }
    assert_string_equal(got, wanted);
    json_decref(values);
    event_schedule_free(&schedule);
    event_list_free(&list);
    topdown_free(&topdown);
}

#define SHARES(cpu, by_kernel, wanted, ...)                                                        \
    check_shares(cpu, by_kernel, (const struct count[]){__VA_ARGS__},                              \
                 COUNT(((const struct count[]){__VA_ARGS__})), wanted)

/* Shares are in the order: retiring, bad speculation, front end, back end. */
static void topdown_of_each_intel_core(void **state)
{
    (void)state;
    SHARES(HASWELL, true, "40 10 20 30", {0x3c, 100}, {0x2c2, 160}, {0x19c, 80}, {0x10e, 180},
           {0x100030d, 5});
    SHARES(SKYLAKE, true, "40 10 20 30", {0x3c, 100}, {0x2c2, 160}, {0x19c, 80}, {0x10e, 180},
           {0x10d, 5});
    SHARES(ICE_LAKE, true, "40 10 20 30", {0x400, 500}, {0x8000, 200}, {0x8100, 50}, {0x8200, 100},
           {0x8300, 150});
    SHARES(GOLDEN_COVE, true, "40 10 20 30 4 36 8 2 15 5 24 6", {0x400, 500}, {0x8000, 200},
           {0x8100, 50}, {0x8200, 100}, {0x8300, 150}, {0x8400, 20}, {0x8500, 40}, {0x8600, 75},
           {0x8700, 120});
    SHARES(GOLDEN_COVE, false, "40 10 20 30", {0x1a4, 600}, {0x2c2, 240}, {0x19c, 120},
           {0x2a4, 180});
    SHARES(intel(0x5c, 0, 4, 0), true, "40 10 20 30", {0x3c, 100}, {0xc2, 120}, {0x9c, 60},
           {0x0e, 140}, {0x2ca, 10});
    SHARES(intel(0x96, 0, 4, 0), true, "40 10 20 30", {0x3c, 100}, {0xc2, 160}, {0x71, 80},
           {0x74, 120});
    SHARES(GRACEMONT, true, "40 10 20 30", {0x3c, 100}, {0xc2, 200}, {0x71, 100}, {0x74, 150});
    SHARES(intel(0xaa, EVENT_EFFICIENT_CORE, 8, 0), true, "40 10 20 30", {0x3c, 100}, {0x72, 240},
           {0x71, 120}, {0x74, 180});
    SHARES(intel(0xc6, EVENT_EFFICIENT_CORE, 8, 0), true, "40 10 20 30", {0x3c, 100}, {0x2c2, 320},
           {0x19c, 160}, {0x2a4, 240});
}

static void topdown_of_amd_and_arm(void **state)
{
    (void)state;
    SHARES(amd(0x19, 0x11), true, "40 10 20 30", {0x76, 100}, {0xc1, 240}, {0x7aa, 300},
           {0x1000001a0, 120}, {0x100001ea0, 180});
    SHARES(amd(0x1a, 0x02), true, "40 10 20 30", {0x76, 100}, {0xc1, 320}, {0x7aa, 400},
           {0x1000001a0, 160}, {0x100001ea0, 240});
    SHARES(arm(0xd40, 1, UINT64_MAX), true, "40 14 16 30", {0x11, 100}, {0x3a, 80}, {0x3b, 100},
           {0x3d, 240}, {0x3e, 160}, {0x3f, 400}, {0x10, 1});
    SHARES(arm(0xd49, 3, UINT64_MAX), true, "40 14 19 27", {0x11, 100}, {0x3a, 80}, {0x3b, 100},
           {0x3d, 150}, {0x3e, 100}, {0x3f, 250}, {0x10, 1});
    SHARES(arm(0xd49, 0, UINT64_MAX), true, "40 14 19 27", {0x11, 100}, {0x3a, 80}, {0x3b, 100},
           {0x3d, 150}, {0x3e, 200}, {0x3f, 350}, {0x10, 1});
    SHARES(arm(0xd81, 0, UINT64_MAX), true, "40 10 20 30", {0x3a, 200}, {0x3b, 250}, {0x3d, 150},
           {0x3e, 100}, {0x3f, 250});
}

static void topdown_is_refused_with_a_reason(void **state)
{
    (void)state;
    const struct abi_cpu lacking[] = {intel(0x1a, 0, 4, 0), amd(0x17, 0x31), arm(0xd0c, 0, 0xffff)};
    struct topdown topdown;
    struct error err;
    for (size_t i = 0; i < COUNT(lacking); i++) {
        assert_false(topdown_find(&topdown, &lacking[i], 0, true, &err));
        assert_non_null(strstr(err.text, "has no top-down events"));
    }
    const struct abi_cpu ice_lake = ICE_LAKE;
    assert_false(topdown_find(&topdown, &ice_lake, 2, true, &err));
    assert_non_null(strstr(err.text, "Golden Cove"));
}

static double joules(struct abi_cpu cpu, const char *name, uint32_t msr)
{
    struct rapl_counter counter;
    struct error err;
    if (!rapl_find(&cpu, name, &counter, &err))
        return 0;
    assert_int_equal(counter.msr, msr);
    return rapl_joules(&counter, 0xa0e03);
}

static void energy_units(void **state)
{
    (void)state;
    assert_true(joules(SKYLAKE, "power/energy-ram/", 0x619) == 1.0 / 16384);
    assert_true(joules(ICE_LAKE, "power/energy-ram/", 0x619) == 1.0 / 65536);
    assert_true(joules(ICE_LAKE, "power/energy-pkg/", 0x611) == 1.0 / 16384);
    assert_true(joules(GOLDEN_COVE, "power/energy-ram/", 0x619) == 1.0 / 16384);
    assert_true(joules(GOLDEN_COVE, "power/energy-psys/", 0x64d) == 1);
    assert_true(joules(amd(0x17, 1), "power/energy-pkg/", 0xc001029b) == 1.0 / 16384);
    assert_true(joules(amd(0x17, 1), "power/energy-ram/", 0) == 0);
    assert_true(joules(amd(0x15, 1), "power/energy-pkg/", 0) == 0);
    assert_true(joules(intel(0x37, 0, 2, 0), "power/energy-pkg/", 0) == 0);
    assert_true(joules(SKYLAKE, "power/energy-sun/", 0) == 0);
}

/* No slots: it is refused. */
static void check_precise(struct abi_cpu cpu, const char *name, unsigned level, uint64_t select,
                          uint64_t slots)
{
    struct event_list list = parse(&cpu, name);
    struct error err;
    assert_int_equal(event_make_precise(&cpu, list.events, level, &err), slots != 0);
    assert_int_equal(!!(list.events->flags & ABI_COUNT_PRECISE), slots != 0);
    if (slots) {
        assert_int_equal(list.events->select, select);
        assert_int_equal(list.events->slots & cpu.pmu.slots, slots);
    }
    event_list_free(&list);
}

static void precise_events_and_their_counters(void **state)
{
    (void)state;
    check_precise(HASWELL, "cycles", 2, 0x108001c2, 0xf);
    check_precise(intel(0x3d, 0, 4, 0), "instructions", 2, 0xc0, 0xf);
    check_precise(intel(0x3d, 0, 4, 0), "cycles", 3, 0, 0);
    check_precise(SKYLAKE, "cycles", 2, 0x108000c0, 0xf);
    check_precise(SKYLAKE, "cycles", 3, 0x108001c0, 0x2);
    check_precise(SKYLAKE, "instructions", 1, 0x01c0, 0x2);
    check_precise(SKYLAKE, "branch-misses", 1, 0x04c5, 0xf);
    check_precise(SKYLAKE, "cache-misses", 1, 0, 0);
    check_precise(SKYLAKE, "cpu/event=0xd1,umask=8,cmask=2/", 1, 0, 0);
    check_precise(ICE_LAKE, "cycles", 2, 0x3c, 0xff | FIXED(1));
    check_precise(ICE_LAKE, "instructions", 3, 0xc0, FIXED(0));
    check_precise(GOLDEN_COVE, "instructions", 2, 0xc0, 0xfe | FIXED(0));
    check_precise(GOLDEN_COVE, "cycles", 3, 0x3c, 0x1);
    check_precise(GOLDEN_COVE, "mem-loads", 2, 0x01cd, 0xfe);
    check_precise(GOLDEN_COVE, "mem-loads", 3, 0, 0);
    check_precise(GRACEMONT, "mem-loads", 2, 0x05d0, 0x3);
    check_precise(intel(0x3a, 0, 4, 0), "cycles", 1, 0, 0);
    check_precise(amd(0x17, 0x31), "cycles", 3, 0x76, 0x3f);
    check_precise(amd(0x17, 0x31), "instructions", 1, 0, 0);
    check_precise(amd(0x15, 2), "cycles", 1, 0, 0);
    check_precise(arm(0xd0c, 0, 0), "cycles", 1, 0, 0);
}

/* The one branch that is left of a raw one, or zeros. */
static struct branch branch_of(uint16_t format, uint32_t flags, struct abi_branch entry)
{
    const struct abi_cpu cpu = SKYLAKE;
    const struct abi_detail raw = {.branch_format = format, .branch_count = 1, .branches = {entry}};
    struct sample_detail detail;
    detail_decode(&cpu, &(struct abi_counter){.flags = flags}, &raw, &detail);
    return detail.branch_count ? detail.branches[0] : (struct branch){0};
}

static void each_format_of_branch(void **state)
{
    (void)state;
    const uint64_t missed = BRANCH_MISPREDICTED, seven = 7 << BRANCH_CYCLES_SHIFT;
    const struct {
        uint16_t format;
        struct abi_branch raw;
        struct branch wanted;
    } cases[] = {
        {ABI_BRANCHES_FLAGS, {BIT(63) | BIT(62) | 16, 32, 0}, {16, 32, missed}},
        {ABI_BRANCHES_FLAGS, {KERNEL & (BIT(61) - 1), 32, 0}, {KERNEL, 32, BRANCH_PREDICTED}},
        {ABI_BRANCHES_INFO, {16, 32, BIT(63) | 7}, {16, 32, missed | seven}},
        {ABI_BRANCHES_INFO, {0, 32, 7}, {0}},
        {ABI_BRANCHES_TIME, {BIT(63) | 16, UINT64_C(7) << 48 | 32, 0}, {16, 32, missed | seven}},
        {ABI_BRANCHES_ARCHITECTURAL, {16, 32, BIT(63) | 7}, {16, 32, missed}},
        {ABI_BRANCHES_ARCHITECTURAL, {16, 32, BIT(63) | BIT(60) | 7}, {16, 32, missed | seven}},
        {ABI_BRANCHES_AMD, {BIT(63) | 16, KERNEL & ~BIT(61), 0}, {16, KERNEL, missed}},
        {ABI_BRANCHES_AMD, {16, BIT(62) | 32, 0}, {0}},           /* on a wrong path */
        {ABI_BRANCHES_AMD, {16, BIT(63) | BIT(61) | 32, 0}, {0}}, /* erratum 1452 */
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct branch got = branch_of(cases[i].format, ABI_COUNT_DETAILS, cases[i].raw);
        assert_memory_equal(&got, &cases[i].wanted, sizeof got);
    }
    const struct abi_branch back_to_task = {KERNEL, 32, 0};
    assert_int_equal(branch_of(ABI_BRANCHES_INFO, ABI_COUNT_USER_BRANCHES, back_to_task).to, 0);
}

static void check_data(struct abi_cpu cpu, uint64_t select, struct abi_detail raw, uint64_t address,
                       uint64_t latency, unsigned level)
{
    const struct abi_counter counter = {.select = select,
                                        .extra_register = select == 0x01cd ? 0x3f6 : 0};
    struct sample_detail detail;
    detail_decode(&cpu, &counter, &raw, &detail);
    assert_int_equal(detail.address, address);
    assert_int_equal(detail.latency, latency);
    assert_int_equal((union perf_mem_data_src){detail.source}.mem_lvl, level);
}

#define PEBS(...) ((struct abi_detail){ABI_DATA_PEBS, .data = {__VA_ARGS__}})
#define IBS(...)  ((struct abi_detail){ABI_DATA_IBS, .data = {__VA_ARGS__}})
#define HIT(name) (PERF_MEM_LVL_HIT | PERF_MEM_LVL_##name)

static void data_of_pebs_and_ibs(void **state)
{
    (void)state;
    const uint64_t load = BIT(17) | 1, far_load = load | BIT(7) | BIT(20) | UINT64_C(90) << 32;
    check_data(HASWELL, 0x01cd, PEBS(64, 0x1c, 200), 64, 200, HIT(LOC_RAM));
    check_data(SKYLAKE, 0x01cd, PEBS(64, 0x0c, 200), 64, 200, HIT(REM_CCE1));
    check_data(SKYLAKE, 0x81d0, PEBS(64, 3, 9), 64, 0, PERF_MEM_LVL_NA);
    check_data(SKYLAKE, 0x82d0, PEBS(64, 1, 9), 64, 0, HIT(L1));
    check_data(GOLDEN_COVE, 0x01cd, PEBS(64, 3, UINT64_C(14) << 32 | 20), 64, 14, PERF_MEM_LVL_NA);
    check_data(LION_COVE, 0x01cd, PEBS(64, 5, UINT64_C(14) << 32 | 20), 64, 14, HIT(L2));
    check_data(amd(0x17, 0x31), 0x76, IBS(0, 0, 64), 0, 0, PERF_MEM_LVL_NA);
    check_data(amd(0x17, 0x31), 0x76, IBS(0, load, 64), 64, 0, HIT(L1));
    check_data(amd(0x17, 0x31), 0x76, IBS(2, far_load, 64), 64, 90, HIT(L3));
    check_data(amd(0x19, 0x11), 0x76, IBS(2, far_load, 64), 64, 90, HIT(REM_CCE1));
    check_data(amd(0x19, 0x11), 0x76, IBS(0x13, far_load, 64), 64, 90, HIT(REM_RAM1));
    check_data(amd(0x19, 0x01), 0x76, IBS(3, far_load | BIT(16), 64), 64, 90, HIT(LFB));
}

static void columns_come_back_or_are_refused(void **state)
{
    (void)state;
    const struct sample_detail samples[] = {{8, 9, 10, 2, {{1, 2, 3}, {4, 5, 6}}}, {.source = 1}};
    struct detail_columns details = {.has_data = true, .has_branches = true};
    json_t *columns = json_object();
    for (size_t i = 0; i < COUNT(samples); i++)
        detail_columns_add(&details, &samples[i]);
    detail_columns_write(&details, columns);

    assert_true(detail_columns_read(&details, columns, COUNT(samples)));
    for (size_t i = 0; i < COUNT(samples); i++) {
        struct sample_detail got = {0};
        detail_columns_next(&details, &got);
        assert_memory_equal(&got, &samples[i], sizeof got);
    }
    detail_columns_clear(&details);

    assert_false(detail_columns_read(&details, columns, 3));
    json_object_set_new(columns, "branches", log_column((const uint64_t[]){UINT64_MAX, 3}, 2));
    assert_false(detail_columns_read(&details, columns, 2));
    json_object_set_new(columns, "branches", log_column((const uint64_t[]){2, 0}, 2));
    json_object_del(columns, "branch_to");
    assert_false(detail_columns_read(&details, columns, 2));
    json_decref(columns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(topdown_of_each_intel_core),
        cmocka_unit_test(topdown_of_amd_and_arm),
        cmocka_unit_test(topdown_is_refused_with_a_reason),
        cmocka_unit_test(energy_units),
        cmocka_unit_test(precise_events_and_their_counters),
        cmocka_unit_test(each_format_of_branch),
        cmocka_unit_test(data_of_pebs_and_ibs),
        cmocka_unit_test(columns_come_back_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
