/* A command's hooks that print the top of its job's profiles on standard error. */
#pragma once

#include "host/plan/command.h"

void live_profile_record(struct view *view, const char *type, json_t *fields);
void live_profile_finish(struct view *view);
