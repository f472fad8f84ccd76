/* The mixture of pmf.h: branches with different totals are brought to a common one. */
#include "eval/evaluator.h"

/* Rounding pays only for more branches than this, each with more rows. */
enum { FEW_BRANCHES = 4 };

/* A common total is kept exact up to this length. A quotient that is cut has so many spare bits. */
enum { SHORT_TOTAL_BITS = 1024, SPARE_QUOTIENT_BITS = 32 };

void dice_mixture_init(struct mixture *mixture) {
    *mixture = (struct mixture){0};
    mpz_inits(mixture->common, mixture->weights, mixture->factor, mixture->rounded_weights, NULL);
}

/* Keeps the evaluator's count of memory in step with the tally. */
static void recount(struct mixture *mixture, struct evaluator *evaluator) {
    const double bits =
        (double)((mpz_size(mixture->common) + mpz_size(mixture->weights)) * GMP_NUMB_BITS);
    const double rows = (double)mixture->tally.length;
    const double bytes =
        table_bytes(rows, bits) + rows * TALLY_ENTRY_BYTES +
        (double)mixture->rounded.outcomes.count *
            (TALLY_ENTRY_BYTES + dice_number_bytes(mixture->rounded.weights.arithmetic));
    evaluator->work.held += bytes - mixture->bytes;
    mixture->bytes = bytes;
}

struct usage dice_mixture_usage(const struct mixture *mixture, const struct evaluator *evaluator) {
    return loop_usage(mixture->bytes + evaluator->store.bytes, evaluator);
}

static void box_outcomes(struct mixture *mixture, struct evaluator *evaluator) {
    struct tally boxes = {0};
    for (size_t i = 0; i < mixture->tally.length; i++) {
        struct tally_entry *entry = &mixture->tally.entries[i];
        mpz_swap(dice_tally_at(&boxes, dice_box(&evaluator->store, integer_value(entry->outcome))),
                 entry->weight);
    }
    dice_tally_free(&mixture->tally);
    mixture->tally = boxes;
    mixture->boxed = true;
}

static mpz_ptr weight_of(struct mixture *mixture, struct value value, struct evaluator *evaluator) {
    if (!mixture->boxed && value.kind != VALUE_INTEGER)
        box_outcomes(mixture, evaluator);
    return dice_tally_at(&mixture->tally,
                         mixture->boxed ? dice_box(&evaluator->store, value) : value.id);
}

/* Makes the common number of throws a multiple of `throws`. */
static bool widen(struct mixture *mixture, const mpz_t throws, struct evaluator *evaluator) {
    if (mpz_sgn(mixture->common) == 0)
        mpz_set(mixture->common, throws);
    if (mpz_cmp(mixture->common, throws) == 0)
        return true;
    mixture->uneven = true;
    if (mpz_divisible_p(mixture->common, throws))
        return true;
    mpz_gcd(mixture->factor, mixture->common, throws);
    mpz_divexact(mixture->factor, throws, mixture->factor);
    mpz_mul(mixture->common, mixture->common, mixture->factor);
    const double rows = (double)mixture->tally.length;
    const double bits = bits_of(mixture->common);
    recount(mixture, evaluator);
    if (!dice_work_charge(&evaluator->work, rows * addmul_seconds(bits, bits_of(mixture->factor)),
                          0))
        return false;
    for (size_t i = 0; i < mixture->tally.length; i++)
        mpz_mul(mixture->tally.entries[i].weight, mixture->tally.entries[i].weight,
                mixture->factor);
    return true;
}

bool dice_mixture_add_value(struct mixture *mixture, const mpz_t weight, struct value value,
                            struct evaluator *evaluator) {
    if (mpz_sgn(mixture->common) == 0)
        mpz_set_ui(mixture->common, 1);
    mixture->uneven |= mpz_cmp_ui(mixture->common, 1) > 0;
    mpz_add(mixture->weights, mixture->weights, weight);
    const size_t rows = mixture->tally.length;
    mpz_addmul(weight_of(mixture, value, evaluator), weight, mixture->common);
    if (mixture->tally.length > rows)
        recount(mixture, evaluator);
    const double bits = (double)(mpz_size(mixture->weights) * GMP_NUMB_BITS);
    return dice_step(evaluator, BRANCH_SECONDS + tally_seconds((double)rows) + pass_seconds(bits));
}

/* Sets the mixture's factor to the common total over `throws`. Rounded branches have unrelated
 * totals, whose multiple would grow with each, so once it is long the quotient is cut instead. */
