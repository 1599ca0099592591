#include "kernel/pmu/unwind.h"

#include "kernel/cpu.h"
#include "kernel/syscall.h"

#define NOT_CODE     (ABI_UNWIND_UNKNOWN + 1) /* one more kind of rule */
#define LINK_FROM_PC 16                       /* in a signal frame of Arm's */

struct table {
    struct table *older;
    struct abi_unwind_table own;
};

_Static_assert(offsetof(struct cached_rule, rule.ret) == CACHED_RET &&
                   offsetof(struct cached_rule, rule.fp) == CACHED_FP &&
                   offsetof(struct cached_rule, rule.kind) == CACHED_KIND &&
                   offsetof(struct cached_rule, step) == CACHED_STEP &&
                   offsetof(struct unwind_cache, region) == CACHE_REGION &&
                   offsetof(struct unwind_cache, detour) == CACHE_DETOUR &&
                   ABI_UNWIND_FP == KIND_FP && ABI_UNWIND_OUTERMOST == KIND_OUTERMOST,
               "the assembly knows these");

static struct table *newest;
static struct unwind_cache *caches;
static bool caches_empty;

static void *take(uint64_t size)
{
    const uint64_t frame = memory_take(align_up(size, PAGE_BYTES), PAGE_BYTES);
    return frame ? physical(frame) : NULL;
}

static void give(const void *block, uint64_t size)
{
    memory_give((uint64_t)block - DIRECT_MAP, align_up(size, PAGE_BYTES));
}

bool unwind_prepare(void)
{
    caches = caches ?: take(cpu_count * sizeof *caches);
    for (uint32_t cpu = 0; caches && !caches_empty && cpu < cpu_count; cpu++) {
        caches[cpu].region = UINT64_MAX;
        caches[cpu].detour = job.run.threads > 1 ? UINT64_MAX : 0;
        for (uint64_t i = 0; i < CACHED_RULES; i++)
            caches[cpu].rules[i].key = INSTRUCTION_ALIGN * (i ^ 1); /* another entry's */
    }
    caches_empty = caches;
    return caches;
}

void unwind_expect_threads(void)
{
    for (uint32_t cpu = 0; caches && cpu < cpu_count; cpu++)
        caches[cpu].detour = UINT64_MAX;
}

static void drop_within(uint64_t start, uint64_t size)
{
    for (struct table **link = &newest, *table; (table = *link);) {
        if (table->own.start < start || table->own.start - start + table->own.size > size) {
            link = &table->older;
            continue;
        }
        *link = table->older;
        give(table, offsetof(struct table, own) + table->own.bytes);
    }
}

/* Tables come out of the task's memory, since its libraries decide their size. */
int64_t unwind_add_table(uint64_t address, uint64_t bytes)
{
    const bool fits = unwind_prepare() && bytes < memory_for_tasks();
    struct table *const table = fits ? take(offsetof(struct table, own) + bytes) : NULL;
    if (!table)
        return refuse(ENOMEM, "no memory is left for an unwind table");
    copy_in(&table->own, address, bytes);
    drop_within(table->own.start, table->own.size);
    table->older = SWAP(newest, table);
    return 0;
}

void unwind_drop_tables(void)
{
    drop_within(0, UINT64_MAX);
    if (caches)
        give(SWAP(caches, NULL), cpu_count * sizeof *caches);
    caches_empty = false;
}

static struct abi_unwind_rule find_rule(uint64_t address)
{
    const struct table *table = newest;
    while (table && address - table->own.start >= table->own.size)
        table = table->older;
    if (!table)
        return (struct abi_unwind_rule){
            .kind = space_peek(&job.space, address, MAP_READ | MAP_EXECUTE) ? ABI_UNWIND_GUESS
                                                                            : NOT_CODE};
    const uint64_t offset = address - table->own.start;
    const uint32_t *const index = table->own.index;
    const struct abi_unwind_row *row = (const void *)&index[index[offset / ABI_UNWIND_STRIDE]];
    while (row[1].start <= offset)
        row++;
    return row->rule;
}

struct unwind_cache *unwind_cache(uint32_t cpu)
{
    return caches ? &caches[cpu] : NULL;
}

__attribute__((noinline)) void unwind_fill(struct cached_rule *cached, uint64_t key)
{
    cached->rule = find_rule(key - 1);
    cached->step = cached->rule.ret + sizeof(uint64_t);
    cached->key = cached->rule.kind == ABI_UNWIND_SP ? key : ~key;
    caches_empty = false;
}

static __attribute__((noinline)) const char *readable_page(struct unwind_cache *cache,
                                                           uint64_t page)
{
    const char *const bytes = space_peek(&job.space, page, MAP_READ);
    if (bytes && page / level_bytes(1) != cache->region) {
        unsigned level;
        cache->entries = space_entry(&job.space, align_down(page, level_bytes(1)), &level);
        cache->region = level ? UINT64_MAX : page / level_bytes(1);
    }
    return bytes;
}

