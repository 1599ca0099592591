#include "user/monitor/record/cfi_states.h"

#include <string.h>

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

struct run {
    struct cfi_reader *reader;
    cfi_visitor *visit;
    uint64_t address, end;
    struct cfi_state state, initial, remembered[MOST_REMEMBERED];
    size_t depth;
};

/* Each entry of a lazy PLT has pushed a word from its byte `added` on. */
static void tell_plt(const struct run *run, uint64_t until)
{
    struct cfi_state state = run->state;
    state.form = CFA_DIRECT;
    for (uint64_t at = run->address; at < until;) {
        const uint64_t byte = at % PLT_ENTRY_BYTES;
        const bool pushed = byte >= run->state.added;
        state.offset = run->state.offset + (pushed ? sizeof(uint64_t) : 0);
        run->visit(run->reader, at, &state);
        at += (pushed ? PLT_ENTRY_BYTES : run->state.added) - byte;
    }
}

static void advance(struct run *run, uint64_t bytes)
{
    const uint64_t until = bytes < run->end - run->address ? run->address + bytes : run->end;
    if (run->state.form == CFA_IN_PLT)
        tell_plt(run, until);
    else if (until > run->address)
        run->visit(run->reader, run->address, &run->state);
    run->address = until;
}

/* NULL for a register that no rule needs. */
static struct cfi_place *place_in(const struct run *run, struct cfi_state *state, uint64_t number)
{
    return number == run->reader->common.return_register ? &state->ret
           : number == run->reader->registers->fp        ? &state->fp
           : number == run->reader->registers->spare     ? &state->spare
                                                         : NULL;
}

static void set_place(struct run *run, uint64_t number, struct cfi_place value)
{
    struct cfi_place *const place = place_in(run, &run->state, number);
    if (place)
        *place = value;
}

static void restore_place(struct run *run, uint64_t number)
{
    const struct cfi_place *const initial = place_in(run, &run->initial, number);
    if (initial)
        set_place(run, number, *initial);
}

/* Reads the DW_OP_bregN that every expression that we know begins with. */
static struct cfi_place take_base(struct cfi_cursor *expression)
{
    const uint64_t base = (uint8_t)(cfi_byte(expression) - OP_BREG0);
    return (struct cfi_place){base < 32 ? PLACE_FROM_REGISTER : PLACE_ELSEWHERE, base,
                              cfi_leb128(expression, true)};
}

static void define_by_expression(struct cfi_state *state, struct cfi_cursor expression)
{
    /* ((RIP & 15) >= N) << 3, added to the base; the linker's, for a lazy PLT. */
    static const uint8_t before_n[] = {0x80, 0x00, 0x3f, 0x1a},
                         after_n[] = {0x2a, 0x33, 0x24, 0x22};
    const struct cfi_place base = take_base(&expression);
    const uint8_t *const rest = expression.at;
    state->form = CFA_OBSCURE;
    state->base = base.base;
    state->offset = base.offset;
    if (base.kind != PLACE_FROM_REGISTER)
        return;
    if ((size_t)(expression.end - rest) == sizeof before_n + 1 + sizeof after_n &&
        !memcmp(rest, before_n, sizeof before_n) &&
        !memcmp(rest + sizeof before_n + 1, after_n, sizeof after_n)) {
        state->added = (uint8_t)(rest[sizeof before_n] - OP_LIT0);
        state->form = state->added < PLT_ENTRY_BYTES ? CFA_IN_PLT : CFA_OBSCURE;
    } else if (cfi_byte(&expression) == OP_DEREF) {
        const bool adds = expression.at < expression.end && *expression.at == OP_PLUS_UCONST;
        cfi_take(&expression, adds);
        state->added = adds ? cfi_leb128(&expression, false) : 0;
        state->form = expression.at == expression.end ? CFA_LOADED : CFA_OBSCURE;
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
    struct cfi_place place = {.kind = PLACE_ELSEWHERE};
    struct cfi_cursor expression;
    switch (op) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        place = (struct cfi_place){PLACE_FROM_CFA, 0,
                                   take_factored(run, program, op == OFFSET_EXTENDED_SF)};
        break;
    case RESTORE_EXTENDED:
        restore_place(run, number);
        return true;
    case UNDEFINED:
    case SAME_VALUE:
        place.kind = op == UNDEFINED ? PLACE_NOWHERE : PLACE_UNCHANGED;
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
            place.kind = PLACE_ELSEWHERE;
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
        run->state.offset =
            op == DEF_CFA ? take_operand(program, false) : take_factored(run, program, true);
        /* fall through */
    case DEF_CFA_REGISTER:
        run->state.form = CFA_DIRECT;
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

void cfi_states_of(struct cfi_reader *reader, const struct cfi_function *function,
                   cfi_visitor *visit)
{
    struct run run; /* not cleared, since `remembered` is large */
    run.reader = reader;
    run.visit = visit;
    run.address = function->start;
    run.end = function->end;
    run.state = run.initial = (struct cfi_state){.form = CFA_OBSCURE};
    run.depth = 0;
    bool sound = cfi_read_common(function->section, function->common, &reader->common) &&
                 follow(&run, reader->common.program);
    run.initial = run.state;
    sound = sound && follow(&run, function->program);
    if (!sound)
        run.state = (struct cfi_state){.form = CFA_OBSCURE};
    advance(&run, UINT64_MAX);
}
