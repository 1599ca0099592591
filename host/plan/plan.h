/* What one boot needs: its jobs, checked and rewritten, and every file that they name. */
#pragma once

#include <glib.h>

#include "lib/job/job.h"

struct plan_file {
    char *path; /* as the target knows it */
    GBytes *data;
    bool executable; /* it is only run, never read, so it may travel stripped */
};

struct plan_job {
    struct job *job;
    char place[256];  /* "FILE:LINE" in its job file, or empty */
    double silence_s; /* the target is hung if this job prints nothing for so long; 0 for never */
};

struct plan {
    const struct job *options; /* the command line, which holds the boot options */
    const char *arch;          /* "x86_64" or "aarch64"; NULL until plan_arch() or a program */
    GArray *jobs;              /* of struct plan_job; during prepare(), the last is that job */
    GPtrArray *files;          /* of struct plan_file */
    GHashTable *by_path;       /* the same files */
    GHashTable *built;         /* a program as the user named it -> the path for jobs to name */
    GString *named;         /* the programs and directories, as lib/files/surroundings.h has them */
    const char *efi_output; /* --efi, which like -o must not be one of the inputs; or NULL */
    bool has_programs;      /* of the user's */
    bool has_dynamic;
    bool travels;          /* it runs here only to learn what another machine will need */
    char place[256];       /* during prepare(): "FILE:LINE" of a job file's job, or empty */
    struct job_file ahead; /* likewise: that file's jobs from this one on; borrowed */
};

/* Whether --arch, if it is given, names an architecture. */
bool plan_check_arch(const struct job *options, struct error *err);

struct plan *plan_new(const struct job *options, struct error *err);
void plan_free(struct plan *plan);

/* Prepares a job. The plan frees it, even on failure, unless it is `options` itself. */
bool plan_add_job(struct plan *plan, struct job *job, struct error *err);
/* "-" is standard input. Options such as --timeout in `options` are the jobs' defaults. */
bool plan_add_job_file(struct plan *plan, const char *path, struct error *err);

/* Settles the architecture: --arch, else that of the executables so far, else x86_64. */
const char *plan_arch(struct plan *plan);

/* Fails if -o names this file, which the plan is made from. */
bool plan_check_input(const struct plan *plan, const char *path, struct error *err);
/* Adds `data` under `path`, which must be new, and takes it over. */
struct plan_file *plan_put(struct plan *plan, const char *path, GBytes *data);

/* Adds a file of the user's under its own path. */
bool plan_add_file(struct plan *plan, const char *path, struct error *err);
/* Adds bytes made here, and takes them over. Returns their path, which ends in "/NAME". */
const char *plan_add_bytes(struct plan *plan, const char *name, GBytes *data);

enum language {
    NO_SOURCE,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_ASSEMBLY,
};

/* Goes by the suffix. */
enum language language_of(const char *path);

/* Adds an executable, a "builtin:NAME", or a source file, which it compiles. Returns the
 * path for the job to name. The executable is checked, and cached for its symbols. */
const char *plan_add_program(struct plan *plan, const char *path, struct error *err);
/* Compiles a source file with more arguments (after it; ending with NULL), and adds the result. */
const char *plan_compile(struct plan *plan, const char *source, const char *const *arguments,
                         struct error *err);

/* Where the program is that a job names: here, or else on the PATH. The caller frees it. */
char *plan_find_program(const char *name);

/* The boot's two modules: a newc cpio archive, and a job file of the jobs from `first` on. */
GBytes *plan_archive(const struct plan *plan);
GBytes *plan_job_text(const struct plan *plan, size_t first);
/* Both in one, for a loader that brings only one. */
GBytes *plan_module(const struct plan *plan, size_t first);
/* The same for a target on this host, whose tasks inherit the whole environment. */
GBytes *plan_local_archive(const struct plan *plan);
GBytes *plan_local_module(const struct plan *plan, size_t first);
/* The boot command line: each --boot KEY=VALUE. The caller frees it. */
char *plan_boot_keys(const struct plan *plan);
