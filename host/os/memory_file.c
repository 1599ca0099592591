#include "host/os/memory_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/os/write_all.h"

int memory_file(const void *bytes, size_t size, struct error *err)
{
    const int fd = memfd_create("baremeter", 0);
    if (fd >= 0 && write_all(fd, bytes, size))
        return fd;
    fail(err, "cannot hold a file in memory: %s", strerror(errno));
    close(fd);
    return -1;
}
