#include "lib/commands/event_options.h"
#include "lib/commands/stat.h"

const union event_file_options event_file_options = {
    .events = {"events", 0, OPTION_TEXT, "PATH", "more event names: a JSON file, or a tree of them",
               0, 0},
};

struct event_catalog *job_load_events(const struct job *job, struct event_catalog *catalog,
                                      const struct event_files *files, struct error *err)
{
    if (!catalog || !command_option(job->command, event_file_options.events.name))
        return catalog;
    for (const struct setting *path = NULL;
         (path = job_next(job, &event_file_options.events, path));) {
        if (!event_catalog_load(catalog, path->text, files, err)) {
            event_catalog_free(catalog);
            return NULL;
        }
    }
    return catalog;
}

bool job_parse_events(const struct job *job, struct event_catalog *catalog, struct event_list *list,
                      struct error *err)
{
    for (const struct setting *names = NULL; (names = job_next(job, &stat_options.event, names));)
        if (!events_parse(catalog, names->text, list, err))
            return false;
    return true;
}
