/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two tables for directions and two for targets, as in a TAGE predictor with one history length. */
#include "predictor.h"

#define PATH_MASK 0xffffff /* 3 targets */

/* A direction is a counter of two bits, of which the upper one says taken. */
#define SURELY_TAKEN 3

/* Indices and tags come from the top, where every bit of the input has a say. */
static inline uint64_t mixed(uint64_t address, uint64_t history)
{
    return (address ^ history << 28) * UINT64_C(0x9e3779b97f4a7c15);
}

inline __attribute__((always_inline)) bool predict_direction(struct predictor *predictor,
                                                             uint64_t address, bool taken)
{
    const uint64_t hash = mixed(address, (uint16_t)predictor->history);
    const uint8_t tag = (uint8_t)(hash >> (56 - PREDICTOR_BITS)) | 1;
    struct history_entry *entry = &predictor->directions_by_history[hash >> (64 - PREDICTOR_BITS)];
    uint8_t *plain = &predictor->directions[address % (1 << PREDICTOR_BITS)];
    const bool known = entry->tag == tag;
    /* By arithmetic, since the host could not predict which. */
    const unsigned counter = *plain ^ ((*plain ^ entry->counter) & -(unsigned)known);

    predictor->history = predictor->history << 1 | taken;
    if (__builtin_expect(counter == (taken ? SURELY_TAKEN : 0), true))
        return false;

    const bool missed = counter >> 1 != taken;
    *(known ? &entry->counter : plain) = (uint8_t)(taken ? counter + 1 : counter - 1);
    if (missed && !known)
        *entry = (struct history_entry){tag, taken ? 2 : 1};
    return missed;
}

bool predict_target(struct predictor *predictor, uint64_t address, uint64_t target)
{
    const uint64_t hash = mixed(address, predictor->path & PATH_MASK);
    const uint32_t tag = (uint32_t)(hash >> 32) | 1;
    struct path_entry *entry = &predictor->targets_by_path[hash >> (64 - TARGET_BITS)];
    uint32_t *plain = &predictor->targets[mixed(address, 0) >> (64 - TARGET_BITS)];
    const bool missed = (entry->tag == tag ? entry->target : *plain) != (uint32_t)target;

    if (missed)
        *entry = (struct path_entry){tag, (uint32_t)target};
    *plain = (uint32_t)target;
    predictor->path = predictor->path << 8 | mixed(target, 0) >> 56;
    return missed;
}

/* The stack is a ring, so a deep recursion overwrites its oldest entries. */
void predict_call(struct predictor *predictor, uint64_t return_address)
{
    predictor->returns[predictor->depth++ % RETURN_STACK_DEPTH] = return_address;
}

bool predict_return(struct predictor *predictor, uint64_t target)
{
    return predictor->returns[--predictor->depth % RETURN_STACK_DEPTH] != target;
}
