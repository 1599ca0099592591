/* A task's hottest functions, for people who read the serial port or the screen with no tool. */
#pragma once

#include "user/monitor/task/task.h"

struct hot_list;

/* Reads the symbol table of the task's executable. The task outlives the list. */
struct hot_list *hot_list_new(const struct task *task);

/* Fits sampler_config.consume. */
void hot_list_add(void *context, const struct abi_sample *sample);

/* Prints the list, and frees it. */
void hot_list_close(struct hot_list *list);
