#include "base/integer.h"

#include "base/memory.h"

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

void dice_multiply_u64(mpz_t z, uint64_t factor) {
    if (factor <= ULONG_MAX) {
        mpz_mul_ui(z, z, (unsigned long)factor);
        return;
    }
    mpz_t wide;
    mpz_init(wide);
    set_u64(wide, factor);
    mpz_mul(z, z, wide);
    mpz_clear(wide);
}

void dice_binomial(mpz_t result, uint64_t n, unsigned long k) {
    /* mpz_bin_uiui sieves primes when k > n/16, and is quadratic in k otherwise. */
    if (n <= ULONG_MAX && (k < 2000 || (k > n / 16 && n - k > n / 16))) {
        mpz_bin_uiui(result, (unsigned long)n, k);
        return;
    }
    mpz_t top;
    mpz_init(top);
    set_u64(top, n);
    mpz_bin_ui(result, top, k);
    mpz_clear(top);
}
