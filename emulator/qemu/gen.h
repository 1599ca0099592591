/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Included in QEMU's x86 translator. An instruction is translated as ever, and then its ops are
 * read, and the model's own are put among them.
 */
#pragma once

#include "tcg/tcg-internal.h"

#include "gen_jumps.h"
#include "gen_spans.h"

static TCGv_i32 pmu_branches;

/* A place among an instruction's ops where it leaves the block, or has done a turn. */
struct pmu_mark {
    const TCGOp *after;
    uint64_t target;
    bool turn, taken;
};

/* The block's fuel check, which awaits the block's length. */
static __thread TCGOp *pmu_check;

static __thread struct {
    bool open; /* it is being translated */
    X86GenFunc gen;
    enum branch_kind branch;
    bool vector, repeats, streams, flushes_line, flushes_all;
    uint64_t pc, next;
    unsigned mark_count;
    struct pmu_mark marks[4];
} pmu_insn;

static void pmu_gen_init(void)
{
    pmu_fuel = tcg_global_mem_new_i32(tcg_env, offsetof(CPUX86State, pmu_fuel), "pmu_fuel");
    pmu_branches =
        tcg_global_mem_new_i32(tcg_env, offsetof(CPUX86State, pmu_branches), "pmu_branches");
}

/* QEMU has just emitted a branch that leaves if a word is negative; the fuel left joins that word.
 */
static void pmu_gen_block_start(const DisasContextBase *block)
{
    pmu_span_clear();
    pmu_check = NULL;
    /* Such a block is a single instruction, and the poll before it left fuel for one. */
    if (!baremeter_present || (tb_cflags(block->tb) & CF_NOIRQ))
        return;

    TCGOp *leave = tcg_last_op();
    while (leave->opc != INDEX_op_brcond_i32)
        leave = QTAILQ_PREV(leave, link);

    TCGv_i32 word = temp_tcgv_i32(arg_temp(leave->args[0])), left = tcg_temp_new_i32();
    tcg_ctx->emit_before_op = leave;
    tcg_gen_sub_i32(left, pmu_fuel, tcg_constant_i32(0));
    pmu_check = QTAILQ_PREV(leave, link);
    tcg_gen_or_i32(word, word, left);
    tcg_ctx->emit_before_op = NULL;
}

static void pmu_gen_insn_start(void)
{
    memset(&pmu_insn, 0, sizeof pmu_insn);
    pmu_insn.open = baremeter_present;
}

static enum branch_kind pmu_branch_kind(X86GenFunc gen)
{
    static const struct {
        X86GenFunc gen;
        enum branch_kind kind;
    } branches[] = {
        {gen_Jcc, BRANCH_CONDITIONAL},
        {gen_JCXZ, BRANCH_CONDITIONAL},
        {gen_LOOP, BRANCH_CONDITIONAL},
        {gen_LOOPE, BRANCH_CONDITIONAL},
        {gen_LOOPNE, BRANCH_CONDITIONAL},
        {gen_JMP, BRANCH_JUMP},
        {gen_CALL, BRANCH_CALL},
        {gen_JMP_m, BRANCH_INDIRECT_JUMP},
        {gen_CALL_m, BRANCH_INDIRECT_CALL},
        {gen_RET, BRANCH_RETURN},
        {gen_JMPF, BRANCH_FAR},
        {gen_JMPF_m, BRANCH_FAR},
        {gen_CALLF, BRANCH_FAR},
        {gen_CALLF_m, BRANCH_FAR},
        {gen_RETF, BRANCH_FAR},
        {gen_IRET, BRANCH_FAR},
        {gen_SYSCALL, BRANCH_FAR},
        {gen_SYSRET, BRANCH_FAR},
        {gen_SYSENTER, BRANCH_FAR},
        {gen_SYSEXIT, BRANCH_FAR},
    };

    for (size_t n = 0; n < ARRAY_SIZE(branches); n++) {
        if (branches[n].gen == gen)
            return branches[n].kind;
    }
    return BRANCH_NONE;
}

