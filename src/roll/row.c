#include "roll/row.h"

#include "roll/rows.h"

void dice_row_init(struct row *row, const struct row_plan *plan) {
    *row = (struct row){.form = plan ? plan->form : ROW_BINARY,
                        .negligible_bits = plan ? plan->negligible_bits : 0};
    mpz_inits(row->count, row->total, NULL);
    if (plan && plan->form == ROW_BOUNDED)
        dice_row_make_bounded(row, plan->bits);
}

void dice_row_clear(struct row *row) {
    mpz_clears(row->count, row->total, NULL);
    dice_radix_free(&row->radix);
    if (row->has_chance)
        dice_interval_clear(&row->chance);
}

void dice_row_make_exact(struct row *row) {
    row->form = ROW_BINARY;
    row->shared_total = NULL;
}

void dice_row_set_ratio(struct row *row, unsigned long count, unsigned long total) {
    dice_row_make_exact(row);
    mpz_set_ui(row->count, count);
    mpz_set_ui(row->total, total);
}

struct interval *dice_row_make_bounded(struct row *row, mpfr_prec_t bits) {
    if (!row->has_chance) {
        dice_interval_init(&row->chance, bits);
    } else if (mpfr_get_prec(row->chance.low) != bits) {
        mpfr_set_prec(row->chance.low, bits);
        mpfr_set_prec(row->chance.high, bits);
    }
    row->has_chance = true;
    row->form = ROW_BOUNDED;
    return &row->chance;
}

void dice_row_bounds(struct interval *chance, const struct row *row) {
    if (row->form == ROW_BOUNDED)
        dice_interval_set(chance, &row->chance);
    else
        dice_interval_set_ratio(chance, row->count, row_total(row));
}

bool dice_row_is_zero(const struct row *row) {
    return row->form == ROW_BOUNDED ? mpfr_zero_p(row->chance.high) != 0 : mpz_sgn(row->count) == 0;
}

double dice_row_log(const struct row *row) {
    long exponent = 0;
    long total_exponent = 0;
    const double fraction = row->form == ROW_BOUNDED
                                ? mpfr_get_d_2exp(&exponent, row->chance.high, MPFR_RNDN)
                                : mpz_get_d_2exp(&exponent, row->count) /
                                      mpz_get_d_2exp(&total_exponent, row_total(row));
    return log10(fraction) + (double)(exponent - total_exponent) * DIGITS_PER_BIT;
}
