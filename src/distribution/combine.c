#include "distribution/combine.h"

#include "base/loop.h"
#include "distribution/sum.h"
#include "distribution/tally.h"

struct cost dice_products_cost(double pairs, double rows, struct number_system arithmetic,
                               double factor_bits) {
    const double each =
        dice_multiply_seconds(arithmetic, factor_bits) + CALL_SECONDS / 2 + tally_seconds(rows);
    const struct cost table = dice_vector_cost(arithmetic, rows);
    return (struct cost){pairs * each + 2 * table.seconds,
                         table.memory + rows * (TALLY_ENTRY_BYTES + dice_number_bytes(arithmetic)),
                         0};
}

/* Bounds the number of results, from the corners where they are extreme. False on overflow. */
static bool bound_rows(double *rows, const struct dist *a, enum operation op,
                       const struct dist *b) {
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (int corner = 0; corner < 4; corner++) {
        int64_t result = 0;
        if (!dice_apply(&result, corner & 1 ? dist_min(a) : dist_max(a), op,
                        corner & 2 ? dist_min(b) : dist_max(b)))
            return false;
        low = min_i64(low, result);
        high = max_i64(high, result);
    }
    *rows = (double)distance(low, high) + 1;
    if (op == OP_ADD || op == OP_SUBTRACT)
        *rows = *rows / fmax(1, (double)gcd_u64(dice_dist_stride(a), dice_dist_stride(b))) + 1;
    else if (op == OP_MODULO)
        *rows = fabs((double)dist_min(b)) + fabs((double)dist_max(b));
    else if (op != OP_MULTIPLY && dist_min(b) < 0 && dist_max(b) > 0)
        *rows = 2 * fmax(fabs((double)dist_min(a)), fabs((double)dist_max(a))) + 1;
    return true;
}

struct dist *dice_dist_pairwise(const struct dist *a, enum operation op, const struct dist *b,
                                struct work *work) {
    const double pairs = (double)a->length * (double)b->length;
    double rows = 0;
    if (!bound_rows(&rows, a, op, b))
        return dice_work_overflow(work);
    const double factor_bits = fmin(dist_bits(a), dist_bits(b));
    rows = fmin(rows, pairs);
    struct number_system arithmetic = arithmetic_for_both(a, b, work);
    if (pairs * dice_multiply_seconds(exact_arithmetic(arithmetic.bits), factor_bits) <
        rows * ROUNDED_ROW_SECONDS)
        arithmetic = exact_arithmetic(arithmetic.bits);
    const struct cost cost = dice_products_cost(pairs, rows, arithmetic, factor_bits);
    const double row_bytes = cost.memory / rows;
    if (!dice_work_afford(work, cost.seconds,
                          cost.memory * (op == OP_MULTIPLY ? DISTINCT_PRODUCTS : 1)))
        return NULL;
    struct vector left = dice_vector_new(with_bits(arithmetic, dist_bits(a)), 1);
    struct vector right = dice_vector_of_dist(with_bits(arithmetic, dist_bits(b)), b, 0);
    struct vector_tally tally = {.weights.arithmetic = arithmetic};
    size_t *places = dice_resize(NULL, b->length, sizeof *places);
    bool ok = true;
    for (struct loop loop = dice_start_loop(a->length, (struct usage){work->spent, 0});
         ok && loop.done < loop.count;) {
        const size_t i = dice_turn_of(&loop);
        for (size_t j = 0; ok && j < b->length; j++) {
            int64_t result = 0;
            ok =
                dice_apply(&result, a->outcomes[i], op, b->outcomes[j]) || dice_work_overflow(work);
            places[j] = dice_vector_tally_place(&tally, result);
        }
        dice_slice_set(slice_at(&left, 0), a->weights[i]);
        if (ok)
            dice_slice_add_multiples(slice_at(&tally.weights, 0), places, slice_at(&right, 0),
                                     b->length, slice_at(&left, 0), 1);
        const double bytes = (double)tally.outcomes.count * row_bytes;
        ok = ok && dice_work_afford(work, 0, bytes) &&
             dice_work_spend(work, cost.seconds / (double)a->length) &&
             dice_end_turn(&loop, (struct usage){work->spent, bytes}, work);
    }
    struct dist *result = ok ? dice_vector_tally_finish(&tally, work) : NULL;
    dice_vector_tally_free(&tally);
    dice_vector_free(&left);
    dice_vector_free(&right);
    dice_free(places);
    return result;
}

struct dist *dice_dist_chance(const mpz_t ways, const mpz_t total) {
    mpz_t *weights = dice_integers_new(2);
    mpz_sub(weights[0], total, ways);
    mpz_set(weights[1], ways);
    return dice_dist_of_dense(weights, 2, 0, 1);
}

