#include "host/report/scopes.h"

#include "host/report/report.h"
#include "lib/log/log.h"

struct scopes {
    bool fold_inlined;
    GHashTable *modules;   /* by build ID and name */
    GHashTable *libraries; /* by `task` record: a GArray of struct library */
};

struct library {
    struct span span; /* as loaded */
    const json_t *record;
    struct image image; /* opened once an address lies in it */
};

struct scopes *scopes_new(bool fold_inlined)
{
    struct scopes *scopes = g_new(struct scopes, 1);
    scopes->fold_inlined = fold_inlined;
    scopes->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)module_free);
    scopes->libraries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return scopes;
}

void scopes_free(struct scopes *scopes)
{
    g_hash_table_unref(scopes->modules);
    g_hash_table_unref(scopes->libraries);
    g_free(scopes);
}

static struct module *find_module(struct scopes *scopes, const json_t *record, const char *name,
                                  bool kernel)
{
    g_autofree char *key =
        g_strdup_printf("%d%s/%s", kernel, report_text(record, "build_id"), name);
    struct module *module = g_hash_table_lookup(scopes->modules, key);
    if (!module) {
        module = module_open(&(struct module_request){
            .name = name,
            .build_id = log_find_text(record, "build_id"),
            .path = log_find_text(record, json_object_get(record, "file") ? "file" : "path"),
            .kernel = kernel,
            .fold_inlined = scopes->fold_inlined,
        });
        g_hash_table_insert(scopes->modules, g_steal_pointer(&key), module);
    }
    return module;
}

static GArray *libraries_of(struct scopes *scopes, const json_t *task)
{
    GArray *libraries = g_hash_table_lookup(scopes->libraries, task);
    if (!libraries) {
        libraries = g_array_new(FALSE, FALSE, sizeof(struct library));
        g_hash_table_insert(scopes->libraries, (void *)task, libraries);
    }
    for (const json_t *record;
         (record = json_array_get(json_object_get(task, "modules"), libraries->len));) {
        const struct library library = {
            {log_get_hex(json_object_get(record, "start")),
             log_get_hex(json_object_get(record, "end"))},
            record,
            {.base = log_get_hex(json_object_get(record, "base"))},
        };
        g_array_append_val(libraries, library);
    }
    return libraries;
}

struct sample_scope scopes_find(struct scopes *scopes, const json_t *header, const json_t *task)
{
    const json_t *kernel = json_object_get(header, "kernel");
    const char *name = log_find_text(task, "name"), *path = log_find_text(task, "path");
    struct sample_scope scope = {
        .task_id = log_get_count(task, "task"),
        .task_name = name ? name : MODULE_UNKNOWN,
        .kernel_text = {log_get_hex(json_object_get(kernel, "text_start")),
                        log_get_hex(json_object_get(kernel, "text_end"))},
        .scopes = scopes,
        .libraries = libraries_of(scopes, task),
    };
    g_autofree char *file = g_path_get_basename(path ? path : scope.task_name);
    scope.task.module = find_module(scopes, task, file, false);
    scope.task.base = log_get_hex(json_object_get(task, "base"));
    scope.kernel.module = find_module(scopes, kernel, "kernel", true);
    if (scope.kernel.module->file) /* by the ends, since a boot header precedes text_start */
        scope.kernel.base = scope.kernel_text.end - scope.kernel.module->text.end;
    return scope;
}

struct image scope_image(const struct sample_scope *scope, uint64_t address)
{
    if (span_holds(scope->kernel_text, address))
        return scope->kernel;
    for (guint i = scope->libraries->len; i-- > 0;) {
        struct library *library = &g_array_index(scope->libraries, struct library, i);
        if (!span_holds(library->span, address))
            continue;
        if (!library->image.module) {
            g_autofree char *name = g_path_get_basename(log_get_text(library->record, "path"));
            library->image.module = find_module(scope->scopes, library->record, name, false);
        }
        return library->image;
    }
    const struct module *program = scope->task.module;
    if (!program->file || span_holds(program->text, address - scope->task.base))
        return scope->task;
    return (struct image){find_module(scope->scopes, NULL, MODULE_UNKNOWN, false), 0};
}
