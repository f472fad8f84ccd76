#include "model/value.h"

#include "base/integer.h"
#include "base/memory.h"

/* A box is id * BOX_TAGS + kind. A number too large for that is stored as a list of one. */
enum { LARGE_NUMBER_TAG = VALUE_THROW + 1, BOX_TAGS = 8 };

void dice_get_number(mpq_t number, const struct store *store, struct value value) {
    if (value.kind == VALUE_INTEGER)
        set_whole(number, value.id);
    else
        mpq_set(number, rational_of(store, value));
}

struct value dice_value_copy(struct store *to, const struct store *from, struct value value) {
    if (value.kind == VALUE_RATIONAL && !is_short_number(value))
        return dice_number_value(to, rational_of(from, value));
    if (value.kind != VALUE_TUPLE && value.kind != VALUE_THROW)
        return value;
    const struct list list = items_of(from, value);
    struct item few[8] = {0};
    struct item *items = list.length > COUNT_OF(few) ? dice_alloc(list.length, sizeof *items) : few;
    for (size_t i = 0; i < list.length; i++)
        items[i] =
            (struct item){dice_value_copy(to, from, list.items[i].value), list.items[i].count};
    value.id = (int64_t)dice_store_add(to, items, list.length);
    if (items != few)
        dice_free(items);
    return value;
}

static int order_of_short(struct value a, struct value b) {
    const struct short_fraction x = short_fraction_of(a);
    const struct short_fraction y = short_fraction_of(b);
    return compare_i64(x.top * y.bottom, y.top * x.bottom);
}

static int order_of_rational(mpq_srcptr rational, const struct store *store, struct value other) {
    if (other.kind == VALUE_RATIONAL)
        return compare_i64(mpq_cmp(rational, rational_of(store, other)), 0);
    mpz_t integer;
    mpz_init(integer);
    set_i64(integer, other.id);
    const int order = mpq_cmp_z(rational, integer);
    mpz_clear(integer);
    return compare_i64(order, 0);
}

static bool are_integers(struct value a, struct value b) {
    return a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER;
}

int dice_order_across(const struct store *a_store, struct value a, const struct store *b_store,
                      struct value b) {
    if (is_short_number(a) && is_short_number(b))
        return order_of_short(a, b);
    if (a.kind == VALUE_RATIONAL && is_number(b))
        return order_of_rational(rational_of(a_store, a), b_store, b);
    if (b.kind == VALUE_RATIONAL && is_number(a))
        return -order_of_rational(rational_of(b_store, b), a_store, a);
    if (a.kind != b.kind)
        return a.kind < b.kind ? -1 : 1;
    if (a.kind != VALUE_TUPLE)
        return compare_i64(a.id, b.id);
    const struct list left = items_of(a_store, a);
    const struct list right = items_of(b_store, b);
    for (size_t i = 0; i < min_size(left.length, right.length); i++) {
        const struct value x = left.items[i].value;
        const struct value y = right.items[i].value;
        const int order = are_integers(x, y) ? compare_i64(x.id, y.id)
                          : a_store == b_store && same_value(x, y)
                              ? 0
                              : dice_order_across(a_store, x, b_store, y);
        if (order != 0)
            return order;
    }
    return compare_i64((int64_t)left.length, (int64_t)right.length);
}

int dice_value_order(const struct store *store, struct value a, struct value b) {
    return are_integers(a, b) ? compare_i64(a.id, b.id) : dice_order_across(store, a, store, b);
}

enum { FEW_ITEMS = 8 };

