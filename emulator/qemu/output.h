/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What QEMU's UART calls for each byte that it sends. */
#pragma once

#include "qemu/osdep.h"

#include "chardev/char-fe.h"

/* As qemu_chr_fe_write. */
int baremeter_output(CharBackend *backend, uint8_t byte);
