#include "eval/truncate.h"

#include "eval/parts.h"

/* Even a die that seldom explodes gets one extra roll for so many bits of the truncation. */
#define BITS_PER_LEAST_DEPTH 16.0

double dice_log2_share(const struct dist *part, const struct dist *rest) {
    if (rest->length == 0)
        return 0;
    const double odds = log2_of(rest->total) - log2_of(part->total);
    return odds > 60 ? -odds : -log1p(exp2(odds)) / log(2);
}

/* The margin is far more than the error of the logarithms. */
void dice_note_tail(double bits, struct evaluator *evaluator) {
    double *least = &evaluator->truncation.tail_bits;
    *least = fmin(*least, fmax(0, bits * (1 - 1e-6) - 1e-3));
}

static uint64_t within_reach(double depth, const struct evaluator *evaluator) {
    const struct truncation *truncation = &evaluator->truncation;
    return (uint64_t)fmin(ceil(fmax(depth, truncation->bits / BITS_PER_LEAST_DEPTH)),
                          (double)truncation->reach);
}

double dice_least_depth(const struct evaluator *evaluator) {
    return (double)within_reach(0, evaluator);
}

uint64_t dice_explosion_depth(const struct dist *last, const struct dist *again,
                              const struct evaluator *evaluator) {
    return within_reach(evaluator->truncation.bits / fabs(dice_log2_share(again, last)), evaluator);
}

bool dice_wait_of(uint64_t *successes, mpq_t p, const struct node *wait,
                  struct evaluator *evaluator) {
    if (!dice_amount_of(successes, wait->operands[0], "the number of successes", evaluator) ||
        !dice_probability_of(p, wait->operands[1], evaluator))
        return false;
    return mpq_sgn(p) > 0 || *successes == 0 ||
           FAULT(evaluator, wait->operands[1]->at,
                 "no trial can succeed, so this wait never ends, with chance 1; use a probability "
                 "above 0");
}

/* Each further success adds its mean, and the two spreads add as those of a gamma variable do. This
 * only aims at the tail, which is then measured. */
uint64_t dice_wait_depth(uint64_t successes, const mpq_t p, const struct evaluator *evaluator) {
    const double nats = evaluator->truncation.bits * log(2);
    const double more = (double)successes - 1;
    return within_reach((nats + more + sqrt(2 * nats * more)) / -log1p(-mpq_get_d(p)), evaluator);
}

/* The last row stands for all from `depth` failures up. Row k is C(r + k - 1, k) p^r q^k, of the
 * total. Each is rounded down from the one before. */
static struct dist *wait_rows(uint64_t successes, const mpq_t p, uint64_t depth,
                              const mpz_t total) {
    struct dist *rows = dice_dist_new(to_size(depth + 1));
    mpz_t losses, term, weight;
    mpz_inits(losses, term, weight, NULL);
    mpz_sub(losses, mpq_denref(p), mpq_numref(p));
    dice_power(term, mpq_numref(p), successes);
    mpz_mul(term, term, total);
    dice_power(weight, mpq_denref(p), successes);
    mpz_tdiv_q(term, term, weight);
    for (uint64_t k = 0; k < depth; k++) {
        if (k > 0) {
            mpz_mul(term, term, losses);
            dice_multiply_u64(term, successes + k - 1);
            mpz_set(weight, mpq_denref(p));
            dice_multiply_u64(weight, k);
            mpz_tdiv_q(term, term, weight);
        }
        mpz_set(weight, term);
        dice_dist_push(rows, (int64_t)(successes + k), weight);
    }
    mpz_sub(weight, total, rows->total);
    dice_dist_push(rows, (int64_t)(successes + depth), weight);
    mpz_clears(losses, term, weight, NULL);
    return rows;
}

/* At least -log2 of the first row, and of the one that would follow the last. No row between is
 * less, and the rest is no less than that one. */
static double rarest_bits(uint64_t successes, const mpq_t p, uint64_t depth) {
    mpq_t q;
    mpq_init(q);
    mpq_set_ui(q, 1, 1);
    mpq_sub(q, q, p);
    const double bits =
        -(double)successes * log2_of_fraction(p) - (double)depth * log2_of_fraction(q);
    mpq_clear(q);
    return bits * (1 + 1e-9) + 1e-9 * (double)depth + 1;
}

/* With m the least weight, each row is short by a share of at most depth / m. The rest gains all
 * that they lack. */
static struct pmf *truncated_wait(uint64_t successes, const mpq_t p, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const uint64_t depth = dice_wait_depth(successes, p, evaluator);
    const double rows = (double)depth + 1;
    const double exact_bits = ((double)successes + rows) * bits_of(mpq_denref(p));
    const double precision = (double)work->bits + SPARE_UNDERFLOW_BITS;
    const double rounded_bits =
        ceil(2 * rarest_bits(successes, p, depth) + log2(rows) + precision + 2);
    const bool rounds = can_round_to(work->bits) && exact_bits > 4 * rounded_bits;
    const double bits = rounds ? rounded_bits : exact_bits;
    const struct cost powers = dice_number_cost(bits + (double)successes * bits_of(mpq_denref(p)));
    if (!dice_work_charge(work,
                          3 * powers.seconds + table_seconds(rows, bits) +
                              4 * rows * addmul_seconds(bits, bits_of(mpq_denref(p))),
                          powers.memory + table_bytes(rows, bits)))
        return NULL;
    mpz_t total;
    mpz_init(total);
    if (rounds)
        mpz_setbit(total, to_ulong(bits));
    else
        dice_power(total, mpq_denref(p), successes + depth - 1);
    struct dist *dist = wait_rows(successes, p, depth, total);
    mpz_clear(total);
    dice_note_tail(log2_of(dist->total) - log2_of(dist->weights[depth]), evaluator);
    dice_work_round(work, rounds ? exp2(-precision) : 0);
    work->uneven = true;
    return dice_pmf_of_numbers(dist, evaluator);
}

struct pmf *dice_evaluate_wait(const struct node *wait, struct evaluator *evaluator) {
    uint64_t successes = 0;
    mpq_t p;
    mpq_init(p);
    struct pmf *pmf = NULL;
    if (dice_wait_of(&successes, p, wait, evaluator))
        pmf = successes == 0 || mpq_cmp_ui(p, 1, 1) == 0
                  ? dice_pmf_certain(integer_value((int64_t)successes), evaluator)
                  : truncated_wait(successes, p, evaluator);
    mpq_clear(p);
    return pmf;
}
