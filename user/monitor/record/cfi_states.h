/* Runs a function's call frame instructions, for the few registers that unwinding needs. */
#pragma once

#include "user/monitor/record/cfi.h"

#define CFI_NO_REGISTER UINT64_MAX

/* DWARF's numbers. */
struct cfi_registers {
    uint64_t sp, fp, spare, link;
};

/* Offsets here wrap, as addresses do. */
struct cfi_place {
    enum {
        PLACE_UNCHANGED,
        PLACE_NOWHERE,
        PLACE_FROM_CFA,
        PLACE_FROM_REGISTER,
        PLACE_ELSEWHERE
    } kind;
    uint64_t base, offset;
};

struct cfi_state {
    /* The caller's stack pointer: a register plus `offset`, or the word there plus `added`. */
    enum {
        CFA_DIRECT,
        CFA_LOADED,
        CFA_IN_PLT, /* is never told: each part of an entry is CFA_DIRECT */
        CFA_OBSCURE
    } form;
    uint64_t base, offset, added;
    struct cfi_place ret, fp, spare;
};

struct cfi_reader {
    const struct cfi_registers *registers;
    struct cfi_common common; /* starts zeroed */
};

/* Is told each state with the address from which it holds, in order. */
typedef void cfi_visitor(struct cfi_reader *reader, uint64_t address,
                         const struct cfi_state *state);

/* What it cannot follow becomes CFA_OBSCURE. */
void cfi_states_of(struct cfi_reader *reader, const struct cfi_function *function,
                   cfi_visitor *visit);
