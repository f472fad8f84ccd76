#include "sums/enclose.h"

#include "distribution/limbs.h"
#include "sums/saddle.h"
#include "sums/spectrum.h"
#include "sums/tilt.h"
#include "sums/tuning.h"

enum { ROW_GUARD_BITS = 16 };

static double length_of(struct window sums) {
    return (double)(sums.last - sums.first) + 1;
}

/* The side of the sum on which `k` is not above the mean. */
static const struct copies *orient(struct enclosure *plan, const struct copies *sum,
                                   struct window sums, uint64_t k) {
    plan->mirrored = dice_tilted(sum, 0, k).excess < 0;
    plan->sums = plan->mirrored ? mirror_image(sum, sums) : sums;
    return plan->mirrored ? sum->mirror : sum;
}

void dice_enclosure_of_range(struct enclosure *plan, const struct copies *sum, struct window range,
                             mpfr_prec_t bits, double patience) {
    sum = orient(plan, sum, range, range.first);
    struct window *sums = &plan->sums;
    const double tilt = dice_saddle(sum, sums->last);
    uint64_t centre = tilt > 0 ? sums->last : min_u64(dice_centre(sum), sums->last);
    centre = max_u64(centre, sums->first);
    dice_contour_init(&plan->contour, sum, tilt, centre, bits);
    /* What is cut lies outside the window. With a tilt, the last sum is the centre and stays. */
    const struct window window = plan->contour.window;
    *sums = (struct window){max_u64(sums->first, window.first), min_u64(sums->last, window.last)};
    dice_contour_choose(&plan->contour, *sums, patience);
    const double length = length_of(*sums);
    plan->cost = dice_spectrum_cost(&plan->contour, length * length, 2 + 2.5 * log2(length));
}

/* Multiplies a tilted chance of k by its scale. */
static void untilt(struct interval *chance, const struct contour *contour, uint64_t k) {
    const mpfr_prec_t bits = mpfr_get_prec(chance->low);
    struct logarithm logarithm;
    struct interval scale;
    dice_tilt_scale(&logarithm, contour->sum, contour->tilt, k, bits);
    dice_interval_init(&scale, bits);
    dice_logarithm_value(&scale, &logarithm);
    dice_interval_multiply(chance, chance, &scale);
    dice_interval_clear(&scale);
    dice_logarithm_clear(&logarithm);
}

/* The sum i below the last is r^i times as likely as its tilted chance says, with r = exp(-tilt),
 * so the range weights each point by a geometric series in r w^j. */
bool dice_enclose_range(struct interval *chance, const struct enclosure *plan,
                        dice_context *context) {
    const struct contour *contour = &plan->contour;
    const uint64_t length = plan->sums.last - plan->sums.first + 1;
    struct spectrum spectrum;
    dice_spectrum_init(&spectrum, contour, plan->sums.last,
                       dice_spectrum_bits(contour, (double)length * (double)length));
    struct interval bounds, weight;
    dice_interval_init(&bounds, (mpfr_prec_t)spectrum.units.bits);
    dice_interval_init(&weight, 128);
    dice_tilt_ratio(&bounds, contour->tilt, 1);
    dice_interval_geometric(&weight, &bounds, length);
    const double most_weight = mpfr_get_d(weight.high, MPFR_RNDU);
    struct ball ratio, term, total;
    dice_ball_init(&ratio);
    dice_ball_init(&term);
    dice_ball_init(&total);
    dice_ball_set_real(&ratio, &bounds, &spectrum.units);
    bool ok = true;
    while (ok && dice_spectrum_next(&spectrum)) {
        dice_ball_multiply(&term, &spectrum.turn, &ratio, &spectrum.units);
        dice_ball_geometric(&term, &term, length, &spectrum.units);
        term.size = most_weight;
        dice_ball_multiply(&term, &term, &spectrum.value, &spectrum.units);
        dice_ball_add(&total, &total, &term);
        ok = dice_spectrum_advance(&spectrum, context);
    }
    dice_spectrum_bounds(chance, &spectrum, total.re, total.error, most_weight);
    untilt(chance, contour, plan->sums.last);
    dice_ball_clear(&ratio);
    dice_ball_clear(&term);
    dice_ball_clear(&total);
    dice_interval_clear(&bounds);
    dice_interval_clear(&weight);
    dice_spectrum_clear(&spectrum);
    return ok;
}

static double deviation_at(const struct copies *sum, uint64_t k) {
    struct enclosure side;
    sum = orient(&side, sum, (struct window){k, k}, k);
    k = side.sums.first;
    return sqrt(dice_tilted(sum, dice_saddle(sum, k), k).variance);
}

void dice_enclosure_of_rows(struct enclosure *plan, const struct copies *sum, struct window *sums,
                            mpfr_prec_t bits, double patience) {
    /* The deviation falls towards the ends, so the far side of the rows may have the lesser. */
    for (int side = 0; side < 2; side++) {
        const uint64_t k = side == 0 ? sums->first : sums->first + (sums->last - sums->first) / 2;
        const double most = fmin(2 * ROW_DEVIATIONS * deviation_at(sum, k) + 2, 0x1p62);
        sums->last = sums->first + min_u64(sums->last - sums->first, (uint64_t)most);
    }
    sum = orient(plan, sum, *sums, sums->first + (sums->last - sums->first) / 2);
    const uint64_t centre = plan->sums.first + (plan->sums.last - plan->sums.first) / 2;
    dice_contour_init(&plan->contour, sum, dice_saddle(sum, centre), centre, bits + ROW_GUARD_BITS);
    dice_contour_choose(&plan->contour, plan->sums, patience);
    const double length = length_of(*sums);
    plan->cost = dice_spectrum_cost(&plan->contour, length * length, 0.35 * length);
    plan->cost.seconds +=
        length * (ENCLOSED_ROW_SECONDS + 8 * dice_product_seconds((double)bits, (double)bits));
    plan->cost.memory += length * integer_bytes(2 * (double)plan->contour.bits);
}

