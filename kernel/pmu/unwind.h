/* Walks the job's stacks by the monitor's tables. No stack and no table can make it fault. */
#pragma once

#include <stdbool.h>

#include "abi.h"

/* The registers that a walk starts from. */
struct unwind_start {
    uint64_t ip, sp, fp, spare, link;
};

/* Until this or a table, every stack is cut at once. False if there is no memory. */
bool unwind_prepare(void);
int64_t unwind_add_table(uint64_t table_address);
void unwind_drop_tables(void);

/* Writes return addresses, then a 0 if the stack is cut. Returns how many in all, `room` at most.
 */
uint64_t unwind(const struct unwind_start *from, uint64_t *out, uint64_t room);
