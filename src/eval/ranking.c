/* An order is built from its least name up. Each start of one has a vector: for each value, the
 * ways for its names so far to be in that order, with the last at that value. The next name has the
 * same value, or any greater one. */
#include "eval/ranking.h"

#include "distribution/vector.h"
#include "eval/parts.h"
#include "eval/terms.h"
#include "model/ranks.h"

enum { RANK_BITS = 3 };

struct ranking {
    size_t count;
    size_t slots[MOST_RANKED_NAMES];
    const struct node *body;

    size_t length;                            /* of the values that any name can have */
    struct vector weights[MOST_RANKED_NAMES]; /* of each name, by value */
    struct vector at[MOST_RANKED_NAMES], below[MOST_RANKED_NAMES]; /* by the names placed, less 1 */
    struct vector_tally orders; /* each has the rank of name i in its i-th group of bits */
    double seconds;             /* of placing one name */
    struct work *work;
};

/* The start of an order. */
struct placing {
    size_t placed, last;
    unsigned names; /* a bit for each that is placed */
    int64_t rank, order;
};

/* Places a name, at a value that the others leave these ways for; NULL for the first. */
static bool place(struct ranking *ranking, struct placing placing, struct vector *ways) {
    struct vector *weights = &ranking->weights[placing.last];
    struct vector *at = &ranking->at[placing.placed];
    struct vector *below = &ranking->below[placing.placed];
    const size_t length = ranking->length;
    dice_vector_renew(at, weights->arithmetic, length);
    if (ways)
        dice_slice_add_products(slice_at(at, 0), slice_at(ways, 0), slice_at(weights, 0), length);
    else
        dice_slice_add(slice_at(at, 0), slice_at(weights, 0), length);
    placing.names |= 1U << placing.last;
    placing.order |= placing.rank << (RANK_BITS * placing.last);
    if (++placing.placed == ranking->count) {
        const size_t row = dice_vector_tally_place(&ranking->orders, placing.order);
        dice_slice_gather(slice_at(at, 0), length);
        dice_slice_add(slice_at(&ranking->orders.weights, row), slice_at(at, 0), 1);
        return dice_work_spend(ranking->work, ranking->seconds);
    }
    dice_vector_renew(below, weights->arithmetic, 2 * length);
    dice_slice_moving_sum(slice_at(below, 1), slice_at(at, 0), length, length);
    bool ok = dice_work_spend(ranking->work, ranking->seconds);
    for (size_t name = 0; ok && name < ranking->count; name++) {
        const struct placing tied = {placing.placed, name, placing.names, placing.rank,
                                     placing.order};
        struct placing above = tied;
        above.rank++;
        /* Names that are equal are placed in the order of their lets. */
        ok = placing.names >> name & 1 ||
             (place(ranking, above, below) && (name < placing.last || place(ranking, tied, at)));
    }
    return ok;
}

/* The Fubini number. */
static double weak_orders(size_t count) {
    double orders = count == 0;
    double choices = 1;
    for (size_t least = 1; least <= count; least++) {
        choices = choices * (double)(count - least + 1) / (double)least;
        orders += choices * weak_orders(count - least);
    }
    return orders;
}

/* The values that any name can have, ascending, for dice_free(). NULL on failure. */
static struct item *values_of_all(struct ranking *ranking, struct pmf *const *pmfs,
                                  struct evaluator *evaluator) {
    struct mixture all;
    dice_mixture_init(&all);
    mpz_t one;
    mpz_init_set_ui(one, 1);
    bool ok = true;
    for (size_t i = 0; i < ranking->count; i++)
        for (size_t row = 0; ok && row < pmfs[i]->dist->length; row++)
            ok = dice_mixture_add_value(&all, one, dice_pmf_value(pmfs[i], row, evaluator),
                                        evaluator);
    mpz_clear(one);
    struct pmf *pmf = dice_mixture_finish(&all, ok, evaluator);
    struct item *values = pmf ? dice_pmf_sorted(pmf, evaluator) : NULL;
    ranking->length = pmf ? pmf->dist->length : 0;
    dice_pmf_release(pmf, evaluator);
    return values;
}

static void spread_weights(struct vector *weights, const struct pmf *pmf, const struct item *values,
                           const struct evaluator *evaluator) {
    struct item *rows = dice_pmf_sorted(pmf, evaluator);
    for (size_t row = 0, place = 0; row < pmf->dist->length; place++)
        if (same_value(values[place].value, rows[row].value))
            dice_slice_set(slice_at(weights, place), pmf->dist->weights[rows[row++].count]);
    dice_free(rows);
}

