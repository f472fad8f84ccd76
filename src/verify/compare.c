#include "verify/compare.h"

#include "number/parse.h"

enum { GUARD_BITS = 128, GUARD_DIGITS = 30, MAX_PLACES_WITH_EXPONENTS = 40 };

/* A cell of 11 characters holds 0.027777778 or 2.14335E-05. */
enum { SPREADSHEET_PLACES = 9, SPREADSHEET_DIGITS = 6 };

void dice_comparer_init(struct comparer *c, struct rule rule) {
    *c = (struct comparer){.rule = rule, .found_offset = UINT64_MAX};
    mpz_inits(c->found.numerator, c->found.denominator, c->expected.numerator,
              c->expected.denominator, c->other.numerator, c->other.denominator, NULL);
    mpfr_inits2(GUARD_BITS, c->found_real, c->expected_real, c->error, c->bound, c->scratch, NULL);
}

void dice_comparer_free(struct comparer *c) {
    mpz_clears(c->found.numerator, c->found.denominator, c->expected.numerator,
               c->expected.denominator, c->other.numerator, c->other.denominator, NULL);
    mpfr_clears(c->found_real, c->expected_real, c->error, c->bound, c->scratch, NULL);
    dice_text_free(&c->digits);
}

/* A column of bare zeros and ones is not "rounded to no places". */
bool dice_column_is_rounded(const struct column *column) {
    const struct profile *profile = &column->profile;
    if (column->role == ROLE_PROBABILITY || column->role == ROLE_NORMAL)
        return profile->any_decimal && profile->place < 0 &&
               (profile->digits > 0 || profile->place < -1);
    return (column->role == ROLE_PERCENT || column->role == ROLE_ONE_IN) && profile->any_decimal &&
           (profile->digits > 0 || profile->place < -1 || profile->any_percent);
}

/* Doubles that underflow reach the 324th place, but nobody rounded them to it. */
bool dice_column_allows_places(const struct column *column) {
    return !column->profile.any_exponent || column->profile.place >= -MAX_PLACES_WITH_EXPONENTS;
}

static void read_value(struct exact *value, struct comparer *c, const struct reading *reading,
                       uint64_t offset) {
    const char *text = dice_spool_at(reading->source->spool, offset);
    if (!dice_numeral_scan(&c->numeral, text, reading->source->dialect) || c->numeral.too_large)
        c->numeral = (struct numeral){.kind = NUMERAL_UNDEFINED};
    dice_numeral_value(value, &c->numeral, text, &c->digits);
}

static void read_cell(struct comparer *c, const struct reading *reading, const struct entry *entry,
                      size_t position, enum role role) {
    struct exact *found = &c->found;
    /* A sampled cell is tried under many meanings in a row. */
    if (role != ROLE_NUMERATOR && c->found_offset == entry->offsets[position])
        return;
    if (role == ROLE_NUMERATOR)
        read_value(&c->other, c, reading, entry->offsets[position + 1]);
    read_value(found, c, reading, entry->offsets[position]);
    c->found_offset =
        role == ROLE_NUMERATOR || c->numeral.one_in ? UINT64_MAX : entry->offsets[position];
    if (role == ROLE_NUMERATOR) {
        mpz_mul(found->numerator, found->numerator, c->other.denominator);
        mpz_mul(found->denominator, found->denominator, c->other.numerator);
        found->tens -= c->other.tens;
        c->numeral.kind = NUMERAL_FRACTION;
    } else if (c->numeral.one_in && role != ROLE_ONE_IN) {
        mpz_swap(found->numerator, found->denominator);
        found->tens = -found->tens;
        c->numeral.kind = NUMERAL_FRACTION;
    }
}

/* One rounding. Up to 10^54 the products are exact, and far cheaper than a power. */
static void set_power_of_ten(mpfr_t power, long exponent) {
    long left = exponent < 0 ? -exponent : exponent;
    if (left > 54) {
        mpfr_set_ui(power, 10, MPFR_RNDN);
        mpfr_pow_si(power, power, exponent, MPFR_RNDN);
        return;
    }
    mpfr_set_ui(power, 1, MPFR_RNDN);
    while (left > 0) {
        unsigned long factor = 1;
        for (; left > 0 && factor < 1000000000; left--)
            factor *= 10;
        mpfr_mul_ui(power, power, factor, MPFR_RNDN);
    }
    if (exponent < 0)
        mpfr_ui_div(power, 1, power, MPFR_RNDN);
}

