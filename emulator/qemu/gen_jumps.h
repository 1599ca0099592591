/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Included in QEMU's x86 translator. Returns, indirect jumps and jumps to another page look for
 * their block in QEMU's jump cache. Doing that in line saves a call, and gives each its own entry
 * in the host's branch predictor.
 */
#pragma once

#include "accel/tcg/tb-hash.h"

/* As tb_jmp_cache_hash_func. */
static void pmu_gen_jump_hash(TCGv_i64 hash, TCGv_i64 pc)
{
    const int shift = TARGET_PAGE_BITS - TB_JMP_PAGE_BITS;
    TCGv_i64 mixed = tcg_temp_new_i64();

    tcg_gen_shri_i64(mixed, pc, shift);
    tcg_gen_xor_i64(mixed, mixed, pc);
    tcg_gen_shri_i64(hash, mixed, shift);
    tcg_gen_andi_i64(hash, hash, TB_JMP_PAGE_MASK);
    tcg_gen_andi_i64(mixed, mixed, TB_JMP_ADDR_MASK);
    tcg_gen_or_i64(hash, hash, mixed);
}

/* Jumps to the block at RIP if the cache has one with these flags; else falls through. */
static void pmu_gen_cached_jump(uint32_t flags, uint32_t cflags)
{
    TCGLabel *absent = gen_new_label();
    TCGv_i64 word = tcg_temp_new_i64();
    TCGv_i32 half = tcg_temp_new_i32();
    TCGv_ptr entry = tcg_temp_new_ptr(), block = tcg_temp_new_ptr();

    pmu_gen_jump_hash(word, cpu_eip);
    tcg_gen_muli_i64(word, word, sizeof_field(CPUJumpCache, array[0]));
    tcg_gen_trunc_i64_ptr(block, word);
    tcg_gen_ld_ptr(entry, tcg_env, IN_CPU(tb_jmp_cache));
    tcg_gen_add_ptr(entry, entry, block);

    tcg_gen_ld_i64(word, entry, offsetof(CPUJumpCache, array[0].pc));
    tcg_gen_brcond_i64(TCG_COND_NE, word, cpu_eip, absent);
    tcg_gen_ld_ptr(block, entry, offsetof(CPUJumpCache, array[0].tb));
    tcg_gen_brcondi_ptr(TCG_COND_EQ, block, 0, absent);
    tcg_gen_ld_i32(half, block, offsetof(TranslationBlock, flags));
    tcg_gen_brcondi_i32(TCG_COND_NE, half, (int32_t)flags, absent);
    tcg_gen_ld_i32(half, block, offsetof(TranslationBlock, cflags));
    tcg_gen_brcondi_i32(TCG_COND_NE, half, (int32_t)cflags, absent);
    tcg_gen_ld_ptr(block, block, offsetof(TranslationBlock, tc.ptr));
    tcg_gen_op1(INDEX_op_goto_ptr, TCG_TYPE_PTR, tcgv_ptr_arg(block));
    gen_set_label(absent);
}
