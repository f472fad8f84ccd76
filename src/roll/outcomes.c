#include "roll/outcomes.h"

#include <stdlib.h>

#include "distribution/keys.h"
#include "number/fraction.h"
#include "roll/lazy.h"

#define LARGEST_IN_DOUBLE ((uint64_t)1 << 53)

static const struct lazy_methods *methods_of(const dice_roll *roll) {
    static const struct lazy_methods none = {0};
    return roll->lazy ? roll->lazy->methods : &none;
}

bool dice_roll_is_linear(const dice_roll *roll) {
    return !roll->list && !methods_of(roll)->outcome;
}

/* ---- From a sum to its outcome ---- */

void dice_outcome_number(mpq_t number, const dice_roll *roll, int64_t sum) {
    if (roll->list)
        dice_get_number(number, &roll->list->store, roll->list->values[sum]);
    else if (methods_of(roll)->outcome)
        methods_of(roll)->outcome(number, roll, sum);
    else
        set_whole(number, sum);
    if (roll->scale) {
        mpq_mul(number, number, roll->scale->step);
        mpq_add(number, number, roll->scale->offset);
    }
}

double dice_outcome_double(const dice_roll *roll, int64_t sum) {
    if (sums_are_outcomes(roll))
        return (double)sum;
    mpq_t number;
    mpfr_t rounded;
    mpq_init(number);
    mpfr_init2(rounded, 53);
    dice_outcome_number(number, roll, sum);
    mpfr_set_q(rounded, number, MPFR_RNDN);
    const double result = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clear(rounded);
    mpq_clear(number);
    return result;
}

struct value dice_outcome_value(struct store *store, const dice_roll *roll, int64_t sum) {
    if (!outcome_is_number(roll, sum))
        return dice_value_copy(store, &roll->list->store, roll->list->values[sum]);
    mpq_t number;
    mpq_init(number);
    dice_outcome_number(number, roll, sum);
    const struct value value = dice_number_value(store, number);
    mpq_clear(number);
    return value;
}

int dice_outcome_order(const dice_roll *a, int64_t a_sum, const dice_roll *b, int64_t b_sum) {
    if (a == b || (sums_are_outcomes(a) && sums_are_outcomes(b)))
        return compare_i64(a_sum, b_sum);
    const bool a_number = outcome_is_number(a, a_sum);
    const bool b_number = outcome_is_number(b, b_sum);
    if (a_number != b_number)
        return a_number ? -1 : 1;
    if (!a_number || (a->list && b->list && !a->scale && !b->scale))
        return dice_order_across(&a->list->store, a->list->values[a_sum], &b->list->store,
                                 b->list->values[b_sum]);
    mpq_t left, right;
    mpq_inits(left, right, NULL);
    dice_outcome_number(left, a, a_sum);
    dice_outcome_number(right, b, b_sum);
    const int order = mpq_cmp(left, right);
    mpq_clears(left, right, NULL);
    return order;
}

static void put_integer(struct text *out, int64_t number, struct outcome_style style) {
    const bool quoted = style.json && magnitude(number) > LARGEST_IN_DOUBLE;
    if (quoted)
        text_char(out, '"');
    dice_text_int(out, number);
    if (quoted)
        text_char(out, '"');
}

void dice_number_put(struct text *out, const mpq_t number, struct outcome_style style) {
    if (is_whole(number) && fits_i64(mpq_numref(number))) {
        put_integer(out, get_i64(mpq_numref(number)), style);
        return;
    }
    text_put(out, style.json ? "\"" : "");
    if (style.exact || !dice_short_decimal_put(out, number))
        dice_rational_put(out, number);
    text_put(out, style.json ? "\"" : "");
}

static void put_listed(struct text *out, const struct outcome_list *list, struct value value,
                       struct outcome_style style) {
    if (value.kind == VALUE_INTEGER) {
        put_integer(out, value.id, style);
    } else if (value.kind == VALUE_RATIONAL) {
        dice_number_put(out, rational_of(&list->store, value), style);
    } else if (value.kind == VALUE_TUPLE) {
        const struct list parts = items_of(&list->store, value);
        text_char(out, style.json ? '[' : '(');
        for (size_t i = 0; i < parts.length; i++) {
            text_append(out, ", ", i > 0 ? 2 : 0);
            put_listed(out, list, parts.items[i].value, style);
        }
        text_char(out, style.json ? ']' : ')');
    } else {
        dice_value_print(out, &list->store, list->texts, value,
                         style.json ? STYLE_JSON : STYLE_TABLE);
    }
}

