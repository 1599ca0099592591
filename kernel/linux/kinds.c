#include "kernel/linux/kinds.h"

#include "kernel/console.h"
#include "kernel/scheduler.h"

#define CHUNK_BYTES  2048 /* of a stream; longer writes become several chunks */
#define ATOMIC_BYTES 4096 /* PIPE_BUF */
#define MOST_EVENTS  (UINT64_MAX - 1)

/* Between the task's piece and the monitor's memory. */
static bool copy(const struct piece *piece, bool writing, uint64_t skip, uint64_t at, uint64_t size)
{
    return writing ? space_copy(&monitor.space, at, &job.space, piece->address + skip, size)
                   : space_copy(&job.space, piece->address + skip, &monitor.space, at, size);
}

static int64_t memory_read(const struct piece *piece)
{
    const struct abi_node *const node = piece->node;
    const uint64_t size = min(piece->size, node->size - min(node->size, piece->offset));
    return copy(piece, false, 0, node->address + piece->offset, size) ? (int64_t)size : -EFAULT;
}

static int64_t memory_write(const struct piece *piece)
{
    struct abi_node *const node = piece->node;
    const uint64_t end = piece->offset + piece->size;
    if (end > node->room) {
        node->wanted = end;
        return CALL_ASKS;
    }
    /* Checked first, since the bytes beyond the file's size must stay zero. */
    for (uint64_t at = piece->address; end > node->size && at < piece->address + piece->size;
         at = next_entry(at, 0))
        if (!space_reach(&job.space, at, MAP_READ))
            return -EFAULT;
    if (!copy(piece, true, 0, node->address + piece->offset, piece->size))
        return -EFAULT;
    node->size = max(node->size, end);
    node->writes++;
    return (int64_t)piece->size;
}

static int64_t await_drain(void)
{
    threads_stop();
    return thread_wait(current_thread(), WAIT_DRAIN, ALL_BITS, false);
}

static int64_t stream_read(const struct piece *piece)
{
    struct abi_bytes *const reply = &job.run.reply;
    if (!reply->size && current_thread()->wait.key != WAIT_DRAIN) {
        uint32_t parked = ABI_PARKED; /* unless another CPU has just ended the job */
        __atomic_compare_exchange_n(&job.run.state, &parked, ABI_ASKING, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST);
        return await_drain();
    }
    const uint64_t size = min(piece->size, reply->size);
    if (!copy(piece, false, 0, reply->address, size))
        return -EFAULT;
    reply->address += size;
    reply->size -= size;
    return (int64_t)size;
}

/* Nothing prints while counters run: the job's output waits in a buffer of the monitor's. */
static int64_t stream_write(const struct piece *piece)
{
    struct {
        struct abi_chunk head;
        char bytes[CHUNK_BYTES];
    } chunk;
    chunk.head = (struct abi_chunk){piece->file->stream, (uint32_t)min(piece->size, CHUNK_BYTES)};
    const uint64_t size = sizeof chunk.head + chunk.head.size;
    if (!copy_in(chunk.bytes, piece->address, chunk.head.size))
        return -EFAULT;
    if (job.run.output_bytes + size > job.spawn.output.size)
        return await_drain();
    /* Not by space_copy, which could park halfway: the monitor then empties the buffer. */
    for (uint64_t done = 0, step; done < size; done += step) {
        const uint64_t to = job.spawn.output.address + job.run.output_bytes + done;
        step = min(size - done, PAGE_BYTES - to % PAGE_BYTES);
        memcpy(space_peek(&monitor.space, to, MAP_WRITE), (const char *)&chunk + done, step);
    }
    job.run.output_bytes += size;
    return chunk.head.size;
}

int64_t console_write_piece(const struct piece *piece)
{
    char bytes[512];
    const uint64_t size = min(piece->size, sizeof bytes);
    if (!copy_in(bytes, piece->address, size))
        return -EFAULT;
    console_write(bytes, size);
    return (int64_t)size;
}

