/* mapfile.csv, which says which event files belong to which CPU: Intel's form and Linux's. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

enum column {
    PATTERN,
    VERSION,
    FILENAME,
    EVENT_TYPE,
    CORE_TYPE, /* Intel's alone, as is the next */
    NATIVE_MODEL,
    COLUMNS,
};

static bool matches(const struct event_catalog *catalog, const char *pattern)
{
    char *whole = xasprintf("^(%s)$", pattern);
    regex_t regex;
    bool valid = regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB | REG_ICASE) == 0;
    free(whole);
    if (!valid)
        return false;
    bool found = false;
    for (int stepping = 0; stepping < 2 && !found; stepping++) {
        char *key = catalog->arch->map_key(&catalog->cpu, stepping);
        found = regexec(&regex, key, 0, NULL, 0) == 0;
        free(key);
    }
    regfree(&regex);
    return found;
}

static bool is_for_core(const struct abi_cpu *cpu, const char *const row[COLUMNS])
{
    if (strcmp(row[EVENT_TYPE], "hybridcore") != 0)
        return strcmp(row[EVENT_TYPE], "core") == 0;
    /* With its efficient cores switched off, a hybrid part no longer says that it is one. */
    if (!cpu->core_type)
        return strtoul(row[CORE_TYPE], NULL, 0) == EVENT_PERFORMANCE_CORE;
    /* The native model tells two kinds of efficient core apart, where CPUID gives one. */
    return strtoul(row[CORE_TYPE], NULL, 0) == cpu->core_type &&
           (!*row[NATIVE_MODEL] || !cpu->native_model ||
            strtoul(row[NATIVE_MODEL], NULL, 0) == cpu->native_model);
}

static void split_row(char *line, const char *row[COLUMNS])
{
    const char *separators = strchr(line, ',') ? "," : ";\t"; /* as a spreadsheet may save it */
    for (size_t i = 0; i < COLUMNS; i++) {
        char *field = strsep(&line, separators), *state;
        field = field ? strtok_r(field, " \t\"", &state) : NULL;
        row[i] = field ? field : "";
    }
}

/* Rows overlap, and the first that matches wins. */
char *mapfile_select(const struct event_catalog *catalog, char *text, struct error *err)
{
    if (!catalog->cpu.vendor[0]) {
        fail(err, "a tree needs a CPU to choose by: add --pmu, or name one file");
        return NULL;
    }
    char *state;
    for (char *line = strtok_r(text, "\r\n", &state); line; line = strtok_r(NULL, "\r\n", &state)) {
        const char *row[COLUMNS];
        split_row(line, row);
        if (row[PATTERN][0] != '#' && is_for_core(&catalog->cpu, row) &&
            matches(catalog, row[PATTERN]))
            return xstrdup(row[FILENAME] + (row[FILENAME][0] == '/'));
    }
    char *key = catalog->arch->map_key(&catalog->cpu, true);
    fail(err, "no row has the core events of this CPU, %s", key);
    free(key);
    return NULL;
}
