/* What the monitor asks of builtin:selftest, on its standard input. */
#pragma once

#include "abi.h"
#include "selftest_arch.h"

enum selftest_work {
    SELFTEST_LOOP,  /* `amount` turns, each of 2 instructions, of which 1 is a branch */
    SELFTEST_CALLS, /* `amount` system calls */
    SELFTEST_SLED,  /* SELFTEST_SLED_NOPS no-ops, then the one instruction that exits */
    SELFTEST_WRAP,  /* starts `counter` itself, sets it to `preset`, then loops */
    SELFTEST_LOADS, /* `amount` turns, each with one load, which reads its own address */
};

/* The exit status. */
enum selftest_outcome {
    SELFTEST_DONE,
    SELFTEST_REFUSED,    /* the kernel would not start or set the counter */
    SELFTEST_NO_WRAP,    /* read from ring 3, the counter had not wrapped */
    SELFTEST_NO_REQUEST, /* somebody ran it as an ordinary program */
};

struct selftest_request {
    uint64_t work, amount;
    uint64_t preset;
    struct abi_counter counter;
};
