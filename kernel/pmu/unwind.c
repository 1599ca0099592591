#include "kernel/pmu/unwind.h"

#include "kernel/cpu.h"
#include "kernel/syscall.h"

#define CACHED_RULES 4096
#define NEEDS_SPARE  (-1)
#define NOT_CODE     (ABI_UNWIND_UNKNOWN + 1) /* one more kind of rule */
#define LINK_FROM_PC 16                       /* in a signal frame of Arm's */

struct table {
    struct table *older;
    uint64_t start, size, count;
    struct abi_unwind_row rows[];
};

/* A rule is sought by a key: a return address, or 1 more than an interrupted one. */
struct cached {
    _Alignas(32) uint64_t key; /* inverted unless the rule is ABI_UNWIND_SP, the quick case */
    struct abi_unwind_rule rule;
};

static struct table *newest;
static struct cached (*caches)[CACHED_RULES]; /* for each CPU */
static bool caches_empty;

static uint64_t table_bytes(uint64_t rows)
{
    return align_up(sizeof(struct table) + rows * sizeof(struct abi_unwind_row), PAGE_BYTES);
}

static void *take(uint64_t size)
{
    const uint64_t frame = memory_take(size, PAGE_BYTES);
    return frame ? physical(frame) : NULL;
}

static void give(const void *block, uint64_t size)
{
    memory_give((uint64_t)block - DIRECT_MAP, size);
}

bool unwind_prepare(void)
{
    caches = caches ?: take(cpu_count * sizeof *caches);
    if (caches && !SWAP(caches_empty, true))
        for (uint64_t i = 0; i < (uint64_t)cpu_count * CACHED_RULES; i++)
            caches[i / CACHED_RULES][i % CACHED_RULES].key = 4 * (i ^ 1); /* another entry's */
    return caches;
}

int64_t unwind_add_table(uint64_t table_address)
{
    struct abi_unwind_table asked;
    if (!copy_in(&asked, table_address, sizeof asked))
        return bad_address();
    if (!job.exists || asked.count - 1 >= ABI_UNWIND_MOST_ROWS)
        return refuse(EINVAL, "a table needs a task, and 1 to %u rows", ABI_UNWIND_MOST_ROWS);
    struct table *const table = unwind_prepare() ? take(table_bytes(asked.count)) : NULL;
    if (!table)
        return refuse(ENOMEM, "no memory is left for an unwind table");
    *table = (struct table){newest, asked.start, asked.end - asked.start, asked.count};
    if (!copy_in(table->rows, asked.rows, asked.count * sizeof *table->rows)) {
        give(table, table_bytes(asked.count));
        return bad_address();
    }
    newest = table;
    return 0;
}

void unwind_drop_tables(void)
{
    for (; newest; newest = newest->older)
        give(newest, table_bytes(newest->count));
    if (caches)
        give(SWAP(caches, NULL), cpu_count * sizeof *caches);
    caches_empty = false;
}

static struct abi_unwind_rule find_rule(uint64_t address)
{
    const struct table *table = newest;
    while (table && address - table->start >= table->size)
        table = table->older;
    if (!table)
        return (struct abi_unwind_rule){
            .kind = space_peek(&job.space, address, MAP_READ | MAP_EXECUTE) ? ABI_UNWIND_GUESS
                                                                            : NOT_CODE};
    const struct abi_unwind_row *row = table->rows;
    for (uint64_t left = table->count; left > 1; left -= left / 2)
        if (row[left / 2].start <= address - table->start)
            row += left / 2;
    return row->rule;
}

static __attribute__((noinline)) void fill(struct cached *cached, uint64_t key)
{
    cached->rule = find_rule(key - 1);
    cached->key = cached->rule.kind == ABI_UNWIND_SP ? key : ~key;
    caches_empty = false;
}

static __attribute__((noinline)) const char *readable_page(uint64_t address)
{
    return address % 8 ? NULL : space_peek(&job.space, align_down(address, PAGE_BYTES), MAP_READ);
}

struct walk {
    const struct unwind_start *from;
    struct cached *cache;
    bool spare_too; /* few stacks need that register, so a first try goes without */
    uint64_t key, sp;
    uint64_t fp_at, spare_at; /* where each is saved; 0 while it is in its register */
    uint64_t page;            /* of the stack, read last */
    const char *bytes;
};

/* What cannot be read is 0, which is no address of code or of a stack. */
static ALWAYS_INLINE uint64_t load(struct walk *walk, uint64_t address)
{
    if (UNLIKELY(address - walk->page > PAGE_BYTES - 8)) {
        const char *const bytes = readable_page(address);
        if (!bytes)
            return 0;
        walk->page = align_down(address, PAGE_BYTES);
        walk->bytes = bytes;
    }
    return *(const uint64_t *)(walk->bytes + (address - walk->page));
}

static ALWAYS_INLINE struct cached *cached_for(const struct walk *walk)
{
    return &walk->cache[walk->key / 4 % CACHED_RULES];
}

