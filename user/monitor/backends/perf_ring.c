#include "user/monitor/backends/perf_ring.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/alloc.h"

#define MOST_PAGES 64 /* half of the memory that Linux lets a user lock for each CPU */

bool perf_ring_open(struct perf_ring *ring, int descriptor)
{
    ring->descriptor = descriptor;
    for (size_t pages = MOST_PAGES; pages && !ring->page; pages /= 2) {
        ring->bytes = (1 + pages) * (size_t)getpagesize();
        void *mapped = mmap(NULL, ring->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        ring->page = mapped == MAP_FAILED ? NULL : mapped;
    }
    return ring->page != NULL;
}

void perf_ring_close(struct perf_ring *ring)
{
    if (ring->page)
        munmap(ring->page, ring->bytes);
    if (ring->descriptor)
        close(ring->descriptor);
    *ring = (struct perf_ring){0};
}

/* Pairs with Linux's release of the head. */
static uint64_t unread_bytes(const struct perf_event_mmap_page *page)
{
    return __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - page->data_tail;
}

bool perf_ring_is_full(const struct perf_ring *ring)
{
    return ring->page && unread_bytes(ring->page) > ring->page->data_size / 8 * 7;
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t at, void *to, size_t bytes)
{
    const char *data = (const char *)page + page->data_offset;
    const size_t start = at % page->data_size, first = MIN(bytes, page->data_size - start);
    memcpy(mempcpy(to, data + start, first), data, bytes - first);
}

struct perf_record *perf_ring_take(struct perf_ring *ring, uint64_t *time)
{
    struct perf_event_mmap_page *page = ring->page;
    if (!page || !unread_bytes(page))
        return NULL;
    struct perf_event_header header;
    copy_out(page, page->data_tail, &header, sizeof header);
    struct perf_record *record = xcalloc(1, MAX(header.size, sizeof *record));
    copy_out(page, page->data_tail, record, header.size);
    __atomic_store_n(&page->data_tail, page->data_tail + header.size, __ATOMIC_RELEASE);
    const uint64_t *end = (const uint64_t *)((const char *)record + header.size);
    *time = header.type == PERF_RECORD_SAMPLE ? record->sample.time : end[-1];
    return record;
}