/* Five roundings, so the relative error is below 2^(3 - precision). */
static void set_real(mpfr_t real, const struct exact *value, mpfr_t scratch) {
    mpfr_set_z(real, value->numerator, MPFR_RNDN);
    mpfr_set_z(scratch, value->denominator, MPFR_RNDN);
    mpfr_div(real, real, scratch, MPFR_RNDN);
    set_power_of_ten(scratch, value->tens);
    mpfr_mul(real, real, scratch, MPFR_RNDN);
}

static void set_rational(mpq_t rational, const struct exact *value) {
    mpz_set(mpq_numref(rational), value->numerator);
    mpz_set(mpq_denref(rational), value->denominator);
    mpq_canonicalize(rational);
    dice_scale_by_ten(rational, value->tens);
}

/* By cross-multiplication, which is much faster than reducing the fractions. */
static bool are_equal(struct comparer *c) {
    const long tens = c->found.tens - c->expected.tens;
    if (tens == 0 && mpz_cmp(c->found.denominator, c->expected.denominator) == 0)
        return mpz_cmp(c->found.numerator, c->expected.numerator) == 0;
    mpz_ptr left = c->other.numerator, right = c->other.denominator;
    mpz_ui_pow_ui(left, 10, (unsigned long)(tens > 0 ? tens : 0));
    mpz_ui_pow_ui(right, 10, (unsigned long)(tens < 0 ? -tens : 0));
    mpz_mul(left, left, c->found.numerator);
    mpz_mul(left, left, c->expected.denominator);
    mpz_mul(right, right, c->expected.numerator);
    mpz_mul(right, right, c->found.denominator);
    return mpz_cmp(left, right) == 0;
}

/* An allowance is relative * |expected| if `relative` is not NULL, and else multiple * 10^place. */
struct allowance {
    mpq_srcptr relative;
    unsigned long multiple;
    long place;
};

static int compare_error_exactly(const struct comparer *c, struct allowance allowance) {
    mpq_t error, bound;
    mpq_inits(error, bound, NULL);
    set_rational(error, &c->found);
    set_rational(bound, &c->expected);
    mpq_sub(error, error, bound);
    mpq_abs(error, error);
    if (allowance.relative) {
        mpq_abs(bound, bound);
        mpq_mul(bound, bound, allowance.relative);
    } else {
        mpq_set_ui(bound, allowance.multiple, 1);
        dice_scale_by_ten(bound, allowance.place);
    }
    const int order = mpq_cmp(error, bound);
    mpq_clears(error, bound, NULL);
    return order;
}

static bool is_negligible(const mpfr_t small, const mpfr_t large) {
    return mpfr_zero_p(small) ||
           (!mpfr_zero_p(large) &&
            mpfr_get_exp(small) < mpfr_get_exp(large) - mpfr_get_prec(large) + 10);
}

/* The sign of error - allowance. Where roundings could have decided it, exact rationals do. */
static int compare_error(struct comparer *c, struct allowance allowance) {
    if (allowance.relative) {
        mpfr_mul_q(c->bound, c->expected_real, allowance.relative, MPFR_RNDN);
        mpfr_abs(c->bound, c->bound, MPFR_RNDN);
    } else {
        set_power_of_ten(c->bound, allowance.place);
        mpfr_mul_ui(c->bound, c->bound, allowance.multiple, MPFR_RNDN);
    }
    mpfr_sub(c->scratch, c->error, c->bound, MPFR_RNDN);
    if (is_negligible(c->scratch, c->found_real) || is_negligible(c->scratch, c->expected_real))
        return mpfr_zero_p(c->bound) ? !are_equal(c) : compare_error_exactly(c, allowance);
    return mpfr_sgn(c->scratch);
}

static bool rounds_to(struct comparer *c, long place) {
    if (!c->rule.truncates)
        return compare_error(c, (struct allowance){NULL, 5, place - 1}) <= 0;
    return mpfr_cmp(c->found_real, c->expected_real) < 0 &&
           compare_error(c, (struct allowance){NULL, 1, place}) < 0;
}

