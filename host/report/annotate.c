#include "host/report/annotate.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

#include "host/os/tool.h"
#include "host/report/describe.h"
#include "host/symbols/names.h"

#define MARGIN 19 /* the width of a share and its count */

/* One function's code. An inlined function is shown within each that holds it. */
struct listing {
    struct module *module;
    const struct location *first; /* any location in it */
    GHashTable *samples;          /* struct location -> count */
    uint64_t total;
};

static void free_listing(void *data)
{
    struct listing *listing = data;
    g_hash_table_unref(listing->samples);
    g_free(listing);
}

static bool is_named(const struct location *location, const char *name)
{
    for (unsigned i = 0; i < location->depth; i++)
        if (function_goes_by(location->frames[i].function, name))
            return true;
    return false;
}

static struct listing *find_listing(GPtrArray *listings, const struct location *location)
{
    for (guint i = 0; i < listings->len; i++) {
        struct listing *listing = listings->pdata[i];
        if (listing->module == location_module(location) &&
            listing->first->symbol.start == location->symbol.start)
            return listing;
    }
    return NULL;
}

static GPtrArray *gather(const GPtrArray *stacks, const char *name)
{
    GPtrArray *listings = g_ptr_array_new_with_free_func(free_listing);
    for (guint i = 0; i < stacks->len; i++) {
        const struct location *at = ((const struct stack *)stacks->pdata[i])->top->location;
        if (!at->symbol.end || !is_named(at, name) || find_listing(listings, at))
            continue;
        const struct listing listing = {location_module(at), at, g_hash_table_new(NULL, NULL), 0};
        g_ptr_array_add(listings, g_memdup2(&listing, sizeof listing));
    }
    for (guint i = 0; i < stacks->len; i++) {
        const struct stack *stack = stacks->pdata[i];
        struct listing *listing = find_listing(listings, stack->top->location);
        if (!listing)
            continue;
        void *const key = (void *)stack->top->location;
        const size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(listing->samples, key));
        g_hash_table_insert(listing->samples, key, GSIZE_TO_POINTER(before + stack->samples));
        listing->total += stack->samples;
    }
    return listings;
}

static char *disassemble(const struct listing *listing, struct error *err)
{
    const struct span code = listing->first->symbol;
    g_autofree char *tool = tool_name(listing->module->arch, "objdump");
    g_autofree char *start = g_strdup_printf("--start-address=0x%" PRIx64, code.start);
    g_autofree char *stop = g_strdup_printf("--stop-address=0x%" PRIx64, code.end);
    const char *argv[] = {tool, "-dC", "--no-show-raw-insn",  start,
                          stop, "--",  listing->module->file, NULL};
    g_autofree char *text = NULL;
    if (tool_run(&(struct tool){.argv = argv, .output = &text}, err))
        return g_steal_pointer(&text);
    fail_within(err, "--annotate needs %s, from binutils", tool);
    return NULL;
}

/* A file's lines, or none. It may have been edited since the executable was built. */
static char **read_source(const char *path, const struct module *module, FILE *out)
{
    g_autofree char *text = NULL;
    GStatBuf source, executable;
    if (g_stat(path, &source) != 0 || !S_ISREG(source.st_mode) ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return g_new0(char *, 1);
    if (g_stat(module->file, &executable) == 0 && source.st_mtime > executable.st_mtime)
        fprintf(out, "warning: %s is newer than the executable, so its lines may differ\n", path);
    return g_strsplit(text, "\n", -1);
}

static void write_source(GHashTable *sources, const struct frame *frame, FILE *out)
{
    char **lines = g_hash_table_lookup(sources, frame->file);
    if (!lines) {
        lines = read_source(frame->file, frame->function->module, out);
        g_hash_table_insert(sources, (void *)frame->file, lines);
    }
    const bool known = frame->line > 0 && (guint)frame->line <= g_strv_length(lines);
    g_autofree char *file = g_path_get_basename(frame->file);
    fprintf(out, "%*s%s:%d%s%s\n", MARGIN, "", file, frame->line, known ? "  " : "",
            known ? name_plain(g_strstrip(lines[frame->line - 1])) : "");
}

static void write_listing(const struct listing *listing, const char *disassembly, FILE *out)
{
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
    g_auto(GStrv) lines = g_strsplit(disassembly, "\n", -1);
    struct frame shown = {0};
    for (char **line = lines; *line; line++) {
        char *rest;
        const uint64_t address = g_ascii_strtoull(*line, &rest, 16);
        if (rest == *line || !g_str_has_prefix(rest, ":\t"))
            continue;
        const struct location *location = module_locate(listing->module, address);
        const struct frame *frame = &location->frames[0];
        if (frame->file && (frame->file != shown.file || frame->line != shown.line))
            write_source(sources, frame, out);
        shown = *frame;

        const size_t samples = GPOINTER_TO_SIZE(g_hash_table_lookup(listing->samples, location));
        if (samples)
            fprintf(out, "%7.2f%% %8zu  ", share_percent(samples, listing->total), samples);
        fprintf(out, "%*s  %" PRIx64 ":  %s\n", samples ? 0 : MARGIN, "", address,
                name_plain(rest + 2));
    }
}

bool annotate(const struct report *report, const char *name, FILE *out, struct error *err)
{
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE | NEED_SAMPLES, err);
    if (!profiles)
        return false;
    g_autoptr(GPtrArray) stacks = g_ptr_array_new();
    uint64_t all = 0;
    const struct profile *profile = profiles->pdata[0];
    for (guint i = 0; i < profiles->len; i++) {
        profile = profiles->pdata[i];
        g_ptr_array_extend(stacks, profile->stacks, NULL, NULL);
        all += profile->samples;
    }
    g_autoptr(GPtrArray) listings = gather(stacks, name);
    if (listings->len == 0)
        return fail(err, "no sample fell in a function named '%s': `baremeter report` lists them",
                    name);

    for (guint i = 0; i < listings->len; i++) {
        const struct listing *listing = listings->pdata[i];
        g_autofree char *disassembly = disassemble(listing, err);
        if (!disassembly)
            return false;
        fprintf(out, "%s in %s: %" PRIu64 " samples of %s (%s), %.2f%% of all\n\n",
                location_holder(listing->first)->name, listing->module->name, listing->total,
                profile->event, describe_source(profile->source),
                share_percent(listing->total, all));
        write_listing(listing, disassembly, out);
        putc('\n', out);
    }
    fputs("Shares are of the function's samples. An interrupt arrives some instructions after its\n"
          "cause (skid), so look just before a hot instruction, or at what jumps to it.\n",
          out);
    return true;
}
