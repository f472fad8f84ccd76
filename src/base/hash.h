/* A hash table of entries that its owner keeps in an array, numbered from 0 as they are added.
 * Everything is inline, so that the owner's two callbacks are too. */
#ifndef DICE_BASE_HASH_H
#define DICE_BASE_HASH_H

#include "base/integer.h"
#include "base/memory.h"

/* {0} is empty, and has no room. */
struct hash_table {
    size_t *slots; /* an entry's number + 1, or 0; at most half are in use */
    size_t room;   /* for so many entries */
    unsigned slot_bits;
};

enum { FIRST_SLOT_BITS = 3 };

/* Adds a word to a hash, which starts as 0. The high bits are the well mixed ones. */
static inline uint64_t hash_step(uint64_t hash, int64_t word) {
    return ((hash ^ hash >> 29) + (uint64_t)word + 1) * 0x9E3779B97F4A7C15U;
}

typedef uint64_t entry_hash_fn(const void *owner, size_t number);
typedef bool entry_has_key_fn(const void *owner, size_t number, const void *key);

/* The slot of the entry with this key, or else the empty one where its number + 1 belongs. */
static inline size_t *hash_slot(const struct hash_table *table, uint64_t hash,
                                entry_has_key_fn *has_key, const void *owner, const void *key) {
    size_t at = to_size(hash >> (64 - table->slot_bits));
    /* Growing steps, since keys in arithmetic progression can cluster. */
    for (size_t step = 1; table->slots[at]; at = (at + step++) & (2 * table->room - 1))
        if (has_key && has_key(owner, table->slots[at] - 1, key))
            break;
    return &table->slots[at];
}

/* An empty table with room for at least so many entries. */
static inline struct hash_table hash_with_room(size_t count) {
    struct hash_table table = {.slot_bits = bit_length(max_size(count, 4) - 1) + 1};
    table.room = (size_t)1 << (table.slot_bits - 1);
    table.slots = dice_alloc(2 * table.room, sizeof *table.slots);
    return table;
}

/* Doubles the room of a table that is full. */
static inline void hash_grow(struct hash_table *table, entry_hash_fn *hash_of, const void *owner) {
    const size_t count = table->room;
    table->slot_bits = count > 0 ? table->slot_bits + 1 : FIRST_SLOT_BITS;
    table->room = (size_t)1 << (table->slot_bits - 1);
    dice_free(table->slots);
    table->slots = dice_alloc(2 * table->room, sizeof *table->slots);
    for (size_t i = 0; i < count; i++)
        *hash_slot(table, hash_of(owner, i), NULL, NULL, NULL) = i + 1;
}

/* For an owner that adds a key without a search if it is the greatest so far, so that keys in order
 * are never hashed. Enters those from `*entered` up to `count`, and leaves room for one more. */
static inline void hash_catch_up(struct hash_table *table, size_t *entered, size_t count,
                                 entry_hash_fn *hash_of, const void *owner) {
    if (count >= table->room) {
        dice_free(table->slots);
        *table = hash_with_room(count + 1);
        *entered = 0;
    }
    for (; *entered < count; ++*entered)
        *hash_slot(table, hash_of(owner, *entered), NULL, NULL, NULL) = *entered + 1;
}

/* Of the table, and of an array with room for as many entries of this size. */
static inline double hash_bytes(const struct hash_table *table, size_t entry_bytes) {
    return (double)table->room * (double)(2 * sizeof *table->slots + entry_bytes);
}

#endif
