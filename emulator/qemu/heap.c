/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives QEMU's heap large pages: faulting in small ones would be a fifth of a short run. */
#include "qemu/osdep.h"

#include <malloc.h>

#include "qemu/madvise.h"
#include "qemu/units.h"

#define HEAP_BYTES (24 * MiB)

/* Before QEMU's own constructors, which allocate. */
static __attribute__((constructor(101))) void use_large_pages(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, HEAP_BYTES + MiB);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);

    char *const room = g_malloc(HEAP_BYTES);
    char *const start = QEMU_ALIGN_PTR_DOWN(room, qemu_real_host_page_size());
    qemu_madvise(start, HEAP_BYTES, QEMU_MADV_HUGEPAGE);
    g_free(room);
}
