/* Offsets that shortcut.c and the assembly share. */
#pragma once

/* In struct shortcut. */
#define NMI_FRAME_BYTES       40
#define SHORTCUT_CURSOR       0
#define SHORTCUT_LIMIT        8
#define SHORTCUT_NAME         16
#define SHORTCUT_LEAST        24
#define SHORTCUT_SPREAD       32
#define SHORTCUT_LATEST       40
#define SHORTCUT_SEED         48
#define SHORTCUT_PERIODS      56
#define SHORTCUT_READER       64
#define SHORTCUT_COUNTER_MSR  72
#define SHORTCUT_COUNTER_HIGH 80
#define SHORTCUT_CLEAR_MSR    88
#define SHORTCUT_CLEAR_BITS   96
#define SHORTCUT_LVT          104
#define SHORTCUT_GATE_MSR     112
#define SHORTCUT_GATE_SHUT    120
#define SHORTCUT_GATE_OPEN    128
#define SHORTCUT_WINDOW_LOW   136
#define SHORTCUT_WINDOW_SPAN  144
#define SHORTCUT_WINDOW_LAST  152
#define SHORTCUT_WINDOW_SHIFT 160
#define SHORTCUT_HANDLER      176 /* nmi_handler, just beyond it */

/* In struct abi_stack_sample. */
#define RECORD_DEPTH     16
#define RECORD_TOP_COUNT 20
#define RECORD_TOP       32
#define RECORD_TOP_WORDS 64
#define RECORD_BYTES     1584
