/* A user's own key for Secure Boot: NAME.key, and its certificate NAME.crt, both in PEM. */
#pragma once

#include <glib.h>

#include "lib/base/error.h"

struct signer {
    char *key_path, *certificate_path;
    GBytes *certificate; /* in DER, as firmware and shim list it */
};

/* NULL names the key in the user's configuration. Fails with the commands that make one. */
struct signer *signer_open(const char *name, struct error *err);
void signer_free(struct signer *signer);

GBytes *signer_sign(const struct signer *signer, GBytes *application, struct error *err);