static void advance(const struct piece *piece, uint64_t *total, uint64_t by)
{
    *total += by;
    threads_wake(WAIT_FILES, abi_node_bit(piece->file->node), UINT32_MAX);
}

static int64_t pipe_move(const struct piece *piece, bool writing, uint64_t size)
{
    struct abi_node *const node = piece->node;
    uint64_t *const total = writing ? &node->size : &node->taken;
    const uint64_t at = *total % node->room, first = min(size, node->room - at);
    if (!copy(piece, writing, 0, node->address + at, first) ||
        !copy(piece, writing, first, node->address, size - first))
        return -EFAULT;
    advance(piece, total, size);
    return (int64_t)size;
}

static int64_t pipe_read(const struct piece *piece)
{
    const uint64_t held = piece->node->size - piece->node->taken;
    if (!held)
        return piece->node->writers ? -EAGAIN : 0;
    return pipe_move(piece, false, min(piece->size, held));
}

static int64_t pipe_write(const struct piece *piece)
{
    const uint64_t room = piece->node->room - (piece->node->size - piece->node->taken);
    if (!piece->node->readers)
        return CALL_ASKS; /* for SIGPIPE */
    if (!room || (piece->size <= ATOMIC_BYTES && piece->size > room))
        return -EAGAIN;
    return pipe_move(piece, true, min(piece->size, room));
}

static int64_t event_read(const struct piece *piece)
{
    const uint64_t held = piece->node->size - piece->node->taken;
    const uint64_t value = piece->file->kind == ABI_FILE_SEMAPHORE ? 1 : held;
    if (piece->size < sizeof value || !held)
        return piece->size < sizeof value ? -EINVAL : -EAGAIN;
    advance(piece, &piece->node->taken, value);
    return put(piece->address, &value, sizeof value) ?: (int64_t)sizeof value;
}

static int64_t event_write(const struct piece *piece)
{
    uint64_t value = UINT64_MAX;
    if (piece->size >= sizeof value && !copy_in(&value, piece->address, sizeof value))
        return -EFAULT;
    if (value > MOST_EVENTS - (piece->node->size - piece->node->taken))
        return value > MOST_EVENTS ? -EINVAL : -EAGAIN;
    advance(piece, &piece->node->size, value);
    return sizeof value;
}

static int64_t read_nothing(const struct piece *piece)
{
    (void)piece;
    return 0;
}

static int64_t discard(const struct piece *piece)
{
    return (int64_t)piece->size;
}

/* Every run gets the same random bytes, so that counts repeat. They are no secret. */
static int64_t read_filler(const struct piece *piece)
{
    uint32_t words[128] = {0};
    for (uint64_t done = 0, step; done < piece->size; done += step) {
        hook_long_call();
        step = min(piece->size - done, sizeof words);
        for (uint64_t i = 0; piece->file->kind == ABI_FILE_RANDOM && i * sizeof *words < step; i++)
            words[i] = random_next(&current_task()->random_seed);
        if (put(piece->address + done, words, step) < 0)
            return (int64_t)done ?: -EFAULT;
    }
    return (int64_t)piece->size;
}

const struct file_ops file_ops[ABI_FILE_KINDS] = {
    [ABI_FILE_MEMORY] = {memory_read, memory_write, .seeks = true},
    [ABI_FILE_STREAM] = {stream_read, stream_write, .insists = true},
    [ABI_FILE_PIPE] = {pipe_read, pipe_write, .insists = true},
    [ABI_FILE_EVENT] = {event_read, event_write, .seeks = false},
    [ABI_FILE_SEMAPHORE] = {event_read, event_write, .seeks = false},
    [ABI_FILE_NULL] = {read_nothing, discard, .seeks = true},
    [ABI_FILE_ZERO] = {read_filler, discard, .seeks = true},
    [ABI_FILE_RANDOM] = {read_filler, discard, .seeks = true},
};
