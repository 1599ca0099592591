/* mem/: bandwidth. */
#include <string.h>

#include "user/suite/suite.h"

#define MOST_BYTES (INT64_C(1) << 40)

/* Some CPUs treat lines of zeros specially. */
static char *filled_buffer(struct bench *bench, size_t bytes)
{
    return memset(bench_buffer(bench, bytes, BENCH_PAGE_2M), 0x5a, bytes);
}

static void read_through(const char *chunk, const char *end)
{
    for (; chunk < end; chunk += SUITE_CHUNK)
        suite_streams()->read(chunk);
}

/* A turn is one chunk, so runs stay short however large the buffer is. */
void suite_stream(struct bench *bench, uint64_t bytes, bool write)
{
    bytes -= bytes % SUITE_CHUNK;
    const struct suite_streams streams = *suite_streams();
    char *const start = filled_buffer(bench, bytes), *const end = start + bytes, *at = start;
    bench->ops = SUITE_CHUNK / SUITE_LINE;
    bench->bytes = SUITE_LINE;
    SUITE_LOOP_WARMED_BY(read_through(start, end))
    {
        if (write)
            streams.write(at);
        else
            streams.read(at);
        at = at + SUITE_CHUNK < end ? at + SUITE_CHUNK : start;
    }
}

BENCH("mem/read", .what = "How fast does one core read? Per 64 bytes, by working set",
      .sweep = "16K..256M*4", .axis = "bytes", .emulated_sweep = "16K,256K")
{
    suite_stream(bench, suite_parameter(bench, SUITE_CHUNK, MOST_BYTES), false);
}

BENCH("mem/write", .what = "How fast does one core write? Per 64 bytes, by working set",
      .sweep = "16K..256M*4", .axis = "bytes", .emulated_sweep = "16K,256K")
{
    suite_stream(bench, suite_parameter(bench, SUITE_CHUNK, MOST_BYTES), true);
}

BENCH("mem/memcpy", .what = "What does a call of libc's memcpy cost, by size?",
      .sweep = "16..16M*4", .axis = "bytes", .emulated_sweep = "16..4K*16")
{
    /* Half a page apart in their low bits, or loads would wait for unrelated stores. */
    size_t bytes = suite_parameter(bench, 0, MOST_BYTES);
    const char *from = filled_buffer(bench, bytes);
    char *to = filled_buffer(bench, bytes + BENCH_PAGE_4K) + BENCH_PAGE_4K / 2;
    bench->bytes = bytes;
    BENCH_LOOP {
        bench_opaque(bytes);
        bench_keep(memcpy(to, from, bytes));
    }
}
