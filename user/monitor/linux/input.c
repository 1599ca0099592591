#include "user/monitor/linux/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/source.h"

struct piped {
    struct description description;
    uint64_t pieces; /* fetched so far */
    uint64_t reads;
    struct abi_bytes rest;
};

static struct file_answer fetch(uint64_t piece)
{
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, piece);
    return source_ask(FILE_INPUT, number);
}

/* Fetches the next piece if none is left. At the end there is still none. */
static int refill(struct piped *piped)
{
    if (piped->rest.size)
        return 0;
    const struct file_answer answer = fetch(piped->pieces);
    if (!answer.error && answer.bytes.size) {
        piped->rest = answer.bytes;
        piped->pieces++;
    }
    return -answer.error;
}

/* A read waits for the host with the job parked, so to the task it never blocks. */
static struct readiness poll_piped(struct description *description)
{
    return (struct readiness){
        .events = POLLIN,
        .changes = ((struct piped *)description)->reads,
        .bits = abi_node_bit((const void *)description),
        .due_ns = ABI_NEVER,
    };
}

static int64_t read_piped(struct description *description, struct call *call, uint64_t address,
                          uint64_t size)
{
    (void)call;
    struct piped *piped = (struct piped *)description;
    const int status = size ? refill(piped) : 0;
    size = MIN(size, piped->rest.size);
    if (status < 0 || !size)
        return status;
    if (call_write(address, (const void *)piped->rest.address, size) < 0)
        return -EFAULT;
    piped->rest.address += size;
    piped->rest.size -= size;
    piped->reads++;
    KERNEL(ABI_WAKE, poll_piped(description).bits);
    return (int64_t)size;
}

/* Since poll says that there is something, no bytes would mean the end. */
static int64_t control_piped(struct description *description, struct call *call)
{
    struct piped *piped = (struct piped *)description;
    return ((uint32_t)call->arg[1] == FIONREAD ? refill(piped) : 0)
               ?: description_tell_unread(call, piped->rest.size);
}

bool input_open(enum input kind, struct abi_bytes given, struct error *err)
{
    static const struct description_ops ops = {
        .mode = S_IFIFO | 0600, .read = read_piped, .ioctl = control_piped, .poll = poll_piped};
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
