/* Takes what a target prints in one boot: saves it as the log, and shows its records. */
#pragma once

#include <jansson.h>
#include <sys/types.h>

#include "host/files/server.h"
#include "host/plan/plan.h"
#include "host/session/log_file.h"

struct capture;

/* `target` is its name, and `first_job` the plan's job that it runs first. */
struct capture *capture_new(const struct plan *plan, const char *target, size_t first_job,
                            struct log_file *file);

void capture_feed(struct capture *capture, const void *bytes, size_t size);
/* True once the log is closed, or cannot be saved: the target should stop. */
bool capture_ended(const struct capture *capture);

/* What answers the target's requests for files, and the job that would ask now, or NULL. */
struct file_server *capture_files(const struct capture *capture);
const struct job *capture_job(const struct capture *capture);

/* Shows nothing of the jobs, and passes their records to this function instead. */
void capture_divert(struct capture *capture,
                    void (*record)(const struct job *job, const char *type, json_t *record));

/* The target would not start as it was asked to, which is bad usage. */
void capture_refuse(struct capture *capture);

/* The monitor hears what is written to `fd`, so Ctrl-C can ask it to end a `record`. */
void capture_set_input(struct capture *capture, int fd);

/* False, with a sentence, on Ctrl-C, after a panic, or if a silence of this length is too long. */
bool capture_may_wait(struct capture *capture, double silent_s, struct error *err);

/* Waits for bytes on `fd`, and returns how many it read. 0 at the end of the file; -1 once
 * capture_may_wait() fails. */
ssize_t capture_read(struct capture *capture, int fd, void *bytes, size_t size, struct error *err);

struct capture_outcome {
    enum status status;
    bool wrecked;    /* the target failed in a job, and the user did not ask for that */
    size_t next_job; /* the plan's first that has not begun */
};

/* Shows what is left to show, and frees the capture. `failure` is the target's, or NULL. */
struct capture_outcome capture_finish(struct capture *capture, const char *failure);
