/* Cuts config files into lines, for the architecture to parse. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/commands/nanobench.h"
#include "lib/job/job.h"
#include "lib/nanobench/arch.h"

REGISTRY(nanobench_arches, nanobench_arch);

typedef bool line_parser(char *line, struct config *config, struct error *err);

const struct nanobench_arch *nanobench_arch(const char *name, struct error *err)
{
    for (size_t i = 0; i < REGISTRY_COUNT(nanobench_arches); i++)
        if (!strcmp(REGISTRY_AT(nanobench_arches, i)->name, name))
            return REGISTRY_AT(nanobench_arches, i);
    fail(err, "nanobench has no code generator for %s", name);
    return NULL;
}

static bool load_file(struct config *config, const char *path, line_parser *parse,
                      const struct event_files *files, struct error *err)
{
    size_t size = 0, before = config->event_count + config->register_count;
    const void *bytes = files->read(files->context, path, &size);
    if (!bytes)
        return fail(err, "%s: no such file", path);
    char *text = text_decode(bytes, size, err), *rest = text;
    if (!text)
        return fail_within(err, "%s", path);

    bool ok = true;
    for (size_t number = 1; ok && rest; number++) {
        char *line = text_trim(strsep(&rest, "\n"));
        if (!*line || *line == '#')
            continue;
        ok = config->event_count + config->register_count < EVENTS_MAX
                 ? parse(line, config, err)
                 : fail(err, "more than %d events, which is the limit for one job", EVENTS_MAX);
        if (!ok)
            fail_within(err, "%s:%zu", path, number);
    }
    free(text);
    return ok && (config->event_count + config->register_count > before ||
                  fail(err, "%s holds no events", path));
}

bool config_load(struct config *config, const struct job *job, const struct nanobench_arch *arch,
                 const struct event_files *files, struct error *err)
{
    const struct option_spec *const options[] = {&nanobench_options.config,
                                                 &nanobench_options.msr_config};
    line_parser *const parsers[] = {arch->parse_event, arch->parse_register};
    for (size_t i = 0; i < 2; i++) {
        const char *path = job_text(job, options[i], NULL);
        if (path && !parsers[i])
            return fail(err, "%s has no -%s files: name events with -e", arch->name,
                        options[i]->name);
        if (path && !load_file(config, path, parsers[i], files, err))
            return false;
    }
    return true;
}

void config_free(struct config *config)
{
    for (size_t i = 0; i < config->event_count; i++)
        free((char *)config->events[i].name);
    for (size_t i = 0; i < config->register_count; i++) {
        free(config->registers[i].name);
        free(config->registers[i].writes);
    }
    free(config->events);
    free(config->registers);
    *config = (struct config){0};
}
