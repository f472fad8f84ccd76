/* Allocation through GMP's allocator, so that one policy covers all of the library's memory.
 * None of these returns NULL. Release with dice_free(). */
#ifndef DICE_BASE_MEMORY_H
#define DICE_BASE_MEMORY_H

#include "dicecalc.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed array. */
__attribute__((returns_nonnull)) void *dice_alloc(size_t count, size_t size);

/* Like realloc: `block` may be NULL, and new bytes are left untouched. */
__attribute__((returns_nonnull)) void *dice_resize(void *block, size_t count, size_t size);

/* Makes room for `count` items, at least doubling when the block has to move. */
__attribute__((returns_nonnull)) void *dice_reserve(void *block, size_t count, size_t size);

char *dice_copy_string(const char *string);

#endif
