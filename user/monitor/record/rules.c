#include "user/monitor/record/rules.h"

#include <elf.h>
#include <string.h>

#include "lib/base/alloc.h"

#define NONE            UINT64_MAX
#define MOST_REMEMBERED 16
#define PLT_ENTRY_BYTES 16

/* DW_CFA_*. The last three have their operand in the low six bits. */
enum {
    NOP = 0x00,
    ADVANCE_1 = 0x02,
    ADVANCE_2,
    ADVANCE_4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE,
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* DW_OP_* */
#define OP_DEREF       0x06
#define OP_PLUS_UCONST 0x23
#define OP_LIT0        0x30
#define OP_BREG0       0x70

/* Offsets here wrap, as addresses do. */
struct place {
    enum {
        UNCHANGED,
        NOWHERE,
        FROM_CFA,
        FROM_REGISTER,
        ELSEWHERE
    } kind;
    uint64_t base, offset;
};

struct state {
    /* The caller's stack pointer: a register plus `offset`, or the word there plus `added`. */
    enum {
        DIRECT,
        LOADED,
        IN_PLT,
        OBSCURE
    } form;
    uint64_t base, offset, added;
    struct place ret, fp, spare;
};

struct run {
    const struct rule_reader *reader;
    uint64_t address, end;
    struct state state, initial, remembered[MOST_REMEMBERED];
    size_t depth;
};

const struct rule_machine *rule_machine_for(uint16_t elf_machine)
{
    /* From each psABI. */
    static const struct rule_machine machines[] = {
        {EM_X86_64, .sp = 7, .fp = 6, .spare = 3, .link = NONE, .entered = {.sp = 8}},
        {EM_AARCH64, .sp = 31, .fp = 29, .spare = NONE, .link = 30,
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
static bool locate(const struct state *state, const struct place *place, uint64_t ret,
                   int16_t *distance)
{
    const bool from_base = place->kind == FROM_REGISTER && place->base == state->base;
    const uint64_t offset = place->offset - (from_base ? ret : state->ret.offset);
    const bool framed = state->form == LOADED && !state->added;
    if (place->kind <= NOWHERE)
        return true;
    *distance = (int16_t)offset;
    return is_short(offset) && (framed ? from_base : place->kind == FROM_CFA);
}

static struct abi_unwind_rule rule_of(const struct rule_reader *reader, const struct state *state)
{
    const struct rule_machine *const machine = reader->machine;
    const bool from_sp = state->base == machine->sp, from_fp = state->base == machine->fp;
    const bool loaded = state->form == LOADED && is_short(state->offset);
    const bool called = state->ret.kind == FROM_CFA;
    uint64_t sp = state->offset, ret = sp + state->ret.offset;
    enum abi_unwind_kind kind = ABI_UNWIND_UNKNOWN;

    if (state->ret.kind == NOWHERE)
        return (struct abi_unwind_rule){.kind = ABI_UNWIND_OUTERMOST};
    if (state->form == DIRECT && called) {
        kind = from_sp                         ? ABI_UNWIND_SP
               : from_fp                       ? ABI_UNWIND_FP
               : state->base == machine->spare ? ABI_UNWIND_SPARE
                                               : kind;
    } else if (state->form == DIRECT && from_sp && state->ret.kind == UNCHANGED &&
               state->fp.kind == UNCHANGED && reader->common.return_register == machine->link) {
        kind = ABI_UNWIND_LINK;
        ret = 0;
    } else if (loaded && from_sp && called && state->added) {
        kind = ABI_UNWIND_INDIRECT;
        sp = state->added;
        ret = sp + state->ret.offset;
    } else if (loaded && from_sp && reader->common.signal && state->ret.kind == FROM_REGISTER) {
        kind = ABI_UNWIND_SIGNAL;
        sp = 0;
        ret = state->ret.offset;
    } else if (loaded && from_fp && called && !state->added && state->fp.kind == FROM_REGISTER) {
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
    if (machine->link == NONE && kind <= ABI_UNWIND_FP && sp != ret + sizeof(uint64_t))
        kind = ABI_UNWIND_UNKNOWN;
    if (kind == ABI_UNWIND_UNKNOWN || sp > INT32_MAX || ret > INT32_MAX ||
        !locate(state, &state->fp, ret, &rule.fp))
        return (struct abi_unwind_rule){.kind = ABI_UNWIND_UNKNOWN};
    rule.chained = machine->link != NONE && kind == ABI_UNWIND_SP && rule.fp;
    return rule;
}

static void tell(const struct run *run, uint64_t address, const struct state *state)
{
    const struct abi_unwind_rule rule = rule_of(run->reader, state);
    run->reader->visit(run->reader->context, address, &rule);
}

/* Each entry of a lazy PLT has pushed a word from its byte `added` on. */
static void tell_plt(const struct run *run, uint64_t until)
{
    struct state state = run->state;
    state.form = DIRECT;
    for (uint64_t at = run->address; at < until;) {
        const uint64_t byte = at % PLT_ENTRY_BYTES;
        const bool pushed = byte >= run->state.added;
        state.offset = run->state.offset + (pushed ? sizeof(uint64_t) : 0);
        tell(run, at, &state);
        at += (pushed ? PLT_ENTRY_BYTES : run->state.added) - byte;
    }
}

static void advance(struct run *run, uint64_t bytes)
{
    const uint64_t until = bytes < run->end - run->address ? run->address + bytes : run->end;
    if (run->state.form == IN_PLT)
        tell_plt(run, until);
    else if (until > run->address)
        tell(run, run->address, &run->state);
    run->address = until;
}

/* NULL for a register that no rule needs. */
static struct place *place_in(const struct run *run, struct state *state, uint64_t number)
{
    return number == run->reader->common.return_register ? &state->ret
           : number == run->reader->machine->fp          ? &state->fp
           : number == run->reader->machine->spare       ? &state->spare
                                                         : NULL;
}

static void set_place(struct run *run, uint64_t number, struct place value)
{
    struct place *const place = place_in(run, &run->state, number);
    if (place)
        *place = value;
}

static void restore_place(struct run *run, uint64_t number)
{
    const struct place *const initial = place_in(run, &run->initial, number);
    if (initial)
        set_place(run, number, *initial);
}

/* Reads the DW_OP_bregN that every expression that we know begins with. */
static struct place take_base(struct cfi_cursor *expression)
{
    const uint64_t base = (uint8_t)(cfi_byte(expression) - OP_BREG0);
    return (struct place){base < 32 ? FROM_REGISTER : ELSEWHERE, base,
                          cfi_leb128(expression, true)};
}

static void define_by_expression(struct state *state, struct cfi_cursor expression)
{
    /* ((RIP & 15) >= N) << 3, added to the base; the linker's, for a lazy PLT. */
    static const uint8_t before_n[] = {0x80, 0x00, 0x3f, 0x1a},
                         after_n[] = {0x2a, 0x33, 0x24, 0x22};
    const struct place base = take_base(&expression);
    const uint8_t *const rest = expression.at;
    state->form = OBSCURE;
    state->base = base.base;
    state->offset = base.offset;
    if (base.kind != FROM_REGISTER)
        return;
    if ((size_t)(expression.end - rest) == sizeof before_n + 1 + sizeof after_n &&
        !memcmp(rest, before_n, sizeof before_n) &&
        !memcmp(rest + sizeof before_n + 1, after_n, sizeof after_n)) {
        state->added = (uint8_t)(rest[sizeof before_n] - OP_LIT0);
        state->form = state->added < PLT_ENTRY_BYTES ? IN_PLT : OBSCURE;
    } else if (cfi_byte(&expression) == OP_DEREF) {
        const bool adds = expression.at < expression.end && *expression.at == OP_PLUS_UCONST;
        cfi_take(&expression, adds);
        state->added = adds ? cfi_leb128(&expression, false) : 0;
        state->form = expression.at == expression.end ? LOADED : OBSCURE;
    }
}

static struct cfi_cursor take_block(struct cfi_cursor *program)
{
    return cfi_take(program, cfi_leb128(program, false));
}

/* Nearly all are one byte. */
static uint64_t take_operand(struct cfi_cursor *program, bool is_signed)
{
    return program->at < program->end && *program->at < 0x40 ? *program->at++
                                                             : cfi_leb128(program, is_signed);
}

static uint64_t take_factored(const struct run *run, struct cfi_cursor *program, bool is_signed)
{
    return take_operand(program, is_signed) * (uint64_t)run->reader->common.data_unit;
}

/* The operations whose first operand is a register. */
static bool obey_for(struct run *run, uint8_t op, uint64_t number, struct cfi_cursor *program)
{
    struct place place = {.kind = ELSEWHERE};
    struct cfi_cursor expression;
    switch (op) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        place = (struct place){FROM_CFA, 0, take_factored(run, program, op == OFFSET_EXTENDED_SF)};
        break;
    case RESTORE_EXTENDED:
        restore_place(run, number);
        return true;
    case UNDEFINED:
    case SAME_VALUE:
        place.kind = op == UNDEFINED ? NOWHERE : UNCHANGED;
        break;
    case REGISTER:
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        cfi_leb128(program, false);
        break;
    case EXPRESSION:
    case VAL_EXPRESSION:
        expression = take_block(program);
        place = take_base(&expression);
        if (op == VAL_EXPRESSION || expression.at < expression.end)
            place.kind = ELSEWHERE;
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
        run->state.offset =
            op == DEF_CFA ? take_operand(program, false) : take_factored(run, program, true);
        /* fall through */
    case DEF_CFA_REGISTER:
        run->state.form = DIRECT;
        run->state.base = number;
        return true;
    default:
        return false;
    }
    set_place(run, number, place);
    return true;
}

static bool obey(struct run *run, struct cfi_cursor *program)
{
    const uint64_t unit = run->reader->common.code_unit;
    const uint8_t op = cfi_byte(program), operand = op % ADVANCE;
    switch (op < ADVANCE ? op : op - operand) {
    case NOP:
    case NEGATE_RA_STATE: /* the kernel strips every return address */
        return true;
    case ADVANCE:
        advance(run, operand * unit);
        return true;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        advance(run, cfi_number(program, (size_t)1 << (op - ADVANCE_1)) * unit);
        return true;
    case OFFSET:
        return obey_for(run, OFFSET_EXTENDED, operand, program);
    case RESTORE:
        return obey_for(run, RESTORE_EXTENDED, operand, program);
    case REMEMBER_STATE:
        if (run->depth == MOST_REMEMBERED)
            return false;
        run->remembered[run->depth++] = run->state;
        return true;
    case RESTORE_STATE:
        if (run->depth == 0)
            return false;
        run->state = run->remembered[--run->depth];
        return true;
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
        run->state.offset =
            op == DEF_CFA_OFFSET ? take_operand(program, false) : take_factored(run, program, true);
        return true;
    case DEF_CFA_EXPRESSION:
        define_by_expression(&run->state, take_block(program));
        return true;
    case GNU_ARGS_SIZE:
        cfi_leb128(program, false);
        return true;
    default:
        return obey_for(run, op, cfi_leb128(program, false), program);
    }
}

/* Flattened, since it runs for every function of every library as that is loaded. */
static __attribute__((noinline, flatten)) bool follow(struct run *run, struct cfi_cursor program)
{
    while (program.at < program.end)
        if (!obey(run, &program) || program.spent)
            return false;
    return true;
}

void rules_of_function(struct rule_reader *reader, const struct cfi_function *function)
{
    struct run run; /* not cleared, since `remembered` is large */
    run.reader = reader;
    run.address = function->start;
    run.end = function->end;
    run.state = run.initial = (struct state){.form = OBSCURE};
    run.depth = 0;
    bool sound = cfi_read_common(function->section, function->common, &reader->common) &&
                 follow(&run, reader->common.program);
    run.initial = run.state;
    sound = sound && follow(&run, function->program);
    if (!sound)
        run.state = (struct state){.form = OBSCURE};
    advance(&run, UINT64_MAX);
}
