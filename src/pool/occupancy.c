/* Closed forms for fair dice, where it does not matter which face is which. */
#include "pool/generator.h"

#include "distribution/vector.h"

/* No gain this small is worth the loss of exact counts. */
#define SLIGHT_SECONDS 1e-3

struct cost dice_covering_cost(const struct dist *counts, uint64_t faces) {
    const uint64_t dice = (uint64_t)dist_max(counts);
    const double rows = (double)min_u64(dice, faces) + 1;
    const double bits = (double)dice * log2(rows + 1) + dist_bits(counts);
    const struct cost power = dice_number_cost(bits);
    return (struct cost){
        rows * ((double)counts->length * power.seconds + rows / 2 * pass_seconds(bits)),
        table_bytes(rows, bits) + power.memory, 0};
}

/* The ways for n dice to show all of j faces are j! S(n, j): the j-th difference of i^n at 0. */
struct dist *dice_covering_counts(const struct dist *counts, uint64_t faces, struct work *work) {
    const struct cost cost = dice_covering_cost(counts, faces);
    if (!dice_work_afford(work, cost.seconds, cost.memory))
        return NULL;
    const size_t length = to_size(min_u64((uint64_t)dist_max(counts), faces)) + 1;
    const double each = cost.seconds / (double)(2 * length - 1); /* turn of either loop */
    mpz_t *ways = dice_integers_new(length);
    mpz_t power;
    mpz_init(power);
    bool ok = true;
    for (size_t i = 0; ok && i < length; i++) {
        for (size_t row = 0; row < counts->length; row++) {
            mpz_set_ui(power, i);
            dice_power(power, power, (uint64_t)counts->outcomes[row]);
            mpz_addmul(ways[i], power, counts->weights[row]);
        }
        ok = dice_work_spend(work, each);
    }
    mpz_clear(power);
    for (size_t j = 1; ok && j < length; j++) {
        for (size_t i = length - 1; i >= j; i--)
            mpz_sub(ways[i], ways[i], ways[i - 1]);
        ok = dice_work_spend(work, each);
    }
    struct dist *result = dice_dist_of_dense(ways, length, 0, 1);
    return ok ? result : replacing(result, NULL);
}

/* Each die shows one of the j faces so far, or one of the others. Nothing is subtracted, so this
 * may round. Place j - 1 has the ways for j faces. */
static struct dist *faces_shown_by_turns(uint64_t count, uint64_t faces,
                                         struct number_system arithmetic, struct work *work) {
    const size_t rows = to_size(min_u64(count, faces));
    enum { WAYS, NEXT, SHOWN, UNSEEN, VECTORS };
    struct vector vectors[VECTORS];
    for (int i = 0; i < VECTORS; i++)
        vectors[i] = dice_vector_new(arithmetic, rows);
    mpz_t number;
    mpz_init(number);
    for (size_t j = 1; j <= rows; j++) {
        set_u64(number, j);
        dice_slice_set(slice_at(&vectors[SHOWN], j - 1), number);
        set_u64(number, faces - j);
        dice_slice_set(slice_at(&vectors[UNSEEN], j - 1), number);
    }
    set_u64(number, faces);
    dice_slice_set(slice_at(&vectors[WAYS], 0), number);
    mpz_clear(number);
    bool ok = true;
    for (uint64_t dice = 1; ok && dice < count; dice++) {
        const size_t length = to_size(min_u64(dice, rows));
        const struct slice ways = slice_at(&vectors[WAYS], 0);
        dice_slice_clear(slice_at(&vectors[NEXT], 0), length);
        dice_slice_add_products(slice_at(&vectors[NEXT], 0), ways, slice_at(&vectors[SHOWN], 0),
                                length);
        dice_slice_add_products(slice_at(&vectors[NEXT], 1), ways, slice_at(&vectors[UNSEEN], 0),
                                min_size(length, rows - 1));
        const struct vector done = vectors[WAYS];
        vectors[WAYS] = vectors[NEXT];
        vectors[NEXT] = done;
        ok = dice_work_spend(work, 2 * (double)length * dice_multiply_seconds(arithmetic, 64));
    }
    struct dist *result = ok ? dice_vector_finish(&vectors[WAYS], NULL, 1, 1, work) : NULL;
    for (int i = 0; i < VECTORS; i++)
        dice_vector_free(&vectors[i]);
    return result;
}

