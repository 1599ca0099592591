/* Lists that the linker gathers, so that a new command, job or target is only a new file. */
#pragma once

/* Adds `object` to a registry. The order is the link's. */
#define REGISTER(registry, object)                                                                 \
    static const __typeof__(object) *const registry##_##object                                     \
        __attribute__((used, section(#registry))) = &(object)

/* Declares a registry of `struct tag`, for the file that walks it. It may be empty. */
#define REGISTRY(registry, tag)                                                                    \
    extern const struct tag *const __start_##registry[] __attribute__((weak));                     \
    extern const struct tag *const __stop_##registry[] __attribute__((weak))

#define REGISTRY_COUNT(registry) ((size_t)(__stop_##registry - __start_##registry))
#define REGISTRY_AT(registry, i) (__start_##registry[i])
