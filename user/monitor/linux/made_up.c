#include "user/monitor/linux/made_up.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/source.h"

/* Each is a file system of its own, with a number beside that of the task's other files. */
enum {
    DEV_DEVICE = 2,
    PROC_DEVICE,
    SYS_DEVICE
};

static void stay(struct inode *directory)
{
    (void)directory;
}

bool made_up_is_empty(const struct inode *directory)
{
    return !directory->entry_count;
}

struct inode *made_up_directory(struct inode *parent, const char *name,
                                void (*refresh)(struct inode *directory))
{
    struct inode *directory = tree_known(parent, name);
    if (!directory) {
        directory = tree_add(parent, name, S_IFDIR | 0555);
        directory->refresh = refresh ? refresh : stay;
    }
    return directory;
}

void made_up_add(struct inode *directory, const struct made_up_file *files, uint32_t number)
{
    for (const struct made_up_file *file = files; file->path; file++) {
        char *path = xstrdup(file->path), *rest = path, *name;
        struct inode *parent = directory;
        while ((name = strsep(&rest, "/")) && rest)
            parent = made_up_directory(parent, name, NULL);
        struct inode *inode = tree_add(parent, name, S_IFREG | 0444);
        inode->describe = file->describe;
        inode->number = number;
        if (file->text)
            contents_borrow(inode, (struct abi_bytes){(uintptr_t)file->text, strlen(file->text)});
        free(path);
    }
}

void made_up_link(struct inode *directory, const char *name, const char *text, struct inode *jump)
{
    struct inode *link = tree_known(directory, name) ?: tree_add_link(directory, name, "");
    free(link->target);
    link->target = xstrdup(text);
    link->jump = jump;
}

static void fill_dev(struct inode *dev)
{
    static const struct {
        const char *name;
        enum device number;
    } devices[] = {{"null", DEVICE_NULL},
                   {"zero", DEVICE_ZERO},
                   {"full", DEVICE_FULL},
                   {"random", DEVICE_RANDOM},
                   {"urandom", DEVICE_URANDOM}};
    if (!made_up_is_empty(dev))
        return;
    for (size_t i = 0; i < COUNT(devices); i++)
        tree_add(dev, devices[i].name, S_IFCHR | 0666)->number = devices[i].number;
    /* People keep inputs there, so it is the host's. */
    struct inode *memory = tree_add(dev, "shm", S_IFDIR | 01777);
    memory->origin = xstrdup("/dev/shm");
    memory->listed = false;
    tree_add_link(dev, "fd", "/proc/self/fd");
    tree_add_link(dev, "stdin", "/proc/self/fd/0");
    tree_add_link(dev, "stdout", "/proc/self/fd/1");
    tree_add_link(dev, "stderr", "/proc/self/fd/2");
}

void made_up_mount(void)
{
    made_up_directory(tree.root, "dev", fill_dev)->status.device = DEV_DEVICE;
    made_up_directory(tree.root, "proc", made_up_proc)->status.device = PROC_DEVICE;
    made_up_directory(tree.root, "sys", made_up_sys)->status.device = SYS_DEVICE;
    struct inode *temporary;
    if (!source_is_live() && tree_find(tree.root, "tmp", &temporary) == 0 && !temporary)
        tree_add(tree.root, "tmp", S_IFDIR | 01777);
}

uint64_t made_up_free_bytes(void)
{
    struct abi_machine machine = {0};
    KERNEL(ABI_MACHINE, (uintptr_t)&machine);
    return machine.memory_bytes;
}