/* Multiplies weights by their leading bits alone, or exactly if `precision` is 0. */
struct multiplier {
    mp_bitcnt_t precision;
    mpz_t leading[2];
};

static mp_bitcnt_t precision_for(const struct dist *a, const struct dist *b,
                                 const struct work *work) {
    enum { GUARD_BITS = 20, LEAST_BITS_TO_ROUND = 2 * MOST_PRECISION };
    return !can_round_to(work->bits) || fmin(dist_bits(a), dist_bits(b)) < LEAST_BITS_TO_ROUND
               ? 0
               : to_ulong(work->bits + GUARD_BITS);
}

static void add_product(mpz_t sum, const mpz_t a, const mpz_t b, struct multiplier *multiplier) {
    if (multiplier->precision == 0) {
        mpz_addmul(sum, a, b);
        return;
    }
    const mpz_srcptr factors[] = {a, b};
    mp_bitcnt_t shift = 0;
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        const mp_bitcnt_t bits = (mp_bitcnt_t)mpz_sizeinbase(factors[i], 2);
        const mp_bitcnt_t cut = bits > multiplier->precision ? bits - multiplier->precision : 0;
        mpz_tdiv_q_2exp(multiplier->leading[i], factors[i], cut);
        shift += cut;
    }
    mpz_ptr product = multiplier->leading[0];
    mpz_mul(product, product, multiplier->leading[1]);
    mpz_mul_2exp(product, product, shift);
    mpz_add(sum, sum, product);
}

/* It multiplies once for each row of the shorter side. If that rounds, it does so for the pairs
 * that fail too, since a difference would lose a small chance. */
static struct dist *compare(const struct dist *left, enum operation op, const struct dist *right,
                            struct multiplier *multiplier) {
    const bool swapped = left->length > right->length;
    const struct dist *a = swapped ? right : left;
    const struct dist *b = swapped ? left : right;
    const bool above_counts = dice_compares(swapped, op, !swapped);
    const bool below_counts = dice_compares(!swapped, op, swapped);
    mpz_t *ways = dice_integers_new(2);
    mpz_t below, matching;
    mpz_inits(below, matching, NULL);
    for (size_t i = 0, j = 0; i < a->length; i++) {
        for (; j < b->length && b->outcomes[j] < a->outcomes[i]; j++)
            mpz_add(below, below, b->weights[j]);
        /* Of b's weight, what lies below this outcome, and what lies at or above it. */
        mpz_set_ui(matching, 0);
        if (above_counts)
            mpz_sub(matching, b->total, below);
        if (below_counts)
            mpz_add(matching, matching, below);
        const bool tie = j < b->length && b->outcomes[j] == a->outcomes[i];
        if (tie && above_counts != dice_compares(0, op, 0))
            (above_counts ? mpz_sub : mpz_add)(matching, matching, b->weights[j]);
        add_product(ways[1], a->weights[i], matching, multiplier);
        if (multiplier->precision > 0) {
            mpz_sub(matching, b->total, matching);
            add_product(ways[0], a->weights[i], matching, multiplier);
        }
    }
    if (multiplier->precision == 0) {
        mpz_mul(ways[0], a->total, b->total);
        mpz_sub(ways[0], ways[0], ways[1]);
    }
    mpz_clears(below, matching, NULL);
    return dice_dist_of_dense(ways, 2, 0, 1);
}

/* The weight of the outcomes that are 0, or of those that are not. */
static void weigh(mpz_t weight, const struct dist *dist, bool zero) {
    mpz_set_ui(weight, 0);
    for (size_t i = 0; i < dist->length; i++)
        if ((dist->outcomes[i] == 0) == zero)
            mpz_add(weight, weight, dist->weights[i]);
}

static struct dist *logical(const struct dist *a, enum operation op, const struct dist *b) {
    mpz_t ways, other;
    mpz_inits(ways, other, NULL);
    weigh(ways, a, op == OP_OR);
    weigh(other, b, op == OP_OR);
    mpz_mul(ways, ways, other);
    if (op == OP_OR) {
        mpz_neg(ways, ways);
        mpz_addmul(ways, a->total, b->total);
    }
    mpz_mul(other, a->total, b->total);
    struct dist *result = dice_dist_chance(ways, other);
    mpz_clears(ways, other, NULL);
    return result;
}

/* In ascending order, the maximum pairs an outcome with the other side's rows that came before,
 * and the minimum with those still to come. */
