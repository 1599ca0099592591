/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Caches by virtual address, so that counts do not depend on which frames a program was given.
 * Ordinary stores allocate, no level includes another, and an access that straddles two lines
 * counts once.
 */
#include "caches.h"

#include <string.h>

#define QUICK_LINE_BITS 6
#define TLB_PAGE_BITS   12
#define DIRECTORY_BITS  18

static struct {
    GMutex lock;
    unsigned users;
    struct cache llc;
    /* For lines that were written: a hash of the line above, and below the CPUs that have it. */
    uint64_t directory[1 << DIRECTORY_BITS];
} package;

static void cache_empty(const struct cache *cache)
{
    memset(cache->tags, 0xff, (cache->set_mask + 1) * cache->ways * sizeof *cache->tags);
}

static struct cache cache_new(uint64_t lines, uint64_t ways)
{
    const struct cache cache = {g_new(uint64_t, lines), lines / ways - 1, ways};

    cache_empty(&cache);
    return cache;
}

static inline uint64_t *cache_set(const struct cache *cache, uint64_t tag)
{
    return cache->tags + (tag & cache->set_mask) * cache->ways;
}

/* Makes the tag the most recent of its set, and tells whether it was there. */
static inline bool cache_use(const struct cache *cache, uint64_t tag)
{
    uint64_t *way = cache_set(cache, tag), *const end = way + cache->ways;

    for (uint64_t newer = tag; way < end; way++) {
        const uint64_t found = *way;

        *way = newer;
        if (found == tag)
            return true;
        newer = found;
    }
    return false;
}

static void cache_drop(const struct cache *cache, uint64_t tag)
{
    uint64_t *set = cache_set(cache, tag);

    for (uint64_t way = 0; way < cache->ways; way++) {
        if (set[way] == tag) {
            memmove(set + way, set + way + 1, (cache->ways - 1 - way) * sizeof *set);
            set[cache->ways - 1] = NO_TAG;
        }
    }
}

static void l1_start(struct l1 *l1, uint64_t lines, uint64_t ways)
{
    l1->set_mask = lines / ways - 1;
    l1->ways = ways;
    l1_empty(l1);
}

void caches_start(struct caches *caches, const struct config *config, unsigned cpu, bool shared)
{
    *caches = (struct caches){
        .l2 = cache_new(config->l2 / config->line, config->l2_ways),
        .tlb = cache_new(config->dtlb, DTLB_WAYS),
        .line_bits = (unsigned)__builtin_ctzll(config->line),
        .cpu = cpu,
        .in_use = true,
        .shared = shared,
        .code_line = NO_TAG,
        .streamed = NO_TAG,
    };
    l1_start(&caches->l1d, config->l1d / config->line, config->l1_ways);
    l1_start(&caches->l1i, config->l1i / config->line, config->l1_ways);
    g_mutex_lock(&package.lock);
    if (!package.users++) {
        package.llc = cache_new(config->llc / config->line, config->llc_ways);
        if (shared)
            memset(package.directory, 0, sizeof package.directory);
    }
    g_mutex_unlock(&package.lock);
}

void caches_stop(struct caches *caches)
{
    if (!caches->in_use)
        return;
    g_free(caches->l2.tags);
    g_free(caches->tlb.tags);
    caches->in_use = false;
    g_mutex_lock(&package.lock);
    if (!--package.users)
        g_free(package.llc.tags);
    g_mutex_unlock(&package.lock);
}

/* A kernel's addresses have these bits set already, and so all spaces share them. */
void caches_enter_space(struct caches *caches, uint64_t page_table)
{
    caches->space = (page_table >> TLB_PAGE_BITS) % 0x7fff << 48;
}

static void drop_beyond_l1(const struct caches *caches, uint64_t line)
{
    cache_drop(&caches->l2, line);
    g_mutex_lock(&package.lock);
    cache_drop(&package.llc, line);
    g_mutex_unlock(&package.lock);
}

