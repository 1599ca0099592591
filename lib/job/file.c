/* Cuts a job file into its jobs, however an editor saved it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/job/job.h"

/* Copies one job to `job`, without its comment, and returns what ended it. */
static const char *take_job(const char *in, char *job, size_t *line_number)
{
    char *out = job, *end = job, quote = 0;
    bool between_words = true;
    for (; *in && *in != '\n' && (quote || *in != ';'); in++) {
        if (*in == '#' && between_words) {
            in = strchrnul(in, '\n');
            break;
        }
        if (*in == '\\' && quote != '\'') {
            const char *next = in + 1 + strspn(in + 1, " \t");
            if (*next == '\n') {
                in = next;
                ++*line_number;
                continue;
            }
            *out++ = *in++;
            between_words = false;
        } else {
            if (*in == quote)
                quote = 0;
            else if (!quote && (*in == '\'' || *in == '"'))
                quote = *in;
            between_words = !quote && isspace((unsigned char)*in);
        }
        if (!between_words || out != job)
            *out++ = *in;
        if (!between_words)
            end = out;
    }
    *end = 0;
    return in;
}

bool job_file_read(struct job_file *file, const void *bytes, size_t size, struct error *err)
{
    *file = (struct job_file){0};
    char *text = text_decode(bytes, size, err);
    if (!text)
        return false;

    char *job = xstrdup(text);
    size_t number = 1;
    for (const char *at = text; *at && file->count <= JOB_FILE_MAX_JOBS;) {
        size_t first = number;
        at = take_job(at, job, &number);
        if (*job)
            APPEND(file->lines, file->count) = (struct job_line){xstrdup(job), first};
        if (*at)
            number += *at++ == '\n';
    }
    free(job);
    free(text);
    if (file->count <= JOB_FILE_MAX_JOBS)
        return true;
    job_file_free(file);
    return fail(err, "a job file holds at most 100,000 jobs: split it");
}

void job_file_free(struct job_file *file)
{
    for (size_t i = 0; i < file->count; i++)
        free(file->lines[i].text);
    free(file->lines);
    *file = (struct job_file){0};
}
