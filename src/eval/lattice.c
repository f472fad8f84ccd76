#include "eval/lattice.h"

#include "eval/evaluator.h"

enum { INDEX_BITS = 62 };

void dice_lattice_init(struct lattice *lattice) {
    mpq_inits(lattice->offset, lattice->step, NULL);
}

void dice_lattice_clear(struct lattice *lattice) {
    mpq_clears(lattice->offset, lattice->step, NULL);
}

static void above_offset(mpq_t gap, const struct lattice *lattice, const struct pmf *pmf,
                         size_t row, const struct evaluator *evaluator) {
    dice_get_number(gap, &evaluator->store, dice_pmf_value(pmf, row, evaluator));
    mpq_sub(gap, gap, lattice->offset);
}

bool dice_lattice_cover(struct lattice *lattice, const struct pmf *pmf,
                        const struct evaluator *evaluator) {
    if (!dice_pmf_is_numeric(pmf, evaluator))
        return false;
    mpq_t gap;
    mpq_init(gap);
    for (size_t row = 0; row < pmf->dist->length; row++) {
        above_offset(gap, lattice, pmf, row, evaluator);
        fraction_gcd(lattice->step, lattice->step, gap);
        /* A step this far below a gap leaves that gap no index, and the gcd would grow costly. */
        if (bits_of(mpq_denref(lattice->step)) > fraction_bits(gap) + 4096)
            break;
    }
    mpq_clear(gap);
    return true;
}

bool dice_lattice_of(struct lattice *lattice, const struct pmf *pmf,
                     const struct evaluator *evaluator) {
    if (pmf->dist->length == 0 || !dice_pmf_is_numeric(pmf, evaluator))
        return false;
    struct value least = dice_pmf_value(pmf, 0, evaluator);
    for (size_t row = 1; pmf->boxed && row < pmf->dist->length; row++)
        if (dice_value_order(&evaluator->store, dice_pmf_value(pmf, row, evaluator), least) < 0)
            least = dice_pmf_value(pmf, row, evaluator);
    dice_get_number(lattice->offset, &evaluator->store, least);
    return dice_lattice_cover(lattice, pmf, evaluator);
}

struct dist *dice_lattice_indices(const struct lattice *lattice, const struct pmf *pmf,
                                  uint64_t copies, const struct evaluator *evaluator) {
    struct tally tally = {0};
    mpq_t index;
    mpq_init(index);
    bool fits = true;
    for (size_t row = 0; fits && row < pmf->dist->length; row++) {
        above_offset(index, lattice, pmf, row, evaluator);
        if (mpq_sgn(index) != 0)
            mpq_div(index, index, lattice->step);
        fits = mpq_sgn(index) == 0 ||
               (is_whole(index) && bits_of(mpq_numref(index)) + bit_length(copies) <= INDEX_BITS);
        if (fits)
            mpz_set(dice_tally_at(&tally, get_i64(mpq_numref(index))), pmf->dist->weights[row]);
    }
    mpq_clear(index);
    if (fits)
        return dice_tally_finish(&tally);
    dice_tally_free(&tally);
    return NULL;
}

struct value dice_lattice_value(const struct lattice *lattice, int64_t index,
                                struct evaluator *evaluator) {
    mpq_t number;
    mpq_init(number);
    set_whole(number, index);
    mpq_mul(number, number, lattice->step);
    mpq_add(number, number, lattice->offset);
    const struct value value = dice_number_value(&evaluator->store, number);
    mpq_clear(number);
    return value;
}

struct pmf *dice_lattice_values(const struct lattice *lattice, struct dist *indices,
                                struct evaluator *evaluator) {
    if (!indices || (mpq_sgn(lattice->offset) == 0 && mpq_cmp_ui(lattice->step, 1, 1) == 0))
        return dice_pmf_of_numbers(indices, evaluator);
    const double rows = (double)indices->length;
    const double bits = fraction_bits(lattice->offset) + fraction_bits(lattice->step) + 64;
    if (!dice_work_charge(&evaluator->work, rows * (RATIONAL_SECONDS + gcd_seconds(bits)),
                          rows * (LIST_BYTES + 2 * integer_bytes(bits)))) {
        dice_dist_free(indices);
        return NULL;
    }
    struct tally tally = {0};
    for (size_t row = 0; row < indices->length; row++) {
        const struct value value = dice_lattice_value(lattice, indices->outcomes[row], evaluator);
        mpz_swap(dice_tally_at(&tally, dice_box(&evaluator->store, value)), indices->weights[row]);
    }
    return dice_pmf_of_boxes(replacing(indices, dice_tally_finish(&tally)), evaluator);
}
