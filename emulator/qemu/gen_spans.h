/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Included in QEMU's x86 translator. Instructions are gathered into spans, and a span burns its
 * fuel and goes through the caches at its end, all at once. Until then a data access only leaves
 * its address in CPUX86State. If an instruction faults, baremeter_unwind settles those before it.
 */
#pragma once

#include "../model/watch.h"

/* One instruction's further accesses go unseen; only ENTER can have so many. */
#define INSTRUCTION_ACCESSES 16

static TCGv_i32 pmu_fuel;

static __thread struct {
    struct span span;
    unsigned instructions;
    TCGOp *starts[PROGRESS_SPAN]; /* their insn_start ops */

    unsigned first_access; /* of the latest instruction */
    bool streams;          /* its stores are non-temporal */
    TCGArg last_address;   /* the temporary of its last access, while that holds the address */
} pmu_span;

static bool pmu_watches(unsigned what)
{
    return tcg_ctx->gen_tb->cflags >> CF_WATCH_SHIFT & what;
}

static void pmu_span_clear(void)
{
    memset(&pmu_span.span, 0, sizeof pmu_span.span);
    pmu_span.instructions = pmu_span.first_access = 0;
    pmu_span.last_address = 0;
}

static bool pmu_span_is_full(void)
{
    return pmu_span.instructions == PROGRESS_SPAN - 1 ||
           pmu_span.span.count > SPAN_ACCESSES - INSTRUCTION_ACCESSES;
}

static void pmu_span_add_instruction(TCGOp *start, uint64_t pc, uint64_t next)
{
    if (!pmu_span.instructions)
        pmu_span.span.start = pc;
    pmu_span.span.bytes = (uint16_t)(next - pmu_span.span.start);
    pmu_span.starts[pmu_span.instructions++] = start;
    pmu_span.first_access = pmu_span.span.count;
    pmu_span.last_address = 0;
}

static void pmu_span_add_access(TCGv_i64 address, unsigned size, enum access_kind kind, bool writes)
{
    struct span *span = &pmu_span.span;

    if (span->count - pmu_span.first_access == INSTRUCTION_ACCESSES)
        return;
    tcg_gen_st_i64(address, tcg_env, offsetof(CPUX86State, pmu_addresses[span->count]));
    span->accesses[span->count++] =
        (struct span_access){(uint8_t)(size - 1), (uint8_t)kind,
                             (uint8_t)(pmu_span.instructions - 1), writes, pmu_span.streams};
    span->loads += kind == ACCESS_LOAD;
    span->stores += kind == ACCESS_STORE;
}

static enum access_kind pmu_access_of(const TCGOp *op)
{
    switch (op->opc) {
    case INDEX_op_qemu_ld_i32:
    case INDEX_op_qemu_ld_i64:
    case INDEX_op_qemu_ld_i128:
        return ACCESS_LOAD;
    case INDEX_op_qemu_st8_i32:
    case INDEX_op_qemu_st_i32:
    case INDEX_op_qemu_st_i64:
    case INDEX_op_qemu_st_i128:
        return ACCESS_STORE;
    default:
        return ACCESS_FETCH;
    }
}

static void pmu_span_note_access(TCGOp *op, enum access_kind kind)
{
    const TCGOpDef *def = &tcg_op_defs[op->opc];
    const TCGArg *address = &op->args[def->nb_oargs + def->nb_iargs - 1];
    const unsigned size = memop_size(get_memop((MemOpIdx)address[1]));
    struct span *span = &pmu_span.span;
    struct span_access *previous =
        span->count > pmu_span.first_access ? &span->accesses[span->count - 1] : NULL;

    if (previous && kind == ACCESS_STORE && *address == pmu_span.last_address) {
        previous->writes = true;
    } else if (previous && size == 16 && previous->last_byte == 15 && previous->kind == kind) {
        previous->last_byte = 31; /* TCG moves a YMM register in halves */
    } else {
        tcg_ctx->emit_before_op = op;
        pmu_span_add_access(temp_tcgv_i64(arg_temp(*address)), size, kind, kind == ACCESS_STORE);
        pmu_span.last_address = *address;
    }
}

/* Sees each op of the latest instruction, in order. */
static void pmu_span_note(TCGOp *op)
{
    const enum access_kind kind = pmu_access_of(op);

    if (kind != ACCESS_FETCH)
        pmu_span_note_access(op, kind);
    if (tcg_op_defs[op->opc].nb_oargs && op->args[0] == pmu_span.last_address)
        pmu_span.last_address = 0;
}

static size_t pmu_span_size(const struct span *span)
{
    return offsetof(struct span, accesses) + span->count * sizeof *span->accesses;
}

static guint pmu_span_hash(gconstpointer key)
{
    const struct span *span = key;

    return (guint)span->start * 31 + span->bytes;
}

static gboolean pmu_span_equal(gconstpointer a, gconstpointer b)
{
    return pmu_span_size(a) == pmu_span_size(b) && !memcmp(a, b, pmu_span_size(a));
}

/* Spans are never freed, so code that is translated again and again must find its old ones. */
static const struct span *pmu_span_keep(const struct span *span)
{
    static GMutex mutex;
    static GHashTable *kept;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);

    if (!kept)
        kept = g_hash_table_new(pmu_span_hash, pmu_span_equal);

    struct span *copy = g_hash_table_lookup(kept, span);
    if (!copy) {
        copy = g_memdup2(span, pmu_span_size(span));
        g_hash_table_add(kept, copy);
    }
    return copy;
}

/* Emits the span's way through the caches, if they are on. */
static const struct span *pmu_gen_caches(void)
{
    if (!pmu_watches(WATCH_MEMORY))
        return NULL;

    static void (*const short_spans[])(TCGv_env, TCGv_ptr) = {
        gen_helper_baremeter_span_of_0, gen_helper_baremeter_span_of_1,
        gen_helper_baremeter_span_of_2, gen_helper_baremeter_span_of_3,
        gen_helper_baremeter_span_of_4};
    const struct span *span = pmu_span_keep(&pmu_span.span);

    if (pmu_watches(WATCH_STEPS) || !baremeter_span_is_quick(span))
        gen_helper_baremeter_span_slowly(tcg_env, tcg_constant_ptr(span));
    else if (span->count < ARRAY_SIZE(short_spans))
        short_spans[span->count](tcg_env, tcg_constant_ptr(span));
    else
        gen_helper_baremeter_span(tcg_env, tcg_constant_ptr(span));
    return span;
}

/* Emits the span's end. One that ends in a conditional branch has two. */
static void pmu_gen_span_end(void)
{
    if (!pmu_span.instructions)
        return;

    const uint64_t span = (uintptr_t)pmu_gen_caches();
    for (unsigned n = 1; n < pmu_span.instructions; n++)
        tcg_set_insn_start_param(pmu_span.starts[n], 2, span * PROGRESS_SPAN + n);
    tcg_gen_subi_i32(pmu_fuel, pmu_fuel, (int32_t)pmu_span.instructions);
}

/* The accesses so far were one turn of the REP that is the span's only instruction. */
static void pmu_gen_span_turn(void)
{
    struct span *span = &pmu_span.span;

    span->turns = 1;
    pmu_gen_caches();
    span->turns = span->count = span->loads = span->stores = 0;
    pmu_span.last_address = 0;
}
