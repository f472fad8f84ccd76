/* The sum of a fixed number of copies of one die. */
#include "distribution/sum.h"

/* The rows of the sum, if it has no gaps but those of the die's stride. */
static double dense_rows(const struct dist *die, uint64_t count) {
    return (double)count * (dist_width(die, dice_dist_stride(die)) - 1) + 1;
}

static struct cost recurrence_cost(const struct dist *die, uint64_t count) {
    const double rows = dense_rows(die, count);
    const double bits = (double)count * dist_bits(die);
    const double each = addmul_seconds(bits, dist_bits(die) + log2(rows)) + CALL_SECONDS;
    return (struct cost){rows * ((double)die->length + 2) * each + table_seconds(rows, bits),
                         table_bytes(rows, bits), 0};
}

/* J. C. P. Miller's recurrence for c = p^n: k p[0] c[k] = sum of ((n + 1) j - k) p[j] c[k - j]. */
static struct dist *power_by_recurrence(const struct dist *die, uint64_t count, int64_t low,
                                        struct work *work) {
    const uint64_t stride = dice_dist_stride(die);
    const struct cost cost = recurrence_cost(die, count);
    if (!dice_work_afford(work, cost.seconds, cost.memory))
        return NULL;
    const size_t rows = to_size(dist_slot(die, die->length - 1, stride) * count) + 1;
    size_t *slots = dice_alloc(die->length, sizeof *slots);
    for (size_t i = 0; i < die->length; i++)
        slots[i] = to_size(dist_slot(die, i, stride));
    mpz_t *c = dice_integers_new(rows);
    mpz_t factor, sum;
    mpz_inits(factor, sum, NULL);
    dice_power(c[0], die->weights[0], count);
    bool ok = true;
    for (size_t k = 1; ok && k < rows; k++) {
        mpz_set_ui(sum, 0);
        for (size_t i = 1; i < die->length && slots[i] <= k; i++) {
            mpz_mul_si(factor, die->weights[i], to_long((count + 1) * slots[i]) - (long)k);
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
    const double earlier = dice_start_repeated(work);
    struct dist *sum = power_by_squaring(die, count / 2, work);
    dice_end_repeated(work, earlier, 2);
    if (sum)
        sum = replacing(sum, dice_dist_add(sum, sum, work));
    if (sum && count % 2 == 1)
        sum = replacing(sum, dice_dist_add(sum, die, work));
    return sum;
}

/* The last square is most of the work. It is a product of integers, or of polynomials if that
 * may round and is quicker. */
static struct cost squaring_cost(const struct dist *die, uint64_t count, const struct work *work) {
    const double rows = dense_rows(die, count);
    const double bits = (double)count * dist_bits(die);
    const struct number_system arithmetic = dice_arithmetic_for(bits, bits / 2, work);
    const struct cost packed = dice_packed_cost(rows, bits);
    struct cost rounded = dice_vector_cost(arithmetic, 1.5 * rows);
    rounded.seconds += rows * rows / 3 * dice_multiply_seconds(arithmetic, bits / 2);
    return is_rounded(arithmetic) && rounded.seconds < packed.seconds ? rounded : packed;
}

static struct dist *power_by_dense_squaring(const struct dist *die, uint64_t count,
                                            struct work *work) {
    const struct cost cost = squaring_cost(die, count, work);
    return dice_work_afford(work, cost.seconds, cost.memory) ? power_by_squaring(die, count, work)
                                                             : NULL;
}

/* Offsets from the least face, written q * gap + r with every r in least..most. */
struct clusters {
    uint64_t gap;
    int64_t least, most;
};

static int64_t residue(uint64_t offset, uint64_t gap) {
    const uint64_t rest = offset % gap;
    return rest <= gap / 2 ? (int64_t)rest : -(int64_t)(gap - rest);
}

/* Looks for clusters so far apart that they stay apart in a sum of `count` dice. */
static bool find_clusters(struct clusters *clusters, const struct dist *die, double count) {
    for (size_t first = 2; first < die->length; first++) {
        *clusters = (struct clusters){.gap = dist_slot(die, first, 1)};
        if ((double)clusters->gap < 2 * count * (double)dist_slot(die, first - 1, 1))
            continue;
        for (size_t i = 0; i < die->length; i++) {
            const int64_t r = residue(dist_slot(die, i, 1), clusters->gap);
            clusters->least = min_i64(clusters->least, r);
            clusters->most = max_i64(clusters->most, r);
        }
        const double spread = count * (double)distance(clusters->least, clusters->most) + 1;
        if (2 * spread < (double)clusters->gap)
            return true;
    }
    return false;
}

/* Closes the gaps, which changes no weight, and opens them again in the sum. */
static struct dist *power_of_clusters(const struct dist *die, uint64_t count, int64_t low,
                                      struct clusters clusters, struct work *work) {
    const uint64_t spread = count * distance(clusters.least, clusters.most) + 1;
    struct dist *close = dice_dist_copy(die);
    for (size_t i = 0; i < die->length; i++) {
        const uint64_t offset = dist_slot(die, i, 1) + magnitude(clusters.least);
        close->outcomes[i] = (int64_t)(offset / clusters.gap * spread + offset % clusters.gap);
    }
    struct dist *sum = replacing(close, dice_dist_power(close, count, work));
    for (size_t i = 0; sum && i < sum->length; i++) {
        const uint64_t at = (uint64_t)sum->outcomes[i];
        sum->outcomes[i] = offset_by(low, at / spread * clusters.gap + at % spread -
                                              count * magnitude(clusters.least));
    }
    return sum;
}

static bool is_fair(const struct dist *die) {
    return dist_width(die, 1) == (double)die->length &&
           mpz_cmp_d(die->total, (double)die->length) == 0;
}

static struct dist *power_of_fair(const struct dist *die, uint64_t count, int64_t low,
                                  struct work *work) {
    struct dice_group group = {count, die->length};
    return dice_dist_of_fair(&(struct fair_sum){&group, 1}, low, work);
}

static bool stays_sparse(const struct dist *die, uint64_t count) {
    const double n = (double)count;
    const double faces = (double)die->length;
    const double width = dist_width(die, dice_dist_stride(die));
    return width > SPARSE_GAP * faces &&
           (dense_rows(die, count) > multisets(faces, n) || width > faces * n * n);
}

/* The recurrence needs less memory, and counts its rows in a long. */
static bool suits_recurrence(const struct dist *die, uint64_t count, const struct work *work) {
    const struct cost squaring = squaring_cost(die, count, work);
    return 2 * dense_rows(die, count) < (double)LONG_MAX &&
           (recurrence_cost(die, count).seconds <= squaring.seconds ||
            !dice_within_limits(squaring, work->context));
}

bool dice_afford_copies(const struct dist *die, double count, struct work *work) {
    const double bits = count * dist_bits(die);
    const double rows = count * ((double)die->length - 1) + 1;
    const struct cost total = dice_number_cost(bits);
    return dice_work_afford(work, table_seconds(rows, bits) + total.seconds,
                            table_bytes(rows, bits) + total.memory);
}

struct dist *dice_dist_power(const struct dist *die, uint64_t count, struct work *work) {
    int64_t low = 0;
    struct clusters clusters;
    if (!least_sum(&low, die, count))
        return dice_work_overflow(work);
    if (count == 0)
        return dice_dist_point(0);
    if (!dice_afford_copies(die, (double)count, work))
        return NULL;
    if (count == 1 || die->length == 1)
        return power_by_squaring(die, count, work);
    if (is_fair(die))
        return power_of_fair(die, count, low, work);
    if (find_clusters(&clusters, die, (double)count))
        return power_of_clusters(die, count, low, clusters, work);
    if (stays_sparse(die, count))
        return power_by_squaring(die, count, work);
    const bool recurs = suits_recurrence(die, count, work);
    const struct cost cost = recurs ? recurrence_cost(die, count) : squaring_cost(die, count, work);
    struct dist *counts = dice_dist_point((int64_t)count);
    return replacing(counts, dice_horner_seconds(die, counts, work) < cost.seconds
                                 ? dice_dist_horner(die, counts, NO_CEILING, work)
                             : recurs ? power_by_recurrence(die, count, low, work)
                                      : power_by_dense_squaring(die, count, work));
}
