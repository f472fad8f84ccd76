/* Sums of a varying number of dice: as many as another roll says, or until one stops exploding. */
#include "distribution/polynomial.h"
#include "distribution/sum.h"

/* Adds factor * `extra` to the weights of `dist`, which it takes over. */
static struct dist *merged(struct dist *dist, const struct dist *extra, const mpz_t factor) {
    struct dist *result = dice_dist_new(dist->length + extra->length);
    for (size_t i = 0, j = 0; i < dist->length || j < extra->length; result->length++) {
        const bool own =
            j == extra->length || (i < dist->length && dist->outcomes[i] <= extra->outcomes[j]);
        const int64_t outcome = own ? dist->outcomes[i] : extra->outcomes[j];
        mpz_ptr weight = result->weights[result->length];
        result->outcomes[result->length] = outcome;
        mpz_init(weight);
        if (own)
            mpz_swap(weight, dist->weights[i++]);
        if (j < extra->length && extra->outcomes[j] == outcome)
            mpz_addmul(weight, extra->weights[j++], factor);
    }
    mpz_set(result->total, dist->total);
    mpz_addmul(result->total, extra->total, factor);
    return replacing(dist, result);
}

/* Refuses at once a series of `steps` sums that grows to at least this size. */
static bool afford_series(double steps, double rows, double bits, struct work *work) {
    return dice_work_afford(work, steps * table_seconds(rows / 2, 3 * bits),
                            2 * table_bytes(rows, bits));
}

/* Horner's rule, from the greatest count down. */
static struct dist *repeat_by_sums(const struct dist *die, const struct dist *count,
                                   struct work *work) {
    struct dist *zero = dice_dist_point(0);
    struct dist *sum = dice_dist_new(0);
    mpz_t scale, weight;
    mpz_init_set_ui(scale, 1);
    mpz_init(weight);
    for (size_t i = count->length; sum && i-- > 0;) {
        mpz_mul(weight, scale, count->weights[i]);
        sum = merged(sum, zero, weight);
        const uint64_t gap = distance(i > 0 ? count->outcomes[i - 1] : 0, count->outcomes[i]);
        struct dist *step = dice_dist_power(die, gap, work);
        if (step)
            mpz_mul(scale, scale, step->total);
        sum = replacing(sum, step ? dice_dist_add(sum, step, work) : NULL);
        dice_dist_free(step);
    }
    mpz_clears(scale, weight, NULL);
    dice_dist_free(zero);
    return sum;
}

/* How Horner's rule runs in two dense vectors. */
struct horner_plan {
    struct number_system arithmetic;
    uint64_t stride;
    double rows;
    struct cost cost;
};

/* With one count all sums lie at multiples of the gaps from the least. Otherwise they lie at
 * multiples of the faces, and the vectors reach to 0. */
static struct horner_plan plan_horner(const struct dist *die, const struct dist *count,
                                      int64_t ceiling, const struct work *work) {
    const double fewest = (double)dist_min(count);
    const double most = (double)dist_max(count);
    const uint64_t gaps = dice_dist_stride(die);
    struct horner_plan plan = {
        dice_arithmetic_for(most * dist_bits(die) + dist_bits(count), dist_bits(die), work),
        .stride = max_u64(1, count->length == 1 ? gaps : gcd_u64(gaps, magnitude(dist_min(die))))};
    const double degree = dist_width(die, plan.stride) - 1;
    const double reach =
        (fmax((double)dist_max(die), 0) - fmin((double)dist_min(die), 0)) / (double)plan.stride;
    const double mixed = (most - fewest) * reach + 1;
    const double all = mixed + fewest * degree;
    plan.rows = fmin(all, ceil((double)ceiling / (double)plan.stride) + reach + 1);
    const double products =
        fmin((most - fewest) * mixed / 2 + fewest * (mixed + all) / 2, most * plan.rows);
    const struct cost table = dice_vector_cost(plan.arithmetic, plan.rows);
    plan.cost =
        (struct cost){VECTOR_SECONDS + table.seconds + most * 10 * CALL_SECONDS +
                          products * dice_polynomial_seconds(die, plan.stride, plan.arithmetic),
                      table.memory + 2 * plan.rows * dice_number_bytes(plan.arithmetic), 0};
    return plan;
}