static double relative_error(struct comparer *c) {
    if (mpfr_zero_p(c->error))
        return -INFINITY;
    if (mpfr_zero_p(c->expected_real))
        return INFINITY;
    long exponent;
    mpfr_div(c->scratch, c->error, c->expected_real, MPFR_RNDN);
    const double fraction = fabs(mpfr_get_d_2exp(&exponent, c->scratch, MPFR_RNDN));
    return log10(fraction) + (double)exponent * DIGITS_PER_BIT;
}

static void measure(struct comparer *c, long digits) {
    const mpfr_prec_t bits = GUARD_BITS + (mpfr_prec_t)((double)digits / DIGITS_PER_BIT);
    mpfr_ptr reals[] = {c->found_real, c->expected_real, c->error, c->bound, c->scratch};
    for (size_t i = 0; i < sizeof reals / sizeof(mpfr_ptr); i++)
        mpfr_set_prec(reals[i], bits);
    set_real(c->found_real, &c->found, c->scratch);
    set_real(c->expected_real, &c->expected, c->scratch);
    mpfr_sub(c->error, c->found_real, c->expected_real, MPFR_RNDN);
    mpfr_abs(c->error, c->error, MPFR_RNDN);
}

static struct comparison verdict_of(bool right, double error) {
    return (struct comparison){{right, right, right}, false, error};
}

struct comparison dice_compare_cell(struct comparer *c, const struct reading *reading,
                                    const struct entry *entry, size_t position,
                                    const struct column *column, const struct truth *truth) {
    read_cell(c, reading, entry, position, column->role);
    dice_truth_value(&c->expected, truth, column);
    const struct numeral *numeral = &c->numeral;
    if (mpz_sgn(c->found.denominator) == 0 || mpz_sgn(c->expected.denominator) == 0) {
        /* An impossible sum comes up one time in infinity. */
        const bool right =
            mpz_sgn(c->expected.denominator) == 0 && numeral->kind == NUMERAL_INFINITE;
        mpfr_set_nan(c->found_real);
        return verdict_of(right, right ? -INFINITY : INFINITY);
    }
    const bool rounded = numeral->kind == NUMERAL_DECIMAL && dice_column_is_rounded(column);
    measure(c, 0);
    double error = relative_error(c);
    if (!rounded && error < -GUARD_DIGITS && are_equal(c))
        return verdict_of(true, -INFINITY);
    if (error < -GUARD_DIGITS && numeral->digits > GUARD_DIGITS / 2) { /* too close to tell */
        measure(c, numeral->digits);
        error = relative_error(c);
    }
    if (c->rule.underflow && mpfr_cmp_ui_2exp(c->error, 1, c->rule.underflow) < 0)
        return verdict_of(true, error);
    struct allowance noise = {c->rule.tolerance, 0, 0};
    if (!rounded && !c->rule.tolerates_all)
        noise.relative = NULL;
    if (compare_error(c, noise) <= 0)
        return verdict_of(true, error);
    if (isinf(error) && error < 0) /* wrong, by less than the working precision shows */
        error = -(double)mpfr_get_prec(c->error) * DIGITS_PER_BIT;
    /* No rounding makes something of nothing, or changes a sign. */
    if (!rounded || mpfr_zero_p(c->expected_real) ||
        mpfr_sgn(c->found_real) * mpfr_sgn(c->expected_real) < 0)
        return verdict_of(false, error);

    struct comparison result = {.coarse = numeral->digits == 0, .error = error};
    if (dice_column_allows_places(column))
        result.right[MODEL_PLACES] = rounds_to(c, column->profile.place);
    if (numeral->digits == 0)
        return result;
    /* Just below a power of ten the significant digits reach one place further. */
    const bool below = numeral->power_of_ten && mpfr_cmp(c->expected_real, c->found_real) < 0;
    const long lead = numeral->place + numeral->digits - below;
    const struct profile *profile = &column->profile;
    result.right[MODEL_DIGITS] = rounds_to(c, lead - profile->digits);
    if (profile->plain_place == -SPREADSHEET_PLACES &&
        profile->exponent_digits == SPREADSHEET_DIGITS)
        result.right[MODEL_SPREADSHEET] =
            rounds_to(c, numeral->has_exponent ? lead - SPREADSHEET_DIGITS : -SPREADSHEET_PLACES);
    return result;
}