void dice_outcome_put(struct text *out, const dice_roll *roll, int64_t sum,
                      struct outcome_style style) {
    if (sums_are_outcomes(roll)) {
        put_integer(out, sum, style);
    } else if (roll->list && !roll->scale) {
        put_listed(out, roll->list, roll->list->values[sum], style);
    } else {
        mpq_t number;
        mpq_init(number);
        dice_outcome_number(number, roll, sum);
        dice_number_put(out, number, style);
        mpq_clear(number);
    }
}

double dice_outcome_bits(const dice_roll *roll, int64_t sum) {
    if (!outcome_is_number(roll, sum)) {
        struct text name = {0};
        dice_outcome_put(&name, roll, sum, (struct outcome_style){0});
        const double length = (double)name.length;
        dice_text_free(&name);
        return length / DIGITS_PER_BIT;
    }
    mpq_t number;
    mpq_init(number);
    dice_outcome_number(number, roll, sum);
    const double bits =
        fraction_bits(number) + (roll->scale ? fraction_bits(roll->scale->step) : 0);
    mpq_clear(number);
    return bits;
}

/* Adds the ids of the rationals within a value. */
static void find_rationals(struct keys *ids, struct value value, const struct store *store) {
    if (value.kind == VALUE_RATIONAL)
        dice_keys_add(ids, &value.id);
    const struct list parts = value.kind == VALUE_TUPLE ? items_of(store, value) : (struct list){0};
    for (size_t i = 0; i < parts.length; i++)
        find_rationals(ids, parts.items[i].value, store);
}

double dice_list_common_bits(const struct outcome_list *list) {
    struct keys ids = {.width = 1};
    for (size_t i = 0; i < list->count; i++)
        find_rationals(&ids, list->values[i], &list->store);
    double numerator = 64;
    double longest = 0;
    double product = 0;
    for (size_t i = 0; i < ids.count; i++) {
        const struct value value = {VALUE_RATIONAL, ids.words[i]};
        mpq_srcptr number = rational_of(&list->store, value);
        numerator = fmax(numerator, bits_of(mpq_numref(number)));
        longest = fmax(longest, bits_of(mpq_denref(number)));
        product += mpz_popcount(mpq_denref(number)) > 1 ? bits_of(mpq_denref(number)) : 0;
    }
    dice_keys_free(&ids);
    /* The numbers below 2^b have a least common multiple of under 1.5 * 2^b bits. */
    return numerator + fmin(product + longest, 1.5 * exp2(longest));
}

/* ---- Making ---- */

void dice_roll_scale(dice_roll *roll, mpq_srcptr offset, mpq_srcptr step) {
    struct outcome_scale *scale = roll->scale;
    if (!scale) {
        scale = roll->scale = dice_alloc(1, sizeof *scale);
        mpq_inits(scale->offset, scale->step, NULL);
        mpq_set_ui(scale->step, 1, 1);
    }
    mpq_mul(scale->step, scale->step, step);
    mpq_mul(scale->offset, scale->offset, step);
    mpq_add(scale->offset, scale->offset, offset);
    if (mpq_sgn(scale->offset) == 0 && mpq_cmp_ui(scale->step, 1, 1) == 0) {
        dice_scale_free(scale);
        roll->scale = NULL;
    }
}

void dice_scale_free(struct outcome_scale *scale) {
    if (scale)
        mpq_clears(scale->offset, scale->step, NULL);
    dice_free(scale);
}

static char **copy_strings(char *const *strings, size_t count) {
    char **copies = dice_alloc(count, sizeof(char *));
    for (size_t i = 0; i < count; i++)
        copies[i] = dice_copy_string(strings[i]);
    return copies;
}

