/* The store of value.h: sets of lists of items and of rationals, none of which ever moves. */
#include "base/integer.h"
#include "base/memory.h"
#include "model/value.h"

enum { FIRST_BLOCK_ITEMS = 64, MOST_BLOCK_ITEMS = 1 << 16 };

/* Its three blocks and its share of the table, apart from its digits. */
#define RATIONAL_BYTES 180.0

struct stored_list {
    struct list list;
    uint64_t hash;
};

struct store_block {
    struct store_block *older;
    size_t used, capacity;
    struct item items[];
};

static uint64_t hash_of(const struct item *items, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        hash = hash_step(hash, items[i].value.id);
        hash = hash_step(hash, (int64_t)(items[i].count << 3 | items[i].value.kind));
    }
    return hash;
}

static uint64_t entry_hash(const void *lists, size_t number) {
    return ((const struct stored_list *)lists)[number].hash;
}

static bool is_list(const void *lists, size_t number, const void *key) {
    const struct stored_list *a = &((const struct stored_list *)lists)[number];
    const struct stored_list *b = key;
    if (a->hash != b->hash || a->list.length != b->list.length)
        return false;
    for (size_t i = 0; i < a->list.length; i++)
        if (!same_value(a->list.items[i].value, b->list.items[i].value) ||
            a->list.items[i].count != b->list.items[i].count)
            return false;
    return true;
}

static void grow(struct store *store) {
    store->bytes -= hash_bytes(&store->table, sizeof *store->lists);
    hash_grow(&store->table, entry_hash, store->lists);
    store->lists = dice_resize(store->lists, store->table.room, sizeof *store->lists);
    store->bytes += hash_bytes(&store->table, sizeof *store->lists);
}

void dice_store_reserve(struct store *store, size_t count) {
    if (store->table.room > 0)
        return;
    store->table = hash_with_room(count);
    store->lists = dice_resize(NULL, store->table.room, sizeof *store->lists);
    store->bytes += hash_bytes(&store->table, sizeof *store->lists);
}

static const struct item *copy_items(struct store *store, const struct item *items, size_t length) {
    struct store_block *block = store->blocks;
    if (!block || block->capacity - block->used < length) {
        const size_t usual =
            block ? min_size(2 * block->capacity, MOST_BLOCK_ITEMS) : FIRST_BLOCK_ITEMS;
        const size_t capacity = max_size(usual, length);
        const size_t bytes = sizeof *block + capacity * sizeof *items;
        block = dice_resize(NULL, 1, bytes);
        *block = (struct store_block){.older = store->blocks, .capacity = capacity};
        store->blocks = block;
        store->bytes += (double)bytes;
    }
    struct item *copy = block->items + block->used;
    if (length > 0)
        memcpy(copy, items, length * sizeof *items);
    block->used += length;
    return copy;
}

size_t dice_store_add(struct store *store, const struct item *items, size_t length) {
    if (store->count == store->table.room)
        grow(store);
    struct stored_list list = {{items, length}, hash_of(items, length)};
    size_t *slot = hash_slot(&store->table, list.hash, is_list, store->lists, &list);
    if (!*slot) {
        list.list.items = copy_items(store, items, length);
        store->lists[store->count] = list;
        *slot = ++store->count;
    }
    return *slot - 1;
}

struct list dice_store_list(const struct store *store, size_t index) {
    return store->lists[index].list;
}

static uint64_t hash_of_integer(uint64_t hash, mpz_srcptr integer) {
    for (size_t i = 0; i < mpz_size(integer); i++)
        hash = hash_step(hash, (int64_t)mpz_getlimbn(integer, (mp_size_t)i));
    return hash_step(hash, mpz_sgn(integer));
}

static uint64_t hash_of_rational(mpq_srcptr number) {
    return hash_of_integer(hash_of_integer(0, mpq_numref(number)), mpq_denref(number));
}

static uint64_t rational_hash(const void *store, size_t index) {
    return hash_of_rational(((const struct store *)store)->rationals[index]);
}

static bool is_rational(const void *store, size_t index, const void *number) {
    return mpq_equal(((const struct store *)store)->rationals[index], number) != 0;
}

struct value dice_number_value(struct store *store, const mpq_t number) {
    if (is_whole(number) && fits_i64(mpq_numref(number)))
        return integer_value(get_i64(mpq_numref(number)));
    struct hash_table *table = &store->rational_table;
    if (store->rational_count == table->room) {
        hash_grow(table, rational_hash, store);
        store->rationals = dice_resize(store->rationals, table->room, sizeof(mpq_ptr));
    }
    size_t *slot = hash_slot(table, hash_of_rational(number), is_rational, store, number);
    if (!*slot) {
        mpq_ptr copy = store->rationals[store->rational_count] = dice_alloc(1, sizeof *copy);
        mpq_init(copy);
        mpq_set(copy, number);
        store->bytes += RATIONAL_BYTES + fraction_bits(number) / CHAR_BIT;
        *slot = ++store->rational_count;
    }
    return (struct value){VALUE_RATIONAL, (int64_t)*slot - 1};
}

void dice_store_free(struct store *store) {
    while (store->blocks) {
        struct store_block *older = store->blocks->older;
        dice_free(store->blocks);
        store->blocks = older;
    }
    for (size_t i = 0; i < store->rational_count; i++) {
        mpq_clear(store->rationals[i]);
        dice_free(store->rationals[i]);
    }
    dice_free(store->rationals);
    dice_free(store->rational_table.slots);
    dice_free(store->lists);
    dice_free(store->table.slots);
    *store = (struct store){0};
}
