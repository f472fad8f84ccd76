/* Quantiles. Floating point only picks where to look: proven tails narrow the bracket. */
#include "roll/query.h"

#include "roll/lazy.h"
#include "roll/tuning.h"
#include "roll/ways.h"

enum { GUIDED_GUESSES = 12, PROBE_BITS = 40 };

struct quantile_search {
    const dice_roll *roll;
    bool upper; /* the level is above 1/2, so upper tails keep more of its digits */
    mpq_t tail; /* the level, or 1 less it */
    mpfr_prec_t bits;
    struct row row;
    dice_context *context;
};

/* Roughly the z below which the standard normal distribution has a mass of 10^log_mass. */
static double normal_score(double log_mass) {
    const bool upper = log_mass > -DIGITS_PER_BIT;
    const double log_tail = upper ? log(-expm1(log_mass * log(10))) : log_mass * log(10);
    double low = 0;
    double high = sqrt(-2 * log_tail) + 1;
    for (int i = 0; i < 60; i++) {
        const double z = (low + high) / 2;
        const double log_at_z =
            z < 30 ? log(erfc(z / sqrt(2)) / 2) : -z * z / 2 - log(z * sqrt(2 * M_PI));
        if (log_at_z > log_tail)
            low = z;
        else
            high = z;
    }
    return upper ? low : -low;
}

/* Sets the sign of the row's chance less a fraction. False if its bounds cannot tell. */
static bool compare_row(int *order, const struct row *row, const mpq_t fraction) {
    if (row->form == ROW_BOUNDED) {
        const int low = mpfr_cmp_q(row->chance.low, fraction);
        const int high = mpfr_cmp_q(row->chance.high, fraction);
        *order = low + high;
        return (low >= 0 && high >= 0) || high <= 0;
    }
    mpz_t left, right;
    mpz_inits(left, right, NULL);
    mpz_mul(left, row->count, mpq_denref(fraction));
    mpz_mul(right, row_total(row), mpq_numref(fraction));
    *order = mpz_cmp(left, right);
    mpz_clears(left, right, NULL);
    return true;
}

/* Whether the chance of at most `sum`, which is below the maximum, reaches the level. */
static bool probe(bool *reaches, struct quantile_search *search, int64_t sum) {
    const struct event event =
        search->upper ? event_of_row(sum + 1, DICE_AT_LEAST) : event_of_row(sum, DICE_AT_MOST);
    int order = 0;
    mpfr_prec_t bits = search->bits;
    do {
        if (!dice_roll_chance(&search->row, search->roll, one_event(&event), bits, search->context))
            return bits == EXACTLY ? dice_fail_on_tie("the quantile's level", search->context)
                                   : false;
        bits = dice_more_bits(bits, search->bits);
    } while (!compare_row(&order, &search->row, search->tail));
    *reaches = search->upper ? order <= 0 : order >= 0;
    return true;
}

/* Places on the roll's lattice, counted from its least sum. The quantile is in low..high. */
struct bracket {
    uint64_t low, high;
};

/* The place inside the bracket that is nearest to `at + shift`. */
static uint64_t nearest(struct bracket bracket, uint64_t at, double shift) {
    const uint64_t steps = (uint64_t)fmin(fabs(shift), 0x1p63);
    at = shift < 0 ? at - min_u64(steps, at) : at + min_u64(steps, UINT64_MAX - at);
    return at < bracket.low ? bracket.low : min_u64(at, bracket.high - 1);
}

/* A tail on its way down to the level, in digits. */
struct descent {
    double log_tail, slope;
};

/* The next step, after one of so many places. A far question is costly, so it goes just beyond
 * where a geometric tail would reach the level. A tail that still steepens gets no more than the
 * stride. */
static double step_down(struct descent *descent, const struct quantile_search *search,
                        double places, double stride) {
    const struct descent before = *descent;
    descent->log_tail = dice_row_log(&search->row);
    descent->slope = (before.log_tail - descent->log_tail) / places;
    const double rest = descent->log_tail - log2_of_fraction(search->tail) * DIGITS_PER_BIT;
    return descent->slope > 0 ? fmin(fmax(1.02 * rest / descent->slope + 1, stride / 16),
                                     descent->slope < 1.1 * before.slope ? 4 * stride : stride)
                              : stride;
}

/* Tails are nearly straight on the normal scale, so the secant method there takes few steps. With
 * no such guide the steps double until they pass the quantile, and then the bracket is halved. */
