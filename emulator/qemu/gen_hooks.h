/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What QEMU's x86 translator calls, in the order of a block. gen.h has the bodies. */
#pragma once

static void pmu_gen_init(void);
static void pmu_gen_block_start(const DisasContextBase *block);

static void pmu_gen_insn_start(void);
static void pmu_gen_decoded(DisasContext *s, const X86DecodedInsn *decode);
/* A REP has a turn to do; it has done one. */
static void pmu_gen_rep(const DisasContext *s, MemOp size);
static void pmu_gen_turn(void);
/* The instruction leaves the block for a known address. For a REP, `taken` means once more. */
static void pmu_gen_jump(uint64_t target, bool taken);
static void pmu_gen_insn_end(const DisasContext *s);
static bool pmu_gen_ends_block(void);

static void pmu_gen_block_body_end(DisasContext *s);
/* False leaves the jump to lookup_tb_ptr. */
static bool pmu_gen_quick_jump(const DisasContext *s);
static void pmu_gen_block_end(const DisasContextBase *block);
