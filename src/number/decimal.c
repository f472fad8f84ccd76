#include "number/decimal.h"

#include <stdlib.h>

#include "base/integer.h"
#include "base/memory.h"
#include "number/tuning.h"

enum { GUARD_BITS = 70 };

mpfr_prec_t dice_decimal_bits(struct precision precision) {
    return to_long((double)precision.count / DIGITS_PER_BIT) + GUARD_BITS;
}

struct cost dice_decimal_cost(struct precision precision) {
    const double digits = (double)precision.count;
    const double bits = digits / DIGITS_PER_BIT + GUARD_BITS;
    const double seconds =
        DECIMAL_SECONDS + 6 * dice_product_seconds(bits, bits) + dice_print_seconds(bits);
    return (struct cost){seconds, 4 * dice_number_cost(bits).memory, digits + 6};
}

bool dice_afford_precision(const char *advice, dice_context *context) {
    return dice_afford(dice_decimal_cost(context->precision), "this precision", advice, context) &&
           dice_afford_number((double)context->precision.count / DIGITS_PER_BIT, context);
}

void dice_decimal_init(struct decimal_writer *writer, struct precision precision) {
    *writer = (struct decimal_writer){.precision = precision};
    const mpfr_prec_t bits = dice_decimal_bits(precision);
    dice_interval_init(&writer->ratio, bits);
    dice_interval_init(&writer->divisor, bits);
    dice_interval_init(&writer->scaled, bits);
    dice_interval_init(&writer->power, bits);
    dice_interval_set_ui(&writer->power, 1);
    mpz_inits(writer->leading, writer->scratch, NULL);
    mpz_init_set_ui(writer->whole_power, 1);
}

void dice_decimal_clear(struct decimal_writer *writer) {
    dice_interval_clear(&writer->ratio);
    dice_interval_clear(&writer->divisor);
    dice_interval_clear(&writer->scaled);
    dice_interval_clear(&writer->power);
    mpz_clears(writer->leading, writer->scratch, writer->whole_power, NULL);
    dice_text_free(&writer->digits);
}

void dice_decimal_widen(struct decimal_writer *writer, mpfr_prec_t bits) {
    dice_interval_clear(&writer->scaled);
    dice_interval_clear(&writer->power);
    dice_interval_init(&writer->scaled, bits);
    dice_interval_init(&writer->power, bits);
    dice_interval_set_power_of_ten(&writer->power, writer->power_exponent);
}

/* A power of ten that moves the digits to print, and at least one more, before the point, for a
 * value of at least 2^low_bit. Any larger power gives the same text. */
static long shift_for(struct precision precision, double low_bit, long tens) {
    const long count = to_long(precision.count);
    if (precision.scale == DICE_PLACES)
        return count + tens + 1;
    /* Doubles put the product off by less than |low_bit| * 2^-51. */
    const double slack = fabs(low_bit) * 0x1p-50;
    return count - to_long(floor(low_bit * DIGITS_PER_BIT - slack));
}

static bool rounds_up(dice_rounding rounding, char last, char next, bool more) {
    switch (rounding) {
    case DICE_ROUND_HALF_EVEN:
        return next > '5' || (next == '5' && (more || (last - '0') % 2 == 1));
    case DICE_ROUND_HALF_UP:
        return next >= '5';
    case DICE_ROUND_UP:
        return next != '0' || more;
    default:
        return false;
    }
}

/* Rounds to the first `kept` digits. The string starts with a spare 0, which takes any carry. */
static void round_digits(struct text *digits, size_t kept, bool more, dice_rounding rounding) {
    char *digit = digits->data;
    for (size_t i = kept + 1; !more && i < digits->length; i++)
        more = digit[i] != '0';
    digits->length = kept;
    if (!rounds_up(rounding, digit[kept - 1], digit[kept], more))
        return;
    while (digit[--kept] == '9')
        digit[kept] = '0';
    digit[kept]++;
}

static void put_with_point(struct text *out, const char *digits, size_t length, size_t whole) {
    text_append(out, digits, whole);
    if (length > whole) {
        text_char(out, '.');
        text_append(out, digits + whole, length - whole);
    }
}