/* Merge sort, since qsort() cannot pass the store on. A few items are inserted instead. */
static void sort(const struct store *store, struct item *items, size_t length, struct item *spare) {
    if (length <= FEW_ITEMS) {
        for (size_t end = 1; end < length; end++) {
            const struct item item = items[end];
            size_t at = end;
            for (; at > 0 && dice_value_order(store, items[at - 1].value, item.value) > 0; at--)
                items[at] = items[at - 1];
            items[at] = item;
        }
        return;
    }
    const size_t half = length / 2;
    sort(store, items, half, spare);
    sort(store, items + half, length - half, spare);
    if (dice_value_order(store, items[half - 1].value, items[half].value) <= 0)
        return;
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        const bool from_left =
            right == length || dice_value_order(store, spare[left].value, items[right].value) <= 0;
        items[out] = from_left ? spare[left++] : items[right++];
    }
}

void dice_items_sort(const struct store *store, struct item *items, size_t length) {
    struct item few[16];
    const bool many = length / 2 > COUNT_OF(few);
    struct item *spare = many ? dice_resize(NULL, length / 2, sizeof *spare) : few;
    sort(store, items, length, spare);
    if (many)
        dice_free(spare);
}

struct value dice_throw_of(struct store *store, struct item *items, size_t length) {
    dice_items_sort(store, items, length);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if (kept > 0 && same_value(items[kept - 1].value, items[i].value))
            items[kept - 1].count += items[i].count;
        else if (items[i].count > 0)
            items[kept++] = items[i];
    }
    return throw_value(store, items, kept);
}

int64_t dice_box(struct store *store, struct value value) {
    if (magnitude(value.id) < INT64_MAX / BOX_TAGS)
        return value.id * BOX_TAGS + value.kind;
    const struct item large = {value, 1};
    return (int64_t)dice_store_add(store, &large, 1) * BOX_TAGS + LARGE_NUMBER_TAG;
}

struct value dice_unbox(const struct store *store, int64_t box) {
    const int64_t tag = box & (BOX_TAGS - 1);
    const int64_t id = (box - tag) / BOX_TAGS;
    return tag == LARGE_NUMBER_TAG ? dice_store_list(store, to_size(id)).items[0].value
                                   : (struct value){(enum value_kind)tag, id};
}

const char *dice_kind_name(enum value_kind kind) {
    static const char *const names[] = {"a number", "a number", "text", "a tuple", "a throw"};
    return names[kind];
}

/* A text holds no control character: see dice_source_quoted(). */
static void put_text(struct text *out, const char *text, enum value_style style) {
    if (style != STYLE_TABLE)
        text_char(out, '"');
    for (; *text; text++) {
        if (style == STYLE_JSON && is_one_of(*text, "\"\\"))
            text_char(out, '\\');
        text_char(out, *text);
    }
    if (style != STYLE_TABLE)
        text_char(out, '"');
}

void dice_value_print(struct text *out, const struct store *store, char *const *texts,
                      struct value value, enum value_style style) {
    if (value.kind == VALUE_INTEGER) {
        dice_text_int(out, value.id);
        return;
    }
    if (value.kind == VALUE_RATIONAL) {
        mpq_srcptr number = rational_of(store, value);
        text_put(out, style == STYLE_JSON ? "\"" : "");
        dice_text_mpz(out, mpq_numref(number));
        if (!is_whole(number)) {
            text_char(out, '/');
            dice_text_mpz(out, mpq_denref(number));
        }
        text_put(out, style == STYLE_JSON ? "\"" : "");
        return;
    }
    if (value.kind == VALUE_TEXT) {
        put_text(out, texts[value.id], style);
        return;
    }
    const bool is_throw = value.kind == VALUE_THROW;
    const struct list list = items_of(store, value);
    text_put(out, style == STYLE_JSON ? "[" : is_throw ? "deck{" : "(");
    for (size_t i = 0; i < list.length; i++) {
        text_put(out, i > 0 ? ", " : "");
        dice_value_print(out, store, texts, list.items[i].value, style);
        if (list.items[i].count > 1) {
            text_char(out, ':');
            dice_text_int(out, (int64_t)list.items[i].count);
        }
    }
    text_put(out, style == STYLE_NOTATION && !is_throw && list.length == 1 ? "," : "");
    text_put(out, style == STYLE_JSON ? "]" : is_throw ? "}" : ")");
}
