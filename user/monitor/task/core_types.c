/* Warns when a task's counts miss a thread, because its core's events mean something else. */
#include "user/monitor/task/task.h"

static void finish(struct task *task)
{
    if (task->run.unlike_cpu)
        task_note_once(task, "warning",
                       "a thread runs on CPU %u, of another core type than CPU %u, where some "
                       "events are not counted",
                       task->run.unlike_cpu - 1, task->spawn.cpu);
}

static const struct task_hooks core_types = {.finish = finish};

TASK_OBSERVER(core_types);