/* printf's %g, for digits d.ddd times 10^exponent. */
static void put_general(struct text *out, const char *digits, size_t count, long exponent) {
    const bool scientific = exponent < -4 || exponent >= (long)count;
    const size_t whole = scientific || exponent < 0 ? 1 : (size_t)exponent + 1;
    while (count > whole && digits[count - 1] == '0')
        count--;
    if (!scientific && exponent < 0) {
        text_append(out, "0.000", (size_t)(1 - exponent));
        text_append(out, digits, count);
        return;
    }
    put_with_point(out, digits, count, whole);
    if (scientific) {
        text_put(out, exponent < 0 ? "e-" : "e+");
        if (labs(exponent) < 10)
            text_char(out, '0');
        dice_text_int(out, labs(exponent));
    }
}

/* Appends (leading + a fraction, if `more`) / 10^shift. */
static void put_rounded(struct text *out, struct decimal_writer *writer, bool more, long shift) {
    const struct precision precision = writer->precision;
    const size_t count = to_size(precision.count);
    struct text *digits = &writer->digits;
    digits->length = 0;
    if (precision.scale == DICE_PLACES) {
        dice_text_repeat(digits, '0', (size_t)shift + 1);
        dice_text_mpz(digits, writer->leading);
        round_digits(digits, digits->length - (size_t)shift + count, more, precision.rounding);
        size_t start = 0;
        while (digits->length - start > count + 1 && digits->data[start] == '0')
            start++;
        const size_t length = digits->length - start;
        put_with_point(out, digits->data + start, length, length - count);
    } else if (mpz_sgn(writer->leading) == 0) {
        text_char(out, '0');
    } else {
        text_char(digits, '0');
        dice_text_mpz(digits, writer->leading);
        const long exponent = (long)digits->length - 2 - shift;
        round_digits(digits, count + 1, more, precision.rounding);
        const bool carried = digits->data[0] != '0';
        put_general(out, digits->data + !carried, count, exponent + carried);
    }
}

/* For a number from 0 up to 2^precision. Returns whether that dropped something. */
static bool set_floor(mpz_t whole, mpfr_srcptr value) {
    const mpfr_exp_t exponent = mpfr_get_z_2exp(whole, value);
    if (mpz_sgn(whole) == 0)
        return false;
    const bool more = !mpz_divisible_2exp_p(whole, (mp_bitcnt_t)-exponent);
    mpz_tdiv_q_2exp(whole, whole, (mp_bitcnt_t)-exponent);
    return more;
}

/* Appends the digits of a value strictly between two whole numbers, if all such values round alike.
 * Rounding is monotone, so the two ends tell. `leading` is the lower, and `scratch` 1 less than
 * the upper. */
static bool put_if_ends_agree(struct text *out, struct decimal_writer *writer, long shift) {
    const size_t start = out->length;
    put_rounded(out, writer, true, shift);
    const size_t length = out->length - start;
    mpz_swap(writer->leading, writer->scratch);
    put_rounded(out, writer, true, shift);
    const bool agree = out->length == start + 2 * length &&
                       memcmp(out->data + start, out->data + start + length, length) == 0;
    out->length = start + (agree ? length : 0);
    return agree;
}

/* As shift_for(), for a value of at least 2^(exponent - 1). */
static long shift_for_exponent(struct precision precision, mpfr_exp_t exponent, long tens) {
    if (precision.scale == DICE_PLACES || fabs((double)exponent) < 0x1p45)
        return shift_for(precision, (double)exponent - 1, tens);
    /* Here a double's slack would be many digits. */
    mpfr_t digits;
    mpfr_init2(digits, 128);
    mpfr_set_ui(digits, 2, MPFR_RNDN);
    mpfr_log10(digits, digits, MPFR_RNDN);
    mpfr_mul_si(digits, digits, exponent - 1, MPFR_RNDN);
    const long shift = to_long(precision.count) + 1 - mpfr_get_si(digits, MPFR_RNDD);
    mpfr_clear(digits);
    return shift;
}

/* Bounds that reach 0 give no first digit, but may give fixed places; unless those round up, and
 * the value may be 0 or not. */
static bool is_enough_near_zero(struct precision precision, const struct interval *value) {
    return precision.scale == DICE_PLACES &&
           (precision.rounding != DICE_ROUND_UP || mpfr_zero_p(value->low));
}

