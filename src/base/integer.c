#include "base/integer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/tuning.h"

void dice_out_of_address_space(void) {
    dice_resize(NULL, SIZE_MAX, 1);
    abort();
}

mpz_t *dice_integers_new(size_t count) {
    mpz_t *integers = dice_resize(NULL, count, sizeof *integers);
    for (size_t i = 0; i < count; i++)
        mpz_init(integers[i]);
    return integers;
}

void dice_integers_free(mpz_t *integers, size_t count) {
    for (size_t i = 0; integers && i < count; i++)
        mpz_clear(integers[i]);
    dice_free(integers);
}

mpq_t *dice_fractions_new(size_t count) {
    mpq_t *fractions = dice_alloc(count, sizeof *fractions);
    for (size_t i = 0; i < count; i++)
        mpq_init(fractions[i]);
    return fractions;
}

void dice_fractions_free(mpq_t *fractions, size_t count) {
    for (size_t i = 0; fractions && i < count; i++)
        mpq_clear(fractions[i]);
    dice_free(fractions);
}

static void apply_wide(void operation(mpz_ptr, mpz_srcptr, mpz_srcptr), mpz_t z, uint64_t operand) {
    mpz_t wide;
    mpz_init(wide);
    set_u64(wide, operand);
    operation(z, z, wide);
    mpz_clear(wide);
}

void dice_multiply_u64(mpz_t z, uint64_t factor) {
    if (factor <= ULONG_MAX)
        mpz_mul_ui(z, z, to_ulong(factor));
    else
        apply_wide(mpz_mul, z, factor);
}

void dice_divide_u64(mpz_t z, uint64_t divisor) {
    if (divisor <= ULONG_MAX)
        mpz_divexact_ui(z, z, to_ulong(divisor));
    else
        apply_wide(mpz_divexact, z, divisor);
}

void dice_power(mpz_t result, const mpz_t base, uint64_t exponent) {
    /* Only 0, 1 and -1 have small powers with huge exponents, and only the parity matters. */
    if (exponent > 2 && mpz_cmpabs_ui(base, 1) <= 0)
        exponent = 2 - exponent % 2;
    mpz_pow_ui(result, base, to_ulong(exponent));
}

void dice_binomial(mpz_t result, uint64_t n, uint64_t k) {
    if (k > n) {
        mpz_set_ui(result, 0);
        return;
    }
    const unsigned long factors = to_ulong(min_u64(k, n - k));
    /* mpz_bin_uiui sieves primes for more than n/16 factors, and is quadratic in fewer. */
    if (n <= ULONG_MAX && (factors < FEW_BINOMIAL_FACTORS || factors > n / 16)) {
        mpz_bin_uiui(result, to_ulong(n), factors);
        return;
    }
    mpz_t top;
    mpz_init(top);
    set_u64(top, n);
    mpz_bin_ui(result, top, factors);
    mpz_clear(top);
}
