/* Brings a machine's files up to date with a plan. */
#pragma once

#include <jansson.h>

#include "host/serial/line.h"
#include "host/session/target.h"

struct uploader {
    struct line *line;
    const struct boot *boot;
    json_t *hello; /* the reply to REQUEST_HELLO; its list of files follows what is done */
    size_t sent;
};

bool upload_plan(struct uploader *uploader, struct error *err);

/* Sends nothing if the machine has it already. */
bool upload_file(struct uploader *uploader, const struct plan_file *file, struct error *err);