struct walk {
    const struct unwind_start *from;
    struct unwind_cache *cache;
    uint64_t key, sp;
    uint64_t fp_at, spare_at; /* where each is saved; 0 while it is in its register */
    uint64_t link;
    const uint64_t *link_for; /* the frame that was interrupted, and so has that register still */
    uint64_t page;            /* of the stack, read last */
    const char *bytes;
};

static ALWAYS_INLINE const struct abi_unwind_rule *rule_for(const struct walk *walk)
{
    struct cached_rule *const cached =
        &walk->cache->rules[walk->key / INSTRUCTION_ALIGN % CACHED_RULES];
    if (cached->key != walk->key && cached->key != ~walk->key)
        unwind_fill(cached, walk->key);
    return &cached->rule;
}

/* What is not aligned or cannot be read is 0, which is no address of code or of a stack. */
static ALWAYS_INLINE uint64_t load(struct walk *walk, uint64_t address)
{
    if (UNLIKELY(!walk->bytes || (address - walk->page) & ~(PAGE_BYTES - 8))) {
        walk->page = align_down(address, PAGE_BYTES);
        walk->bytes = address % 8 ? NULL : readable_page(walk->cache, walk->page);
    }
    return walk->bytes ? *(const uint64_t *)(walk->bytes + (address - walk->page)) : 0;
}

static uint64_t base_of(struct walk *walk, const struct abi_unwind_rule *rule)
{
    switch (rule->kind) {
    case ABI_UNWIND_FP:
    case ABI_UNWIND_REALIGNED:
    case ABI_UNWIND_GUESS:
        return walk->fp_at ? load(walk, walk->fp_at) : walk->from->fp;
    case ABI_UNWIND_SPARE:
        return walk->spare_at ? load(walk, walk->spare_at) : walk->from->spare;
    case ABI_UNWIND_INDIRECT:
        return load(walk, walk->sp + (uint64_t)rule->load);
    default:
        return walk->sp;
    }
}

/* Pointer authentication signs a return address in the bits above the task's. */
static ALWAYS_INLINE void step(struct walk *walk, const struct abi_unwind_rule *rule, uint64_t base)
{
    const uint64_t at = base + rule->ret;
    walk->sp = base + rule->sp;
    walk->fp_at = rule->fp ? at + (uint64_t)rule->fp : walk->fp_at;
    walk->spare_at = rule->spare ? at + (uint64_t)rule->spare : walk->spare_at;
    walk->key = (rule->kind == ABI_UNWIND_LINK ? walk->link : load(walk, at)) % USER_END;
}

/* Follows any rule to the caller, whose key is to be put at `out`. */
static void follow(struct walk *walk, const struct abi_unwind_rule *rule, uint64_t base,
                   const uint64_t *out)
{
    static const struct abi_unwind_rule guessed = {.sp = 16, .ret = 8, .fp = -8};
    const uint8_t kind = rule->kind;
    step(walk, kind == ABI_UNWIND_GUESS ? &guessed : rule, base);
    if (kind == ABI_UNWIND_REALIGNED || kind == ABI_UNWIND_SIGNAL)
        walk->sp = load(walk, base + (uint64_t)rule->load);
    if (kind == ABI_UNWIND_SIGNAL) {
        walk->key++;
        walk->link = load(walk, base + rule->ret - LINK_FROM_PC);
        walk->link_for = out + 1;
    }
    /* Arm keeps its frame record at the low end of a frame, so only the next rule can find SP. */
    if (kind == ABI_UNWIND_GUESS && (rule = rule_for(walk))->chained)
        walk->sp = load(walk, walk->fp_at) - rule->ret - (uint64_t)rule->fp;
}

uint64_t unwind(const struct unwind_start *from, uint64_t *const callers, uint64_t room,
                struct unwind_cache *cache)
{
    struct walk walk = {
        from, cache, from->ip + 1, from->sp, .link = from->link, .link_for = callers};
    uint64_t *out = callers;
    for (; walk.cache && out != callers + room - 1; *out++ = walk.key) {
        const struct abi_unwind_rule *const rule = rule_for(&walk);
        if (rule->kind == ABI_UNWIND_SP) {
            step(&walk, rule, walk.sp);
            continue;
        }
        const uint64_t base = base_of(&walk, rule);
        /* The psABIs end a chain of frame pointers with 0. */
        if (rule->kind == ABI_UNWIND_OUTERMOST ||
            (rule->kind == ABI_UNWIND_GUESS && !base && out != callers))
            return (uint64_t)(out - callers);
        if (rule->kind >= ABI_UNWIND_UNKNOWN || base < walk.sp ||
            (rule->kind == ABI_UNWIND_LINK && out != walk.link_for)) {
            out -= rule->kind == NOT_CODE && out != callers;
            break;
        }
        follow(&walk, rule, base, out);
    }
    *out = 0;
    return (uint64_t)(out + 1 - callers);
}
