/* The programs of a boot: compiles sources, checks executables, and keeps their symbols. */
#include <string.h>

#include "host/os/directories.h"
#include "host/os/input.h"
#include "host/os/tool.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "host/plan/surroundings.h"
#include "host/symbols/cache.h"
#include "lib/base/executable.h"

#define BUILTIN      "builtin:"
#define BENCH_HEADER "baremeter/bench.h"

enum language language_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot)
        return NO_SOURCE;
    if (!strcmp(dot, ".c"))
        return LANGUAGE_C;
    if (g_strv_contains((const char *[]){".cc", ".cpp", ".cxx", NULL}, dot))
        return LANGUAGE_CXX;
    return g_ascii_strcasecmp(dot, ".s") ? NO_SOURCE : LANGUAGE_ASSEMBLY;
}

static bool admit(struct plan *plan, GBytes *data, const char *name, struct error *err)
{
    size_t size;
    const void *bytes = g_bytes_get_data(data, &size);
    struct executable executable;
    if (!executable_inspect(bytes, size, plan->arch, &executable, err))
        return fail_within(err, "cannot run %s", name);
    if (!plan->arch && !products_require(executable.arch, err))
        return false;
    plan->arch = executable.arch;
    plan->has_dynamic |= executable.interpreter != NULL;
    plan->has_programs |= !g_str_has_prefix(name, BUILTIN);

    struct error why;
    if (!symbols_remember_bytes(bytes, size, &why))
        complain("warning: reports will lack the names of %s: %s", name, why.text);
    return true;
}

/* Adds the words of an environment variable, or of `otherwise` if that is unset or empty. */
static bool add_variable(GStrvBuilder *argv, const char *name, const char *otherwise,
                         struct error *err)
{
    const char *value = g_getenv(name);
    g_auto(GStrv) words = words_split(value && *value ? value : otherwise, err);
    if (!words)
        return fail_within(err, "%s", name);
    g_strv_builder_addv(argv, (const char **)words);
    return true;
}

/* Made global, by a directive or a macro; a mention in a comment is not that. */
static bool defines_start(GBytes *source)
{
    size_t size;
    const char *bytes = g_bytes_get_data(source, &size);
    g_autofree char *text = g_strndup(bytes, size);
    return g_regex_match_simple("(\\.globa?l\\b[\\w \\t,]*|\\()\\b_start\\b", text, G_REGEX_RAW, 0);
}

static bool compile(const char *arch, const char *source, const char *const *arguments,
                    const char *output, struct error *err)
{
    g_autoptr(GBytes) text = input_read(source, err);
    if (!text)
        return false;
    bool cxx = language_of(source) == LANGUAGE_CXX;
    g_autofree char *compiler = tool_name(arch, cxx ? "g++" : "gcc");
    g_autofree char *headers = product_path("include");
    g_autofree char *library = product_path("%s/libbaremeter.a", arch);
    g_autofree char *harness = product_path("%s/libbaremeter-bench.a", arch);
    g_autofree char *operand = g_strconcat(*source == '-' ? "./" : "", source, NULL);

    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    if (!add_variable(argv, cxx ? "CXX" : "CC", compiler, err))
        return false;
    g_strv_builder_add_many(argv, "-O2", "-g", "-fno-omit-frame-pointer", "-pthread",
                            "-Wl,--build-id", "-Wl,-z,noexecstack", "-I", headers, NULL);
    if (!strstr(g_getenv("CFLAGS") ? g_getenv("CFLAGS") : "", "-static-pie"))
        g_strv_builder_add(argv, "-static");
    if (language_of(source) == LANGUAGE_ASSEMBLY && defines_start(text))
        g_strv_builder_add(argv, "-nostartfiles");
    if (!add_variable(argv, "CFLAGS", "", err))
        return false;
    g_strv_builder_add_many(argv, "-o", output, operand, NULL);
    for (; arguments && *arguments; arguments++)
        g_strv_builder_add(argv, *arguments);
    if (!add_variable(argv, "LDLIBS", "", err))
        return false;
    if (memmem(g_bytes_get_data(text, NULL), g_bytes_get_size(text), BENCH_HEADER,
               strlen(BENCH_HEADER)))
        g_strv_builder_add(argv, harness);
    if (g_file_test(library, G_FILE_TEST_EXISTS))
        g_strv_builder_add(argv, library);
    g_strv_builder_add(argv, "-lm");

    g_auto(GStrv) words = g_strv_builder_end(argv);
    return tool_run(&(struct tool){.argv = (const char *const *)words}, err) ||
           fail_within(err, "cannot compile %s", source);
}

const char *plan_compile(struct plan *plan, const char *source, const char *const *arguments,
                         struct error *err)
{
    bool spared = plan_check_input(plan, source, err);
    for (size_t i = 0; spared && arguments && arguments[i]; i++)
        spared = plan_check_input(plan, arguments[i], err);
    g_autofree char *directory = spared ? scratch_make(err) : NULL;
    if (!directory)
        return NULL;
    g_autofree char *output = g_build_filename(directory, "program", NULL);
    g_autoptr(GBytes) data =
        compile(plan_arch(plan), source, arguments, output, err) ? input_read(output, err) : NULL;
    scratch_remove(directory);
    if (!data || !admit(plan, data, source, err))
        return NULL;

    g_autofree char *name = g_path_get_basename(source);
    char *suffix = strrchr(name, '.');
    if (suffix && suffix != name)
        *suffix = 0;
    const char *path = plan_add_bytes(plan, name, g_steal_pointer(&data));
    ((struct plan_file *)g_hash_table_lookup(plan->by_path, path))->executable = true;
    return path;
}

/* The monitor has the program already: only its symbols are wanted here. */
static const char *add_builtin(struct plan *plan, const char *path, struct error *err)
{
    g_autofree char *file = product_path("%s/builtin/%s", plan_arch(plan), path + strlen(BUILTIN));
    g_autoptr(GBytes) data = input_read(file, err);
    if (!data) {
        fail(err, "there is no program %s for %s", path, plan->arch);
        return NULL;
    }
    return admit(plan, data, path, err) ? g_intern_string(path) : NULL;
}

char *plan_find_program(const char *name)
{
    const bool elsewhere = !strchr(name, '/') && !g_file_test(name, G_FILE_TEST_IS_REGULAR);
    return (elsewhere ? g_find_program_in_path(name) : NULL) ?: g_strdup(name);
}

static const char *add_executable(struct plan *plan, const char *path, struct error *err)
{
    struct plan_file *file = g_hash_table_lookup(plan->by_path, path);
    g_autofree char *place = plan_find_program(path);
    if (!file) {
        GBytes *data = plan_check_input(plan, place, err) ? input_read(place, err) : NULL;
        if (!data)
            return NULL;
        file = plan_put(plan, path, data);
        file->executable = true;
    }
    if (!admit(plan, file->data, path, err))
        return NULL;
    surroundings_add_program(plan, path, place);
    return file->path;
}

const char *plan_add_program(struct plan *plan, const char *path, struct error *err)
{
    const char *result = g_hash_table_lookup(plan->built, path);
    if (result)
        return result;
    result = g_str_has_prefix(path, BUILTIN)  ? add_builtin(plan, path, err)
             : language_of(path) != NO_SOURCE ? plan_compile(plan, path, NULL, err)
                                              : add_executable(plan, path, err);
    if (result)
        g_hash_table_insert(plan->built, g_strdup(path), (void *)result);
    return result;
}
