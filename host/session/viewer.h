/* Shows the records of one boot as they arrive, each job by its command's hooks. */
#pragma once

#include "host/plan/command.h"

struct viewer {
    const struct plan *plan;
    const char *target; /* its name, for the source label */
    size_t first_job;   /* the plan's job that is this boot's first */

    size_t next_job; /* the plan's first that has not begun */
    bool in_job;
    struct view view; /* of the latest job */
    const struct host_command *host;
    enum status status;
};

void viewer_record(struct viewer *viewer, const char *type, json_t *record);
void viewer_text(struct viewer *viewer, const char *line);

/* Shows what there is of a job that was cut. */
void viewer_close(struct viewer *viewer);
