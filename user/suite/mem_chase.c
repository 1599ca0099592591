/* mem/: loads that each wait for the one before, in an order that no prefetcher can follow. */
#include <stdlib.h>

#include "user/suite/suite.h"

#define MOST_BYTES      (INT64_C(1) << 37) /* its lines are numbered in 32 bits */
#define MOST_WARM_LOADS (1 << 18)

static void **place_of_line(char *buffer, size_t line)
{
    return (void **)(buffer + line * SUITE_LINE);
}

/* A different line in each page, so that they spread over the caches' sets. */
static void **place_in_page(char *buffer, size_t page)
{
    const size_t lines = BENCH_PAGE_4K / SUITE_LINE;
    return (void **)(buffer + page * BENCH_PAGE_4K + (page + page / lines) % lines * SUITE_LINE);
}

/* Links `count` places into one cycle. It writes them in the cycle's order, which leaves the caches
 * much as a walk would. */
static void **link_cycle(char *buffer, size_t count, void **(*place)(char *buffer, size_t index))
{
    uint32_t *order = calloc(count, sizeof *order);
    if (!order)
        bench_fail("out of memory");
    uint64_t state = SUITE_SEED;
    for (size_t i = 0; i < count; i++) {
        const size_t other = (suite_random(&state) >> 32) * (i + 1) >> 32;
        order[i] = order[other];
        order[other] = (uint32_t)i;
    }
    void **first = place(buffer, order[0]);
    for (size_t i = 0; i < count; i++)
        *place(buffer, order[i]) = i + 1 < count ? place(buffer, order[i + 1]) : first;
    free(order);
    return first;
}

static void **walk(void **at, size_t loads)
{
    while (loads--)
        at = *(void *volatile *)at;
    return at;
}

static void chase(struct bench *bench, void **at, size_t count)
{
    bench->ops = 16;
    SUITE_LOOP_WARMED_BY(at = walk(at, 2 * count < MOST_WARM_LOADS ? 2 * count : MOST_WARM_LOADS))
    {
        SUITE_TIMES (16)
            at = *(void *volatile *)at;
    }
}

BENCH("mem/latency", .what = "How long does a load take, by the size of the working set?",
      .sweep = "4K..1M/2,1M..2M/4,2560K,3M,4M..128M/2,256M", .axis = "bytes",
      .emulated_sweep = "1K..32M", .flags = BENCH_LEVELS)
{
    const size_t bytes = suite_parameter(bench, SUITE_LINE, MOST_BYTES), lines = bytes / SUITE_LINE;
    chase(bench, link_cycle(bench_buffer(bench, bytes, BENCH_PAGE_2M), lines, place_of_line),
          lines);
}

static void chase_pages(struct bench *bench, size_t page_bytes)
{
    const size_t pages = suite_parameter(bench, 1, MOST_BYTES / BENCH_PAGE_4K);
    char *buffer = bench_buffer(bench, pages * BENCH_PAGE_4K, page_bytes);
    chase(bench, link_cycle(buffer, pages, place_in_page), pages);
}

BENCH("mem/tlb", .what = "How many 4 KiB pages do the TLBs reach? One load from each",
      .sweep = "16..16K/2", .axis = "pages", .emulated_sweep = "16,128,1K,4K")
{
    chase_pages(bench, BENCH_PAGE_4K);
}

BENCH("mem/tlb-huge", .what = "What do the same loads cost in 2 MiB pages, with few TLB misses?",
      .sweep = "16..16K/2", .axis = "pages", .emulated_sweep = "16,128")
{
    chase_pages(bench, BENCH_PAGE_2M);
}
