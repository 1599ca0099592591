/* Keeps a server's answers, for a machine that will have no host to ask. */
#pragma once

#include "host/files/server.h"

struct file_recording;

struct file_recording *file_recording_new(struct file_server *server);

/* Asks for all in the directories that --file names, whether or not the job has used it. */
void file_recording_add_named(struct file_recording *recording, const struct job *job);

/* Adds the answers to the plan's files, and frees the recording. */
void file_recording_finish(struct file_recording *recording, struct plan *plan);
