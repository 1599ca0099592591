/* Offsets that shortcut.c and the assembly share. */
#pragma once

#define NMI_FRAME_BYTES 40

/* In struct gate. */
#define GATE_MSR   0
#define GATE_SHUT  8
#define GATE_OPEN  16
#define GATE_BYTES 24

/* In struct shortcut. */
#define SHORTCUT_SEED       0
#define SHORTCUT_LANE_COUNT 8
#define SHORTCUT_GATE_COUNT 16
#define SHORTCUT_CLEAR_MSR  24
#define SHORTCUT_LVT        32
#define SHORTCUT_GATES      40
#define SHORTCUT_LANES      232
#define SHORTCUT_HANDLER    1128 /* nmi_handler, just beyond it */
