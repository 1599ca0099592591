#include "host/report/scopes.h"

#include "lib/log/log.h"

struct scopes {
    bool fold_inlined;
    GHashTable *modules; /* by build ID and name */
};

struct scopes *scopes_new(bool fold_inlined)
{
    struct scopes *scopes = g_new(struct scopes, 1);
    scopes->fold_inlined = fold_inlined;
    scopes->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)module_free);
    return scopes;
}

void scopes_free(struct scopes *scopes)
{
    g_hash_table_unref(scopes->modules);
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
            .path = log_find_text(record, "path"),
            .kernel = kernel,
            .fold_inlined = scopes->fold_inlined,
        });
        g_hash_table_insert(scopes->modules, g_steal_pointer(&key), module);
    }
    return module;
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
    };
    g_autofree char *file = g_path_get_basename(path ? path : scope.task_name);
    scope.task.module = find_module(scopes, task, file, false);
    scope.task.base = log_get_hex(json_object_get(task, "base"));
    scope.kernel.module = find_module(scopes, kernel, "kernel", true);
    if (scope.kernel.module->file) /* by the ends, since a boot header precedes text_start */
        scope.kernel.base = scope.kernel_text.end - scope.kernel.module->text.end;
    return scope;
}