struct dist *dice_faces_shown(uint64_t count, uint64_t faces, struct work *work) {
    struct dist *dice = dice_dist_point((int64_t)count);
    const double rows = (double)min_u64(count, faces);
    const double bits = (double)count * log2((double)faces);
    const struct number_system arithmetic = dice_arithmetic_for(bits, 64, work);
    struct cost by_turns = dice_vector_cost(arithmetic, rows);
    by_turns.seconds += (2 * (double)count - rows) * rows * dice_multiply_seconds(arithmetic, 64);
    if (is_rounded(arithmetic) &&
        by_turns.seconds + SLIGHT_SECONDS < dice_covering_cost(dice, faces).seconds)
        return replacing(dice, dice_work_afford(work, by_turns.seconds, by_turns.memory)
                                   ? faces_shown_by_turns(count, faces, arithmetic, work)
                                   : NULL);
    struct dist *ways = replacing(dice, dice_covering_counts(dice, faces, work));
    if (!ways || !dice_work_charge(work, rows * dice_product_seconds(bits / 2, bits / 2),
                                   table_bytes(rows, bits) + dice_number_cost(bits).memory))
        return replacing(ways, NULL);
    /* The rows are those of 1, 2, 3... faces, or the one row of no dice. */
    mpz_t choices;
    mpz_init_set_ui(choices, 1);
    for (size_t row = 0; count > 0 && row < ways->length; row++) {
        dice_multiply_u64(choices, faces - row);
        mpz_divexact_ui(choices, choices, (unsigned long)row + 1);
        mpz_sub(ways->total, ways->total, ways->weights[row]);
        mpz_mul(ways->weights[row], ways->weights[row], choices);
        mpz_add(ways->total, ways->total, ways->weights[row]);
    }
    mpz_clear(choices);
    return ways;
}

/* Let A(n, f) count the ways for n dice to show no one of f faces more than m times. The last die
 * shows any face, unless m of the others do:
 *
 *     A(n + 1, f) = f (A(n, f) - C(n, m) A(n - m, f - 1)).
 *
 * So each face fewer needs m + 1 dice fewer. `row` and `below` hold A for f and for f - 1. */
static void ways_up_to(mpz_t ways, uint64_t m, uint64_t count, uint64_t faces, mpz_t *scratch) {
    mpz_t *row = scratch;
    mpz_t *below = scratch + count + 1;
    mpz_t *choices = scratch + 2 * (count + 1);
    mpz_set_ui(choices[m], 1);
    for (uint64_t n = m + 1; n < count; n++) {
        mpz_mul_ui(choices[n], choices[n - 1], to_ulong(n));
        dice_divide_u64(choices[n], n - m);
    }
    for (uint64_t fewer = min_u64(count / (m + 1), faces) + 1; fewer-- > 0;) {
        mpz_t *done = row;
        row = below;
        below = done;
        mpz_set_ui(row[0], 1);
        for (uint64_t n = 0; n < count - fewer * (m + 1); n++) {
            mpz_set(row[n + 1], row[n]);
            if (n >= m && fewer < faces)
                mpz_submul(row[n + 1], choices[n], below[n - m]);
            dice_multiply_u64(row[n + 1], faces - fewer);
        }
    }
    mpz_set(ways, row[count]);
}

static double seconds_up_to(double m, double count, double faces, double bits) {
    const double rows = fmin(floor(count / (m + 1)), faces) + 1;
    const double product = addmul_seconds(bits / 2, dice_binomial_bits(count / 2, m));
    return (rows + 1) * count / 2 * (product + 2 * pass_seconds(bits / 2));
}

struct dist *dice_largest_set(uint64_t count, uint64_t faces, uint64_t ceiling, struct work *work) {
    const double n = (double)count;
    const double bits = n * log2((double)faces);
    const uint64_t top = min_u64(count, ceiling);
    const uint64_t least = min_u64((count - 1) / faces + 1, top);
    if (!dice_work_afford(work, table_seconds(4 * n, bits), table_bytes(4 * n, bits)))
        return NULL;
    double seconds = 0;
    for (uint64_t m = least; m < top; m++)
        seconds += seconds_up_to((double)m, n, (double)faces, bits);
    if (!dice_work_afford(work, seconds, 0))
        return NULL;

