/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Real families and models, so that Linux and libpfm4 pick the right event tables. */
#include "config.h"

#define E_CORE 0x20
#define P_CORE 0x40

#define INTEL(text) .vendor = VENDOR_INTEL, .brand = "Emulated Intel " text
#define AMD(text)   .vendor = VENDOR_AMD, .brand = "Emulated AMD " text, .width = 48

#define CPU_ID(family_, model_, stepping_, microcode_)                                             \
    .family = (family_), .model = (model_), .stepping = (stepping_), .microcode = (microcode_)

#define SKYLAKE                                                                                    \
    INTEL("Skylake"), CPU_ID(6, 0x5e, 3, 0xf0), .version = 4, .width = 48, .core = {0xf, 0x7, 0}

/* clang-format off */
const struct part parts[] = {
    {"intel", SKYLAKE},
    {"intel-v1", INTEL("Core Duo"), CPU_ID(6, 0x0e, 12, 0x59),
     .version = 1, .width = 40, .core = {0x3, 0, 0}},
    {"intel-v2", INTEL("Core 2 Penryn"), CPU_ID(6, 0x17, 10, 0xa0b),
     .version = 2, .width = 40, .core = {0x3, 0x7, 0}},
    {"intel-v2-early", INTEL("Core 2 Merom"), CPU_ID(6, 0x0f, 6, 0xd0),
     .version = 2, .width = 40, .core = {0x3, 0x7, 0}, .hides_fixed = true},
    {"intel-v3", INTEL("Haswell"), CPU_ID(6, 0x3c, 3, 0x28),
     .version = 3, .width = 48, .core = {0xff, 0x7, 0}},
    {"intel-v4", SKYLAKE},
    {"intel-v5", INTEL("Ice Lake server"), CPU_ID(6, 0x6a, 6, 0xd0003a5),
     .version = 5, .width = 48, .core = {0xff, 0xf, 0}},
    {"intel-v5-golden", INTEL("Sapphire Rapids"), CPU_ID(6, 0x8f, 8, 0x2b000603),
     .version = 5, .width = 48, .core = {0xff, 0xf, 0}},
    /* The hole at general counter 4 is ours; the architecture allows it. */
    {"intel-v6", INTEL("Clearwater Forest"), CPU_ID(6, 0xdd, 1, 0x100),
     .version = 6, .width = 48, .core = {0x3ef, 0x77, E_CORE}},
    {"intel-future", INTEL("of a later year"), CPU_ID(0x17, 0x42, 0, 0x1),
     .version = 9, .width = 56, .core = {0xfff, 0xff, 0}},
    {"intel-hybrid", INTEL("Alder Lake"), CPU_ID(6, 0x97, 2, 0x2c),
     .version = 5, .width = 48, .core = {0xff, 0xf, P_CORE}, .odd_core = {0x3f, 0x7, E_CORE}},
    {"intel-hybrid-v6", INTEL("Arrow Lake"), CPU_ID(6, 0xc6, 2, 0x114),
     .version = 6, .width = 48, .core = {0x3ff, 0xf, P_CORE}, .odd_core = {0xff, 0x77, E_CORE}},
    {"intel-hybrid-h", INTEL("Arrow Lake-H"), CPU_ID(6, 0xc5, 2, 0x114), .extended_leaf = true,
     .version = 5, .width = 48, .core = {0x3ff, 0xf, P_CORE}, .odd_core = {0xff, 0x77, E_CORE}},
    {"intel-dead", SKYLAKE, .dead = true},
    {"amd", AMD("Zen 2"), CPU_ID(0x17, 0x31, 0, 0x830107c),
     .version = AMD_CORE, .core = {0x3f, 0, 0}},
    {"amd-v2", AMD("Zen 4"), CPU_ID(0x19, 0x11, 1, 0xa101154),
     .version = AMD_V2, .core = {0x3f, 0, 0}},
    {"amd-legacy", AMD("family 10h"), CPU_ID(0x10, 0x04, 2, 0x10000db),
     .version = AMD_LEGACY, .core = {0xf, 0, 0}},
    {"amd-15h", AMD("family 15h"), CPU_ID(0x15, 0x02, 0, 0x6000852),
     .version = AMD_CORE, .core = {0x3f, 0, 0}},
    {"amd-dead", AMD("Zen 2"), CPU_ID(0x17, 0x31, 0, 0x830107c),
     .version = AMD_LEGACY, .core = {0xf, 0, 0}, .dead = true},
    {"hygon", "Emulated Hygon Dhyana", VENDOR_HYGON, CPU_ID(0x18, 0x00, 1, 0x1),
     .version = AMD_CORE, .width = 48, .core = {0x3f, 0, 0}},
    {0},
};
/* clang-format on */
