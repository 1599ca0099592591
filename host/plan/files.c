/* The files of a boot, and the archive that carries them. */
#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include "host/os/input.h"
#include "host/plan/surroundings.h"
#include "lib/job/options.h"

static bool spares(const char *option, const char *output, const char *input, struct error *err)
{
    struct stat in, out;
    return !output || stat(input, &in) || stat(output, &out) || !S_ISREG(in.st_mode) ||
           in.st_dev != out.st_dev || in.st_ino != out.st_ino ||
           fail(err, "%s %s would overwrite one of the inputs", option, output);
}

bool plan_check_input(const struct plan *plan, const char *path, struct error *err)
{
    return spares("-o", job_text(plan->options, &boot_options.output, NULL), path, err) &&
           spares("--efi", plan->efi_output, path, err);
}

struct plan_file *plan_put(struct plan *plan, const char *path, GBytes *data)
{
    struct plan_file *file = g_new(struct plan_file, 1);
    *file = (struct plan_file){.path = g_strdup(path), .data = data};
    g_ptr_array_add(plan->files, file);
    g_hash_table_insert(plan->by_path, file->path, file);
    return file;
}

bool plan_add_file(struct plan *plan, const char *path, struct error *err)
{
    struct plan_file *file = g_hash_table_lookup(plan->by_path, path);
    if (file) {
        file->executable = false;
        return true;
    }
    GBytes *data = plan_check_input(plan, path, err) ? input_read(path, err) : NULL;
    return data && plan_put(plan, path, data);
}

const char *plan_add_bytes(struct plan *plan, const char *name, GBytes *data)
{
    g_autofree char *path = g_strdup_printf("built:%u/%s", plan->files->len, name);
    return plan_put(plan, path, data)->path;
}

static la_ssize_t append(struct archive *archive, void *out, const void *bytes, size_t size)
{
    (void)archive;
    g_string_append_len(out, bytes, (gssize)size);
    return (la_ssize_t)size;
}

static void write_file(struct archive *archive, const char *path, GBytes *data)
{
    size_t size;
    const void *bytes = g_bytes_get_data(data, &size);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_nlink(entry, 1);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_write_header(archive, entry);
    archive_write_data(archive, bytes, size);
    archive_write_finish_entry(archive);
    archive_entry_free(entry);
}

/* A newc header and its name, up to the file's bytes. */
static size_t header_bytes(const char *path)
{
    return (110 + strlen(path) + 1 + 3) / 4 * 4;
}

/* A task then maps the next file's pages where they are, and nothing is copied. */
static void align_next(struct archive *archive, size_t written, const char *path)
{
    static const char filler[] = FILE_PREFIX "filler", zeros[4096];
    const size_t size = -(written + header_bytes(filler) + header_bytes(path)) % sizeof zeros;
    g_autoptr(GBytes) data = g_bytes_new_static(zeros, size);
    write_file(archive, filler, data);
}

static GString *write_archive(const struct plan *plan, enum reach reach)
{
    GString *out = g_string_new(NULL);
    struct archive *archive = archive_write_new();
    archive_write_set_format_cpio_newc(archive);
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open(archive, out, NULL, append, NULL);

    for (size_t i = 0; i < plan->files->len; i++) {
        const struct plan_file *file = plan->files->pdata[i];
        if (file->executable && reach == REACH_THIS_HOST)
            align_next(archive, out->len, file->path);
        write_file(archive, file->path, file->data);
    }
    g_autoptr(GBytes) surroundings = surroundings_of(plan, plan->travels ? REACH_ELSEWHERE : reach);
    if (surroundings)
        write_file(archive, SURROUNDINGS_FILE, surroundings);
    archive_write_free(archive);
    return out;
}

static GBytes *write_module(const struct plan *plan, size_t first, enum reach reach)
{
    g_autoptr(GBytes) jobs = plan_job_text(plan, first);
    return g_string_free_to_bytes(g_string_append_len(
        write_archive(plan, reach), g_bytes_get_data(jobs, NULL), (gssize)g_bytes_get_size(jobs)));
}

GBytes *plan_archive(const struct plan *plan)
{
    return g_string_free_to_bytes(write_archive(plan, REACH_ELSEWHERE));
}

GBytes *plan_module(const struct plan *plan, size_t first)
{
    return write_module(plan, first, REACH_ELSEWHERE);
}

GBytes *plan_local_archive(const struct plan *plan)
{
    return g_string_free_to_bytes(write_archive(plan, REACH_THIS_HOST));
}

GBytes *plan_local_module(const struct plan *plan, size_t first)
{
    return write_module(plan, first, REACH_THIS_HOST);
}
