#include "host/targets/qemu_run.h"

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    struct qemu qemu = {
        .arguments = (const char *[]){"-accel", "tcg", "-cpu", "max", NULL},
        .emulated = true,
    };
    return qemu_run(&qemu, boot, capture, err);
}

static const struct target target = {
    .name = "qemu",
    .summary = "any QEMU, emulating the CPU; a timer stands in where it has no PMU",
    .preference = 10,
    .usable = qemu_usable,
    .run = run,
};

TARGET(target);