static void pmu_gen_decoded(DisasContext *s, const X86DecodedInsn *decode)
{
    const X86GenFunc gen = decode->e.gen;

    if (!baremeter_present)
        return;
    pmu_insn.gen = gen;
    pmu_insn.branch = pmu_branch_kind(gen);
    pmu_insn.vector = decode->e.vex_class;
    /* MOVNTI, MOVNTPS and MOVNTDQ, with their kin. */
    pmu_insn.streams =
        decode->op[0].has_ea && ((gen == gen_MOV && decode->b == 0xc3) ||
                                 (gen == gen_MOVDQ && (decode->b == 0x2b || decode->b == 0xe7)));
    pmu_insn.flushes_line =
        decode->e.cpuid == X86_FEAT_CLFLUSH || decode->e.cpuid == X86_FEAT_CLFLUSHOPT;
    pmu_insn.flushes_all = decode->e.has_intercept && decode->e.intercept == SVM_EXIT_WBINVD;

    /* The model may refill the tank in these, which voids the block's check. */
    if (gen == gen_RDMSR || gen == gen_CPUID)
        translator_io_start(&s->base);
}

static void pmu_gen_rep(const DisasContext *s, MemOp size)
{
    const bool copies = pmu_insn.gen == gen_MOVS;

    pmu_insn.repeats = true;
    if ((copies || pmu_insn.gen == gen_STOS) && s->aflag == MO_64 && s->override < 0 &&
        s->jmp_opt && !pmu_watches(WATCH_STEPS))
        gen_helper_baremeter_string(tcg_env, tcg_constant_i32(1 << size), tcg_constant_i32(copies));
}

static void pmu_add_mark(struct pmu_mark mark)
{
    if (!pmu_insn.open)
        return;
    assert(pmu_insn.mark_count < ARRAY_SIZE(pmu_insn.marks));
    mark.after = tcg_last_op();
    pmu_insn.marks[pmu_insn.mark_count++] = mark;
}

static void pmu_gen_turn(void)
{
    pmu_add_mark((struct pmu_mark){.turn = true});
}

static void pmu_gen_jump(uint64_t target, bool taken)
{
    pmu_add_mark((struct pmu_mark){.target = target, .taken = taken});
}

static void pmu_gen_predictor(TCGv_i64 target, bool taken)
{
    const enum branch_kind kind = pmu_insn.branch;
    TCGv_i64 pc = tcg_constant_i64((int64_t)pmu_insn.pc);

    if (kind == BRANCH_CONDITIONAL)
        (taken ? gen_helper_baremeter_branched : gen_helper_baremeter_fell_through)(tcg_env, pc);
    if (kind == BRANCH_INDIRECT_JUMP || kind == BRANCH_INDIRECT_CALL)
        gen_helper_baremeter_indirect(tcg_env, pc, target);
    if (kind == BRANCH_CALL || kind == BRANCH_INDIRECT_CALL)
        gen_helper_baremeter_call(tcg_env, tcg_constant_i64((int64_t)pmu_insn.next));
    if (kind == BRANCH_RETURN)
        gen_helper_baremeter_return(tcg_env, target);
}

static void pmu_gen_step(void)
{
    if (pmu_watches(WATCH_STEPS))
        gen_helper_baremeter_step(tcg_env);
}

/* The latest instruction retires, and the block ends. */
static void pmu_gen_exit(TCGv_i64 target, bool taken)
{
    if (pmu_insn.branch) {
        if (pmu_watches(WATCH_BRANCHES))
            pmu_gen_predictor(target, taken);
        if (pmu_watches(WATCH_TAKEN) && taken)
            gen_helper_baremeter_taken(tcg_env, tcg_constant_i64((int64_t)pmu_insn.pc), target,
                                       tcg_constant_i32(pmu_insn.branch));
        tcg_gen_addi_i32(pmu_branches, pmu_branches, 1);
    }
    pmu_gen_span_end();
    pmu_gen_step();
}

static void pmu_gen_mark(const struct pmu_mark *mark)
{
    if (mark->turn) {
        pmu_gen_span_turn();
        pmu_gen_step();
    } else if (!pmu_insn.repeats || !mark->taken) {
        pmu_gen_exit(tcg_constant_i64((int64_t)mark->target), mark->taken);
    }
}

