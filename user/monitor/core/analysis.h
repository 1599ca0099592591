/* A way to look at a program that `stat` and `bench` share: events, and values made from them. */
#pragma once

#include <jansson.h>

#include "abi.h"
#include "lib/base/registry.h"
#include "lib/job/job.h"

struct analysis {
    /* Sets `*events` to text for -e, which the caller frees. It stays NULL if the job asks for
     * no such analysis. */
    bool (*choose)(const struct job *job, const struct abi_cpu *cpu, char **events,
                   struct error *err);
    /* Appends to the values of a result. It is called for every job. */
    void (*derive)(const struct job *job, const struct abi_cpu *cpu, json_t *values);
};

#define ANALYSIS(object) REGISTER(analyses, object)

/* The events of all that the job asks for, as one list that may be empty. NULL on failure. */
char *analyses_choose(const struct job *job, const struct abi_cpu *cpu, struct error *err);
void analyses_derive(const struct job *job, const struct abi_cpu *cpu, json_t *values);
