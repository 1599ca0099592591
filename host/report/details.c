#include "host/report/details.h"

#include <string.h>

#include "host/report/tallies.h"
#include "host/symbols/fused.h"
#include "lib/log/log.h"

#define LINE_BYTES 64

struct detail_columns *details_open(const json_t *record, size_t samples, bool *sound)
{
    struct detail_columns columns;
    if (!detail_columns_read(&columns, json_object_get(record, "columns"), samples)) {
        *sound = false;
        return NULL;
    }
    return columns.has_data || columns.has_branches ? g_memdup2(&columns, sizeof columns) : NULL;
}

void details_close(struct detail_columns *columns)
{
    if (columns)
        detail_columns_clear(columns);
    g_free(columns);
}

static guint hash_key(const void *data)
{
    const struct tally_key *key = data;
    const uint64_t mixed = ((uintptr_t)key->code * 31 + (uintptr_t)key->target) * 31 +
                           (uintptr_t)key->level + key->line;
    return (guint)(mixed * 0x9e3779b97f4a7c15 >> 32);
}

static gboolean same_key(const void *left, const void *right)
{
    const struct tally_key *a = left, *b = right;
    return a->code == b->code && a->target == b->target && a->level == b->level &&
           a->line == b->line && a->store == b->store;
}

static struct profile_details *details_new(void)
{
    struct profile_details *details = g_new0(struct profile_details, 1);
    for (enum tally_kind kind = 0; kind < TALLY_KINDS; kind++)
        details->tallies[kind] = g_hash_table_new_full(hash_key, same_key, g_free, NULL);
    return details;
}

void details_free(struct profile_details *details)
{
    for (enum tally_kind kind = 0; details && kind < TALLY_KINDS; kind++)
        g_hash_table_unref(details->tallies[kind]);
    g_free(details);
}

static struct tally *add(GHashTable *tallies, struct tally_key key, uint64_t cycles)
{
    struct tally *tally = g_hash_table_lookup(tallies, &key);
    if (!tally) {
        tally = g_new(struct tally, 1);
        *tally = (struct tally){.key = key, .serial = g_hash_table_size(tallies)};
        g_hash_table_add(tallies, tally);
    }
    tally->count++;
    tally->cycles += cycles;
    tally->timed += cycles != 0;
    return tally;
}

static const char *level_name(union perf_mem_data_src source)
{
    static const struct {
        unsigned level;
        const char *hit, *miss;
    } names[] = {
        {PERF_MEM_LVL_L1, "L1", "past L1"},     {PERF_MEM_LVL_LFB, "in flight", NULL},
        {PERF_MEM_LVL_L2, "L2", NULL},          {PERF_MEM_LVL_L3, "L3", "past L3"},
        {PERF_MEM_LVL_LOC_RAM, "memory", NULL}, {PERF_MEM_LVL_REM_RAM1, "far memory", NULL},
        {PERF_MEM_LVL_IO, "device", NULL},      {PERF_MEM_LVL_REM_CCE1, "far cache", NULL},
        {PERF_MEM_LVL_UNC, "uncached", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (source.mem_lvl & names[i].level)
            return source.mem_lvl & PERF_MEM_LVL_HIT ? names[i].hit : names[i].miss;
    return NULL;
}

static void add_access(struct profile_details *details, const struct location *code,
                       const struct sample_detail *detail)
{
    const union perf_mem_data_src source = {.val = detail->source};
    const char *const level = level_name(source);
    const bool store = source.mem_op & PERF_MEM_OP_STORE;
    const uint64_t latency = MIN(detail->latency, UINT32_MAX);
    details->accesses++;
    if (level)
        add(details->tallies[TALLY_LEVEL], (struct tally_key){.level = level}, latency);
    add(details->tallies[TALLY_ACCESS],
        (struct tally_key){.code = code, .level = level, .store = store}, latency);
    add(details->tallies[TALLY_LINE],
        (struct tally_key){.line = detail->address / LINE_BYTES * LINE_BYTES}, latency);
}

static bool is_of_amd(const struct profile *profile)
{
    const json_t *cpus = json_object_get(profile->job->boot->header, "cpus");
    return !strcmp(log_get_text(json_array_get(cpus, 0), "vendor"), "AuthenticAMD");
}

void details_count(struct detail_columns *columns, struct profile *profile,
                   const struct sample_scope *scope, struct stack *stack)
{
    struct sample_detail detail;
    detail_columns_next(columns, &detail);
    const bool may_fuse = detail.branch_count && is_of_amd(profile);
    for (size_t i = 0; may_fuse && i < detail.branch_count; i++) {
        struct branch *const branch = &detail.branches[i];
        const struct image image = scope_image(scope, branch->from);
        branch->from +=
            fused_bytes(image.module, branch->from - image.base, branch->to - image.base);
    }
    if (!profile_count_detailed(profile, stack, &detail,
                                offsetof(struct sample_detail, branches) +
                                    detail.branch_count * sizeof *detail.branches))
        return;
    if (!profile->details)
        profile->details = details_new();
    struct profile_details *const details = profile->details;
    if (detail.address)
        add_access(details, stack->top->location, &detail);
    for (const struct branch *branch = detail.branches;
         branch < detail.branches + detail.branch_count; branch++) {
        const struct tally_key key = {.code = profile_locate(profile, scope, branch->from),
                                      .target = profile_locate(profile, scope, branch->to)};
        const bool missed = branch->flags & BRANCH_MISPREDICTED;
        add(details->tallies[TALLY_BRANCH], key, branch->flags >> BRANCH_CYCLES_SHIFT & 0xffff)
            ->mispredicted += missed;
        details->branches++;
        details->mispredicted += missed;
    }
}

void details_perf_attr(const struct profile *profile, struct perf_event_attr *attr)
{
    const char *const rings = log_get_text(profile->facts, "branches");
    if (log_get_flag(profile->facts, "precise"))
        attr->precise_ip = 2;
    if (log_get_flag(profile->facts, "data"))
        attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    if (*rings) {
        attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
        attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY |
                                   (strchr(rings, 'u') ? PERF_SAMPLE_BRANCH_USER : 0) |
                                   (strchr(rings, 'k') ? PERF_SAMPLE_BRANCH_KERNEL : 0);
    }
}
