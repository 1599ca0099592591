/* Expected encodings are those of Intel's SDM, AMD's manuals and perf-list(1). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <ctype.h>
#include <glob.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/events.h"
#include "lib/stat/check.h"

#define FIXED(n)    EVENT_SLOT(ABI_SLOT_FIXED + (n))
#define THREE_FIXED (FIXED(0) | FIXED(1) | FIXED(2))
#define DATA        "tests/data/events/"

static struct event_catalog *catalog;
static struct event_list list;
static struct event_schedule schedule;
static struct abi_cpu cpu;
static struct error err;

static int clear(void **state)
{
    (void)state;
    event_schedule_free(&schedule);
    event_list_free(&list);
    event_catalog_free(catalog);
    catalog = NULL;
    return 0;
}

static void use(struct abi_cpu chosen)
{
    clear(NULL);
    cpu = chosen;
    catalog = event_catalog_new(&cpu);
}

static struct abi_cpu intel(uint32_t model, uint64_t slots)
{
    return (struct abi_cpu){
        .vendor = "GenuineIntel",
        .family = 6,
        .model = model,
        .pmu = {.source = ABI_SOURCE_HARDWARE, .slots = slots, .version = model > 0x5e ? 5 : 4}};
}

static struct abi_cpu amd(uint32_t family, uint32_t model, uint64_t slots)
{
    return (struct abi_cpu){.vendor = "AuthenticAMD",
                            .family = family,
                            .model = model,
                            .pmu = {.source = ABI_SOURCE_HARDWARE, .slots = slots}};
}

#define SKYLAKE intel(0x5e, 0xf | THREE_FIXED)
#define ZEN2    amd(0x17, 0x31, 0x3f)

static const struct event *parse(const char *text)
{
    event_list_free(&list);
    if (!events_parse(catalog, text, &list, &err))
        print_error("%s\n", err.text);
    assert_true(list.count > 0);
    return list.events;
}

static void assert_has(const char *text, const char *part)
{
    assert_non_null(text);
    if (!strstr(text, part))
        assert_string_equal(text, part);
}

static void assert_select(const char *text, uint64_t select)
{
    const struct event *event = parse(text);
    assert_string_equal(event->unsupported ? event->unsupported : "", "");
    assert_int_equal(event->select, select);
}

static void assert_error(const char *text, const char *part)
{
    assert_false(events_parse(catalog, text, &list, &err));
    assert_has(err.text, part);
}

static size_t rounds(const char *text)
{
    parse(text);
    event_schedule_free(&schedule);
    return events_schedule(&list, cpu.pmu.slots, &schedule, &err) ? schedule.count : SIZE_MAX;
}

static const void *read_file(void *context, const char *path, size_t *size)
{
    static char bytes[4096];
    FILE *in = fopen(path, "r");
    if (!in)
        return NULL;
    (void)context;
    *size = fread(bytes, 1, sizeof bytes, in);
    fclose(in);
    return *size ? bytes : NULL;
}

static void walk(void *context, const char *directory, void (*found)(void *, const char *),
                 void *state)
{
    (void)context;
    char *pattern = xasprintf("%s/*", directory);
    glob_t paths = {0};
    glob(pattern, 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        found(state, paths.gl_pathv[i]);
    globfree(&paths);
    free(pattern);
}

static bool load(const char *path)
{
    return event_catalog_load(catalog, path, &(struct event_files){read_file, walk, NULL}, &err);
}

/* A build of libpfm4 has the tables of its own architecture alone. */
static void need_x86_tables(void)
{
#ifndef __x86_64__
    skip();
#endif
}

