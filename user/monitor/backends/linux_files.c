#include "user/monitor/backends/linux_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/files/surroundings.h"
#include "lib/job/options.h"
#include "user/monitor/backends/linux.h"
#include "user/monitor/core/files.h"
#include "user/monitor/linux/process.h"

#define DESCRIPTOR_PATH "/dev/fd/"

/* Moves it out of the way of those that the task is given. Returns 0 on failure. */
static int set_aside(int file)
{
    if (file < 0)
        return 0;
    const int moved = fcntl(file, F_DUPFD_CLOEXEC, LINUX_GIVEN_FDS);
    close(file);
    return moved < 0 ? 0 : moved;
}

static int memory_file(struct abi_bytes data)
{
    const int file = set_aside(memfd_create(LINUX_MEMORY_FILE, MFD_CLOEXEC));
    for (uint64_t done = 0; file && done < data.size;) {
        const ssize_t put =
            pwrite(file, (char *)data.address + done, data.size - done, (off_t)done);
        if (put < 0) {
            close(file);
            return 0;
        }
        done += (uint64_t)put;
    }
    return file;
}

static bool inherits(enum surrounding kind)
{
    struct abi_bytes rest = process.owner.surroundings;
    return surroundings_take(&rest, kind);
}

/* The tool is our parent. Opened afresh, a file is read from the same place in each run. Returns 0
 * for a terminal, which would stop a reader outside the tool's process group. */
static int tools_input(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/0", getppid());
    const int file = set_aside(open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY));
    if (!file)
        return 0;
    if (isatty(file)) {
        close(file);
        return 0;
    }
    fcntl(file, F_SETFL, 0); /* only the open must not wait for a writer */
    snprintf(path, sizeof path, "/proc/%d/fdinfo/0", getppid());
    lseek(file, strtol(linux_look_up(path, "pos"), NULL, 10), SEEK_SET);
    return file;
}

/* The tool has read each <(...), and named it with --file. */
static bool open_substitutions(struct linux_files *files, const struct job *job)
{
    for (const struct setting *path = NULL; (path = job_next(job, &program_options.file, path));) {
        const unsigned long fd = text_begins(path->text, DESCRIPTOR_PATH)
                                     ? strtoul(path->text + strlen(DESCRIPTOR_PATH), NULL, 10)
                                     : 0;
        struct abi_bytes bytes;
        if (fd > STDERR_FILENO && fd < LINUX_GIVEN_FDS && !files->given[fd] &&
            files_find(path->text, &bytes, &(struct error){""}) &&
            !(files->given[fd] = memory_file(bytes)))
            return false;
    }
    return true;
}

bool linux_files_open(struct linux_files *files, const struct abi_spawn *spawn)
{
    const bool inherited = !spawn->input.address &&
                           (inherits(SURROUNDING_INPUT_FILE) || inherits(SURROUNDING_INPUT_PIPE));
    *files = (struct linux_files){.given[STDIN_FILENO] =
                                      (inherited ? tools_input() : 0) ?: memory_file(spawn->input)};
    return files->given[STDIN_FILENO] && (files->program = memory_file(spawn->executable)) &&
           open_substitutions(files, process.owner.job);
}

void linux_files_close(const struct linux_files *files)
{
    if (files->program)
        close(files->program);
    for (int fd = 0; fd < LINUX_GIVEN_FDS; fd++)
        if (files->given[fd])
            close(files->given[fd]);
}

bool linux_files_place(const struct linux_files *files)
{
    for (int fd = 0; fd < LINUX_GIVEN_FDS; fd++)
        if (files->given[fd] && dup2(files->given[fd], fd) < 0)
            return false;
    return true;
}