static void free_strings(char **strings, size_t count) {
    for (size_t i = 0; strings && i < count; i++)
        dice_free(strings[i]);
    dice_free((void *)strings);
}

void dice_roll_list(dice_roll *roll, const struct value *values, size_t count,
                    const struct store *store, char *const *texts, size_t text_count) {
    struct outcome_list *list = dice_alloc(1, sizeof *list);
    *list = (struct outcome_list){.values = dice_alloc(count, sizeof *values),
                                  .count = count,
                                  .texts = copy_strings(texts, text_count),
                                  .text_count = text_count};
    for (size_t i = 0; i < count; i++) {
        list->values[i] = dice_value_copy(&list->store, store, values[i]);
        list->numbers += is_number(values[i]);
    }
    list->bytes = list->store.bytes + (double)(count * sizeof *values);
    dice_outcome_list_free(roll->list);
    roll->list = list;
}

char *const *dice_outcome_names(const dice_roll *roll) {
    struct outcome_list *list = roll->list;
    char **known = atomic_load(&list->names);
    if (known)
        return known;
    char **names = dice_alloc(list->count, sizeof(char *));
    struct text name = {0};
    for (size_t i = 0; i < list->count; i++, name.length = 0) {
        put_listed(&name, list, list->values[i], (struct outcome_style){0});
        names[i] = dice_copy_string(dice_text_string(&name));
    }
    dice_text_free(&name);
    if (atomic_compare_exchange_strong(&list->names, &known, names))
        return names;
    free_strings(names, list->count);
    return known;
}

void dice_outcome_list_free(struct outcome_list *list) {
    if (!list)
        return;
    free_strings(atomic_load(&list->names), list->count);
    free_strings(list->texts, list->text_count);
    dice_store_free(&list->store);
    dice_free(list->values);
    dice_free(list);
}

/* The longest step from `least` that reaches every outcome. False if there are too many steps. */
static bool find_step(mpq_t step, const mpq_t least, const dice_roll *roll) {
    mpq_t span, gap;
    mpq_inits(span, gap, NULL);
    dice_outcome_number(span, roll, roll->max);
    mpq_sub(span, span, least);
    mpq_set_ui(step, roll->min == roll->max, 1);
    bool fits = true;
    for (size_t i = 1; fits && i < roll->held->length; i++) {
        dice_outcome_number(gap, roll, roll->held->outcomes[i]);
        mpq_sub(gap, gap, least);
        fraction_gcd(step, step, gap);
        mpq_div(gap, span, step);
        fits = bits_of(mpq_numref(gap)) < 63;
    }
    mpq_clears(span, gap, NULL);
    return fits;
}

void dice_roll_prefer_scale(dice_roll *roll) {
    if (!roll->list || roll->scale || !roll->held || !roll_is_numeric(roll))
        return;
    mpq_t least, step, steps;
    mpq_inits(least, step, steps, NULL);
    dice_outcome_number(least, roll, roll->min);
    if (find_step(step, least, roll)) {
        /* With no offset, round sums are round outcomes. */
        dice_outcome_number(steps, roll, roll->max);
        mpq_div(steps, steps, step);
        if (is_whole(steps) && bits_of(mpq_numref(steps)) < 62)
            mpq_set_ui(least, 0, 1);
        struct dist *held = roll->held;
        for (size_t i = 0; i < held->length; i++) {
            dice_outcome_number(steps, roll, held->outcomes[i]);
            mpq_sub(steps, steps, least);
            mpq_div(steps, steps, step);
            held->outcomes[i] = get_i64(mpq_numref(steps));
        }
        roll->min = dist_min(held);
        roll->max = dist_max(held);
        roll->spacing = 1;
        dice_outcome_list_free(roll->list);
        roll->list = NULL;
        dice_roll_scale(roll, least, step);
    }
    mpq_clears(least, step, steps, NULL);
}

/* The texts of several rolls, each once. */
struct lexicon {
    char **texts;
    size_t count;
    struct hash_table table;
};

static uint64_t hash_of_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash_step(hash, *text);
    return hash;
}

static uint64_t entry_hash(const void *texts, size_t index) {
    return hash_of_text(((char *const *)texts)[index]);
}

