/*
 * Codes the order with Duda's range asymmetric numeral system, as docs/log-format.md describes.
 * Samples fall at random, so zlib would find no repeats, and take six times the instructions.
 */
#include "lib/log/order.h"

#include <stdbool.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/base64.h"

/* Of the numbers below `count`, each site owns as many as it has samples. */
struct share {
    uint32_t first, size;
};

/* Between two samples the state is at least this, and less than 256 times this. */
static uint32_t least_state(size_t count)
{
    return (uint32_t)count << 8;
}

static struct share *share_out(const uint64_t *samples, size_t sites)
{
    struct share *const shares = xreallocarray(NULL, sites, sizeof *shares);
    for (uint32_t site = 0, first = 0; site < sites; first += shares[site++].size)
        shares[site] = (struct share){first, (uint32_t)samples[site]};
    return shares;
}

char *log_order(const uint16_t *order, size_t count, const uint64_t *samples, size_t sites)
{
    struct share *const shares = share_out(samples, sites);
    const size_t room = 2 * count + sizeof(uint32_t);
    uint8_t *const bytes = xreallocarray(NULL, room, 1), *at = bytes + room;
    uint32_t state = least_state(count);
    /* Backwards, since what goes in last comes out first. */
    for (size_t i = count; i--;) {
        const struct share share = shares[order[i]];
        for (; state >> 16 >= share.size; state >>= 8)
            *--at = (uint8_t)state;
        state = state / share.size * (uint32_t)count + state % share.size + share.first;
    }
    for (; state; state >>= 8)
        *--at = (uint8_t)state;

    char *const text = base64_encode(at, (size_t)(bytes + room - at));
    free(bytes);
    free(shares);
    return text;
}

static bool adds_up(size_t count, const uint64_t *samples, size_t sites)
{
    if (!count || count > LOG_RECORD_SAMPLES || sites > count)
        return false;
    for (size_t site = 0; site < sites; count -= samples[site++])
        if (samples[site] > count)
            return false;
    return count == 0;
}

static bool decode(const uint8_t *at, const uint8_t *end, const struct share *shares,
                   const uint16_t *owners, uint16_t *order, uint32_t count)
{
    for (uint32_t i = 0, state = 0;; i++) {
        for (; state < least_state(count); state = state << 8 | *at++)
            if (at == end)
                return false;
        if (i == count)
            return at == end && state == least_state(count);
        order[i] = owners[state % count];
        const struct share share = shares[order[i]];
        state = state / count * share.size + state % count - share.first;
    }
}

uint16_t *log_get_order(const char *text, size_t count, const uint64_t *samples, size_t sites)
{
    if (!adds_up(count, samples, sites))
        return NULL;
    struct share *const shares = share_out(samples, sites);
    uint16_t *const owners = xcalloc(count, sizeof *owners);
    for (size_t site = 0; site < sites; site++)
        for (uint32_t i = 0; i < shares[site].size; i++)
            owners[shares[site].first + i] = (uint16_t)site;

    size_t size;
    uint8_t *const bytes = base64_decode(text, &size);
    uint16_t *order = xcalloc(count, sizeof *order);
    if (!decode(bytes, bytes + size, shares, owners, order, (uint32_t)count)) {
        free(order);
        order = NULL;
    }
    free(bytes);
    free(owners);
    free(shares);
    return order;
}
