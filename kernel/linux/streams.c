/* Nothing prints while counters run: the job's output waits in a buffer of the monitor's. */
#include "kernel/console.h"
#include "kernel/syscall.h"
#include "kernel/thread.h"

/* Longer writes become several chunks. */
#define CHUNK_BYTES 2048

static void wait_for_monitor(void)
{
    threads_stop();
    thread_checkpoint();
}

static int64_t write_console(const struct space *space, uint64_t address, uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        char piece[512];
        const uint64_t length = min(size - done, sizeof piece);
        if (!space_copy(NULL, (uint64_t)piece, space, address + done, length))
            return -EFAULT;
        console_write(piece, length);
        done += length;
    }
    return (int64_t)size;
}

/* Appends a chunk. It must not park halfway, since the monitor then empties the buffer. */
static void append(enum abi_stream stream, const void *bytes, uint32_t size)
{
    const struct abi_chunk chunk = {stream, size};
    const struct abi_bytes parts[] = {{(uint64_t)&chunk, sizeof chunk}, {(uint64_t)bytes, size}};
    for (size_t i = 0; i < COUNT(parts); i++) {
        for (uint64_t done = 0, piece; done < parts[i].size; done += piece) {
            const uint64_t to = job.spawn.output.address + job.run.output_bytes;
            void *const target = space_peek(&monitor.space, to, MAP_WRITE);
            if (!target)
                panic("the monitor unmapped the output buffer");
            piece = min(parts[i].size - done, PAGE_BYTES - to % PAGE_BYTES);
            memcpy(target, (const void *)(parts[i].address + done), piece);
            job.run.output_bytes += piece;
        }
    }
}

int64_t stream_write(enum abi_stream stream, const struct space *space, uint64_t address,
                     uint64_t size)
{
    if (current_task() == &monitor)
        return write_console(space, address, size);
    for (uint64_t done = 0; done < size;) {
        char piece[CHUNK_BYTES];
        const uint32_t length = (uint32_t)min(size - done, sizeof piece);
        if (!space_copy(NULL, (uint64_t)piece, space, address + done, length))
            return (int64_t)done ?: -EFAULT;
        while (job.run.output_bytes + sizeof(struct abi_chunk) + length > job.spawn.output.size)
            wait_for_monitor();
        append(stream, piece, length);
        done += length;
    }
    return (int64_t)size;
}

int64_t stream_read_reply(uint64_t address, uint64_t size)
{
    struct abi_bytes *const reply = &job.run.reply;
    if (size && !reply->size) {
        uint32_t parked = ABI_PARKED; /* unless another CPU has just ended the job */
        __atomic_compare_exchange_n(&job.run.state, &parked, ABI_ASKING, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST);
        wait_for_monitor();
    }
    size = min(size, reply->size);
    if (!space_copy(&job.space, address, &monitor.space, reply->address, size))
        return -EFAULT;
    reply->address += size;
    reply->size -= size;
    return (int64_t)size;
}