static bool is_text(const void *texts, size_t index, const void *text) {
    return strcmp(((char *const *)texts)[index], text) == 0;
}

static int64_t intern_text(struct lexicon *lexicon, const char *text) {
    if (lexicon->count == lexicon->table.room) {
        hash_grow(&lexicon->table, entry_hash, (void *)lexicon->texts);
        lexicon->texts = dice_resize((void *)lexicon->texts, lexicon->table.room, sizeof(char *));
    }
    size_t *slot =
        hash_slot(&lexicon->table, hash_of_text(text), is_text, (void *)lexicon->texts, text);
    if (!*slot) {
        lexicon->texts[lexicon->count] = dice_copy_string(text);
        *slot = ++lexicon->count;
    }
    return (int64_t)*slot - 1;
}

/* The same value, in the list's store, with the lexicon's numbers for its texts. */
static struct value renumbered(struct outcome_list *list, struct value value,
                               struct lexicon *lexicon) {
    if (value.kind == VALUE_TEXT)
        value.id = intern_text(lexicon, list->texts[value.id]);
    if (value.kind != VALUE_TUPLE)
        return value;
    const struct list parts = items_of(&list->store, value);
    struct item *items = dice_alloc(parts.length, sizeof *items);
    for (size_t i = 0; i < parts.length; i++)
        items[i] = (struct item){renumbered(list, parts.items[i].value, lexicon), 1};
    value = tuple_value(&list->store, items, parts.length);
    dice_free(items);
    return value;
}

/* False, with nothing changed, if that would reorder the outcomes of a lazy roll. */
static bool adopt_lexicon(dice_roll *roll, struct lexicon *lexicon) {
    struct outcome_list *list = roll->list;
    bool agrees = true;
    for (size_t i = 0; i < list->text_count; i++)
        agrees &= intern_text(lexicon, list->texts[i]) == (int64_t)i;
    if (agrees)
        return true;
    const size_t count = list->count;
    struct item *rows = dice_alloc(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct item){renumbered(list, list->values[i], lexicon), i};
    dice_items_sort(&list->store, rows, count);
    struct value *values = dice_alloc(count, sizeof *values);
    bool moved = false;
    for (size_t i = 0; i < count; i++) {
        values[i] = rows[i].value;
        moved |= rows[i].count != i;
    }
    if (moved && roll->held) {
        struct dist *held = dice_dist_new(count);
        for (size_t i = 0; i < count; i++)
            dice_dist_push(held, (int64_t)i, roll->held->weights[rows[i].count]);
        roll->held = replacing(roll->held, held);
    }
    const bool ok = !moved || roll->held;
    if (ok)
        dice_roll_list(roll, values, count, &list->store, lexicon->texts, lexicon->count);
    dice_free(values);
    dice_free(rows);
    return ok;
}

/* Takes the texts in the order of the rolls, after those of `first`. Returns a roll that cannot
 * follow that order, or NULL. */
static dice_roll *share_from(dice_roll *first, dice_roll *const *rolls, size_t count) {
    struct lexicon lexicon = {0};
    dice_roll *stuck = NULL;
    for (size_t i = 0; !stuck && i <= count; i++) {
        dice_roll *roll = i == 0 ? first : rolls[i - 1];
        if (roll && !roll_is_numeric(roll) && !adopt_lexicon(roll, &lexicon))
            stuck = roll;
    }
    free_strings(lexicon.texts, lexicon.count);
    dice_free(lexicon.table.slots);
    return stuck;
}

bool dice_share_texts(dice_roll *const *rolls, size_t count, dice_context *context) {
    dice_roll *stuck = share_from(NULL, rolls, count);
    stuck = stuck ? share_from(stuck, rolls, count) : NULL;
    return !stuck || FAIL(context, DICE_BAD_INPUT,
                          "%.60s has its texts in another order than the other rolls; write them "
                          "in one order, or ask for it alone",
                          stuck->text);
}

/* ---- From outcomes to sums ---- */

