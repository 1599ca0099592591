/* Boots the image in QEMU, for the targets that are one. */
#pragma once

#include "host/session/target.h"

struct qemu {
    const char *program;          /* unless --qemu names one; NULL for qemu-system-ARCH */
    const char *const *arguments; /* accelerator, CPU and devices, then NULL */
    bool emulated;                /* under TCG: one CPU then keeps time by counting instructions */
    bool (*started)(int socket, void *context, struct error *err); /* as in struct process */
    void *context;
};

/* Adds the image, modules, serial port, --memory, --cpus and --qemu-args. */
bool qemu_run(const struct qemu *qemu, const struct boot *boot, struct capture *capture,
              struct error *err);

/* A target's usable(): whether --qemu, or else the system's QEMU, exists. */
bool qemu_usable(const struct boot *boot, struct error *why);
