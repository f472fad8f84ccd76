#include "eval/moment_arithmetic.h"

#include "sums/moments.h"

void dice_moments_start(struct moments *moments) {
    *moments = (struct moments){.has_end = {true, true}, .whole = true};
    dice_moments_init(&moments->raw);
    mpq_set_ui(moments->raw.of[0], 1, 1);
    mpq_inits(moments->ends[0], moments->ends[1], NULL);
}

void dice_moments_finish(struct moments *moments) {
    dice_moments_clear(&moments->raw);
    mpq_clears(moments->ends[0], moments->ends[1], NULL);
}

void dice_moments_copy(struct moments *to, const struct moments *from, unsigned order) {
    for (unsigned k = 0; k <= order; k++)
        mpq_set(to->raw.of[k], from->raw.of[k]);
    for (int end = 0; end < 2; end++) {
        mpq_set(to->ends[end], from->ends[end]);
        to->has_end[end] = from->has_end[end];
    }
    to->whole = from->whole;
}

double dice_moments_bytes(const struct moments *moments, unsigned order) {
    return (order * fraction_bits(moments->raw.of[order]) + fraction_bits(moments->ends[0]) +
            fraction_bits(moments->ends[1])) /
           8;
}

void dice_moments_of_number(struct moments *moments, const mpq_t number, unsigned order) {
    mpq_set_ui(moments->raw.of[0], 1, 1);
    for (unsigned k = 1; k <= order; k++)
        mpq_mul(moments->raw.of[k], moments->raw.of[k - 1], number);
    for (int end = 0; end < 2; end++) {
        mpq_set(moments->ends[end], number);
        moments->has_end[end] = true;
    }
    moments->whole = is_whole(number);
}

/* A product is monotone in each factor, so its ends are at the corners. */
static void multiply_ends(struct moments *a, const struct moments *b) {
    if (!a->has_end[0] || !a->has_end[1] || !b->has_end[0] || !b->has_end[1]) {
        a->has_end[0] = is_nonnegative(a) && is_nonnegative(b);
        a->has_end[1] = false;
        mpq_mul(a->ends[0], a->ends[0], b->ends[0]);
        return;
    }
    mpq_t corners[4];
    for (int i = 0; i < 4; i++) {
        mpq_init(corners[i]);
        mpq_mul(corners[i], a->ends[i % 2], b->ends[i / 2]);
    }
    for (int i = 0; i < 4; i++) {
        if (i == 0 || mpq_cmp(corners[i], a->ends[0]) < 0)
            mpq_set(a->ends[0], corners[i]);
        if (i == 0 || mpq_cmp(corners[i], a->ends[1]) > 0)
            mpq_set(a->ends[1], corners[i]);
        mpq_clear(corners[i]);
    }
}

static void negate(struct moments *moments) {
    dice_moments_negate(&moments->raw);
    mpq_swap(moments->ends[0], moments->ends[1]);
    mpq_neg(moments->ends[0], moments->ends[0]);
    mpq_neg(moments->ends[1], moments->ends[1]);
    const bool has_least = moments->has_end[0];
    moments->has_end[0] = moments->has_end[1];
    moments->has_end[1] = has_least;
}

void dice_moments_combine(struct moments *moments, enum operation op, struct moments *other,
                          unsigned order) {
    moments->whole &= other->whole;
    if (op == OP_MULTIPLY) {
        for (unsigned k = 0; k <= order; k++)
            mpq_mul(moments->raw.of[k], moments->raw.of[k], other->raw.of[k]);
        multiply_ends(moments, other);
        return;
    }
    if (op == OP_SUBTRACT)
        negate(other);
    dice_moments_add(&moments->raw, &other->raw, order);
    for (int end = 0; end < 2; end++) {
        mpq_add(moments->ends[end], moments->ends[end], other->ends[end]);
        moments->has_end[end] &= other->has_end[end];
    }
}

void dice_moments_of_copies(struct moments *die, const struct moments *count, unsigned order) {
    struct raw_moments one = die->raw;
    dice_moments_init(&die->raw);
    dice_moments_repeat(&die->raw, &count->raw, &one, order);
    dice_moments_clear(&one);
    multiply_ends(die, count);
}