static struct dist *extreme(const struct dist *a, enum operation op, const struct dist *b,
                            struct multiplier *multiplier) {
    const struct dist *sides[2] = {a, b};
    size_t at[2] = {0, 0};
    struct dist *result = dice_dist_new(a->length + b->length);
    mpz_t partners[2], weight;
    mpz_inits(partners[0], partners[1], weight, NULL);
    for (int side = 0; side < 2 && op == OP_MIN; side++)
        mpz_set(partners[side], sides[side]->total);
    while (at[0] < a->length || at[1] < b->length) {
        const bool first =
            at[1] == b->length || (at[0] < a->length && a->outcomes[at[0]] < b->outcomes[at[1]]);
        const int64_t outcome = first ? a->outcomes[at[0]] : b->outcomes[at[1]];
        for (int side = 0; side < 2; side++) {
            if (at[side] == sides[side]->length || sides[side]->outcomes[at[side]] != outcome)
                continue;
            mpz_srcptr own = sides[side]->weights[at[side]++];
            add_product(weight, own, partners[1 - side], multiplier);
            (op == OP_MIN ? mpz_sub : mpz_add)(partners[side], partners[side], own);
        }
        dice_dist_push(result, outcome, weight);
    }
    mpz_clears(partners[0], partners[1], weight, NULL);
    return result;
}

static struct dist *subtract(const struct dist *a, const struct dist *b, struct work *work) {
    if (dist_min(b) == INT64_MIN)
        return dice_dist_pairwise(a, OP_SUBTRACT, b, work);
    struct dist *negated = dice_dist_negate(b, work);
    return negated ? replacing(negated, dice_dist_add(a, negated, work)) : NULL;
}

struct dist *dice_dist_combine(const struct dist *a, enum operation op, const struct dist *b,
                               struct work *work) {
    if (op == OP_ADD)
        return dice_dist_add(a, b, work);
    if (op == OP_SUBTRACT)
        return subtract(a, b, work);
    if (op < OP_MIN) {
        for (size_t i = 0; op != OP_MULTIPLY && i < b->length; i++) {
            if (b->outcomes[i] == 0) {
                dice_set_error(work->context, DICE_BAD_INPUT, ZERO_DIVISOR);
                return NULL;
            }
        }
        return dice_dist_pairwise(a, op, b, work);
    }
    const double rows = (double)(a->length + b->length);
    const double bits = bits_of(a->total) + bits_of(b->total);
    const bool table = op == OP_MIN || op == OP_MAX;
    struct multiplier multiplier = {.precision =
                                        table || is_comparison(op) ? precision_for(a, b, work) : 0};
    const double each = ROW_SECONDS + (multiplier.precision > 0
                                           ? 2 * pass_seconds(bits)
                                           : addmul_seconds(bits_of(a->total), bits_of(b->total)));
    const double products = table ? rows : (double)min_size(a->length, b->length);
    if (!dice_work_charge(work, products * each + rows * pass_seconds(bits),
                          table_bytes(table ? rows : 4, bits)))
        return NULL;
    mpz_inits(multiplier.leading[0], multiplier.leading[1], NULL);
    struct dist *result = table               ? extreme(a, op, b, &multiplier)
                          : is_comparison(op) ? compare(a, op, b, &multiplier)
                                              : logical(a, op, b);
    mpz_clears(multiplier.leading[0], multiplier.leading[1], NULL);
    if (multiplier.precision > 0)
        dice_work_round(work, exp2(4 - (double)multiplier.precision));
    return result;
}

struct dist *dice_dist_negate(const struct dist *dist, struct work *work) {
    if (dist_min(dist) == INT64_MIN)
        return dice_work_overflow(work);
    if (!dice_work_charge(work, table_seconds((double)dist->length, bits_of(dist->total)),
                          2 * dist_bytes(dist)))
        return NULL;
    struct dist *result = dice_dist_copy(dist);
    for (size_t i = 0, j = dist->length - 1; i < dist->length; i++, j--) {
        result->outcomes[i] = -dist->outcomes[j];
        if (i < j)
            mpz_swap(result->weights[i], result->weights[j]);
    }
    return result;
}

struct dist *dice_dist_map(const struct dist *dist, outcome_fn *function, const void *data,
                           struct work *work) {
    const double rows = (double)dist->length;
    if (!dice_work_charge(work,
                          rows * tally_seconds(rows) + 3 * table_seconds(rows, dist_bits(dist)),
                          dist_bytes(dist) + rows * TALLY_ENTRY_BYTES))
        return NULL;
    struct tally tally = {0};
    for (size_t i = 0; i < dist->length; i++) {
        mpz_ptr weight = dice_tally_at(&tally, function(dist->outcomes[i], data));
        mpz_add(weight, weight, dist->weights[i]);
    }
    return dice_tally_finish(&tally);
}
