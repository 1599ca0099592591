#include "host/plan/surroundings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host/os/system.h"
#include "lib/job/options.h"

#define DAY_S 86400

G_GNUC_PRINTF(3, 4) static void add(GString *list, enum surrounding kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(g_string_append_c(list, (char)kind), format, args);
    va_end(args);
    g_string_append_c(list, '\0');
}

char *surroundings_root(const struct plan *plan)
{
    g_autofree char *own = system_arch();
    g_autofree char *debian = g_strdup_printf("/usr/%s-linux-gnu", plan->arch ? plan->arch : own);
    const bool foreign = plan->arch && !g_str_equal(plan->arch, own);
    const char *root = job_text(plan->options, &boot_options.root, foreign ? debian : NULL);
    return root ? realpath(root, NULL) : NULL;
}

void surroundings_add_program(struct plan *plan, const char *name, const char *place)
{
    g_autofree char *real =
        g_file_test(place, G_FILE_TEST_IS_REGULAR) ? realpath(place, NULL) : NULL;
    g_autofree char *root = surroundings_root(plan);
    if (!real)
        return;
    const bool in_root = root && g_str_has_prefix(real, root) && real[strlen(root)] == '/';
    add(plan->named, SURROUNDING_PROGRAM, "%s", name);
    add(plan->named, SURROUNDING_REAL_PATH, "%s", real + (in_root ? strlen(root) : 0));
}

void surroundings_add_tree(struct plan *plan, const char *path)
{
    struct abi_bytes rest = {(uintptr_t)plan->named->str, plan->named->len};
    if (!surroundings_find(&rest, SURROUNDING_TREE, path))
        add(plan->named, SURROUNDING_TREE, "%s", path);
}

const char *surroundings_real_path(const struct plan *plan, const char *name)
{
    struct abi_bytes rest = {(uintptr_t)plan->named->str, plan->named->len};
    surroundings_find(&rest, SURROUNDING_PROGRAM, name);
    return surroundings_take(&rest, SURROUNDING_REAL_PATH);
}

static void add_identity(GString *list)
{
    const mode_t mask = umask(0);
    umask(mask);
    add(list, SURROUNDING_UMASK, "%#o", mask);
    add(list, SURROUNDING_USER, "%u", geteuid());
    add(list, SURROUNDING_GROUP, "%u", getegid());
    const int most = getgroups(0, NULL);
    gid_t *groups = g_new(gid_t, (size_t)most + 1);
    for (int i = 0, count = getgroups(most, groups); i < count; i++)
        add(list, SURROUNDING_GROUP, "%u", groups[i]);
    g_free(groups);
}

/* Another machine gets a file only once the task reads it, as from a pipe. */
static void add_input(GString *list, enum reach reach)
{
    struct stat input, null;
    if (fstat(STDIN_FILENO, &input) ||
        (S_ISCHR(input.st_mode) && !stat("/dev/null", &null) && input.st_rdev == null.st_rdev))
        return;
    const bool whole = S_ISREG(input.st_mode) && reach == REACH_THIS_HOST;
    add(list, whole ? SURROUNDING_INPUT_FILE : SURROUNDING_INPUT_PIPE, "%s", "");
}

GBytes *surroundings_of(const struct plan *plan, enum reach reach)
{
    if (!plan->has_programs)
        return NULL;
    GString *list = g_string_new_len(plan->named->str, (gssize)plan->named->len);
    g_autofree char *directory = getcwd(NULL, 0);
    add(list, SURROUNDING_DIRECTORY, "%s", directory ? directory : "/");
    /* Today's last minute: no file is newer, and yet a day's runs all read the same time. */
    add(list, SURROUNDING_DATE, "%jd", (intmax_t)(time(NULL) / DAY_S * DAY_S + DAY_S - 60));
    add_identity(list);
    add_input(list, reach);
    for (char **variable = environ; *variable; variable++)
        if (strchr(*variable, '=') && surroundings_reach(*variable) <= reach)
            add(list, SURROUNDING_VARIABLE, "%s", *variable);
    return g_string_free_to_bytes(list);
}
