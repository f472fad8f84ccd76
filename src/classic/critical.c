/* The value lies in a bracket, and an end moves only to a point whose side is proven by bounds on
 * the area there. Bisection and the secant merely choose the points. */
#include "classic/critical.h"

#include "base/integer.h"
#include "number/decimal.h"
#include "number/parse.h"

/* Accuracies are relative widths of the bracket, in bits. From an accuracy of b, the secant is
 * expected to be right to 2b - CURVATURE_BITS, so it beats bisection from SECANT_BITS on. The guard
 * covers the rounding of MOST_DEGREES terms. */
enum { CURVATURE_BITS = 12, SECANT_BITS = 16, GUARD_BITS = 48 };

struct root_search {
    struct curve curve;
    mpq_t area; /* P(|X| < the value) */
    struct interval bracket;
    mpfr_t miss_low, miss_high; /* roughly the area at each end, less the one sought */
    mpfr_t point, beside, miss;
    struct work work;
    bool failed; /* then no end moves any more, and each loop stops */
};

/* An area near 0 or 1 comes from a difference, which loses up to the bits of its denominator. */
static void set_accuracy(struct root_search *search, mpfr_prec_t accuracy) {
    const mpfr_prec_t bits = accuracy + GUARD_BITS + to_long(bits_of(mpq_denref(search->area)));
    mpfr_prec_round(search->bracket.low, bits, MPFR_RNDD);
    mpfr_prec_round(search->bracket.high, bits, MPFR_RNDU);
    mpfr_prec_round(search->miss_low, bits, MPFR_RNDN);
    mpfr_prec_round(search->miss_high, bits, MPFR_RNDN);
    mpfr_set_prec(search->point, bits);
    mpfr_set_prec(search->beside, bits);
    mpfr_set_prec(search->miss, bits);
}

/* Moves one end to x, if x is in the bracket and proves to be on that side of the value. */
static bool try_end(struct root_search *search, const mpfr_t x, bool high) {
    struct interval *bracket = &search->bracket;
    if (search->failed || mpfr_less_p(x, bracket->low) || mpfr_greater_p(x, bracket->high))
        return false;
    search->failed = !dice_area_bound(search->miss, search->curve, x, high ? MPFR_RNDD : MPFR_RNDU,
                                      &search->work);
    const int side = mpfr_cmp_q(search->miss, search->area);
    if (search->failed || (high ? side <= 0 : side >= 0))
        return false;
    mpfr_sub_q(high ? search->miss_high : search->miss_low, search->miss, search->area, MPFR_RNDN);
    mpfr_set(high ? bracket->high : bracket->low, x, MPFR_RNDN); /* exact */
    return true;
}

static bool try_point(struct root_search *search) {
    return try_end(search, search->point, false) || try_end(search, search->point, true);
}

/* Tries for ends at 2^-accuracy of the point on either side of it. True if both hold. */
static bool try_around(struct root_search *search, mpfr_prec_t accuracy) {
    bool both = true;
    for (int high = 0; high < 2; high++) {
        mpfr_div_2si(search->beside, search->point, accuracy, MPFR_RNDN);
        (high ? mpfr_add : mpfr_sub)(search->beside, search->point, search->beside, MPFR_RNDN);
        both = try_end(search, search->beside, high) && both;
    }
    return both;
}

/* From 0..infinity, by ever longer strides away from the curve's middle. */
static void enclose(struct root_search *search) {
    struct interval *bracket = &search->bracket;
    mpfr_set_inf(bracket->high, 1);
    mpfr_set_ui(search->point, search->curve.family == FAMILY_STUDENT ? 2 : search->curve.degrees,
                MPFR_RNDN);
    try_point(search);
    for (long stride = 1;
         !search->failed && (mpfr_zero_p(bracket->low) || mpfr_inf_p(bracket->high)); stride *= 2) {
        mpfr_mul_2si(search->point, search->point, mpfr_inf_p(bracket->high) ? stride : -stride,
                     MPFR_RNDN);
        try_point(search);
    }
}

static mpfr_prec_t accuracy_of(struct root_search *search) {
    mpfr_sub(search->beside, search->bracket.high, search->bracket.low, MPFR_RNDU);
    return mpfr_get_exp(search->bracket.low) - mpfr_get_exp(search->beside);
}

static bool try_secant(struct root_search *search, mpfr_prec_t accuracy) {
    mpfr_sub(search->point, search->miss_low, search->miss_high, MPFR_RNDN);
    mpfr_div(search->point, search->miss_low, search->point, MPFR_RNDN);
    mpfr_sub(search->beside, search->bracket.high, search->bracket.low, MPFR_RNDN);
    mpfr_fma(search->point, search->point, search->beside, search->bracket.low, MPFR_RNDN);
    return try_around(search, accuracy);
}