    const size_t rows = to_size(top - least) + 1;
    const size_t room = 3 * (to_size(count) + 1);
    mpz_t *weights = dice_integers_new(rows);
    mpz_t *scratch = dice_integers_new(room);
    set_u64(weights[rows - 1], faces);
    dice_power(weights[rows - 1], weights[rows - 1], count);
    bool ok = true;
    for (uint64_t m = least; ok && m < top; m++) {
        ways_up_to(weights[m - least], m, count, faces, scratch);
        ok = dice_work_spend(work, seconds_up_to((double)m, n, (double)faces, bits));
    }
    for (size_t i = rows - 1; i > 0; i--)
        mpz_sub(weights[i], weights[i], weights[i - 1]);
    dice_integers_free(scratch, room);
    struct dist *result = dice_dist_of_dense(weights, rows, (int64_t)least, 1);
    return ok ? result : replacing(result, NULL);
}

/* With j of the S faces shown, the others leave g = S - j + 1 gaps for them. By inclusion and
 * exclusion over the gaps that hold more than m, the ways for none to do so are
 *
 *     sum over i of  (-1)^i C(g, i) C(S - i (m + 1), g - 1).
 *
 * This adds `covers` times that to ways[m], for each m from 1 up to before `top`. */
static void add_straights(mpz_t *ways, size_t top, const mpz_t covers, size_t shown, size_t faces,
                          mpz_t *scratch) {
    const size_t gaps = faces - shown + 1;
    mpz_t *fillings = scratch;            /* C(k + g - 1, k), by k */
    mpz_t *choices = scratch + shown + 1; /* C(g, i) */
    mpz_t sum;
    mpz_init(sum);
    mpz_set_ui(fillings[0], 1);
    mpz_set_ui(choices[0], 1);
    for (size_t k = 1; k <= shown; k++) {
        mpz_mul_ui(fillings[k], fillings[k - 1], (unsigned long)(k + gaps - 1));
        mpz_divexact_ui(fillings[k], fillings[k], (unsigned long)k);
        mpz_mul_ui(choices[k], choices[k - 1], (unsigned long)(gaps - min_size(gaps, k - 1)));
        mpz_divexact_ui(choices[k], choices[k], (unsigned long)k);
    }
    for (size_t m = 1; m < min_size(top, shown); m++) {
        mpz_set_ui(sum, 0);
        for (size_t i = 0; m * gaps >= shown && i * (m + 1) <= shown; i++)
            (i % 2 ? mpz_submul : mpz_addmul)(sum, choices[i], fillings[shown - i * (m + 1)]);
        mpz_addmul(ways[m], covers, sum);
    }
    mpz_clear(sum);
}

struct dist *dice_longest_straight(uint64_t count, uint64_t faces, uint64_t ceiling,
                                   struct work *work) {
    const size_t most = to_size(min_u64(count, faces));
    const size_t top = to_size(min_u64(most, ceiling));
    const double bits = (double)count * log2((double)faces);
    const double short_bits =
        dice_binomial_bits((double)faces, fmin((double)most, (double)faces / 2));
    const double rows = (double)most;
    const double each = rows / 2 *
                            (4 * pass_seconds(short_bits) +
                             log((double)top) * addmul_seconds(short_bits / 3, short_bits / 3)) +
                        (double)top / 2 * addmul_seconds(bits * 0.9, short_bits / 2);
    struct dist *dice = dice_dist_point((int64_t)count);
    const struct cost covering = dice_covering_cost(dice, faces);
    const bool afforded = dice_work_afford(work, covering.seconds + rows * each,
                                           covering.memory + 3 * table_bytes(rows, bits));
    struct dist *covers =
        replacing(dice, afforded ? dice_covering_counts(dice, faces, work) : NULL);
    if (!covers)
        return NULL;
    /* Each m first gets the throws that show more than m faces, and then the others. */
    mpz_t *ways = dice_integers_new(top + 1);
    mpz_t *scratch = dice_integers_new(2 * most + 2);
    mpz_t few;
    mpz_init(few);
    bool ok = true;
    for (size_t shown = 1; ok && shown <= most; shown++) {
        add_straights(ways, top, covers->weights[shown - 1], shown, to_size(faces), scratch);
        mpz_addmul(few, covers->weights[shown - 1], scratch[shown]);
        if (shown < top || shown == most)
            mpz_add(ways[min_size(shown, top)], ways[min_size(shown, top)], few);
        ok = dice_work_spend(work, each);
    }
    for (size_t m = top; m > 0; m--)
        mpz_sub(ways[m], ways[m], ways[m - 1]);
    mpz_clear(few);
    dice_integers_free(scratch, 2 * most + 2);
    dice_dist_free(covers);
    struct dist *result = dice_dist_of_dense(ways, top + 1, 0, 1);
    return ok ? result : replacing(result, NULL);
}