/* Unsuited if there are fewer choices of values than it would take steps. */
static enum attempt weigh_orders(struct dist **orders, struct ranking *ranking,
                                 struct pmf *const *pmfs, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const size_t names = ranking->count;
    struct item *values = values_of_all(ranking, pmfs, evaluator);
    if (!values)
        return ATTEMPT_FAILED;
    double choices = 1;
    double bits = 0;
    for (size_t i = 0; i < names; i++) {
        choices *= (double)pmfs[i]->dist->length;
        bits += bits_of(pmfs[i]->dist->total);
    }
    const double count = (double)names;
    const double length = (double)ranking->length;
    const double steps = 2 * weak_orders(names) * length;
    const struct number_system numbers = dice_arithmetic_for(bits, bits / count, work);
    const double each = dice_multiply_seconds(numbers, bits / count) +
                        dice_moving_sum_seconds(numbers, ranking->length);
    ranking->seconds = length * each;
    ranking->work = work;
    enum attempt result =
        choices < steps ? ATTEMPT_UNSUITED
                        : done_if(dice_work_afford(
                              work, steps * each, 4 * count * length * dice_number_bytes(numbers)));
    for (size_t i = 0; result == ATTEMPT_DONE && i < names; i++) {
        ranking->weights[i] = dice_vector_new(numbers, ranking->length);
        spread_weights(&ranking->weights[i], pmfs[i], values, evaluator);
    }
    dice_free(values);
    ranking->orders.weights.arithmetic = numbers;
    for (size_t i = 0; result == ATTEMPT_DONE && i < names; i++)
        result = done_if(place(ranking, (struct placing){.last = i}, NULL));
    if (result == ATTEMPT_DONE)
        *orders = dice_vector_tally_finish(&ranking->orders, work);
    return result;
}

static const struct node *fill_ranks(struct value order, void *data, struct evaluator *evaluator) {
    const struct ranking *ranking = data;
    for (size_t i = 0; i < ranking->count; i++)
        evaluator->slots[ranking->slots[i]] =
            integer_value(order.id >> (RANK_BITS * i) & ((1 << RANK_BITS) - 1));
    return ranking->body;
}

bool dice_may_rank_names(const struct node *node, const struct evaluator *evaluator) {
    return node->kind == NODE_LET && !stays_open(node, evaluator);
}

/* Unsuited for a sum with more rows than so many choices of the other names. Loops over those need
 * no table of it. */
static enum attempt is_short_enough(const struct node *last, double choices,
                                    struct evaluator *evaluator) {
    struct terms terms;
    const enum attempt result = dice_terms_of(&terms, last, LISTED_TERMS, evaluator);
    const bool is_long = result == ATTEMPT_DONE && dice_terms_rows(&terms) > choices;
    dice_terms_free(&terms, evaluator);
    return result == ATTEMPT_FAILED ? result : suited_if(!is_long);
}

enum attempt dice_rank_let(const struct node *let, rows_fn *visit, void *data,
                           struct evaluator *evaluator) {
    struct ranking ranking = {.count = dice_ranked_names(let), .body = let};
    struct pmf *values[MOST_RANKED_NAMES] = {NULL};
    enum attempt result = suited_if(ranking.count > 0 && evaluator->visiting != VISIT_ALL);
    double choices = 1;
    for (size_t i = 0; result == ATTEMPT_DONE && i < ranking.count; i++) {
        const struct node *value = ranking.body->operands[0];
        ranking.slots[i] = ranking.body->slot;
        ranking.body = ranking.body->operands[1];
        /* A step of a recursion has to be exact. */
        if (let->recursive && is_open(value, evaluator))
            result = ATTEMPT_UNSUITED;
        else if (i + 1 == ranking.count)
            result = is_short_enough(value, choices, evaluator);
        if (result == ATTEMPT_DONE)
            result = made(&values[i], dice_evaluate_rounded(value, evaluator));
        choices *= values[i] ? (double)values[i]->dist->length : 0;
    }
    struct dist *weights = NULL;
    if (result == ATTEMPT_DONE)
        result = weigh_orders(&weights, &ranking, values, evaluator);
    for (size_t i = 0; i < ranking.count; i++) {
        dice_pmf_release(values[i], evaluator);
        dice_vector_free(&ranking.weights[i]);
        dice_vector_free(&ranking.at[i]);
        dice_vector_free(&ranking.below[i]);
    }
    dice_vector_tally_free(&ranking.orders);
    if (result != ATTEMPT_DONE)
        return result;
    struct pmf *orders = dice_pmf_of_numbers(weights, evaluator);
    const size_t varying = evaluator->varying;
    evaluator->varying += varying < SIZE_MAX - ranking.count ? ranking.count - 1 : 0;
    const bool ok = visit(orders, fill_ranks, &ranking, data);
    evaluator->varying = varying;
    dice_pmf_release(orders, evaluator);
    return done_if(ok);
}

enum attempt dice_branch_on_ranks(struct pmf **pmf, const struct node *let,
                                  struct evaluator *evaluator) {
    return dice_rank_let(let, dice_branch_on_rows, &(struct branching){pmf, evaluator}, evaluator);
}