bool dice_decimal_bounded(struct text *out, struct decimal_writer *writer,
                          const struct interval *value, long tens) {
    if (!mpfr_number_p(value->high))
        return false;
    long shift = shift_for(writer->precision, 0, tens);
    if (mpfr_sgn(value->low) > 0)
        shift = shift_for_exponent(writer->precision, mpfr_get_exp(value->low), tens);
    else if (!mpfr_zero_p(value->high) && !is_enough_near_zero(writer->precision, value))
        return false;

    /* A few spare digits cost less than a new power. */
    if (writer->power_exponent < shift || writer->power_exponent > shift + 3) {
        writer->power_exponent = shift > writer->power_exponent ? shift + 3 : shift;
        dice_interval_set_power_of_ten(&writer->power, writer->power_exponent);
    }
    struct interval *scaled = &writer->scaled;
    dice_interval_multiply(scaled, value, &writer->power);
    /* Past its precision, a number does not even settle its whole part. */
    if (!mpfr_number_p(scaled->high) ||
        (!mpfr_zero_p(scaled->high) && mpfr_get_exp(scaled->high) > mpfr_get_prec(scaled->high)))
        return false;
    if (mpfr_sgn(scaled->low) < 0)
        mpfr_set_zero(scaled->low, 1);
    bool more = set_floor(writer->leading, scaled->low);
    if (!mpfr_equal_p(scaled->low, scaled->high)) {
        if (!set_floor(writer->scratch, scaled->high))
            mpz_sub_ui(writer->scratch, writer->scratch, 1);
        if (mpz_cmp(writer->scratch, writer->leading) > 0)
            return put_if_ends_agree(out, writer, writer->power_exponent - tens);
        more = true;
    }
    put_rounded(out, writer, more, writer->power_exponent - tens);
    return true;
}

/* Sets `leading` to floor(numerator / denominator * 10^shift). True if that dropped something. */
static bool divide_scaled(struct decimal_writer *writer, const mpz_t numerator,
                          const mpz_t denominator, long shift) {
    /* Neighbouring rows have nearly the same power. */
    static const unsigned long tens[] = {1, 10, 100, 1000, 10000};
    const long rise = labs(shift) - writer->whole_exponent;
    if (labs(rise) >= (long)COUNT_OF(tens))
        mpz_ui_pow_ui(writer->whole_power, 10, (unsigned long)labs(shift));
    else if (rise != 0)
        (rise > 0 ? mpz_mul_ui : mpz_divexact_ui)(writer->whole_power, writer->whole_power,
                                                  tens[labs(rise)]);
    writer->whole_exponent = labs(shift);
    mpz_mul(writer->scratch, writer->whole_power, shift < 0 ? denominator : numerator);
    if (shift < 0)
        mpz_tdiv_qr(writer->leading, writer->scratch, numerator, writer->scratch);
    else
        mpz_tdiv_qr(writer->leading, writer->scratch, writer->scratch, denominator);
    return mpz_sgn(writer->scratch) != 0;
}

void dice_decimal_ratio(struct text *out, struct decimal_writer *writer, const mpz_t numerator,
                        const mpz_t denominator, long tens) {
    if (mpz_sgn(numerator) < 0)
        text_char(out, '-');
    mpz_t size;
    mpz_roinit_n(size, mpz_limbs_read(numerator), (mp_size_t)mpz_size(numerator));

    const double size_bits = bits_of(size);
    const double denominator_bits = bits_of(denominator);
    const double bits = size_bits > denominator_bits ? size_bits : denominator_bits;
    if (bits > SHORT_RATIO_BITS && interval_can_hold(bits)) {
        dice_interval_set_z(&writer->ratio, size);
        dice_interval_set_z(&writer->divisor, denominator);
        dice_interval_divide(&writer->ratio, &writer->ratio, &writer->divisor);
        if (dice_decimal_bounded(out, writer, &writer->ratio, tens))
            return;
    }
    const long shift = shift_for(writer->precision, size_bits - denominator_bits - 1, tens);
    const bool more = divide_scaled(writer, size, denominator, shift);
    put_rounded(out, writer, more, shift - tens);
}

void dice_decimal_root(struct text *out, struct decimal_writer *writer, const mpq_t square) {
    const double low_bit = (bits_of(mpq_numref(square)) - bits_of(mpq_denref(square)) - 1) / 2;
    const long shift = shift_for(writer->precision, low_bit, 0);
    const bool more = divide_scaled(writer, mpq_numref(square), mpq_denref(square), 2 * shift);
    mpz_sqrtrem(writer->leading, writer->scratch, writer->leading);
    put_rounded(out, writer, more || mpz_sgn(writer->scratch) != 0, shift);
}