/* How many of the listed outcomes are below the bound, or also at it. */
static int64_t count_below(const dice_roll *roll, const mpq_t bound, bool or_equal) {
    mpq_t number;
    mpq_init(number);
    int64_t low = 0;
    for (int64_t high = (int64_t)roll->list->numbers; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        dice_outcome_number(number, roll, middle);
        if (mpq_cmp(number, bound) < (or_equal ? 1 : 0))
            low = middle + 1;
        else
            high = middle;
    }
    mpq_clear(number);
    return low;
}

static void unscaled_range(struct number_range *bases, const dice_roll *roll,
                           const struct number_range *range) {
    *bases = *range;
    mpq_inits(bases->low, bases->high, NULL);
    if (range->has_low)
        mpq_set(bases->low, range->low);
    if (range->has_high)
        mpq_set(bases->high, range->high);
    for (int i = 0; roll->scale && i < 2; i++) {
        mpq_ptr end = i == 0 ? bases->low : bases->high;
        mpq_sub(end, end, roll->scale->offset);
        mpq_div(end, end, roll->scale->step);
    }
}

struct event dice_sums_in_range(const dice_roll *roll, const struct number_range *range) {
    if (sums_are_outcomes(roll))
        return dice_whole_numbers_in(range);
    if (roll->list)
        return event_between(
            range->has_low ? count_below(roll, range->low, range->excludes_low) : 0,
            (range->has_high ? count_below(roll, range->high, !range->excludes_high)
                             : (int64_t)roll->list->numbers) -
                1);
    struct number_range bases;
    unscaled_range(&bases, roll, range);
    const struct event sums = methods_of(roll)->outcome
                                  ? methods_of(roll)->sums_in_range(roll, &bases)
                                  : dice_whole_numbers_in(&bases);
    dice_range_clear(&bases);
    return sums;
}

struct event dice_sums_of_row(const dice_roll *roll, const mpq_t number, dice_view view) {
    struct number_range range;
    dice_range_init(&range);
    dice_range_of_row(&range, number, view);
    const struct event sums = dice_sums_in_range(roll, &range);
    dice_range_clear(&range);
    return sums;
}

bool dice_sum_of_number(int64_t *sum, const dice_roll *roll, const mpq_t number) {
    const struct event sums = dice_sums_of_row(roll, number, DICE_EXACTLY);
    *sum = sums.low;
    return !event_is_empty(sums);
}

