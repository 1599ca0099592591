/*
 * The kernel's own system calls, beside the Linux ones that it answers.
 *
 * A call returns a value of 0 or more, or a negated errno; ABI_WHY then has the sentence for the
 * user. Linux answers ENOSYS to all of them. Users' programs link these layouts statically, so
 * numbers and fields never move: new ones take reserved space or a new call.
 *
 * One job's task exists at a time. Counter calls from a task act on the calling thread. From the
 * monitor they act on every thread of the job's task, those yet to start included.
 */
#pragma once

#include "abi/calls.h"
#include "abi/counters.h"
#include "abi/cpu.h"
#include "abi/endpoint.h"
#include "abi/files.h"
#include "abi/machine.h"
#include "abi/task.h"
#include "abi/upcall.h"