static enum level find_beyond_l1(const struct caches *caches, uint64_t line)
{
    if (cache_use(&caches->l2, line))
        return LEVEL_L2;
    if (caches->shared)
        g_mutex_lock(&package.lock);

    const bool hit = cache_use(&package.llc, line);
    if (caches->shared)
        g_mutex_unlock(&package.lock);
    return hit ? LEVEL_LLC : LEVEL_MEMORY;
}

/* A non-temporal store fills a buffer of one line, which goes to memory past the caches. */
static enum level stream_to(struct caches *caches, uint64_t line)
{
    caches->streamed = line;
    drop_beyond_l1(caches, line);
    return LEVEL_MEMORY;
}

static inline void count_misses(struct work *work, enum access_kind kind, enum level served)
{
    for (enum level level = LEVEL_L2; level <= served; level++)
        work->reached[kind][level]++;
}

/* Drops a line that another CPU has written since we had it. Collisions only hide such writes. */
static void keep_coherent(struct caches *caches, uint64_t line, bool writes)
{
    const uint64_t hash = line * UINT64_C(0x9e3779b97f4a7c15), me = bit(caches->cpu % 32);
    const uint64_t name = hash << DIRECTORY_BITS >> 32 << 32;
    uint64_t *entry = &package.directory[hash >> (64 - DIRECTORY_BITS)];
    const uint64_t seen = __atomic_load_n(entry, __ATOMIC_RELAXED);
    const bool taken = (seen ^ name) >> 32 == 0 && !(seen & me);

    if (taken) {
        l1_drop(&caches->l1d, line);
        cache_drop(&caches->l2, line);
    }
    if (writes ? seen != (name | me) : taken)
        __atomic_store_n(entry, (writes ? name : seen) | me, __ATOMIC_RELAXED);
}

/* L1 has virtual tags, so only its misses need the TLB. */
static inline struct access access_data(struct caches *caches, uint64_t address,
                                        struct span_access shape, struct work *work)
{
    struct access access = {address, shape.kind, LEVEL_L1, false};
    const uint64_t first = address | caches->space;
    const uint64_t last_line = (first + shape.last_byte) >> caches->line_bits;

    for (uint64_t line = first >> caches->line_bits; line <= last_line; line++) {
        if (caches->shared)
            keep_coherent(caches, line, shape.writes);
        if (shape.streams ? l1_has(&caches->l1d, line) || line == caches->streamed
                          : l1_use(&caches->l1d, line, ++caches->clock))
            continue;

        const enum level level =
            shape.streams ? stream_to(caches, line) : find_beyond_l1(caches, line);
        access.level = MAX(access.level, level);
        access.tlb_miss |= !cache_use(&caches->tlb, line >> (TLB_PAGE_BITS - caches->line_bits));
    }
    count_misses(work, access.kind, access.level);
    work->tlb_misses[access.kind] += access.tlb_miss;
    return access;
}

/* A fetch is a move to another line, so their number does not depend on where spans end. */
static inline void count_span(struct caches *caches, const struct span *span, uint64_t first_line,
                              uint64_t last_line, struct work *work)
{
    work->reached[ACCESS_FETCH][LEVEL_L1] +=
        last_line - first_line + (first_line != caches->code_line);
    work->reached[ACCESS_LOAD][LEVEL_L1] += span->loads;
    work->reached[ACCESS_STORE][LEVEL_L1] += span->stores;
    caches->code_line = last_line;
}

static inline uint64_t line_of(const struct caches *caches, uint64_t address)
{
    return (address | caches->space) >> caches->line_bits;
}

static void fetch_span(struct caches *caches, const struct span *span, struct work *work)
{
    const uint64_t first = line_of(caches, span->start);
    const uint64_t last = line_of(caches, span->start + span->bytes - 1);

    count_span(caches, span, first, last, work);
    for (uint64_t line = first; line <= last; line++) {
        if (!l1_use(&caches->l1i, line, ++caches->clock))
            count_misses(work, ACCESS_FETCH, find_beyond_l1(caches, line));
    }
}

