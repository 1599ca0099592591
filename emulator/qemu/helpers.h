/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What translated code calls. Included in QEMU's helper.h, and so more than once. */

DEF_HELPER_1(baremeter_rdpmc, void, env)
DEF_HELPER_3(baremeter_string, void, env, i32, i32)

DEF_HELPER_FLAGS_2(baremeter_span, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_span_of_0, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_span_of_1, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_span_of_2, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_span_of_3, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_span_of_4, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_span_slowly, TCG_CALL_NO_RWG, void, env, cptr)
DEF_HELPER_FLAGS_2(baremeter_flush_line, TCG_CALL_NO_RWG, void, env, i64)
DEF_HELPER_FLAGS_1(baremeter_flush_all, TCG_CALL_NO_RWG, void, env)

DEF_HELPER_FLAGS_2(baremeter_branched, TCG_CALL_NO_RWG, void, env, i64)
DEF_HELPER_FLAGS_2(baremeter_fell_through, TCG_CALL_NO_RWG, void, env, i64)
DEF_HELPER_FLAGS_3(baremeter_indirect, TCG_CALL_NO_RWG, void, env, i64, i64)
DEF_HELPER_FLAGS_2(baremeter_call, TCG_CALL_NO_RWG, void, env, i64)
DEF_HELPER_FLAGS_2(baremeter_return, TCG_CALL_NO_RWG, void, env, i64)

DEF_HELPER_FLAGS_4(baremeter_taken, TCG_CALL_NO_WG, void, env, i64, i64, i32)
DEF_HELPER_FLAGS_1(baremeter_step, TCG_CALL_NO_WG, void, env)
