/* Brings a machine's files up to date with a plan. */
#pragma once

#include <jansson.h>

#include "host/serial/line.h"
#include "host/session/target.h"

/* `hello` is the reply to REQUEST_HELLO. Its list of files follows what is done. */
bool upload_files(struct line *line, const struct boot *boot, json_t *hello, struct error *err);
