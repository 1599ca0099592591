/* The machine: its memory, clock, screen, boot volume and power. */
#pragma once

#include "abi/calls.h"

#define ABI_CLOCK_NAME_BYTES 24
#define ABI_MAX_MODULES      8
#define ABI_MAX_COLUMNS      256

/* Addresses of bytes are in the monitor's memory, read-only. */
struct abi_machine {
    uint64_t tick_hz;      /* the rate of the TSC or the generic timer */
    uint64_t memory_bytes; /* free now */
    uint64_t text_start, text_end;
    uint64_t acpi_directory; /* the physical address of the RSDT or XSDT, or 0 */
    uint32_t cpu_count, module_count;
    struct abi_bytes build_id;     /* the kernel's */
    struct abi_bytes command_line; /* without the image's own name */
    /* Lines of "key=value": arch, serial, tick_source and the like. Keys that
     * begin "raw." are register values for bug reports. */
    struct abi_bytes facts;
    struct abi_bytes modules[ABI_MAX_MODULES]; /* what the loader brought, in its order */
    uint32_t screen_columns, screen_rows;      /* 0 without a screen */
    uint32_t can_save;                         /* UEFI firmware is there for ABI_SAVE */
};

struct abi_row {
    uint32_t row, size;  /* the columns from `size` on stay as they are */
    uint32_t ink, paper; /* 0xRRGGBB */
    char text[ABI_MAX_COLUMNS];
};

/* Any other is the number of a UEFI error too. */
enum abi_saved {
    ABI_SAVED,
    ABI_SAVE_READ_ONLY = 8,
    ABI_SAVE_FULL = 11,
    ABI_SAVE_NO_VOLUME = 0x10000, /* ours: the loader came from no file system */
};

/* A boot's first call makes a new file, and later ones add to it. */
struct abi_save {
    struct abi_bytes log;

    /* Set by the kernel. */
    uint32_t outcome;     /* enum abi_saved */
    uint64_t saved_bytes; /* by all calls so far */
    char name[16];
};

enum abi_power {
    ABI_HALT,
    ABI_REBOOT,
    ABI_POWER_OFF, /* on a PC it only halts: the monitor does the rest */
    ABI_STAY_ON,   /* it returns, once the serial port has sent all */
};