double dice_horner_seconds(const struct dist *die, const struct dist *count,
                           const struct work *work) {
    return plan_horner(die, count, NO_CEILING, work).cost.seconds;
}

/* The sums of the counts still to come, less the least count's dice, end at 0. So each product is
 * placed to keep 0 within the vector. */
struct dist *dice_dist_horner(const struct dist *die, const struct dist *count, int64_t ceiling,
                              struct work *work) {
    const struct horner_plan plan = plan_horner(die, count, ceiling, work);
    if (!dice_work_afford(work, plan.cost.seconds, plan.cost.memory))
        return NULL;
    struct polynomial polynomial;
    dice_polynomial_init(&polynomial, die, plan.stride, plan.arithmetic);
    struct vector sum = dice_vector_new(plan.arithmetic, to_size(plan.rows));
    struct vector next = dice_vector_new(plan.arithmetic, sum.length);
    struct vector factors =
        dice_vector_of_dist(with_bits(plan.arithmetic, dist_bits(count)), count, 0);
    struct vector scale = dice_vector_new(plan.arithmetic, 1);
    mpz_t throws;
    mpz_init_set_ui(throws, 1);
    int64_t low = 0; /* the sum at place 0 */
    size_t length = 1;
    bool ok = true;
    for (size_t row = count->length, dice = to_size(dist_max(count)); ok; dice--) {
        if (row > 0 && (uint64_t)count->outcomes[row - 1] == dice) {
            dice_slice_set(slice_at(&scale, 0), throws);
            slice_add_multiple(slice_at(&sum, to_size(magnitude(low) / plan.stride)),
                               slice_at(&scale, 0), 1, slice_at(&factors, --row));
        }
        if (dice == 0)
            break;
        const int64_t least = low + dist_min(die);
        low = row > 0 ? min_i64(least, 0) : least;
        const size_t before = to_size(distance(low, least) / plan.stride);
        dice_slice_clear(slice_at(&next, 0), before);
        ok = dice_polynomial_multiply(slice_at(&next, before), slice_at(&sum, 0), length,
                                      &polynomial, work);
        length += before + polynomial.degree;
        if (row > 0) {
            length = max_size(length, to_size(magnitude(low) / plan.stride) + 1);
            mpz_mul(throws, throws, die->total);
        }
        const uint64_t below = low < ceiling ? (distance(low, ceiling) - 1) / plan.stride + 1 : 0;
        if (ceiling != NO_CEILING && below + 1 < length) {
            dice_slice_gather(slice_at(&next, to_size(below)), length - to_size(below));
            length = to_size(below) + 1;
        }
        const struct vector spare = sum;
        sum = next;
        next = spare;
    }
    mpz_clear(throws);
    dice_vector_free(&scale);
    dice_vector_free(&factors);
    dice_vector_free(&next);
    dice_polynomial_free(&polynomial);
    dice_slice_clear(slice_at(&sum, length), sum.length - length);
    struct dist *result = ok ? dice_vector_finish(&sum, NULL, low, plan.stride, work) : NULL;
    dice_vector_free(&sum);
    return result;
}

/* Horner's rule on dists is slower by the row, but skips the gaps among the faces, and takes those
 * among the counts as powers. */
static bool suits_vectors(const struct dist *die, const struct dist *count,
                          const struct work *work) {
    const struct horner_plan plan = plan_horner(die, count, NO_CEILING, work);
    const double most = (double)dist_max(count);
    const double rows = fmin(plan.rows, multisets((double)die->length + 1, most));
    const double bits = plan.arithmetic.bits;
    const double packed = dice_packed_cost(rows, bits).seconds;
    const double each = most > 2 * (double)count->length
                            ? packed
                            : fmin(packed, (double)die->length * table_seconds(rows, 3 * bits));
    return plan.cost.seconds < (double)count->length * each / 2;
}

static struct dist *multiples(const struct dist *count, int64_t face, struct work *work) {
    struct dist *point = dice_dist_point(face);
    return replacing(point, dice_dist_combine(count, OP_MULTIPLY, point, work));
}

