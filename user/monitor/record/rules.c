#include "user/monitor/record/rules.h"

#include <elf.h>

#include "lib/base/alloc.h"

const struct rule_machine *rule_machine_for(uint16_t elf_machine)
{
    /* From each psABI. */
    static const struct rule_machine machines[] = {
        {EM_X86_64, {.sp = 7, .fp = 6, .spare = 3, .link = CFI_NO_REGISTER}, .entered = {.sp = 8}},
        {EM_AARCH64,
         {.sp = 31, .fp = 29, .spare = CFI_NO_REGISTER, .link = 30},
         .entered = {.kind = ABI_UNWIND_LINK},
         /* In Linux's rt_sigframe, X29, X30, SP and PC follow each other. */
         .signal_return = {.ret = 568, .fp = -24, .load = 560, .kind = ABI_UNWIND_SIGNAL}},
    };
    for (size_t i = 0; i < COUNT(machines); i++)
        if (machines[i].elf_machine == elf_machine)
            return &machines[i];
    return NULL;
}

static bool is_short(uint64_t offset)
{
    return offset + 0x8000 <= UINT16_MAX;
}

/* A saved register's distance from the return address, which is at `ret` from `base`. */
static bool locate(const struct cfi_state *state, const struct cfi_place *place, uint64_t ret,
                   int16_t *distance)
{
    const bool from_base = place->kind == PLACE_FROM_REGISTER && place->base == state->base;
    const uint64_t offset = place->offset - (from_base ? ret : state->ret.offset);
    const bool framed = state->form == CFA_LOADED && !state->added;
    if (place->kind <= PLACE_NOWHERE)
        return true;
    *distance = (int16_t)offset;
    return is_short(offset) && (framed ? from_base : place->kind == PLACE_FROM_CFA);
}

static struct abi_unwind_rule rule_of(const struct cfi_reader *reader,
                                      const struct cfi_state *state)
{
    const struct cfi_registers *const registers = reader->registers;
    const bool from_sp = state->base == registers->sp, from_fp = state->base == registers->fp;
    const bool loaded = state->form == CFA_LOADED && is_short(state->offset);
    const bool called = state->ret.kind == PLACE_FROM_CFA;
    uint64_t sp = state->offset, ret = sp + state->ret.offset;
    enum abi_unwind_kind kind = ABI_UNWIND_UNKNOWN;

    if (state->ret.kind == PLACE_NOWHERE)
        return (struct abi_unwind_rule){.kind = ABI_UNWIND_OUTERMOST};
    if (state->form == CFA_DIRECT && called) {
        kind = from_sp                           ? ABI_UNWIND_SP
               : from_fp                         ? ABI_UNWIND_FP
               : state->base == registers->spare ? ABI_UNWIND_SPARE
                                                 : kind;
    } else if (state->form == CFA_DIRECT && from_sp && state->ret.kind == PLACE_UNCHANGED &&
               state->fp.kind == PLACE_UNCHANGED &&
               reader->common.return_register == registers->link) {
        kind = ABI_UNWIND_LINK;
        ret = 0;
    } else if (loaded && from_sp && called && state->added) {
        kind = ABI_UNWIND_INDIRECT;
        sp = state->added;
        ret = sp + state->ret.offset;
    } else if (loaded && from_sp && reader->common.signal &&
               state->ret.kind == PLACE_FROM_REGISTER) {
        kind = ABI_UNWIND_SIGNAL;
        sp = 0;
        ret = state->ret.offset;
    } else if (loaded && from_fp && called && !state->added &&
               state->fp.kind == PLACE_FROM_REGISTER) {
        /* GCC copies the return address into the realigned frame, above the frame pointer. */
        kind = ABI_UNWIND_REALIGNED;
        sp = 0;
        ret = state->fp.offset + sizeof(uint64_t);
    }

    struct abi_unwind_rule rule = {(uint32_t)sp, (uint32_t)ret,
                                   .load = (int16_t)(loaded ? state->offset : 0),
                                   .kind = (uint8_t)kind};
    if (!locate(state, &state->spare, ret, &rule.spare))
        rule.spare = 0;
    /* Where calls push the return address, the short path takes it to end the frame. */
    const bool ends_frame = registers->link == CFI_NO_REGISTER && kind <= ABI_UNWIND_FP;
    if (kind == ABI_UNWIND_UNKNOWN || sp > INT32_MAX || ret > INT32_MAX ||
        !locate(state, &state->fp, ret, &rule.fp) ||
        (ends_frame && (sp != ret + sizeof(uint64_t) || rule.fp > 0)))
        return (struct abi_unwind_rule){.kind = ABI_UNWIND_UNKNOWN};
    rule.chained = registers->link != CFI_NO_REGISTER && kind == ABI_UNWIND_SP && rule.fp;
    return rule;
}

/* Flattened, since it runs for every row of every library as that is loaded. */
static __attribute__((flatten)) void tell(struct cfi_reader *frames, uint64_t address,
                                          const struct cfi_state *state)
{
    const struct rule_reader *const reader = (const struct rule_reader *)frames;
    const struct abi_unwind_rule rule = rule_of(frames, state);
    reader->visit(reader->context, address, &rule);
}

void rules_of_function(struct rule_reader *reader, const struct cfi_function *function)
{
    cfi_states_of(&reader->frames, function, tell);
}