static bool divide_common(struct mixture *mixture, const mpz_t throws,
                          struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const double precision = (double)work->bits + SPARE_QUOTIENT_BITS;
    if (can_round_to(work->bits) &&
        bits_of(mixture->common) > fmax(SHORT_TOTAL_BITS, bits_of(throws) + precision + 1) &&
        !mpz_divisible_p(mixture->common, throws)) {
        mpz_tdiv_q(mixture->factor, mixture->common, throws);
        dice_work_round(work, exp2(-precision));
        mixture->uneven = true;
        return true;
    }
    if (!widen(mixture, throws, evaluator))
        return false;
    mpz_divexact(mixture->factor, mixture->common, throws);
    return true;
}

/* Sets the mixture's factor to what one throw of the branch weighs. */
static bool weigh_throw(struct mixture *mixture, const struct pmf *branch,
                        struct evaluator *evaluator) {
    if (!branch->kept)
        return divide_common(mixture, branch->dist->total, evaluator);
    /* The throws before any were discarded: a whole number, unless the weights were reduced. */
    mpq_t throws;
    mpq_init(throws);
    mpq_set_z(throws, branch->dist->total);
    mpq_div(throws, throws, branch->kept);
    const bool ok = divide_common(mixture, mpq_numref(throws), evaluator);
    mpz_mul(mixture->factor, mixture->factor, mpq_denref(throws));
    mpq_clear(throws);
    return ok;
}

static bool add_rows(struct mixture *mixture, const mpz_t weight, const struct pmf *branch,
                     struct evaluator *evaluator) {
    const struct dist *dist = branch->dist;
    if (!weigh_throw(mixture, branch, evaluator))
        return false;
    mpz_mul(mixture->factor, mixture->factor, weight);
    const double rows = (double)dist->length;
    const double bits = bits_of(dist->total);
    const double each = addmul_seconds(bits, bits_of(mixture->factor)) +
                        tally_seconds(rows + (double)mixture->tally.length);
    if (!dice_work_charge(&evaluator->work, rows * each,
                          table_bytes(rows, bits + bits_of(mixture->factor))))
        return false;
    for (size_t i = 0; i < dist->length; i++)
        mpz_addmul(weight_of(mixture, dice_pmf_value(branch, i, evaluator), evaluator),
                   dist->weights[i], mixture->factor);
    recount(mixture, evaluator);
    return true;
}

/* Whether the branch goes with the rounded ones. The first that does chooses their numbers. */
static bool rounds(struct mixture *mixture, const mpz_t weight, const struct pmf *branch,
                   const struct work *work) {
    if (work->bits == 0 || branch->boxed || branch->kept || ++mixture->branches <= FEW_BRANCHES ||
        branch->dist->length <= FEW_BRANCHES)
        return false;
    const double bits = bits_of(branch->dist->total);
    const double factor_bits = bits_of(weight) + fmax(0, bits_of(mixture->common) - bits);
    struct number_system *arithmetic = &mixture->rounded.weights.arithmetic;
    if (arithmetic->kind == NUMBERS_EXACT && addmul_seconds(bits, factor_bits) > ROW_SECONDS)
        *arithmetic =
            dice_without_bound(dice_arithmetic_for(bits + factor_bits, factor_bits, work));
    return arithmetic->kind != NUMBERS_EXACT && bits + factor_bits < MOST_ROUNDED_BITS / 4;
}

/* Makes 2^scale so much greater than `total` that their quotient can be cut to a whole number. */
static void rescale(struct mixture *mixture, const mpz_t total, struct slice scratch) {
    struct vector *old = &mixture->rounded.weights;
    const uint64_t least = mpz_sizeinbase(total, 2) + old->arithmetic.precision + 8;
    if (mixture->scale >= least)
        return;
    mpz_set_ui(mixture->factor, 0);
    mpz_setbit(mixture->factor, to_ulong(least + least / 4 - mixture->scale));
    mixture->scale = least + least / 4;
    dice_slice_set(scratch, mixture->factor);
    struct vector scaled = dice_vector_new(old->arithmetic, old->length);
    if (old->length > 0)
        slice_add_multiple(slice_at(&scaled, 0), slice_at(old, 0), old->length, scratch);
    dice_vector_free(old);
    *old = scaled;
}