void dice_moments_start_mixture(struct moments *mixture, unsigned order) {
    for (unsigned k = 0; k <= order; k++)
        mpq_set_ui(mixture->raw.of[k], 0, 1);
    mixture->whole = mixture->has_end[0] = mixture->has_end[1] = true;
}

void dice_moments_mix(struct moments *mixture, const struct moments *branch, const mpz_t weight,
                      unsigned order) {
    if (mpq_sgn(branch->raw.of[0]) == 0)
        return;
    for (int end = 0; end < 2; end++) {
        const int side = mpq_cmp(branch->ends[end], mixture->ends[end]);
        if (mpq_sgn(mixture->raw.of[0]) == 0 || (end ? side > 0 : side < 0))
            mpq_set(mixture->ends[end], branch->ends[end]);
        mixture->has_end[end] &= branch->has_end[end];
    }
    mixture->whole &= branch->whole;
    mpq_t factor;
    mpq_init(factor);
    mpq_set_z(factor, weight);
    for (unsigned k = 0; k <= order; k++)
        dice_add_product(mixture->raw.of[k], factor, branch->raw.of[k], 1);
    mpq_clear(factor);
}

void dice_moments_weigh(struct moments *moments, const mpq_t factor, unsigned order) {
    for (unsigned k = 0; k <= order; k++)
        mpq_mul(moments->raw.of[k], moments->raw.of[k], factor);
}

void dice_moments_finish_mixture(struct moments *mixture, const struct pmf *weights,
                                 unsigned order) {
    if (weights->dist->length == 0)
        return;
    mpq_t share;
    mpq_init(share);
    mpq_set_z(share, weights->dist->total);
    mpq_inv(share, share);
    if (weights->kept)
        mpq_mul(share, share, weights->kept);
    dice_moments_weigh(mixture, share, order);
    mpq_clear(share);
}

bool dice_pay_for_moments(const struct moments *moments, unsigned order,
                          struct evaluator *evaluator) {
    mpq_srcptr largest = moments->raw.of[order];
    const double bits = fraction_bits(largest);
    const double seconds = is_whole(largest) ? pass_seconds(bits) : gcd_seconds(bits);
    return dice_step(evaluator, order * (MOMENT_SECONDS + seconds));
}

/* ---- The moments of tables. ---- */

static enum attempt moments_of_boxes(struct moments *moments, const struct pmf *pmf, unsigned order,
                                     struct evaluator *evaluator) {
    if (!dice_pmf_is_numeric(pmf, evaluator))
        return ATTEMPT_UNSUITED;
    struct moments outcome;
    dice_moments_start(&outcome);
    dice_moments_start_mixture(moments, order);
    bool ok = true;
    for (size_t row = 0; ok && row < pmf->dist->length; row++) {
        dice_get_number(outcome.ends[0], &evaluator->store, dice_pmf_value(pmf, row, evaluator));
        dice_moments_of_number(&outcome, outcome.ends[0], order);
        dice_moments_mix(moments, &outcome, pmf->dist->weights[row], order);
        ok = dice_pay_for_moments(moments, order, evaluator);
    }
    dice_moments_finish_mixture(moments, pmf, order);
    dice_moments_finish(&outcome);
    return done_if(ok);
}

static enum attempt moments_of_integers(struct moments *moments, const struct pmf *pmf,
                                        unsigned order, struct evaluator *evaluator) {
    const struct cost cost = dice_dist_moment_cost(pmf->dist, order);
    if (!dice_work_charge(&evaluator->work, cost.seconds, cost.memory))
        return ATTEMPT_FAILED;
    dice_moments_of_dist(&moments->raw, order, pmf->dist);
    if (pmf->kept)
        dice_moments_weigh(moments, pmf->kept, order);
    set_whole(moments->ends[0], dist_min(pmf->dist));
    set_whole(moments->ends[1], dist_max(pmf->dist));
    moments->whole = moments->has_end[0] = moments->has_end[1] = true;
    return ATTEMPT_DONE;
}

enum attempt dice_moments_of_pmf(struct moments *moments, struct pmf *pmf, unsigned order,
                                 struct evaluator *evaluator) {
    if (!pmf)
        return ATTEMPT_FAILED;
    const enum attempt result = (pmf->boxed || pmf->dist->length == 0
                                     ? moments_of_boxes
                                     : moments_of_integers)(moments, pmf, order, evaluator);
    dice_pmf_release(pmf, evaluator);
    return result;
}
