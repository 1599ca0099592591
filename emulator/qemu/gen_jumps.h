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

/*
 * Jumps to the block at RIP if the cache has one with this block's flags, and else to the main
 * loop. It has no branch, since each costs the translator a pass over all of its temporaries.
 */
static void pmu_gen_cached_jump(const TranslationBlock *from, uint32_t cflags)
{
    const uint32_t both_flags[2] = {from->flags, cflags};
    TCGv_i64 word = tcg_temp_new_i64(), block = tcg_temp_new_i64(), differ = tcg_temp_new_i64();
    TCGv_i64 zero = tcg_constant_i64(0);

    QEMU_BUILD_BUG_ON(sizeof(void *) != 8);
    QEMU_BUILD_BUG_ON(offsetof(TranslationBlock, cflags) != offsetof(TranslationBlock, flags) + 4);

    pmu_gen_jump_hash(word, cpu_eip);
    tcg_gen_muli_i64(word, word, sizeof_field(CPUJumpCache, array[0]));
    tcg_gen_ld_i64(block, tcg_env,
                   (ptrdiff_t)offsetof(CPUState, tb_jmp_cache) - (ptrdiff_t)offsetof(X86CPU, env));
    tcg_gen_add_i64(block, block, word);
    tcg_gen_ld_i64(block, (TCGv_ptr)block, offsetof(CPUJumpCache, array[0].tb));
    /* Any block will do for an empty entry, as it is checked like the rest. */
    tcg_gen_movcond_i64(TCG_COND_NE, block, block, zero, block, tcg_constant_i64((intptr_t)from));

    tcg_gen_ld_i64(differ, (TCGv_ptr)block, offsetof(TranslationBlock, pc));
    tcg_gen_xor_i64(differ, differ, cpu_eip);
    tcg_gen_ld_i64(word, (TCGv_ptr)block, offsetof(TranslationBlock, flags));
    tcg_gen_xori_i64(word, word, (int64_t)ldq_he_p(both_flags));
    tcg_gen_or_i64(differ, differ, word);

    tcg_gen_ld_i64(word, (TCGv_ptr)block, offsetof(TranslationBlock, tc.ptr));
    tcg_gen_movcond_i64(TCG_COND_EQ, word, differ, zero, word,
                        tcg_constant_i64((intptr_t)tcg_code_gen_epilogue));
    tcg_gen_op1(INDEX_op_goto_ptr, TCG_TYPE_PTR, tcgv_i64_arg(word));
}
