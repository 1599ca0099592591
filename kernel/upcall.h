/* The kernel's side of include/abi/upcall.h. include/abi/calls.h says what each call does. */
#pragma once

#include "kernel/arch.h"

bool upcall_is_due(void);

/* Describes the next one, whose thread then awaits its reply. */
bool upcall_take(struct abi_upcall *call);

int64_t upcall_read(uint64_t address, uint64_t bytes, uint64_t size);
int64_t upcall_write(uint64_t address, uint64_t bytes, uint64_t size);
int64_t upcall_mapping(uint64_t address, uint64_t result);
int64_t upcall_reply(uint32_t id, int64_t result);
int64_t upcall_wait(uint32_t id, uint64_t bits, uint64_t wake_ns, uint64_t deadline_ns);
int64_t upcall_wake(uint64_t bits);
int64_t upcall_get_thread(uint64_t which, uint64_t result);
int64_t upcall_set_thread(uint64_t address);
int64_t upcall_get_context(uint32_t id, uint64_t result);
int64_t upcall_set_context(uint32_t id, uint64_t address);
int64_t upcall_watch(uint64_t address);
int64_t upcall_kill(uint32_t signal, uint32_t id);