/* It may stop short of the goal, if the working precision proves too low. */
static void narrow(struct root_search *search, mpfr_prec_t goal) {
    set_accuracy(search, goal);
    /* The secant needs the misses at the new precision. */
    try_end(search, search->bracket.low, false);
    try_end(search, search->bracket.high, true);
    for (mpfr_prec_t accuracy = 0; !search->failed && (accuracy = accuracy_of(search)) < goal;) {
        const mpfr_prec_t expected = 2 * accuracy - CURVATURE_BITS;
        if (accuracy >= SECANT_BITS &&
            try_secant(search, expected < goal + 3 ? expected : goal + 3))
            continue;
        mpfr_mul(search->point, search->bracket.low, search->bracket.high, MPFR_RNDN);
        mpfr_sqrt(search->point, search->point, MPFR_RNDN);
        if (!try_point(search)) {
            try_around(search, goal + 3);
            return;
        }
    }
}

/* No bracket settles a value that is itself a short decimal, so the nearest one is tested. */
static bool put_if_exact(struct text *out, struct root_search *search,
                         struct decimal_writer *writer) {
    const double zeros = -(double)mpfr_get_exp(search->bracket.low) * DIGITS_PER_BIT;
    const long places = to_long(writer->precision.count) + 2 +
                        (writer->precision.scale == DICE_DIGITS ? to_long(fmax(zeros, 0)) : 0);
    mpq_t candidate;
    mpq_init(candidate);
    mpfr_get_q(candidate, search->bracket.high);
    dice_scale_by_ten(candidate, places);
    mpz_fdiv_q(mpq_numref(candidate), mpq_numref(candidate), mpq_denref(candidate));
    mpz_set_ui(mpq_denref(candidate), 1);
    dice_scale_by_ten(candidate, -places);
    bool exact = false;
    search->failed =
        mpfr_cmp_q(search->bracket.low, candidate) < 0 &&
        !dice_area_equals(&exact, search->curve, candidate, search->area, &search->work);
    if (exact)
        dice_decimal_ratio(out, writer, mpq_numref(candidate), mpq_denref(candidate), 0);
    mpq_clear(candidate);
    return exact;
}

static void put_root(struct text *out, struct root_search *search, struct decimal_writer *writer) {
    dice_interval_init(&search->bracket, MPFR_PREC_MIN);
    mpfr_inits2(MPFR_PREC_MIN, search->miss_low, search->miss_high, search->point, search->beside,
                search->miss, (mpfr_ptr)NULL);
    set_accuracy(search, SECANT_BITS);
    enclose(search);
    narrow(search, SECANT_BITS);
    const mpfr_exp_t whole_bits = search->failed ? 0 : mpfr_get_exp(search->bracket.high);
    mpfr_prec_t goal = dice_decimal_bits(writer->precision);
    if (writer->precision.scale == DICE_PLACES && whole_bits > 0)
        goal += whole_bits;
    for (bool settled = false; !settled && !search->failed; goal *= 2) {
        narrow(search, goal);
        dice_decimal_widen(writer, goal + GUARD_BITS);
        settled = !search->failed && (dice_decimal_bounded(out, writer, &search->bracket, 0) ||
                                      put_if_exact(out, search, writer));
    }
    mpfr_clears(search->miss_low, search->miss_high, search->point, search->beside, search->miss,
                (mpfr_ptr)NULL);
    dice_interval_clear(&search->bracket);
}

bool dice_critical_put(struct text *out, struct curve curve, const mpq_t left,
                       dice_context *context) {
    struct decimal_writer writer;
    dice_decimal_init(&writer, context->precision);
    struct root_search search = {.curve = curve};
    dice_work_open(&search.work, INFINITY, context);
    dice_work_expect(&search.work,
                     dice_critical_seconds(curve, bits_of(mpq_denref(left)), context->precision));
    mpq_init(search.area);
    mpq_set(search.area, left);
    if (curve.family == FAMILY_STUDENT) {
        /* It is symmetric: P(|T| < |t|) = |2 left - 1|. */
        mpq_mul_2exp(search.area, search.area, 1);
        mpz_sub(mpq_numref(search.area), mpq_numref(search.area), mpq_denref(search.area));
        text_put(out, mpq_sgn(search.area) < 0 ? "-" : "");
        mpq_abs(search.area, search.area);
    }
    if (mpq_sgn(search.area) == 0)
        dice_decimal_ratio(out, &writer, mpq_numref(search.area), mpq_denref(search.area), 0);
    else
        put_root(out, &search, &writer);
    mpq_clear(search.area);
    dice_decimal_clear(&writer);
    dice_work_close(&search.work);
    return !search.failed;
}

static double area_seconds(struct curve curve, double bits) {
    return (double)curve.degrees * dice_area_term_seconds(bits) +
           dice_area_function_seconds(curve, bits);
}

double dice_critical_seconds(struct curve curve, double level_bits, struct precision precision) {
    const double goal = (double)dice_decimal_bits(precision) + level_bits;
    return 2 * SECANT_BITS * area_seconds(curve, SECANT_BITS + GUARD_BITS + level_bits) +
           2 * log2(goal) * area_seconds(curve, goal + GUARD_BITS + level_bits);
}