static bool search_tails(int64_t *sum, struct quantile_search *search, struct shape shape) {
    const dice_roll *roll = search->roll;
    const double side = search->upper ? -1 : 1;
    const double target = side * normal_score(log2_of_fraction(search->tail) * DIGITS_PER_BIT);
    const uint64_t last = steps_to(roll, roll->max);
    struct bracket bracket = {0, last};
    double slope = shape.deviation;
    double shift = shape.mean + target * slope - 0.5;
    double score = NAN;
    double stride = 1;
    struct descent descent = {NAN, NAN};
    uint64_t at = roll->unbounded_below ? distance(roll->min, 0) : 0;
    for (unsigned tries = 0; bracket.low < bracket.high; tries++) {
        const uint64_t before = at;
        at = nearest(bracket, at, ceil(shift));
        bool reaches = false;
        if (!probe(&reaches, search, sum_after(roll, at)))
            return false;
        if (reaches)
            bracket.high = at;
        else
            bracket.low = at + 1;

        const double score_before = score;
        score = side * normal_score(dice_row_log(&search->row));
        const double places = (double)(at > before ? at - before : before - at);
        if (fabs(score - score_before) > 1e-9)
            slope = places / fabs(score - score_before);
        shift = (target - score) * slope;
        if (shape.deviation > 0 && tries < GUIDED_GUESSES && isfinite(shift))
            continue;
        if (search->upper ? roll->unbounded_above && bracket.high == last
                          : roll->unbounded_below && bracket.low == 0) {
            shift = -side * step_down(&descent, search, places, stride);
            stride = fmax(stride, fabs(shift));
        } else {
            shift = (reaches ? -1 : 1) * fmin(stride, (double)(bracket.high - bracket.low) / 2);
        }
        stride *= 2;
    }
    *sum = sum_after(roll, bracket.low);
    return true;
}

static struct shape shape_of(const dice_roll *roll) {
    if (roll->lazy)
        return roll->lazy->shape;
    double variance = 0;
    for (size_t i = 0; i < roll->fair.count; i++) {
        const double sides = (double)roll->fair.groups[i].sides;
        variance += (double)roll->fair.groups[i].dice * (sides * sides - 1) / 12;
    }
    return (struct shape){(double)distance(roll->min, roll->max) / 2, sqrt(variance)};
}

static double search_seconds(const dice_roll *roll, mpfr_prec_t bits) {
    const struct event tail =
        event_of_row(offset_by(roll->min, distance(roll->min, roll->max) / 3), DICE_AT_MOST);
    return TYPICAL_QUESTIONS * dice_chance_cost(roll, one_event(&tail), bits).seconds;
}

double dice_quantile_seconds(const dice_roll *roll) {
    if (roll->held)
        return (double)roll->held->length * dice_product_seconds(dice_roll_bits(roll), 64);
    return roll_is_unbounded(roll) ? 0 : search_seconds(roll, PROBE_BITS);
}

/* Whether one walk along the rows is better than a few tails. */
static bool walks(const dice_roll *roll, mpfr_prec_t bits, dice_context *context) {
    if (!roll_is_fair(roll) || roll->prefers_bounds)
        return roll->held != NULL;
    if (context->method != DICE_METHOD_AUTO)
        return context->method != DICE_METHOD_FORMULA;
    return dice_walk_cost(roll, roll->max).seconds <= search_seconds(roll, bits);
}

static bool walk_to_level(int64_t *sum, const dice_roll *roll, const mpq_t level,
                          dice_context *context) {
    mpz_t enough;
    mpz_init(enough);
    bool ok = dice_roll_total(enough, roll, context) == DICE_OK;
    mpz_mul(enough, enough, mpq_numref(level));
    mpz_cdiv_q(enough, enough, mpq_denref(level));
    ok = ok && dice_walk_to(sum, roll, enough, context);
    mpz_clear(enough);
    return ok;
}

/* For 0 < level < 1. */
static bool find_quantile(int64_t *sum, const dice_roll *roll, const mpq_t level,
                          dice_context *context) {
    const struct shape shape = shape_of(roll);
    /* Neighbouring tails differ by about one part in the deviation. */
    const mpfr_prec_t bits = PROBE_BITS + (mpfr_prec_t)log2(shape.deviation + 1);
    if (!dice_check_method(roll, context))
        return false;
    if (walks(roll, bits, context))
        return walk_to_level(sum, roll, level, context);
    struct quantile_search search = {
        .roll = roll, .upper = mpq_cmp_ui(level, 1, 2) > 0, .bits = bits, .context = context};
    mpq_init(search.tail);
    mpq_set(search.tail, level);
    if (search.upper)
        mpz_sub(mpq_numref(search.tail), mpq_denref(level), mpq_numref(level));
    dice_row_init(&search.row, NULL);
    search.row.negligible_bits = -log2_of_fraction(search.tail);
    const bool ok = search_tails(sum, &search, shape);
    dice_row_clear(&search.row);
    mpq_clear(search.tail);
    return ok;
}

bool dice_quantile_sum(int64_t *sum, const dice_roll *roll, const mpq_t level,
                       dice_context *context) {
    if (mpq_sgn(level) < 0 || mpq_cmp_ui(level, 1, 1) > 0)
        return FAIL(context, DICE_BAD_INPUT,
                    "a quantile must be from 0 to 1, such as 0.95 or 95%%");

    if (mpq_sgn(level) == 0 || mpq_cmp_ui(level, 1, 1) == 0)
        return dice_roll_end(sum, roll, mpq_sgn(level) > 0, context);
    if (roll_is_fair(roll) && mpq_cmp_ui(level, 1, 2) == 0) { /* a fair sum is symmetric */
        *sum = offset_by(roll->min, distance(roll->min, roll->max) / 2);
        return true;
    }
    int64_t listed = 0;
    return find_quantile(sum, roll, level, context) &&
           (!roll->lazy || !roll->lazy->methods->set_chance ||
            (dice_roll_next(&listed, roll, *sum, context) &&
             (listed == *sum || FAIL(context, DICE_BAD_INPUT,
                                     "this quantile lies among outcomes too unlikely to list; ask "
                                     "for the chance of a range"))));
}
