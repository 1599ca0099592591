/* Which memory is near which CPU. */
#pragma once

/* Tells the allocator and the log, once the CPUs have started. */
void numa_read(void);