/*
 * A helper may read the counters, or raise an exception without unwinding. Those of vector
 * instructions do neither, and those after a mark run when the span has ended.
 */
static bool pmu_needs_own_span(const DisasContext *s)
{
    if (pmu_insn.repeats || pmu_insn.flushes_line || pmu_insn.flushes_all)
        return true;
    if (pmu_insn.vector && s->base.is_jmp != DISAS_NORETURN)
        return false;
    for (TCGOp *op = s->base.insn_start; op; op = QTAILQ_NEXT(op, link)) {
        if (op->opc == INDEX_op_call && !(tcg_call_flags(op) & TCG_CALL_NO_READ_GLOBALS))
            return true;
        if (op == pmu_insn.marks[0].after)
            break;
    }
    return false;
}

/* What touches memory with no op of TCG's for it. */
static void pmu_gen_hidden_accesses(const DisasContext *s)
{
    if (pmu_insn.flushes_line)
        gen_helper_baremeter_flush_line(tcg_env, s->A0);
    else if (pmu_insn.flushes_all)
        gen_helper_baremeter_flush_all(tcg_env);
    else if (s->prefix & PREFIX_LOCK && pmu_span.span.count == pmu_span.first_access)
        pmu_span_add_access(s->A0, 1, ACCESS_LOAD, true);
}

static void pmu_gen_insn_end(const DisasContext *s)
{
    const struct pmu_mark *mark = pmu_insn.marks, *const end = mark + pmu_insn.mark_count;
    const bool memory = pmu_watches(WATCH_MEMORY);

    if (!pmu_insn.open)
        return;
    pmu_insn.open = false;
    pmu_insn.pc = s->base.pc_next;
    pmu_insn.next = s->pc;

    if (pmu_span_is_full() || pmu_needs_own_span(s)) {
        tcg_ctx->emit_before_op = s->base.insn_start;
        pmu_gen_span_end();
        pmu_span_clear();
    }
    pmu_span_add_instruction(s->base.insn_start, pmu_insn.pc, pmu_insn.next);

    pmu_span.streams = pmu_insn.streams;
    for (TCGOp *op = s->base.insn_start, *next; op; op = next) {
        next = QTAILQ_NEXT(op, link);
        if (memory)
            pmu_span_note(op);
        tcg_ctx->emit_before_op = next;
        for (; mark < end && mark->after == op; mark++)
            pmu_gen_mark(mark);
    }
    if (memory && s->base.is_jmp != DISAS_NORETURN)
        pmu_gen_hidden_accesses(s);
}

static bool pmu_gen_ends_block(void)
{
    return pmu_watches(WATCH_STEPS) && pmu_span.span.count;
}

static void pmu_gen_block_body_end(DisasContext *s)
{
    if (!baremeter_present || s->base.is_jmp == DISAS_NORETURN)
        return;
    pmu_gen_exit(cpu_eip, true);
    /* A call gate changes the ring, and only the main loop polls for that. */
    if (pmu_insn.branch == BRANCH_FAR && s->base.is_jmp == DISAS_JUMP)
        s->base.is_jmp = DISAS_EOB_ONLY;
}

/* A near jump keeps the flags, unless they say that RF or the bounds registers will change. */
static bool pmu_gen_quick_jump(const DisasContext *s)
{
    const TranslationBlock *block = s->base.tb;
    const uint32_t once = CF_COUNT_MASK | CF_MEMI_ONLY | CF_NOIRQ;

    if ((tb_cflags(block) & (CF_QUICK_JUMPS | CF_NO_GOTO_TB)) != CF_QUICK_JUMPS || !CODE64(s) ||
        block->flags & (HF_RF_MASK | HF_MPX_EN_MASK) || pmu_insn.repeats)
        return false;
    pmu_gen_cached_jump(block, tb_cflags(block) & ~once);
    return true;
}

static void pmu_gen_block_end(const DisasContextBase *block)
{
    if (pmu_check)
        tcg_set_insn_param(pmu_check, 2, tcgv_i32_arg(tcg_constant_i32(block->num_insns)));
}
