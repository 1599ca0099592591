#include "user/monitor/linux/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "user/monitor/linux/opened.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/source.h"

struct piped {
    struct description description;
    uint64_t pieces; /* fetched so far */
    struct abi_bytes rest;
};

static struct file_answer fetch(uint64_t piece)
{
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, piece);
    return source_ask(FILE_INPUT, number);
}

static int64_t read_piped(struct description *description, struct call *call, uint64_t address,
                          uint64_t size)
{
    (void)call;
    struct piped *piped = (struct piped *)description;
    if (size && !piped->rest.size) {
        const struct file_answer answer = fetch(piped->pieces);
        if (answer.error || !answer.bytes.size)
            return -answer.error;
        piped->rest = answer.bytes;
        piped->pieces++;
    }
    size = MIN(size, piped->rest.size);
    if (call_write(address, (const void *)piped->rest.address, size) < 0)
        return -EFAULT;
    piped->rest.address += size;
    piped->rest.size -= size;
    return (int64_t)size;
}

bool input_open(enum input kind, struct abi_bytes given, struct error *err)
{
    static const struct description_ops ops = {.mode = S_IFIFO | 0600, .read = read_piped};
    if (kind == INPUT_PIPE) {
        descriptor_set(0, description_new(sizeof(struct piped), &ops, ABI_FILE_MONITOR, O_RDONLY));
        return true;
    }
    const struct file_answer answer =
        kind == INPUT_FILE ? fetch(0) : (struct file_answer){0, given};
    if (answer.error)
        return fail(err, "cannot fetch its standard input: %s", strerror(answer.error));
    struct inode *inode = tree_new(S_IFREG | 0644);
    inode->name = "stdin";
    contents_borrow(inode, answer.bytes);
    descriptor_set(0, opened_new(inode, O_RDONLY));
    return true;
}
