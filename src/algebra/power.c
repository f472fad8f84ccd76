/* Sums of many copies of one die: a fixed number, a random number, or until it stops exploding. */
#include "algebra/sum.h"

/* False if the sum of `count` copies can leave 64 bits. */
static bool least_sum(int64_t *low, const struct dist *die, uint64_t count) {
    int64_t high = 0;
    return !__builtin_mul_overflow(dist_min(die), count, low) &&
           !__builtin_mul_overflow(dist_max(die), count, &high);
}

/* J. C. P. Miller's recurrence for c = p^n: k p[0] c[k] = sum of ((n + 1) j - k) p[j] c[k - j]. */
static struct dist *power_by_recurrence(const struct dist *die, uint64_t count, int64_t low,
                                        uint64_t stride, struct cost cost, struct work *work) {
    if (!dice_work_afford(work, cost.seconds, cost.memory))
        return NULL;
    const size_t rows = (size_t)(dist_slot(die, die->length - 1, stride) * count) + 1;
    size_t *slots = dice_alloc(die->length, sizeof *slots);
    for (size_t i = 0; i < die->length; i++)
        slots[i] = (size_t)dist_slot(die, i, stride);
    mpz_t *c = dice_integers_new(rows);
    mpz_t factor, sum;
    mpz_inits(factor, sum, NULL);
    mpz_pow_ui(c[0], die->weights[0], (unsigned long)count);
    bool ok = true;
    for (size_t k = 1; ok && k < rows; k++) {
        mpz_set_ui(sum, 0);
        for (size_t i = 1; i < die->length && slots[i] <= k; i++) {
            mpz_mul_si(factor, die->weights[i], (long)((count + 1) * slots[i]) - (long)k);
            mpz_addmul(sum, factor, c[k - slots[i]]);
        }
        mpz_mul_ui(factor, die->weights[0], (unsigned long)k);
        mpz_divexact(c[k], sum, factor);
        ok = dice_work_spend(work, cost.seconds / (double)rows);
    }
    mpz_clears(factor, sum, NULL);
    dice_free(slots);
    struct dist *result = dice_dist_of_dense(c, rows, low, stride);
    return ok ? result : replacing(result, NULL);
}

static struct dist *power_by_squaring(const struct dist *die, uint64_t count, struct work *work) {
    if (count == 1)
        return dice_dist_copy(die);
    struct dist *sum = power_by_squaring(die, count / 2, work);
    if (sum)
        sum = replacing(sum, dice_dist_add(sum, sum, work));
    if (sum && count % 2 == 1)
        sum = replacing(sum, dice_dist_add(sum, die, work));
    return sum;
}

static bool is_fair(const struct dist *die) {
    return dist_width(die, 1) == (double)die->length &&
           mpz_cmp_d(die->total, (double)die->length) == 0;
}

struct dist *dice_dist_power(const struct dist *die, uint64_t count, struct work *work) {
    int64_t low = 0;
    if (!least_sum(&low, die, count))
        return dice_work_overflow(work);
    if (count == 0)
        return dice_dist_point(0);
    const double n = (double)count;
    const double faces = (double)die->length;
    const double bits = n * dist_bits(die);
    const double fewest_rows = n * (faces - 1) + 1;
    if (!dice_work_afford(work, table_seconds(fewest_rows, bits) + dice_number_cost(bits).seconds,
                          table_bytes(fewest_rows, bits) + dice_number_cost(bits).memory))
        return NULL;
    if (count == 1 || die->length == 1)
        return power_by_squaring(die, count, work);
    if (is_fair(die)) {
        struct dice_group group = {count, die->length};
        const dice_roll roll = {
            .min = low, .max = offset_by(low, count * (die->length - 1)), .fair = {&group, 1}};
        return dice_dist_of_fair(&roll, work);
    }

    const uint64_t stride = dice_dist_stride(die);
    const double width = dist_width(die, stride);
    const double rows = n * (width - 1) + 1;
    if (width > 64 * faces && (rows > multisets(faces, n) || width > faces * n * n))
        return power_by_squaring(die, count, work); /* the sum stays sparse */
    const double each = addmul_seconds(bits, dist_bits(die) + log2(rows)) + 1e-8;
    const struct cost recurrence = {rows * (faces + 2) * each + table_seconds(rows, bits),
                                    table_bytes(rows, bits), 0};
    const struct cost last_square = dice_packed_cost(rows, bits);
    const bool squares =
        last_square.seconds < recurrence.seconds && dice_within_limits(last_square, work->context);
    if (!squares && 2 * rows < (double)LONG_MAX)
        return power_by_recurrence(die, count, low, stride, recurrence, work);
    return dice_work_afford(work, last_square.seconds, last_square.memory)
               ? power_by_squaring(die, count, work)
               : NULL;
}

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
struct dist *dice_dist_repeat(const struct dist *die, const struct dist *count, struct work *work) {
    const uint64_t most = (uint64_t)dist_max(count);
    int64_t low = 0;
    if (!least_sum(&low, die, most))
        return dice_work_overflow(work);
    if (count->length == 1 && mpz_cmp_ui(count->total, 1) == 0)
        return dice_dist_power(die, most, work);
    const double steps = (double)count->length;
    if (!afford_series(steps, fmax(steps, (double)most * (double)(die->length - 1)),
                       (double)most * dist_bits(die), work))
        return NULL;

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
    if (sum && count->length > 1 && mpz_cmp_ui(die->total, 1) > 0) {
        work->uneven = true;
        dice_dist_reduce(sum);
    }
    return sum;
}

struct dist *dice_dist_explode(const struct dist *again, const struct dist *last, uint64_t depth,
                               struct work *work) {
    if (again->length == 0)
        return dice_dist_copy(last);
    if (last->length == 0)
        return depth < UINT64_MAX ? dice_dist_power(again, depth + 1, work)
                                  : dice_work_overflow(work);
    mpz_t scale, total;
    mpz_init_set_ui(scale, 1);
    mpz_init(total);
    mpz_add(total, again->total, last->total);
    const double steps = (double)depth;
    const bool grows = dist_min(again) != 0 || dist_max(again) != 0;
    struct dist *sum = NULL;
    if (afford_series(steps, grows ? steps * (double)again->length : 1, steps * bits_of(total),
                      work))
        sum = merged(dice_dist_copy(again), last, scale);
    for (uint64_t i = 0; sum && i < depth; i++) {
        mpz_mul(scale, scale, total);
        sum = replacing(sum, dice_dist_add(sum, again, work));
        if (sum)
            sum = merged(sum, last, scale);
    }
    mpz_clears(scale, total, NULL);
    if (sum && depth > 0) {
        work->uneven = true;
        dice_dist_reduce(sum);
    }
    return sum;
}