/* Signed numbers of one width, in two's complement: the signs and sizes of an mpz would cost more
 * than its arithmetic. */
struct totals {
    mp_limb_t *limbs;
    size_t count, width;
};

static void set_signed(mp_limb_t *number, size_t width, const mpz_t value, mpz_t scratch) {
    mpz_fdiv_r_2exp(scratch, value, to_ulong((uint64_t)width * GMP_NUMB_BITS));
    limbs_set(number, width, scratch);
}

static bool is_negative(const mp_limb_t *number, size_t width) {
    return number[width - 1] >> (GMP_NUMB_BITS - 1);
}

/* The value is a view of the number, which it spoils. */
static mpz_srcptr take_signed(mpz_t view, mp_limb_t *number, size_t width) {
    const bool negative = is_negative(number, width);
    if (negative)
        mpn_neg(number, number, (mp_size_t)width);
    return mpz_roinit_n(view, number, negative ? -(mp_size_t)width : (mp_size_t)width);
}

/* Adds the real parts of value turn^i to the totals, and returns a bound on the error of each.
 * Their second difference is -bend x[i], with bend = 2 - 2 cos(angle), and an error made m steps
 * ago has grown by at most m + 1. Nothing that is computed there exceeds twice the size. */
static double add_wave(struct totals *totals, struct spectrum *spectrum) {
    struct units *units = &spectrum->units;
    const struct ball *value = &spectrum->value;
    struct ball *next = &spectrum->scratch;
    dice_ball_multiply(next, value, &spectrum->turn, units);
    const double each = value->error + next->error + 4 * spectrum->turn.error * value->size + 1;
    /* The bend's point lies between two limbs, so that a product needs no shift. */
    const size_t point = (units->bits + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS;
    mpz_ptr bend = next->im;
    mpz_ui_pow_ui(bend, 2, units->bits);
    mpz_sub(bend, bend, spectrum->turn.re);
    mpz_abs(bend, bend); /* a cosine above 1 is no further from the true one when reflected */
    mpz_mul_2exp(bend, bend, point * GMP_NUMB_BITS + 1 - units->bits);
    const mp_limb_t *bend_limbs = mpz_limbs_read(bend);
    const mp_size_t bend_size = (mp_size_t)mpz_size(bend);

    const size_t width = totals->width;
    const mp_size_t size = (mp_size_t)width;
    mp_limb_t *x = dice_alloc(4 * width, sizeof *x);
    mp_limb_t *difference = x + width;
    mp_limb_t *product = difference + width;
    set_signed(x, width, value->re, units->left);
    mpz_sub(next->re, next->re, value->re);
    set_signed(difference, width, next->re, units->left);
    for (mp_limb_t *total = totals->limbs; total < totals->limbs + totals->count * width;
         total += width) {
        mpn_add_n(total, total, x, size);
        mpn_add_n(x, x, difference, size);
        if (bend_size == 0)
            continue;
        if (bend_size < (mp_size_t)point)
            mpn_zero(product + size + bend_size, (mp_size_t)point - bend_size);
        mpn_mul(product, x, size, bend_limbs, bend_size);
        if (is_negative(x, width))
            mpn_sub(product + size, product + size, size, bend_limbs, bend_size);
        mpn_sub_n(difference, difference, product + point, size);
    }
    dice_free(x);
    const double error = each * ((double)totals->count + 1) * ((double)totals->count + 1);
    return error * units->unit <= 0.5 ? error : INFINITY;
}

bool dice_enclose_rows(struct interval *chances, const struct enclosure *plan,
                       dice_context *context) {
    const struct contour *contour = &plan->contour;
    const size_t count = to_size(plan->sums.last - plan->sums.first) + 1;
    struct spectrum spectrum;
    dice_spectrum_init(&spectrum, contour, plan->sums.last,
                       dice_spectrum_bits(contour, (double)count * (double)count));
    /* From the last sum down. Each point adds less than 4, and a bend takes a limb more than a
     * unit. */
    const size_t bits = spectrum.units.bits + max_size(contour->order + 3, GMP_NUMB_BITS);
    struct totals totals = {.count = count, .width = (bits + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS};
    totals.limbs = dice_alloc(count, totals.width * sizeof *totals.limbs);
    double error = 0;
    bool ok = true;
    while (ok && dice_spectrum_next(&spectrum)) {
        error += add_wave(&totals, &spectrum);
        ok = dice_spectrum_advance(&spectrum, context);
    }
    struct interval scale, ratio;
    dice_interval_init(&scale, mpfr_get_prec(chances->low) + 32);
    dice_interval_init(&ratio, mpfr_get_prec(scale.low));
    dice_interval_set_ui(&scale, 1);
    untilt(&scale, contour, plan->sums.last);
    dice_tilt_ratio(&ratio, contour->tilt, 1);
    for (size_t i = 0; ok && i < count; i++) {
        struct interval *chance = &chances[plan->mirrored ? i : count - 1 - i];
        mpz_t view;
        dice_spectrum_bounds(chance, &spectrum,
                             take_signed(view, totals.limbs + i * totals.width, totals.width),
                             error, 1);
        dice_interval_multiply(chance, chance, &scale);
        dice_interval_multiply(&scale, &scale, &ratio);
    }
    dice_interval_clear(&scale);
    dice_interval_clear(&ratio);
    dice_free(totals.limbs);
    dice_spectrum_clear(&spectrum);
    return ok;
}