static bool add_rounded(struct mixture *mixture, const mpz_t weight, const struct dist *dist,
                        struct evaluator *evaluator) {
    const struct number_system arithmetic = mixture->rounded.weights.arithmetic;
    const double rows = (double)dist->length;
    const double each = 2 * CALL_SECONDS + dice_multiply_seconds(arithmetic, 0) +
                        tally_seconds(rows + (double)mixture->rounded.outcomes.count);
    if (!dice_work_charge(&evaluator->work,
                          rows * each + 3 * addmul_seconds(bits_of(dist->total), bits_of(weight)),
                          rows * (TALLY_ENTRY_BYTES + 2 * dice_number_bytes(arithmetic))))
        return false;
    struct vector weights = dice_vector_of_dist(arithmetic, dist, 0);
    struct vector factor = dice_vector_new(arithmetic, 1);
    rescale(mixture, dist->total, slice_at(&factor, 0));
    mpz_mul_2exp(mixture->factor, weight, to_ulong(mixture->scale));
    mpz_tdiv_q(mixture->factor, mixture->factor, dist->total);
    dice_slice_set(slice_at(&factor, 0), mixture->factor);
    size_t *places = dice_resize(NULL, dist->length, sizeof *places);
    for (size_t row = 0; row < dist->length; row++)
        places[row] = dice_vector_tally_place(&mixture->rounded, dist->outcomes[row]);
    dice_slice_add_multiples(slice_at(&mixture->rounded.weights, 0), places, slice_at(&weights, 0),
                             dist->length, slice_at(&factor, 0), 1);
    mpz_add(mixture->rounded_weights, mixture->rounded_weights, weight);
    dice_free(places);
    dice_vector_free(&factor);
    dice_vector_free(&weights);
    recount(mixture, evaluator);
    return true;
}

/* Adds the rounded branches to the others. */
static bool join_rounded(struct mixture *mixture, struct evaluator *evaluator) {
    if (mixture->rounded.outcomes.count == 0)
        return true;
    const struct cost cost = dice_vector_cost(
        exact_arithmetic((double)mixture->scale + bits_of(mixture->rounded_weights)),
        (double)mixture->rounded.outcomes.count);
    if (!dice_work_charge(&evaluator->work, cost.seconds, cost.memory))
        return false;
    struct pmf *branch = dice_pmf_of_numbers(
        dice_vector_tally_finish(&mixture->rounded, &evaluator->work), evaluator);
    const bool ok = add_rows(mixture, mixture->rounded_weights, branch, evaluator);
    dice_pmf_release(branch, evaluator);
    return ok;
}

bool dice_mixture_add(struct mixture *mixture, const mpz_t weight, struct pmf *branch,
                      struct evaluator *evaluator) {
    if (!branch)
        return false;
    mpz_add(mixture->weights, mixture->weights, weight);
    mixture->lossy |= branch->kept != NULL;
    mixture->cut_bits = fmax(mixture->cut_bits, branch->cut_bits);
    /* A branch that keeps nothing has no say in the number of throws. */
    const bool ok =
        branch->dist->length == 0 || (rounds(mixture, weight, branch, &evaluator->work)
                                          ? add_rounded(mixture, weight, branch->dist, evaluator)
                                          : add_rows(mixture, weight, branch, evaluator));
    dice_pmf_release(branch, evaluator);
    return ok;
}

static struct pmf *pmf_of_tally(struct mixture *mixture, struct evaluator *evaluator) {
    if (mixture->tally.length == 0)
        return dice_pmf_never(evaluator);
    struct dist *dist = dice_tally_finish(&mixture->tally);
    mpq_t kept;
    mpq_init(kept);
    if (mixture->lossy) {
        mpz_set(mpq_numref(kept), dist->total);
        mpz_mul(mpq_denref(kept), mixture->common, mixture->weights);
        mpq_canonicalize(kept);
    }
    if (mixture->uneven) {
        evaluator->work.uneven = true;
        dice_dist_reduce(dist);
    }
    struct pmf *pmf = (mixture->boxed ? dice_pmf_of_boxes : dice_pmf_of_numbers)(dist, evaluator);
    pmf->cut_bits = mixture->cut_bits;
    pmf = dice_pmf_keeping(pmf, mixture->lossy ? kept : NULL, evaluator);
    mpq_clear(kept);
    return pmf;
}

struct pmf *dice_mixture_finish(struct mixture *mixture, bool ok, struct evaluator *evaluator) {
    ok = ok && join_rounded(mixture, evaluator);
    evaluator->work.held -= mixture->bytes;
    struct pmf *pmf = ok ? pmf_of_tally(mixture, evaluator) : NULL;
    dice_tally_free(&mixture->tally);
    dice_vector_tally_free(&mixture->rounded);
    mpz_clears(mixture->common, mixture->weights, mixture->factor, mixture->rounded_weights, NULL);
    return pmf;
}
