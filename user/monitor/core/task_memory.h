/* Memory that the monitor holds for a task, such as a file's or a pipe's bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

/* Zeroed pages for munmap() to free, or NULL. To our kernel MAP_NORESERVE means that they come out
 * of what tasks may use, and never out of what is set aside for the monitor. */
static inline void *task_memory_map(size_t size)
{
    void *const bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

/* Whether the monitor may take so much from its heap for a task, and still keep its own. */
static inline bool task_memory_has(size_t size)
{
    void *const proof = task_memory_map(size);
    return proof && munmap(proof, size) == 0;
}
