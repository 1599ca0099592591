/* What poll, select and epoll share: each looks at its descriptors, and waits if none is ready. */
#pragma once

#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/descriptors.h"

/* What to wait for, of all that was looked at. */
struct watch {
    uint64_t bits, due_ns;
    bool is_last; /* the time is up, so the call ends with this look */
};

#define WATCH_NOTHING ((struct watch){.due_ns = ABI_NEVER})

/* Looks at one. The events that come back are those `wanted`, and errors and hang-ups. */
struct readiness watch_add(struct watch *watch, struct description *description, uint32_t wanted);

/* Returns how many are ready, or an error. */
typedef int64_t watch_look(const struct call *call, struct watch *watch);

/* Serves the call. A mask's address may be 0, and a timeout ABI_NEVER. */
int64_t watch_serve(const struct call *call, watch_look *look, uint64_t timeout_ns,
                    uint64_t mask_address);

/* The same for a timeout in the task's memory, or 0 for none. It is left with the time left. */
int64_t watch_serve_until(const struct call *call, watch_look *look, uint64_t timeout_address,
                          enum time_unit unit, uint64_t mask_address);

/* Of an int of milliseconds. */
uint64_t watch_timeout(uint64_t ms);
