#include "host/files/window.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "host/os/write_all.h"

#define PAGE_BYTES 4096

_Static_assert(sizeof(struct file_mailbox) <= FILE_WINDOW_UNIT, "answers follow the first unit");

bool file_window_open(struct file_window *window, uint64_t size, struct error *err)
{
    const int fd = memfd_create("files", MFD_CLOEXEC);
    /* `ulimit -f` also limits a file in memory. */
    while (fd >= 0 && size >= FILE_WINDOW_UNIT && ftruncate(fd, (off_t)size))
        size /= 2;
    void *start = size < FILE_WINDOW_UNIT
                      ? MAP_FAILED
                      : mmap(NULL, FILE_WINDOW_UNIT, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED) {
        fail(err, "cannot share memory with QEMU: %s", g_strerror(errno));
        close(fd);
        return false;
    }
    *window = (struct file_window){fd, size, FILE_WINDOW_UNIT, start,
                                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return true;
}

void file_window_close(struct file_window *window)
{
    g_hash_table_unref(window->placed);
    munmap(window->mailbox, FILE_WINDOW_UNIT);
    close(window->fd);
}

size_t file_window_strip(char *bytes, size_t size)
{
    for (char *bell; (bell = memchr(bytes, FILE_BELL, size)); size--)
        memmove(bell, bell + 1, size - (size_t)(bell + 1 - bytes));
    return size;
}

/* A file has its pages to itself, since a task may map them. Returns 0 or an errno. */
static int place(struct file_window *window, const struct file_reply *reply, uint64_t *offset)
{
    size_t size;
    const void *bytes = g_bytes_get_data(reply->bytes, &size);
    *offset = reply->identity ? (uintptr_t)g_hash_table_lookup(window->placed, reply->identity) : 0;
    if (*offset || !size)
        return 0;
    const uint64_t unit = reply->identity ? PAGE_BYTES : 1;
    *offset = roundup(window->used, unit);
    if (size > window->size - *offset)
        return ENOMEM;
    window->used = roundup(*offset + size, unit);
    if (lseek(window->fd, (off_t)*offset, SEEK_SET) < 0 || !write_all(window->fd, bytes, size))
        return errno == EFAULT ? EIO : errno; /* the file has shrunk */
    if (reply->identity)
        g_hash_table_insert(window->placed, g_strdup(reply->identity), (void *)*offset);
    return 0;
}

void file_window_serve(struct file_window *window, struct file_server *server,
                       const struct job *job)
{
    struct file_mailbox *mailbox = window->mailbox;
    const uint64_t number = __atomic_load_n(&mailbox->asked, __ATOMIC_ACQUIRE);
    if (number == mailbox->answered)
        return;
    /* A copy, which the guest cannot change once it has been checked. */
    const uint64_t asked_bytes = __atomic_load_n(&mailbox->request_bytes, __ATOMIC_RELAXED);
    const size_t size = MIN(asked_bytes, sizeof mailbox->request);
    g_autofree void *request = g_memdup2(mailbox->request, size);

    struct file_reply reply = file_server_answer(server, job, request, size);
    uint64_t offset = 0;
    mailbox->error = (uint64_t)(reply.error ?: place(window, &reply, &offset));
    mailbox->offset = offset;
    mailbox->size = g_bytes_get_size(reply.bytes);
    __atomic_store_n(&mailbox->answered, number, __ATOMIC_RELEASE);
    file_reply_clear(&reply);
}
