#include "host/image/signer.h"

#include <string.h>
#include <unistd.h>

#include "host/image/writer.h"
#include "host/os/directories.h"
#include "host/os/input.h"

#define PEM_BEGIN "-----BEGIN CERTIFICATE-----"
#define PEM_END   "-----END CERTIFICATE-----"

static bool read_certificate(struct signer *signer, struct error *err)
{
    g_autoptr(GBytes) file = input_read(signer->certificate_path, err);
    if (!file)
        return false;
    g_autofree char *text = g_strndup(g_bytes_get_data(file, NULL) ?: "", g_bytes_get_size(file));
    char *start = strstr(text, PEM_BEGIN), *end = start ? strstr(start, PEM_END) : NULL;
    size_t size = 0;
    if (end) {
        *end = '\0';
        void *bytes = g_base64_decode(start + strlen(PEM_BEGIN), &size);
        signer->certificate = g_bytes_new_take(bytes, size);
    }
    return size || fail(err, "%s is no certificate in PEM", signer->certificate_path);
}

static bool explain_making(const struct signer *signer, struct error *err)
{
    g_autofree char *directory = g_path_get_dirname(signer->key_path);
    g_autofree char *place = g_shell_quote(directory), *key = g_shell_quote(signer->key_path);
    g_autofree char *certificate = g_shell_quote(signer->certificate_path);
    return fail(err,
                "Secure Boot needs a key of your own, and there is no %s. Make one, once:\n"
                "  mkdir -p %s\n"
                "  openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=baremeter "
                "-keyout %s -out %s\n"
                "Keep it secret: it can run any code on each machine that enrols it",
                signer->key_path, place, key, certificate);
}

struct signer *signer_open(const char *name, struct error *err)
{
    g_autofree char *usual =
        g_build_filename(g_get_user_config_dir(), "baremeter/secure-boot", NULL);
    g_autofree char *stem = g_canonicalize_filename(name ? name : usual, NULL);
    if (g_str_has_suffix(stem, ".key") || g_str_has_suffix(stem, ".crt"))
        *strrchr(stem, '.') = '\0';
    struct signer *signer = g_new0(struct signer, 1);
    signer->key_path = g_strconcat(stem, ".key", NULL);
    signer->certificate_path = g_strconcat(stem, ".crt", NULL);
    if (access(signer->key_path, F_OK) ? explain_making(signer, err)
                                       : read_certificate(signer, err))
        return signer;
    signer_free(signer);
    return NULL;
}

void signer_free(struct signer *signer)
{
    if (!signer)
        return;
    g_free(signer->key_path);
    g_free(signer->certificate_path);
    g_bytes_unref(signer->certificate);
    g_free(signer);
}

GBytes *signer_sign(const struct signer *signer, GBytes *application, struct error *err)
{
    g_autofree char *work = scratch_make(err);
    if (!work)
        return NULL;
    const char *const argv[] = {
        "sbsign",   "--key",  signer->key_path, "--cert", signer->certificate_path,
        "--output", "signed", "plain",          NULL};
    g_autofree char *output = g_build_filename(work, "signed", NULL);
    GBytes *result =
        image_put(work, "plain", application, err) && image_run(work, "sbsigntool", argv, err)
            ? input_read(output, err)
            : NULL;
    scratch_remove(work);
    return result;
}
