#include "host/files/input.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/os/signals.h"
#include "lib/files/protocol.h"

#define POLL_MS 100
/* A piece ends early only after so long a pause, so that a task's reads, and its counts, repeat. */
#define PAUSE_MS 1000

struct file_reply file_input_map(int fd, uint64_t offset)
{
    struct stat status;
    GMappedFile *file = fstat(fd, &status) ? NULL : g_mapped_file_new_from_fd(fd, false, NULL);
    if (!file)
        return (struct file_reply){.error = EIO};
    g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
    g_mapped_file_unref(file);
    const size_t size = g_bytes_get_size(whole), start = MIN(offset, size);
    return (struct file_reply){
        .bytes = g_bytes_new_from_bytes(whole, start, size - start),
        .identity = g_strdup_printf("%ju %ju %jd.%ld %zu %zu", (uintmax_t)status.st_dev,
                                    (uintmax_t)status.st_ino, (intmax_t)status.st_ctim.tv_sec,
                                    status.st_ctim.tv_nsec, start, size),
    };
}

/* NULL at Ctrl-C. */
static GBytes *read_piece(void)
{
    static char bytes[FILE_PIECE_BYTES];
    size_t size = 0;
    const int pause_ms = isatty(STDIN_FILENO) ? 0 : PAUSE_MS;
    while (size < FILE_PIECE_BYTES && !signals_interrupts()) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, size ? pause_ms : POLL_MS) <= 0) {
            if (size)
                break;
            continue;
        }
        const ssize_t count = read(STDIN_FILENO, bytes + size, FILE_PIECE_BYTES - size);
        if (count <= 0)
            break;
        size += (size_t)count;
    }
    return signals_interrupts() ? NULL : g_bytes_new(bytes, size);
}

struct file_reply file_input_piece(uint64_t number)
{
    static GPtrArray *pieces;
    struct stat status;
    if (!fstat(STDIN_FILENO, &status) && S_ISREG(status.st_mode))
        return number ? (struct file_reply){0}
                      : file_input_map(STDIN_FILENO, (uint64_t)lseek(STDIN_FILENO, 0, SEEK_CUR));

    pieces = pieces ? pieces : g_ptr_array_new();
    GBytes *piece = number == pieces->len ? read_piece() : NULL;
    if (piece)
        g_ptr_array_add(pieces, piece);
    if (number >= pieces->len)
        return (struct file_reply){.error = EIO};
    return (struct file_reply){0, g_bytes_ref(pieces->pdata[number]),
                               g_strdup_printf("input %" PRIu64, number)};
}
