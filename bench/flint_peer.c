/* flint-peer counts|exact|decimal DICE SIDES: dicecalc's table, as a FLINT user would write it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gmp.h>
#include <mpfr.h>

#include <flint/fmpz.h>
#include <flint/fmpz_poly.h>

static void print_fraction(const fmpz_t count, const fmpz_t total) {
    fmpz_t common, part;
    fmpz_init(common);
    fmpz_init(part);
    fmpz_gcd(common, count, total);
    fmpz_divexact(part, count, common);
    fmpz_print(part);
    putchar('/');
    fmpz_divexact(part, total, common);
    fmpz_print(part);
    fmpz_clear(common);
    fmpz_clear(part);
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    const long dice = strtol(argv[2], NULL, 10);
    const long sides = strtol(argv[3], NULL, 10);
    fmpz_poly_t row;
    fmpz_poly_init(row);
    for (long face = 0; face < sides; face++)
        fmpz_poly_set_coeff_ui(row, face, 1);
    fmpz_poly_pow(row, row, (ulong)dice);

    fmpz_t total;
    fmpz_init_set_ui(total, (ulong)sides);
    fmpz_pow_ui(total, total, (ulong)dice);
    mpfr_t chance, divisor;
    mpfr_init2(chance, 128);
    mpfr_init2(divisor, 128);
    fmpz_get_mpfr(divisor, total, MPFR_RNDN);

    for (long k = 0; k < row->length; k++) {
        const fmpz *count = row->coeffs + k;
        printf("%ld\t", dice + k);
        if (strcmp(argv[1], "counts") == 0) {
            fmpz_print(count);
        } else if (strcmp(argv[1], "exact") == 0) {
            print_fraction(count, total);
        } else {
            fmpz_get_mpfr(chance, count, MPFR_RNDN);
            mpfr_div(chance, chance, divisor, MPFR_RNDN);
            mpfr_printf("%.15Rg", chance);
        }
        putchar('\n');
    }
    return fflush(stdout) != 0;
}
