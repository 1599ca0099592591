/* Turns a function's call frame information into the kernel's rules. */
#pragma once

#include "user/monitor/record/cfi_states.h"

/* What differs by architecture. */
struct rule_machine {
    uint16_t elf_machine;
    struct cfi_registers registers;
    struct abi_unwind_rule entered;       /* holds at a function's first instruction */
    struct abi_unwind_rule signal_return; /* at ABI_SIGNAL_RETURN, where handlers return there */
};

/* NULL for an architecture that is not ours. */
const struct rule_machine *rule_machine_for(uint16_t elf_machine);

struct rule_reader {
    struct cfi_reader frames;
    /* Is told each rule with the address from which it holds, in order. */
    void (*visit)(void *context, uint64_t address, const struct abi_unwind_rule *rule);
    void *context;
};

/* What it cannot follow becomes ABI_UNWIND_UNKNOWN. */
void rules_of_function(struct rule_reader *reader, const struct cfi_function *function);
