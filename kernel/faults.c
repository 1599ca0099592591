#include "kernel/faults.h"

#include <asm/signal.h>

#include "kernel/scheduler.h"

void fault_note(const struct fault *fault)
{
    if (current_task() == &monitor)
        panic("the monitor took a %s at 0x%lx, address 0x%lx", fault->cause, fault->ip,
              fault->has_address ? fault->address : 0);
    current_thread()->fault = *fault;
    if (job.privileged)
        job_end_by_fault(fault);
}

void fault_serve(struct thread *thread)
{
    struct fault *const fault = &thread->fault;
    if (fault->access) {
        if (space_reach(&job.space, fault->address, fault->access)) {
            COUNT_USAGE(thread, page_faults);
            fault->cause = NULL;
            return;
        }
        if (mapping_allows(&job.space, fault->address, fault->access)) {
            fault->signal = SIGBUS;
            fault->cause = memory_for_tasks() ? "page beyond the end of a file" : "out of memory";
        }
    }
    if (job.watch.caught_signals & ~thread->blocked_signals & BIT(fault->signal - 1))
        thread_ask(thread);
    else
        job_end_by_fault(fault);
}
