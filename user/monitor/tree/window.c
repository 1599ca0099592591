/* The source under QEMU: memory that the tool shares. lib/files/protocol.h has its layout. */
#include <errno.h>
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "abi.h"
#include "lib/base/alloc.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/tree/source.h"

#define LEAST_SPAN_BYTES (8 * FILE_WINDOW_UNIT)
#define EAGER_LOOKS      10000000 /* at the mailbox; after those, the tool is waiting for input */
#define NAP_US           1000

/* A part of the window that is mapped. */
struct span {
    uint64_t start, end;
    char *bytes;
};

static struct {
    uint64_t address, size;
    uint64_t device; /* the PCI configuration of an ivshmem device that is to put it there, or 0 */
    struct file_mailbox *mailbox;
    struct span *spans;
    size_t span_count;
} window;

static void *map(uint64_t address, uint64_t size)
{
    const long result = syscall(ABI_MAP_PHYSICAL, address, size);
    return result < 0 ? NULL : (void *)result;
}

static char *reach(uint64_t offset, uint64_t size)
{
    if (offset >= window.size || size > window.size - offset)
        return NULL;
    for (size_t i = window.span_count; i--;)
        if (window.spans[i].start <= offset && offset + size <= window.spans[i].end)
            return window.spans[i].bytes + (offset - window.spans[i].start);

    struct span span = {.start = offset - offset % FILE_WINDOW_UNIT};
    span.end = MAX(roundup(offset + size, FILE_WINDOW_UNIT), span.start + LEAST_SPAN_BYTES);
    span.end = MIN(span.end, window.size);
    span.bytes = map(window.address + span.start, span.end - span.start);
    if (!span.bytes)
        return NULL;
    APPEND(window.spans, window.span_count) = span;
    return span.bytes + (offset - span.start);
}

/* With no firmware, nobody has given the device's memory an address. */
static bool place_device(void)
{
    const uint64_t offset = window.device % FILE_WINDOW_UNIT;
    char *unit = map(window.device - offset, FILE_WINDOW_UNIT);
    if (!unit)
        return false;
    volatile uint32_t *config = (volatile uint32_t *)(unit + offset);
    config[PCI_BASE_ADDRESS_2 / 4] = (uint32_t)window.address;
    config[PCI_BASE_ADDRESS_3 / 4] = (uint32_t)(window.address >> 32);
    config[PCI_COMMAND / 4] = PCI_COMMAND_MEMORY;
    return true;
}

static struct file_answer ask(const char *request, size_t size)
{
    if (!window.mailbox && (!window.device || place_device()))
        window.mailbox = (struct file_mailbox *)reach(0, sizeof *window.mailbox);
    struct file_mailbox *mailbox = window.mailbox;
    if (!mailbox)
        return (struct file_answer){.error = ENOMEM};
    if (size > sizeof mailbox->request)
        return (struct file_answer){.error = ENAMETOOLONG};

    memcpy(mailbox->request, request, size);
    mailbox->request_bytes = size;
    const uint64_t number = __atomic_add_fetch(&mailbox->asked, 1, __ATOMIC_RELEASE);
    if (write(STDOUT_FILENO, &(char){FILE_BELL}, 1) != 1)
        return (struct file_answer){.error = EIO};
    for (uint64_t looks = 0; __atomic_load_n(&mailbox->answered, __ATOMIC_ACQUIRE) != number;)
        if (++looks > EAGER_LOOKS)
            usleep(NAP_US);

    if (mailbox->error || !mailbox->size)
        return (struct file_answer){.error = (int)mailbox->error};
    const char *bytes = reach(mailbox->offset, mailbox->size);
    return bytes ? (struct file_answer){.bytes = {(uintptr_t)bytes, mailbox->size}}
                 : (struct file_answer){.error = ENOMEM};
}

static bool set(const char *value, struct error *err)
{
    static const struct source source = {.ask = ask};
    char *end;
    window.address = strtoull(value, &end, 0);
    window.size = *end == ',' ? strtoull(end + 1, &end, 0) : 0;
    window.device = *end == ',' ? strtoull(end + 1, &end, 0) : 0;
    if (*end || !window.size || (window.address | window.size) % FILE_WINDOW_UNIT)
        return fail(err, "window= is the tool's own: ADDRESS,SIZE[,DEVICE], not '%s'", value);
    source_use(&source);
    return true;
}

static const struct boot_key key = {.name = "window", .set = set};

BOOT_KEY(key);
