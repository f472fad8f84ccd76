/* The store of value.h: sets of lists of items and of rationals, none of which ever moves. */
#include "base/integer.h"
#include "base/memory.h"
#include "model/value.h"

enum { FIRST_BLOCK_ITEMS = 64, MOST_BLOCK_ITEMS = 1 << 16 };

/* Its three blocks and its share of the table, apart from its digits. */
#define RATIONAL_BYTES 180.0

/* Its entry and its slots, in arrays that are three quarters full on average. */
#define STORED_LIST_BYTES 54.0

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

/* In an order that ascending tuples of whole numbers follow. */
static bool comes_after(struct list a, struct list b) {
    for (size_t i = 0; i < min_size(a.length, b.length); i++) {
        const struct item x = a.items[i];
        const struct item y = b.items[i];
        if (x.value.id != y.value.id)
            return x.value.id > y.value.id;
        if (x.value.kind != y.value.kind || x.count != y.count)
            return x.count != y.count ? x.count > y.count : x.value.kind > y.value.kind;
    }
    return a.length > b.length;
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

static size_t append(struct store *store, struct stored_list list) {
    store->lists = dice_reserve(store->lists, store->count + 1, sizeof list);
    list.list.items = copy_items(store, list.list.items, list.list.length);
    store->lists[store->count] = list;
    store->bytes += STORED_LIST_BYTES;
    return store->count++;
}

size_t dice_store_add(struct store *store, const struct item *items, size_t length) {
    const struct stored_list list = {{items, length}, hash_of(items, length)};
    if (store->count == 0 || comes_after(list.list, store->lists[store->greatest].list))
        return store->greatest = append(store, list);
    hash_catch_up(&store->table, &store->entered, store->count, entry_hash, store->lists);
    size_t *slot = hash_slot(&store->table, list.hash, is_list, store->lists, &list);
    if (!*slot)
        *slot = store->entered = append(store, list) + 1;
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

static bool is_short(mpz_srcptr integer) {
    return mpz_size(integer) <= 1 && mpz_getlimbn(integer, 0) < SHORT_LIMIT;
}

struct value dice_number_value(struct store *store, const mpq_t number) {
    if (is_whole(number) && fits_i64(mpq_numref(number)))
        return integer_value(get_i64(mpq_numref(number)));
    if (is_short(mpq_numref(number)) && is_short(mpq_denref(number)))
        return short_value(
            (struct short_fraction){get_i64(mpq_numref(number)), get_i64(mpq_denref(number))});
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

struct value dice_ratio_value(struct store *store, int64_t top, int64_t bottom) {
    const int64_t common = (int64_t)gcd_u64(magnitude(top), magnitude(bottom));
    top /= bottom < 0 ? -common : common;
    bottom /= bottom < 0 ? -common : common;
    if (bottom == 1)
        return integer_value(top);
    if (magnitude(top) < SHORT_LIMIT && bottom < SHORT_LIMIT)
        return short_value((struct short_fraction){top, bottom});
    mpq_t number;
    mpq_init(number);
    set_i64(mpq_numref(number), top);
    set_i64(mpq_denref(number), bottom);
    const struct value value = dice_number_value(store, number);
    mpq_clear(number);
    return value;
}

mpq_srcptr dice_view_rational(struct rational_view *view, const struct store *store,
                              struct value rational) {
    if (!is_short_number(rational))
        return store->rationals[rational.id];
    const struct short_fraction fraction = short_fraction_of(rational);
    view->limbs[0] = (mp_limb_t)magnitude(fraction.top);
    view->limbs[1] = (mp_limb_t)fraction.bottom;
    mpz_roinit_n(mpq_numref(view->number), &view->limbs[0], fraction.top < 0 ? -1 : 1);
    mpz_roinit_n(mpq_denref(view->number), &view->limbs[1], 1);
    return view->number;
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