__attribute__((noinline)) void caches_finish(struct caches *caches, const struct span *span,
                                             int done, const uint64_t *addresses, struct work *work)
{
    if (done < 0)
        fetch_span(caches, span, work);
    for (int n = MAX(done, 0); n < span->count; n++)
        caches->last[span->accesses[n].kind] =
            access_data(caches, addresses[n], span->accesses[n], work);
}

void caches_run_slowly(struct caches *caches, const struct span *span, const uint64_t *addresses,
                       struct work *work)
{
    work->turns += span->turns;
    caches->last[ACCESS_LOAD].kind = caches->last[ACCESS_STORE].kind = ACCESS_FETCH;
    caches_finish(caches, span, -1, addresses, work);
}

bool caches_suit(const struct config *config, const struct span *span, bool shared)
{
    return !shared && !span->turns && config->line == bit(QUICK_LINE_BITS) &&
           span->start % config->line + span->bytes <= 2 * config->line;
}

/* Most of the time of a run with the caches on goes here. */
inline __attribute__((always_inline)) int caches_try(struct caches *caches, const struct span *span,
                                                     int count, const uint64_t *addresses,
                                                     struct work *work)
{
    const uint64_t start = span->start | caches->space;
    const uint64_t first = start >> QUICK_LINE_BITS;
    const uint64_t last = (start + span->bytes - 1) >> QUICK_LINE_BITS;
    struct l1_line *head = l1_entry(&caches->l1i, first), *tail = l1_entry(&caches->l1i, last);

    if (head->line != first || tail->line != last)
        return -1;
    count_span(caches, span, first, last, work);

    uint64_t time = caches->clock;
    caches->clock += 2 + (uint64_t)count;
    head->used = ++time;
    tail->used = ++time;

#pragma GCC unroll 4
    for (int n = 0; n < count; n++) {
        const uint64_t address = addresses[n] | caches->space;
        struct l1_line *entry = l1_entry(&caches->l1d, address >> QUICK_LINE_BITS);

        /* If the access straddles lines, its last one has another entry. */
        if (entry->line != (address + span->accesses[n].last_byte) >> QUICK_LINE_BITS)
            return n;
        entry->used = ++time;
    }
    return count;
}

inline __attribute__((always_inline)) void caches_run(struct caches *caches,
                                                      const struct span *span,
                                                      const uint64_t *addresses, struct work *work)
{
    const int done = caches_try(caches, span, span->count, addresses, work);

    if (done != span->count)
        caches_finish(caches, span, done, addresses, work);
}

void caches_sweep(struct caches *caches, enum access_kind kind, uint64_t start, uint64_t count,
                  unsigned size, struct work *work)
{
    const struct span_access shape = {.kind = (uint8_t)kind, .writes = kind == ACCESS_STORE};
    const uint64_t last_line = (start + count * size - 1) >> caches->line_bits;

    work->reached[kind][LEVEL_L1] += count;
    for (uint64_t line = start >> caches->line_bits; line <= last_line; line++)
        access_data(caches, line << caches->line_bits, shape, work);
}

void caches_flush_line(struct caches *caches, uint64_t address)
{
    const uint64_t line = line_of(caches, address);

    if (caches->shared)
        keep_coherent(caches, line, true);
    l1_drop(&caches->l1d, line);
    l1_drop(&caches->l1i, line);
    drop_beyond_l1(caches, line);
}

void caches_flush_all(struct caches *caches)
{
    l1_empty(&caches->l1d);
    l1_empty(&caches->l1i);
    cache_empty(&caches->l2);
    g_mutex_lock(&package.lock);
    cache_empty(&package.llc);
    g_mutex_unlock(&package.lock);
}
