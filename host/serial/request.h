/* The requests of lib/serial/service.h, and their replies. */
#pragma once

#include "host/serial/line.h"
#include "lib/serial/service.h"

/* `texts` ends with NULL. It may be NULL, as may `rest`. */
GBytes *request_new(enum service_message kind, const char *const *texts, GBytes *rest);

/* The text of a good reply, which lives as long as the message. */
const char *request_reply(GBytes *message, struct error *err);

/* Takes over a request that runs no job, sends it, and returns a copy of that text. */
char *request_ask(struct line *line, GBytes *request, const char *label, struct error *err);
