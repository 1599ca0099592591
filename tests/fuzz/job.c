/* A job file. What the host writes of a job must parse back to the same job. */
#include "lib/job/job.h"

#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

static void check_round_trip(const struct job *job)
{
    struct error err;
    struct job_file file;
    char *line = job_format(job);
    assert(job_file_read(&file, line, strlen(line), &err) && file.count == 1);
    struct job *again = job_parse_line(file.lines[0].text, &err);
    assert(again && again->operand_count == job->operand_count);
    for (size_t i = 0; i < job->operand_count; i++)
        assert(!strcmp(again->operands[i], job->operands[i]));
    char *line_again = job_format(again);
    assert(!strcmp(line, line_again));
    free(line_again);
    job_free(again);
    job_file_free(&file);
    free(line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {""};
    struct job_file file;
    job_file_read(&file, data, size, &err);
    for (size_t i = 0; i < file.count; i++) {
        err.text[0] = 0;
        struct job *job = job_parse_line(file.lines[i].text, &err);
        assert(job || err.text[0]);
        if (job)
            check_round_trip(job);
        job_free(job);
    }
    job_file_free(&file);
    return 0;
}