/* Spaces and quotes do not matter in a tuple. */
static bool is_same_name(const char *a, const char *b) {
    const char *ignored = *a == '(' ? " \"" : "";
    for (;; a++, b++) {
        a += strspn(a, ignored);
        b += strspn(b, ignored);
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

static bool is_named(const dice_roll *roll, int64_t sum, const char *name) {
    if (is_same_name(dice_outcome_names(roll)[sum], name))
        return true;
    if (*name != '(' || !strchr(name, '/'))
        return false;
    struct text exact = {0};
    dice_outcome_put(&exact, roll, sum, (struct outcome_style){.exact = true});
    const bool same = is_same_name(dice_text_string(&exact), name);
    dice_text_free(&exact);
    return same;
}

bool dice_roll_knows_name(const dice_roll *roll, const char *name) {
    if (roll_is_numeric(roll))
        return false;
    if (*name == '(' && roll->list->values[roll->list->count - 1].kind == VALUE_TUPLE)
        return true;
    for (size_t i = 0; i < roll->list->text_count; i++)
        if (strcmp(roll->list->texts[i], name) == 0)
            return true;
    return false;
}

/* An unbounded roll has some chance beyond the 64-bit sums, which no event can name. */
static bool check_reach(const dice_roll *roll, const mpq_t end, dice_context *context) {
    if (!roll_is_unbounded(roll) || methods_of(roll)->outcome)
        return true;
    const bool above = event_low(dice_sums_of_row(roll, end, DICE_AT_LEAST)) == INT64_MAX;
    const bool below = event_high(dice_sums_of_row(roll, end, DICE_AT_MOST)) == INT64_MIN;
    return !(above ? roll->unbounded_above : below && roll->unbounded_below) ||
           FAIL(context, DICE_OVER_LIMIT,
                "a bound so far out in an unbounded roll is beyond 64 bits; use a nearer one");
}

static bool check_grouping(const dice_roll *roll, mpq_srcptr grouped, dice_context *context) {
    if (!grouped || event_low(dice_sums_of_row(roll, grouped, DICE_AT_LEAST)) > roll->max ||
        event_high(dice_sums_of_row(roll, grouped, DICE_AT_MOST)) < roll->min)
        return true;
    struct text number = {0};
    dice_number_put(&number, grouped, (struct outcome_style){0});
    dice_set_error(context, DICE_BAD_INPUT,
                   "--sum may mean the number %.60s, or a list; write the number with no comma, or "
                   "the list with a space after each comma",
                   dice_text_string(&number));
    dice_text_free(&number);
    return false;
}

bool dice_check_unlisted(const dice_roll *roll, dice_context *context) {
    return !roll->inexact_ends ||
           FAIL(context, DICE_BAD_INPUT,
                "only the likely outcomes of %.60s can be listed; for another, compare the roll "
                "with it, as in (ROLL) = OUTCOME",
                roll->text);
}

bool dice_sums_in_set(struct event_set *events, const dice_roll *roll,
                      const struct outcome_set *outcomes, dice_context *context) {
    const size_t listed = outcomes->name_count > 0 && roll->list ? roll->list->count : 0;
    struct event *parts = dice_alloc(outcomes->range_count + listed, sizeof *parts);
    *events = (struct event_set){parts, 0, outcomes};
    if (!check_grouping(roll, outcomes->grouped, context))
        return false;
    for (size_t i = 0; !methods_of(roll)->set_chance && i < outcomes->range_count; i++) {
        const struct number_range *range = &outcomes->ranges[i];
        if ((range->has_low && !check_reach(roll, range->low, context)) ||
            (range->has_high && !check_reach(roll, range->high, context)))
            return false;
        events->count = dice_append_event(parts, events->count, dice_sums_in_range(roll, range));
    }

    for (size_t sum = listed ? roll->list->numbers : 0; sum < listed; sum++) {
        bool asked = false;
        for (size_t i = 0; !asked && i < outcomes->name_count; i++)
            asked = is_named(roll, (int64_t)sum, outcomes->names[i]);
        if (asked)
            events->count =
                dice_append_event(parts, events->count, event_of_row((int64_t)sum, DICE_EXACTLY));
    }
    return true;
}

/* ---- Checks ---- */

bool dice_need_numbers(const dice_roll *roll, const char *what, dice_context *context) {
    if (roll_is_numeric(roll))
        return true;
    const struct outcome_list *list = roll->list;
    const char *name = dice_outcome_names(roll)[list->numbers];
    const bool tuple = list->values[list->numbers].kind == VALUE_TUPLE;
    if (!context->in_request)
        return FAIL(context, DICE_BAD_INPUT,
                    "%s needs outcomes that are numbers, and %.200s is not one", what, name);
    struct text literal = {0};
    dice_value_print(&literal, &list->store, list->texts, list->values[list->numbers],
                     STYLE_NOTATION);
    dice_set_error(context, DICE_BAD_INPUT,
                   "%s needs outcomes that are numbers, and %.200s is not one; for its chance, ask "
                   "for --sum '%.200s'%s",
                   what, dice_text_string(&literal), dice_text_string(&literal),
                   tuple ? ", or take a part, as in 'let (a, b) = ROLL in a'" : "");
    dice_text_free(&literal);
    return false;
}

bool dice_outcomes_are_integers(const dice_roll *roll) {
    if (sums_are_outcomes(roll))
        return true;
    if (!dice_roll_is_linear(roll))
        return false;
    mpq_t number;
    mpq_init(number);
    const int64_t sums[] = {roll->unbounded_below ? 0 : roll->min,
                            roll->unbounded_above ? 0 : roll->max};
    set_u64(mpq_numref(number), roll->spacing);
    mpq_mul(number, number, roll->scale->step);
    bool whole = roll->min == roll->max || is_whole(number);
    for (size_t i = 0; whole && i < COUNT_OF(sums); i++) {
        dice_outcome_number(number, roll, sums[i]);
        whole = is_whole(number) && fits_i64(mpq_numref(number));
    }
    mpq_clear(number);
    return whole;
}
