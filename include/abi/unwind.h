/* Unwind tables: the monitor makes them from a module's CFI, and the overflow handler follows them.
 */
#pragma once

#include <stdint.h>

/* Where a rule's offsets count from, and what else is special about its frame. */
enum abi_unwind_kind {
    ABI_UNWIND_SP,        /* from the stack pointer */
    ABI_UNWIND_FP,        /* from the frame pointer */
    ABI_UNWIND_SPARE,     /* from RBX, as in the dynamic loader's resolver */
    ABI_UNWIND_INDIRECT,  /* from the word at SP + `load` */
    ABI_UNWIND_REALIGNED, /* as FP, but the caller's stack pointer is saved at `load` */
    ABI_UNWIND_SIGNAL,    /* likewise from SP; its caller was interrupted, and made no call */
    ABI_UNWIND_LINK,      /* as SP, but the return address is in the link register */
    ABI_UNWIND_GUESS,     /* there is no CFI, so the frame pointer is trusted */
    ABI_UNWIND_OUTERMOST, /* it has no caller */
    ABI_UNWIND_UNKNOWN,   /* the stack is cut here */
};

struct abi_unwind_rule {
    uint32_t sp;       /* the caller's stack pointer */
    uint32_t ret;      /* where the return address is saved */
    int16_t fp, spare; /* where those registers are, from the return address; 0 if unchanged */
    int16_t load;
    uint8_t kind;    /* enum abi_unwind_kind */
    uint8_t chained; /* in a call, its frame pointer points at the saved one */
};

struct abi_unwind_row {
    uint32_t start; /* from the table's; it holds until the next row's */
    struct abi_unwind_rule rule;
};

#define ABI_UNWIND_STRIDE 128

/*
 * Where tables overlap, the latest holds. Code that has none is ABI_UNWIND_GUESS. The rows follow
 * the index, in order: the first starts at 0, and the last at `size`.
 */
struct abi_unwind_table {
    uint64_t start, size; /* of the code, which is under 4 GiB */
    uint64_t bytes;       /* of the whole table */
    uint32_t index[]; /* each stride of code begins in the row that lies at index[index[stride]] */
};
