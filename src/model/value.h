/* The values of the language. All but short numbers and texts are kept once each in a store,
 * so that any value is two words, and two values are equal exactly if their words are. */
#ifndef DICE_MODEL_VALUE_H
#define DICE_MODEL_VALUE_H

#include "base/hash.h"
#include "base/text.h"

enum value_kind {
    VALUE_INTEGER,  /* a whole number within 64 bits */
    VALUE_RATIONAL, /* any other number */
    VALUE_TEXT,
    VALUE_TUPLE,
    VALUE_THROW
};

struct value {
    enum value_kind kind;
    int64_t id; /* a short number itself, or an index among the model's texts or in the store */
};

/* A part of a tuple, with a count of 1, or a value that a throw shows `count` > 0 times. A throw's
 * items ascend by dice_value_order(). */
struct item {
    struct value value;
    uint64_t count;
};

struct list {
    const struct item *items; /* they never move */
    size_t length;
};

/* {0} is an empty store. */
struct store {
    struct stored_list *lists;
    size_t count, greatest;
    struct hash_table table;
    size_t entered; /* see hash_catch_up() */
    struct store_block *blocks;
    mpq_ptr *rationals;
    size_t rational_count;
    struct hash_table rational_table;
    double bytes;
};

/* The index of this list, which is copied if it is new. Indexes count up from 0. */
size_t dice_store_add(struct store *store, const struct item *items, size_t length);
struct list dice_store_list(const struct store *store, size_t index);
void dice_store_free(struct store *store);

static inline struct value integer_value(int64_t number) {
    return (struct value){VALUE_INTEGER, number};
}

/* For any number in lowest terms. */
struct value dice_number_value(struct store *store, const mpq_t number);

/* For any top / bottom, where neither is INT64_MIN and the bottom is not 0. */
struct value dice_ratio_value(struct store *store, int64_t top, int64_t bottom);

/* A fraction is short if its numerator and its denominator are less than SHORT_LIMIT in size. Its
 * id holds both, above any index. */
#define SHORT_LIMIT (INT64_C(1) << 27)

struct short_fraction {
    int64_t top, bottom;
};

static inline struct value short_value(struct short_fraction lowest_terms) {
    return (struct value){VALUE_RATIONAL,
                          (lowest_terms.top + 2 * SHORT_LIMIT) * SHORT_LIMIT + lowest_terms.bottom};
}

static inline bool is_short_number(struct value value) {
    return value.kind == VALUE_INTEGER
               ? value.id > -SHORT_LIMIT && value.id < SHORT_LIMIT
               : value.kind == VALUE_RATIONAL && value.id > SHORT_LIMIT * SHORT_LIMIT;
}

static inline struct short_fraction short_fraction_of(struct value number) {
    return number.kind == VALUE_INTEGER
               ? (struct short_fraction){number.id, 1}
               : (struct short_fraction){number.id / SHORT_LIMIT - 2 * SHORT_LIMIT,
                                         number.id % SHORT_LIMIT};
}

/* For a value that is a number. */
void dice_get_number(mpq_t number, const struct store *store, struct value value);

struct rational_view {
    mpq_t number;
    mp_limb_t limbs[2];
};

mpq_srcptr dice_view_rational(struct rational_view *view, const struct store *store,
                              struct value rational);

/* The number of a VALUE_RATIONAL, which lasts until the end of the caller's block. */
#define rational_of(store, rational) dice_view_rational(&(struct rational_view){0}, store, rational)

static inline bool is_number(struct value value) {
    return value.kind <= VALUE_RATIONAL;
}

/* For a number: whether it is not 0. */
static inline bool is_true(struct value number) {
    return number.kind == VALUE_RATIONAL || number.id != 0;
}

static inline bool same_value(struct value a, struct value b) {
    return a.kind == b.kind && a.id == b.id;
}

static inline struct value tuple_value(struct store *store, const struct item *parts,
                                       size_t length) {
    return (struct value){VALUE_TUPLE, (int64_t)dice_store_add(store, parts, length)};
}

/* For items that are already in order, each value once. */
static inline struct value throw_value(struct store *store, const struct item *items,
                                       size_t length) {
    return (struct value){VALUE_THROW, (int64_t)dice_store_add(store, items, length)};
}

static inline struct list items_of(const struct store *store, struct value tuple_or_throw) {
    return dice_store_list(store, to_size(tuple_or_throw.id));
}

/* The same value in another store. */
struct value dice_value_copy(struct store *to, const struct store *from, struct value value);

/* Numbers, then texts as first written, then tuples in dictionary order. Like strcmp(). */
int dice_value_order(const struct store *store, struct value a, struct value b);

/* The same, for values in two stores. */
int dice_order_across(const struct store *a_store, struct value a, const struct store *b_store,
                      struct value b);
void dice_items_sort(const struct store *store, struct item *items, size_t length);

/* For items in any order, which it rearranges. Their counts add up to at most INT64_MAX. */
struct value dice_throw_of(struct store *store, struct item *items, size_t length);

/* Any value as one integer, to be the outcome of a dist. Boxes are not in the values' order. */
int64_t dice_box(struct store *store, struct value value);
struct value dice_unbox(const struct store *store, int64_t box);

/* "a number", "text", "a tuple" or "a throw". */
const char *dice_kind_name(enum value_kind kind);

/* Text is bare only if it stands alone in a table; JSON quotes and escapes it. */
enum value_style { STYLE_TABLE, STYLE_JSON, STYLE_NOTATION };
void dice_value_print(struct text *out, const struct store *store, char *const *texts,
                      struct value value, enum value_style style);

#endif