static ALWAYS_INLINE const struct abi_unwind_rule *rule_for(const struct walk *walk)
{
    struct cached *const cached = cached_for(walk);
    if (cached->key != ~walk->key && cached->key != walk->key)
        fill(cached, walk->key);
    return &cached->rule;
}

static ALWAYS_INLINE uint64_t frame_pointer(struct walk *walk)
{
    return walk->fp_at ? load(walk, walk->fp_at) : walk->from->fp;
}

/* Pointer authentication signs a return address in the bits above the task's. */
static ALWAYS_INLINE void step(struct walk *walk, const struct abi_unwind_rule *rule, uint64_t base)
{
    const uint64_t at = base + rule->ret;
    walk->sp = base + rule->sp;
    if (rule->fp)
        walk->fp_at = at + (uint64_t)rule->fp;
    if (walk->spare_too && rule->spare)
        walk->spare_at = at + (uint64_t)rule->spare;
    walk->key = load(walk, at) % USER_END;
}

/* Arm keeps its frame record at the low end of a frame, so only the next rule can find SP. */
static ALWAYS_INLINE void guess(struct walk *walk, uint64_t fp)
{
    step(walk, &(const struct abi_unwind_rule){.sp = 16, .ret = 8, .fp = -8}, fp);
    const struct abi_unwind_rule *const next = rule_for(walk);
    if (next->chained)
        walk->sp = frame_pointer(walk) - next->ret - (uint64_t)next->fp;
}

static ALWAYS_INLINE uint64_t base_of(struct walk *walk, const struct abi_unwind_rule *rule)
{
    switch (rule->kind) {
    case ABI_UNWIND_FP:
    case ABI_UNWIND_REALIGNED:
    case ABI_UNWIND_GUESS:
        return frame_pointer(walk);
    case ABI_UNWIND_SPARE:
        return walk->spare_at ? load(walk, walk->spare_at) : walk->from->spare;
    case ABI_UNWIND_INDIRECT:
        return load(walk, walk->sp + (uint64_t)rule->load);
    default:
        return walk->sp;
    }
}

/* As unwind(), with `last` for the mark of a cut; or NEEDS_SPARE. */
static ALWAYS_INLINE int64_t walk_from(const struct unwind_start *from, uint64_t *const first,
                                       const uint64_t *last, bool spare_too)
{
    struct walk walk = {from,
                        caches[this_cpu()->index],
                        spare_too,
                        from->ip + 1,
                        from->sp,
                        .page = align_down(from->sp, PAGE_BYTES),
                        .bytes = readable_page(from->sp)};
    uint64_t *out = first, link = from->link;
    const uint64_t *link_for = first; /* only an interrupted function has it in the register */
    for (; walk.bytes && out < last; *out++ = walk.key) {
        const struct cached *const cached = cached_for(&walk);
        if (!UNLIKELY(cached->key != walk.key)) {
            step(&walk, &cached->rule, walk.sp);
            continue;
        }
        const struct abi_unwind_rule *const rule = rule_for(&walk);
        const uint8_t kind = rule->kind;
        if (kind == ABI_UNWIND_OUTERMOST)
            return out - first;
        if (kind == ABI_UNWIND_SPARE && !spare_too)
            return NEEDS_SPARE;
        const uint64_t base = base_of(&walk, rule);
        if (kind == ABI_UNWIND_GUESS && !base && out > first)
            return out - first; /* the psABIs end a chain so */
        if (kind >= ABI_UNWIND_UNKNOWN || base < walk.sp ||
            (kind == ABI_UNWIND_LINK && out != link_for)) {
            out -= kind == NOT_CODE && out > first;
            break;
        }
        if (kind == ABI_UNWIND_GUESS) {
            guess(&walk, base);
        } else if (kind == ABI_UNWIND_LINK) {
            walk.sp += rule->sp;
            walk.key = link % USER_END;
        } else {
            step(&walk, rule, base);
        }
        if (kind == ABI_UNWIND_REALIGNED)
            walk.sp = load(&walk, base + (uint64_t)rule->load);
        if (kind == ABI_UNWIND_SIGNAL) {
            walk.sp = load(&walk, base + (uint64_t)rule->load);
            link = load(&walk, base + rule->ret - LINK_FROM_PC);
            link_for = out + 1;
            walk.key++;
        }
    }
    *out = 0;
    return out + 1 - first;
}

static __attribute__((noinline)) int64_t walk_again(const struct unwind_start *from, uint64_t *out,
                                                    const uint64_t *last)
{
    return walk_from(from, out, last, true);
}

uint64_t unwind(const struct unwind_start *from, uint64_t *out, uint64_t room)
{
    if (UNLIKELY(!caches)) {
        *out = 0;
        return 1;
    }
    const int64_t count = walk_from(from, out, out + room - 1, false);
    return (uint64_t)(UNLIKELY(count == NEEDS_SPARE) ? walk_again(from, out, out + room - 1)
                                                     : count);
}