struct dist *dice_dist_repeat(const struct dist *die, const struct dist *count, struct work *work) {
    const uint64_t most = (uint64_t)dist_max(count);
    int64_t low = 0;
    if (!least_sum(&low, die, most))
        return dice_work_overflow(work);
    if (dist_is_fixed(count))
        return dice_dist_power(die, most, work);
    const double steps = (double)count->length;
    struct dist *sum = NULL;
    if (die->length == 1)
        sum = multiples(count, dist_min(die), work);
    else if (suits_vectors(die, count, work))
        sum = dice_dist_horner(die, count, NO_CEILING, work);
    else if (afford_series(steps, fmax(steps, (double)most * (double)(die->length - 1)),
                           (double)most * dist_bits(die), work))
        sum = repeat_by_sums(die, count, work);
    if (sum && count->length > 1 && !dist_is_fixed(die)) {
        work->uneven = true;
        dice_dist_reduce(sum);
    }
    return sum;
}

/* How many rolls in a row explode, up to `most`. */
static struct dist *explosions(const struct dist *again, const struct dist *last, uint64_t most,
                               struct work *work) {
    mpz_t all, weight;
    mpz_inits(all, weight, NULL);
    mpz_add(all, again->total, last->total);
    const double rows = (double)most + 1;
    const double bits = rows * bits_of(all);
    struct dist *count = NULL;
    if (dice_work_charge(work, 3 * table_seconds(rows, bits), table_bytes(rows, bits))) {
        count = dice_dist_new(to_size(most + 1));
        mpz_t going;
        mpz_init(going);
        dice_power(going, all, most);
        for (uint64_t rolls = 0; rolls < most; rolls++) {
            mpz_divexact(going, going, all);
            mpz_mul(weight, going, last->total);
            mpz_mul(going, going, again->total);
            dice_dist_push(count, (int64_t)rolls, weight);
        }
        dice_dist_push(count, (int64_t)most, going);
        mpz_clear(going);
    }
    mpz_clears(all, weight, NULL);
    return count;
}

/* Takes over `count`, which may be NULL: so many rolls that explode, and then one that stops. */
static struct dist *ending_with(const struct dist *last, const struct dist *again,
                                struct dist *count, struct work *work) {
    struct dist *sum = replacing(count, count ? dice_dist_repeat(again, count, work) : NULL);
    sum = replacing(sum, sum ? dice_dist_add(sum, last, work) : NULL);
    if (sum)
        dice_dist_reduce(sum);
    return sum;
}

/* Adds to the runs in which every roll explodes, which it takes over, those that stop. */
static struct dist *with_stopped_runs(struct dist *capped, const struct dist *again,
                                      const struct dist *last, uint64_t rolls, struct work *work) {
    struct dist *count = explosions(again, last, rolls, work);
    if (!count)
        return replacing(capped, NULL);
    mpz_sub(count->total, count->total, count->weights[--count->length]);
    mpz_clear(count->weights[count->length]);
    mpz_t scale;
    mpz_init_set(scale, count->total);
    struct dist *stopped = ending_with(last, again, count, work);
    if (stopped)
        mpz_divexact(scale, scale, stopped->total);
    struct dist *sum = stopped ? merged(capped, stopped, scale) : replacing(capped, NULL);
    mpz_clear(scale);
    if (sum && rolls > 1) {
        work->uneven = true;
        dice_dist_reduce(sum);
    }
    return replacing(stopped, sum);
}

/* A die is rolled many times, so neither of these is ever rounded. */
struct dist *dice_dist_explode(const struct dist *again, const struct dist *last, uint64_t depth,
                               struct work *work) {
    if (again->length == 0)
        return dice_dist_copy(last);
    const uint64_t bits = dice_work_exactly(work);
    struct dist *sum =
        depth < UINT64_MAX ? dice_dist_power(again, depth + 1, work) : dice_work_overflow(work);
    if (sum && last->length > 0)
        sum = with_stopped_runs(sum, again, last, depth + 1, work);
    work->bits = bits;
    return sum;
}

struct dist *dice_dist_explode_and_stop(const struct dist *again, const struct dist *last,
                                        uint64_t depth, struct work *work) {
    if (again->length == 0 || depth == 0)
        return dice_dist_copy(last);
    const uint64_t bits = dice_work_exactly(work);
    struct dist *sum = ending_with(last, again, explosions(again, last, depth, work), work);
    work->bits = bits;
    work->uneven = true;
    return sum;
}
