#include "user/monitor/tree/contents.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "user/monitor/core/task_memory.h"
#include "user/monitor/tree/source.h"

#define PAGE_BYTES       UINT64_C(4096)
#define BLOCK_BYTES      512
#define MOST_SPARE_BYTES (UINT64_C(32) << 20)
#define MAX_FILE_BYTES   (UINT64_C(1) << 44)

void contents_borrow(struct inode *inode, struct abi_bytes bytes)
{
    inode->node.address = bytes.address;
    inode->node.size = bytes.size;
    inode->loaded = true;
}

int contents_load(struct inode *inode)
{
    if (inode->loaded)
        return 0;
    const struct file_answer answer = source_ask(FILE_READ, inode->origin);
    if (!answer.error)
        contents_borrow(inode, answer.bytes);
    return -answer.error;
}

static bool make_room(struct abi_node *node, uint64_t room)
{
    room = roundup(room, PAGE_BYTES);
    void *old = (void *)node->address;
    void *bytes =
        node->room ? mremap(old, node->room, room, MREMAP_MAYMOVE) : task_memory_map(room);
    if (!bytes || bytes == MAP_FAILED)
        return false;
    if (!node->room && node->size)
        memcpy(bytes, old, node->size);
    node->address = (uintptr_t)bytes;
    node->room = room;
    return true;
}

int contents_reserve(struct inode *inode, uint64_t end)
{
    struct abi_node *node = &inode->node;
    if (end > MAX_FILE_BYTES)
        return -EFBIG;
    const int status = contents_load(inode);
    end = MAX(MAX(end, node->size), 1);
    if (status < 0 || end <= node->room)
        return status;
    inode->changed = true;
    return make_room(node, end + MIN(node->room, MOST_SPARE_BYTES)) || make_room(node, end)
               ? 0
               : -ENOSPC;
}

int contents_resize(struct inode *inode, uint64_t size)
{
    struct abi_node *node = &inode->node;
    if (!size && !inode->mapped)
        contents_free(inode);
    inode->loaded |= !size;
    const int status = size ? contents_reserve(inode, size) : 0;
    if (status < 0)
        return status;
    if (node->room && size < node->size)
        memset((char *)node->address + size, 0, node->size - size);
    node->size = size;
    inode->changed = true;
    inode->writes_seen = node->writes;
    tree_touch(inode);
    return 0;
}

int contents_write(struct inode *inode, uint64_t offset, const void *bytes, size_t size)
{
    if (!size)
        return 0;
    const int status = offset > MAX_FILE_BYTES ? -EFBIG : contents_reserve(inode, offset + size);
    if (status < 0)
        return status;
    memmove((char *)inode->node.address + offset, bytes, size);
    inode->node.size = MAX(inode->node.size, offset + size);
    tree_touch(inode);
    return 0;
}

const struct file_status *contents_status(struct inode *inode)
{
    if (inode->writes_seen != inode->node.writes)
        tree_touch(inode);
    inode->writes_seen = inode->node.writes;
    if (is_regular(inode) && inode->loaded && inode->status.size != inode->node.size) {
        inode->status.size = inode->node.size;
        inode->status.blocks = roundup(inode->node.size, PAGE_BYTES) / BLOCK_BYTES;
    }
    return &inode->status;
}

void contents_release(struct inode *inode)
{
    if (inode->status.links || inode->opens || inode->mapped)
        return;
    contents_free(inode);
    tree_discard(inode);
}

void contents_free(struct inode *inode)
{
    if (inode->node.room)
        munmap((void *)inode->node.address, inode->node.room);
    inode->node.address = inode->node.size = inode->node.room = 0;
}