static void generic_names_follow_the_vendor(void **state)
{
    (void)state;
    need_x86_tables();
    use(SKYLAKE);
    assert_select("cycles", 0x3c);
    assert_select("Branch-Misses", 0xc5);
    assert_select("cpu_clk_unhalted.thread", 0x3c);
    assert_select("CPU_CLK_UNHALTED.THREAD", 0x3c);
    assert_int_equal(parse("ref-cycles")->slots, FIXED(2));
    assert_int_equal(parse("unhalted_reference_cycles")->slots, FIXED(2));
    assert_has(parse("topdown-fe-bound")->unsupported, "no top-down metrics register");
    assert_select("LLC-store-misses", 0x01b7);
    assert_int_equal(list.events->extra_value, 0x3ffc020002);
    assert_has(parse("cost")->unsupported, "only the emulator");
    use(intel(0xaf, 0xff));
    assert_select("dTLB-load-misses", 0x0e08);
    use(ZEN2);
    assert_select("cycles", 0x76);
    assert_select("cache-misses", 0x0964);
    assert_non_null(parse("ref-cycles")->unsupported);
}

static void terms_and_raw_numbers(void **state)
{
    (void)state;
    use(SKYLAKE);
    assert_select("r1a8", 0x01a8);
    assert_select("r5301a8", 0x01a8);
    assert_select("cpu/event=0xa8,umask=0x1,cmask=10,inv,edge,name='a,b'/u", 0x0a8401a8);
    assert_string_equal(list.events->name, "a,b");
    assert_int_equal(list.events->flags, ABI_COUNT_USER);
    assert_select("cpu/r1a8,cmask=1/", 0x010001a8);
    assert_select("cycles:c=2:i", 0x0280003c);
    assert_int_equal(parse("cpu/event=0xbb,umask=1,offcore_rsp=0x10001/")->extra_register, 0x1a7);
    assert_int_equal(parse("cpu/event=0xcd,umask=1,ldlat=30/")->extra_register, 0x3f6);
    assert_int_equal(parse("cpu/event=0xc6,umask=1,frontend=0x11/")->extra_register, 0x3f7);
    assert_int_equal(parse("cpu/config=0x1cd,config1=30/")->extra_register, 0x3f6);
    assert_int_equal(list.events->extra_value, 30);
    assert_error("cpu/config=0xc0,config1=30/", "extra register");
    assert_error("cpu/event=0x1c7/", "too large");
    use(ZEN2);
    assert_select("cpu/event=0x1c7/", 0x1000000c7);
    assert_select("r1c7", 0x01c7);
    assert_select("r20000038f", 0x20000038f);
    assert_has(parse("cpu/event=1,ldlat=3/")->unsupported, "Intel's alone");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    need_x86_tables();
    use(SKYLAKE);
    static const char *const cases[][2] = {
        {"cycles:pppp", "':ppp'"},
        {"cycles:Z", "unknown name or modifier"},
        {"cpu//", "name no event"},
        {"/event=1/", "must come before"},
        {"cycles/nonsense=1/", "unknown term 'nonsense'"},
        {"software/config=99/", "0 to 11"},
        {"cpu/event=0xc0,name=a/u,cpu/event=0xc0,name=a/k", "another event is named 'a'"},
        {"", "empty"},
        {"cycles,,branches", "empty"},
        {"cycles:", "nothing follows"},
        {"{cycles", "closing '}'"},
        {"{cycles,{branches}}", "inside another"},
        {"{cycles}:Z", "'Z'"},
        {"cpu/event=1", "closing '/'"},
        {"cpu/evnt=1/", "unknown term 'evnt'"},
        {"cpu/event=zz/", "needs a number"},
        {"r10000000000000000", "64 bits"},
        {"cycles:u=0", "no ring"},
        {"hsx::inst_retired", "this CPU's is skl"},
        {"instrctions", "nearest are instructions"},
        {"l2_rqsts.mis", "nearest are L2_RQSTS.MISS"},
        {"inst_retire", "nearest are INST_RETIRED"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_error(cases[i][0], cases[i][1]);
}

/* perf 6.1 takes each of these for instructions in user mode, but for the X of later ones. */
static void every_form_of_perfs_names_one_event(void **state)
{
    (void)state;
    need_x86_tables();
    use(SKYLAKE);
    static const char *const forms[] = {
        "instructions:uW",
        "instructions:Du",
        "instructions:uH",
        "instructions:uGH",
        "instructions:uI",
        "instructions:u:I",
        "instructions:uS",
        "instructions:ub",
        "instructions:ue",
        "instructions:uppp",
        "instructions:uP",
        "instructions:uX",
        "instructions//u",
        "instructions/name=work/u",
        "rc0/period=1000/u",
        "inst_retired.any_p:uI",
        "cpu/cmask=0,instructions/u",
        "cpu/event=instructions/u",
        "cpu/event=0xc0,config2=0,percore=1,metric-id=m/uD",
        "instructions/call-graph=dwarf,stack-size=8192,freq=99,time=0/u",
        "work{instructions}:uS",
        "{instructions:D}:uW",
    };
    for (size_t i = 0; i < COUNT(forms); i++) {
        assert_select(forms[i], 0xc0);
        assert_int_equal(list.events->flags, ABI_COUNT_USER);
    }
    assert_int_equal(parse("{cycles:p}:pp")->precise, 3);
    assert_string_equal(parse("cycles/freq=99/")->idle_term, "freq");
    assert_int_equal(parse("cpu/config1=30,config=0x1cd/")->extra_value, 30);
    assert_string_equal(parse("l1d-read-miss")->canonical, "L1-dcache-load-misses");
    assert_string_equal(parse("Data-TLB-misses-store")->canonical, "dTLB-store-misses");
    assert_string_equal(parse("L2-loads:u")->canonical, "LLC-loads:u");
    assert_select("branch-load-misses", 0xc5);
    assert_true(parse("software/config=3/")->software);
    assert_string_equal(list.events->canonical, "context-switches");
}

static void perfs_letters_yield_to_masks_and_counter_masks(void **state)
{
    (void)state;
    need_x86_tables();
    use(SKYLAKE);
    assert_select("cycles:I", 0x3c);
    assert_select("cycles:i", 0x80003c);
    assert_select("CYCLES:C=1:I:e", 0x0184003c);
    assert_select("uops_issued:any:e:c=1", 0x0104010e);
    assert_false(list.events->alone);
    assert_select("cycles:e", 0x4003c);
    assert_select("r3c:e", 0x4003c);
    assert_true(parse("cycles:ue")->alone);
    assert_select("l2_rqsts.miss:e", 0x3f24);
    use(intel(0x2a, 0xf));
    assert_select("LOAD_HIT_PRE:SW_PF:W", 0x014c);
    use(intel(0x1c, 0x3));
    assert_select("SIMD_UOPS_EXEC:S", 0x00b0);
    assert_has(list.events->canonical, "SIMD_UOPS_EXEC:S:");
}

static void what_this_cpu_lacks_costs_only_its_own_event(void **state)
{
    (void)state;
    need_x86_tables();
    use(SKYLAKE);
    static const char *const cases[][2] = {
        {"uncore_cha/event=0x1,filter_nc=1/", "'uncore_cha' is neither"},
        {"msr/tsc/", "'msr'"},
        {"intel_pt//u", "'intel_pt'"},
        {"armv8_pmuv3_0/event=0x11/", "no armv8_pmuv3_0 core"},
        {"cycles:G", "guests"},
        {"cycles/no-inherit/", "every thread"},
        {"cpu/event=1,config2=1/", "config2"},
        {"mem:0x1000/8:rw", "breakpoint"},
        {"syscalls:sys_enter_*", "tracepoint"},
        {"ext4:ext4_sync_fs", "tracepoint"},
        {"dummy:u", "Linux"},
        {"hsw::inst_retired", "this CPU's is skl"},
        {"retired_sse_avx_flops:any", "other CPUs, such as amd64_"},
        {"L1-dcache-prefetches", "no event of this CPU"},
        {"mem-loads", "PEBS"},
        {"cycles:pp", "precise samples"},
        {"page-faults", "stat counts it"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *text = xasprintf("%s,branches", cases[i][0]);
        assert_int_equal(rounds(text), 1);
        assert_has(list.events[0].unsupported, cases[i][1]);
        assert_int_equal(schedule.rounds[0].count, 1);
        assert_int_equal(schedule.rounds[0].counters[0].select, 0xc4);
        free(text);
    }
}

static void only_the_emulators_models_are_simulated(void **state)
{
    (void)state;
    const struct abi_cpu parts[] = {SKYLAKE, amd(0x19, 0x11, 0x3f)};
    for (size_t i = 0; i < COUNT(parts); i++) {
        struct abi_cpu part = parts[i];
        use(part);
        assert_false(parse("branch-misses")->simulated);
        part.pmu.source = ABI_SOURCE_EMULATED;
        use(part);
        parse("cycles,instructions,branches,ref-cycles,branch-misses,L1-dcache-loads,cost");
        for (size_t j = 0; j < 7; j++) {
            assert_null(list.events[j].unsupported);
            assert_int_equal(list.events[j].simulated, j >= 4);
        }
    }
}

static void a_job_is_checked_with_no_target(void **state)
{
    (void)state;
    need_x86_tables();
    static const char *const cases[][2] = {
        {"stat -e cpu/event=0xc0,nonsense=1/ p", "unknown term 'nonsense'"},
        {"stat -e {cycles,instructions p", "closing '}'"},
        {"stat -e cycles --metric x=cycles/( p", "expected a number"},
        {"stat -e instrctions p", "nearest are instructions"},
        {"record -c 1 p", "too short"},
        {"record -e cycles/period=9/ p", "too short"},
        {"stat -d --metric x=cost/instructions p", ""},
        {"stat -e l2_rqsts.miss:u,retired_sse_avx_flops:any,cpu/event=0x1c7/,skl::inst_retired p",
         ""},
        {"stat --events later.json -e any.name p", ""},
        {"record -e cycles:pp p", ""},
        {"record p", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct job *job = job_parse_line(cases[i][0], &err);
        assert_string_equal(job ? "" : err.text, "");
        err.text[0] = '\0';
        const bool good = job_check_events(job, "x86_64", &err);
        job_free(job);
        assert_has(err.text, cases[i][1]);
        assert_int_equal(good, !*cases[i][1]);
    }
}

static void libpfm_names_in_any_form(void **state)
{
    (void)state;
    need_x86_tables();
    use(SKYLAKE);
    assert_select("l2_rqsts.miss", 0x3f24);
    assert_select("skl::L2_RQSTS:MISS:k", 0x3f24);
    assert_int_equal(list.events->flags, ABI_COUNT_KERNEL);
    assert_select("Uops_Issued.Any:c=1:i.u", 0x0180010e);
    assert_int_equal(list.events->flags, ABI_COUNT_USER);
    char *canonical = xstrdup(list.events->canonical);
    assert_string_equal(parse(canonical)->canonical, canonical);
    free(canonical);
    assert_int_equal(parse("frontend_retired.dsb_miss")->extra_register, 0x3f7);
    use(intel(0x8f, 0xff));
    assert_select("topdown.backend_bound_slots", 0x02a4);
    assert_int_equal(parse("exe.amx_busy")->extra_register, 0);
    use(intel(0xc6, 0xff));
    assert_select("LLC_MISSES", 0x412e);
}

struct tally {
    size_t all, corrected, refused;
};

/* PMU::EVENT or PMU::EVENT:MASK, if libpfm4 takes it, must give the same in lower case with a dot.
 */
static void compare_with_libpfm(const char *pmu, const char *event, const char *mask,
                                struct tally *count)
{
    char *full = xasprintf("%s::%s%s%s", pmu, event, *mask ? ":" : "", mask);
    pfm_pmu_encode_arg_t arg = {.size = sizeof arg};
    if (pfm_get_os_event_encoding(full, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg) == PFM_SUCCESS) {
        char *plain = full + strlen(pmu) + 2;
        for (char *at = plain; *at; at++)
            *at = (char)(*at == ':' ? '.' : tolower(*at));
        const struct event *ours = parse(plain);
        assert_int_equal(ours->flags, ABI_COUNT_USER | ABI_COUNT_KERNEL);
        count->corrected += ours->select != (arg.codes[0] & ~UINT64_C(0x530000)) ||
                            ours->extra_value != (arg.count > 1 ? arg.codes[1] : 0);
        count->refused += ours->unsupported != NULL;
        count->all++;
    }
    free(arg.codes);
    free(full);
}

static void compare_entry(void *count, const struct event_entry *entry)
{
    compare_with_libpfm(entry->table, entry->name, "", count);
    for (size_t i = 0; i < entry->mask_count; i++)
        compare_with_libpfm(entry->table, entry->name, entry->masks[i].name, count);
}

static void all_but_corrected_names_encode_as_libpfm_does(void **state)
{
    need_x86_tables();
    struct tally count = {0};
    assert_null(event_catalog_for_pmu("", &err));
    const char *first = strstr(err.text, " are ") + 5;
    char *names = xstrndup(first, strcspn(first, "(")), *rest;
    for (char *pmu = strtok_r(names, ", ", &rest); pmu; pmu = strtok_r(NULL, ", ", &rest)) {
        clear(state);
        catalog = event_catalog_for_pmu(pmu, &err);
        assert_non_null(catalog);
        event_catalog_each(catalog, compare_entry, &count);
    }
    free(names);
    assert_true(count.all > 14000); /* libpfm4 4.13 has 14,793 */
    assert_in_range(count.corrected, 1, 144);
    assert_in_range(count.refused, 0, 32);
}

/* The right values are those of Intel's lists. */
static void libpfms_mistakes_are_corrected_or_refused(void **state)
{
    (void)state;
    need_x86_tables();
    use(intel(0x7e, 0xf));
    assert_select("MEM_LOAD_MISC_RETIRED.UC", 0x04d4);
    use(intel(0x8f, 0xf));
    assert_select("arith.idiv_active:u", 0x010008b0);
    assert_select("spr::ARITH:INT_DIVIDER_ACTIVE", 0x010008b0);
    assert_select("arith.idiv_active:c=2:e", 0x020408b0);
    use(intel(0x3a, 0xf));
    assert_select("MOVE_ELIMINATION.INT_ELIMINATED", 0x0158);
    assert_select("MOVE_ELIMINATION:INT_NOT_ELIMINATED:c=1:i", 0x01800458);
    assert_select("MOVE_ELIMINATION.SIMD_ELIMINATED", 0x0258);
    use(intel(0x1c, 0x3));
    assert_has(parse("BUS_TRANS_ANY:SELF:ANY")->unsupported, "has BUS_TRANS_ANY.SELF wrong");
    assert_has(parse("UOPS_RETIRED.STALLS")->unsupported, "disagree");
    use(intel(0x3c, 0xf));
    assert_select("L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124);
    assert_select("L2_RQSTS.DEMAND_RFO_HIT", 0xc224);
    use(SKYLAKE);
    assert_select("L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124);
    assert_select("UOPS_RETIRED.TOTAL_CYCLES", 0x108002c2);
    assert_select("UOPS_RETIRED.ALL", 0x01c2);
    use(intel(0x2c, 0xf));
    assert_select("MEM_UNCORE_RETIRED.REMOTE_DRAM", 0x100f);
    use(intel(0x2f, 0xf));
    assert_select("MEM_UNCORE_RETIRED.REMOTE_DRAM", 0x200f);
}

static void family_10h_northbridge_events_are_node_wide(void **state)
{
    (void)state;
    need_x86_tables();
    use(amd(0x10, 8, 0xf));
    assert_select("l3_cache_misses:any_read", 0x40000f7e1);
    assert_true(list.events->node_wide);
    assert_true(parse("hypertransport_link2:all")->node_wide);
    assert_false(parse("data_cache_refills")->node_wide);
}

static void without_a_pmu_only_the_clock_counts(void **state)
{
    (void)state;
    use((struct abi_cpu){.vendor = "AuthenticAMD", .pmu.why_not = "it reads 0"});
    assert_int_equal(rounds("cycles,task-clock"), 1);
    assert_has(list.events[0].unsupported, "it reads 0");
    assert_int_equal(schedule.rounds[0].counters[0].slot, ABI_SLOT_TIMER);
}

static void nine_events_take_three_rounds_unless_grouped(void **state)
{
    (void)state;
    use(amd(0x10, 8, 0xf));
    assert_int_equal(rounds("r1,r2,r3,r4,r5,r6,r7,r8,r9"), 3);
    assert_int_equal(schedule.rounds[2].events[0], 8);
    assert_int_equal(rounds("{r1,r2,r3,r4,r5,r6,r7,r8,r9}"), SIZE_MAX);
    assert_has(err.text, "4 general");
    assert_int_equal(rounds("{r1,r2,r3,r4,r5,r6,r7,r8,r9}:W"), 3);
    assert_int_equal(rounds("r1,r2,{r3,r4,r5}:u,r6"), 2);
    assert_int_equal(schedule.rounds[1].count, 3);
    assert_string_equal(list.events[2].name, "r3:u");
}

static void events_move_aside_for_constrained_ones(void **state)
{
    (void)state;
    use(SKYLAKE);
    assert_int_equal(rounds("r1,r2,r3,r1c0,cycles,instructions,ref-cycles"), 1);
    assert_int_equal(schedule.rounds[0].counters[3].slot, 1);
    use(amd(0x15, 1, 0x3f));
    assert_int_equal(rounds("rc0,rc2,rc3,r76,r76:u,r76:k"), 1);
    for (size_t i = 3; i < 6; i++)
        assert_in_range(schedule.rounds[0].counters[i].slot, 0, 2);
    use(intel(0x5e, 0xd));
    assert_int_equal(rounds("r1c0"), 0);
    assert_has(list.events->unsupported, "counter 1");
}

static void zen_flops_take_a_pair_of_counters(void **state)
{
    (void)state;
    use(amd(0x17, 0x31, 0x3e));
    assert_int_equal(rounds("cycles,rff03,r0103"), 1);
    assert_int_equal(schedule.rounds[0].counters[0].slot, 1);
    assert_int_equal(schedule.rounds[0].counters[1].slot, 2);
    assert_int_equal(schedule.rounds[0].counters[2].slot, 4);
    assert_int_equal(rounds("cycles,instructions,rff03,r0103"), 2);
    use(amd(0x17, 0x31, 0x15));
    assert_int_equal(rounds("rff03"), 0);
}

static void bits_may_be_pinned_or_alone(void **state)
{
    (void)state;
    use(SKYLAKE);
    const struct event_bits bits[] = {
        {.name = "pinned", .select = 0xc0, .slots = EVENT_SLOT(3)},
        {.name = "alone", .select = 0xc4, .alone = true},
        {.name = "beside", .select = 0xc5},
        {.name = "AMD's", .select = 0x1000000c7},
        {.name = "absent", .select = 0x0600, .slots = FIXED(5)},
        {.name = "another's", .select = 0xc4, .slots = FIXED(0)},
    };
    for (size_t i = 0; i < COUNT(bits); i++)
        assert_true(events_add_bits(catalog, &bits[i], &list, &err));
    assert_true(events_schedule(&list, cpu.pmu.slots, &schedule, &err));
    assert_int_equal(schedule.count, 2);
    assert_int_equal(schedule.rounds[0].counters[0].slot, 3);
    assert_int_equal(schedule.rounds[1].count, 1);
    assert_non_null(list.events[3].unsupported);
    assert_has(list.events[4].unsupported, "fixed counter 5");
    assert_has(list.events[5].unsupported, "counts another event");
}

static void a_list_has_a_limit(void **state)
{
    (void)state;
    use(SKYLAKE);
    for (size_t i = 0; i < EVENTS_MAX; i++)
        assert_true(events_parse(catalog, "branches", &list, &err));
    assert_error("branches", "1024");
    assert_true(events_schedule(&list, 0xf, &schedule, &err));
    assert_int_equal(schedule.count, EVENTS_MAX / 4);
}

static void intel_files_give_bits_constraints_and_registers(void **state)
{
    (void)state;
    use(intel(0xc5, 0xf | THREE_FIXED));
    assert_true(load(DATA "intel/BIG/big_core.json"));
    assert_select("every:bit", 0x03000a84020e);
    assert_int_equal(list.events->slots, 0x3);
    assert_select("inst_retired.any", 0xc0);
    assert_int_equal(parse("cpu_clk_unhalted.ref")->slots, FIXED(2));
    assert_has(parse("strange.msr")->unsupported, "0x3e0");
    assert_has(parse("broken.code")->unsupported, "tbd");
    assert_error("offcore", "nearest are OFFCORE.");

    assert_int_equal(rounds("only.third,only.third:u"), 2);
    assert_int_equal(rounds("front.alone,cycles,instructions"), 1);
    assert_int_equal(rounds("front.alone,branches"), 2);
    assert_int_equal(rounds("offcore.one,offcore.two,offcore.three,offcore.one:u"), 2);
    assert_int_equal(schedule.rounds[0].count, 3);
    assert_int_equal(schedule.rounds[0].counters[1].select, 0x01bb);
    assert_int_equal(schedule.rounds[0].counters[1].extra_register, 0x1a7);

    use(intel(0xc5, 0xff));
    assert_true(load(DATA "intel/BIG"));
    assert_int_equal(parse("every.bit")->slots, 0xc0);
}

static void assert_tree_gives(struct abi_cpu chosen, const char *tree, uint64_t select)
{
    use(chosen);
    assert_true(load(tree));
    assert_select("which.core", select);
}

static void maps_choose_by_model_stepping_and_core_type(void **state)
{
    (void)state;
    struct abi_cpu part = intel(0x55, 0xf);
    part.stepping = 4;
    assert_tree_gives(part, DATA "intel", 0xc0);
    part.stepping = 0xb;
    assert_tree_gives(part, DATA "intel/", 0xc4);
    part = intel(0xc5, 0xf);
    part.native_model = 3;
    part.core_type = 0x20;
    assert_tree_gives(part, DATA "intel", 0xc0);
    assert_null(parse("cpu_atom/event=1/")->unsupported);
    part.native_model = 2;
    use(part);
    assert_non_null(parse("cpu_atom/event=1/")->unsupported);
    assert_null(parse("cpu_lowpower/event=1/")->unsupported);
    part.native_model = 3;
    part.core_type = 0x40;
    assert_tree_gives(part, DATA "intel", 0xc4);
    part.native_model = 0;
    assert_tree_gives(part, DATA "intel", 0xc4);

    assert_tree_gives(amd(26, 0x44, 0x3f), DATA "linux", 0xc2);
    assert_tree_gives(amd(26, 0x11, 0x3f), DATA "linux", 0x1000005c7);
    assert_has(parse("l3.lookups")->unsupported, "L3PMC");
    assert_false(load(DATA "intel"));
    assert_has(err.text, "AuthenticAMD-26-11");
    assert_false(load(DATA "linux/mapfile.csv"));
    assert_has(err.text, "mapfile.csv:1: not JSON");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generic_names_follow_the_vendor),
        cmocka_unit_test(terms_and_raw_numbers),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(every_form_of_perfs_names_one_event),
        cmocka_unit_test(perfs_letters_yield_to_masks_and_counter_masks),
        cmocka_unit_test(what_this_cpu_lacks_costs_only_its_own_event),
        cmocka_unit_test(only_the_emulators_models_are_simulated),
        cmocka_unit_test(a_job_is_checked_with_no_target),
        cmocka_unit_test(libpfm_names_in_any_form),
        cmocka_unit_test(all_but_corrected_names_encode_as_libpfm_does),
        cmocka_unit_test(libpfms_mistakes_are_corrected_or_refused),
        cmocka_unit_test(family_10h_northbridge_events_are_node_wide),
        cmocka_unit_test(without_a_pmu_only_the_clock_counts),
        cmocka_unit_test(nine_events_take_three_rounds_unless_grouped),
        cmocka_unit_test(events_move_aside_for_constrained_ones),
        cmocka_unit_test(zen_flops_take_a_pair_of_counters),
        cmocka_unit_test(bits_may_be_pinned_or_alone),
        cmocka_unit_test(a_list_has_a_limit),
        cmocka_unit_test(intel_files_give_bits_constraints_and_registers),
        cmocka_unit_test(maps_choose_by_model_stepping_and_core_type),
    };
    return cmocka_run_group_tests_name("events", tests, NULL, clear);
}
