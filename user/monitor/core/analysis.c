#include "user/monitor/core/analysis.h"

#include <stdlib.h>

#include "lib/base/text.h"

REGISTRY(analyses, analysis);

char *analyses_choose(const struct job *job, const struct abi_cpu *cpu, struct error *err)
{
    struct text all;
    FILE *out = text_open(&all);
    bool good = true;
    for (size_t i = 0; good && i < REGISTRY_COUNT(analyses); i++) {
        char *events = NULL;
        good = REGISTRY_AT(analyses, i)->choose(job, cpu, &events, err);
        if (events)
            fprintf(out, "%s%s", ftell(out) ? "," : "", events);
        free(events);
    }
    text_close(&all);
    if (good)
        return all.bytes;
    free(all.bytes);
    return NULL;
}

void analyses_derive(const struct job *job, const struct abi_cpu *cpu, json_t *values)
{
    for (size_t i = 0; i < REGISTRY_COUNT(analyses); i++)
        REGISTRY_AT(analyses, i)->derive(job, cpu, values);
}
