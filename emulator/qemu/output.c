/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends a UART's bytes to standard output by the line, since a system call for each is slow. */
#include "output.h"

#include "hooks.h"
#include "qemu/timer.h"
#include "system/runstate.h"

#define LONGEST_WAIT_US 500 /* for a prompt, which has no newline */

/* QEMU's big lock guards this. */
static struct {
    CharBackend *backend;
    QEMUTimer *timer;
    int length;
    uint8_t bytes[4096];
} held;

static void send_held(void)
{
    if (held.length)
        qemu_chr_fe_write_all(held.backend, held.bytes, held.length);
    held.length = 0;
}

static void on_long_wait(void *opaque G_GNUC_UNUSED)
{
    send_held();
}

static void on_run_state(void *opaque G_GNUC_UNUSED, bool running G_GNUC_UNUSED,
                         RunState state G_GNUC_UNUSED)
{
    send_held();
}

/* Sockets and terminals keep QEMU's own way of waiting for a slow reader. */
static bool holds_for(CharBackend *backend)
{
    if (!held.backend && baremeter_present &&
        object_dynamic_cast(OBJECT(backend->chr), TYPE_CHARDEV_STDIO)) {
        held.backend = backend;
        held.timer = timer_new_us(QEMU_CLOCK_REALTIME, on_long_wait, NULL);
        qemu_add_vm_change_state_handler(on_run_state, NULL);
    }
    return backend == held.backend;
}

int baremeter_output(CharBackend *backend, uint8_t byte)
{
    if (!holds_for(backend))
        return qemu_chr_fe_write(backend, &byte, 1);

    held.bytes[held.length++] = byte;
    if (byte == '\n' || held.length == sizeof held.bytes)
        send_held();
    else if (!timer_pending(held.timer))
        timer_mod(held.timer, qemu_clock_get_us(QEMU_CLOCK_REALTIME) + LONGEST_WAIT_US);
    return 1;
}
