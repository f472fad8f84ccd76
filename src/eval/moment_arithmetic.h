/* Exact moments, with the ends of the outcomes, and how they combine. */
#ifndef DICE_EVAL_MOMENT_ARITHMETIC_H
#define DICE_EVAL_MOMENT_ARITHMETIC_H

#include "eval/evaluator.h"
#include "sums/raw_moments.h"

struct moments {
    struct raw_moments raw;
    /* Where they are known, the least and the greatest outcome. Those of an unbounded node only
     * bound its outcomes. */
    mpq_t ends[2];
    bool has_end[2];
    bool whole; /* every outcome is a whole number */
};

/* They start as those of the constant 0. */
void dice_moments_start(struct moments *moments);
void dice_moments_finish(struct moments *moments);

void dice_moments_copy(struct moments *to, const struct moments *from, unsigned order);

/* About what their digits take. */
double dice_moments_bytes(const struct moments *moments, unsigned order);

static inline bool is_nonnegative(const struct moments *moments) {
    return moments->has_end[0] && mpq_sgn(moments->ends[0]) >= 0;
}

void dice_moments_of_number(struct moments *moments, const mpq_t number, unsigned order);

/* Takes over the pmf, which may be NULL. Unsuited if an outcome is no number. */
enum attempt dice_moments_of_pmf(struct moments *moments, struct pmf *pmf, unsigned order,
                                 struct evaluator *evaluator);

/* Into `moments`: those of a sum, a difference or a product. It changes `other`. */
void dice_moments_combine(struct moments *moments, enum operation op, struct moments *other,
                          unsigned order);

/* Into `die`: those of the sum of `count` copies, which is never negative. */
void dice_moments_of_copies(struct moments *die, const struct moments *count, unsigned order);

/* Multiplies the chance of each outcome by a factor. */
void dice_moments_weigh(struct moments *moments, const mpq_t factor, unsigned order);

/* A mixture starts empty, takes each branch, and is finished with the pmf of their weights. */
void dice_moments_start_mixture(struct moments *mixture, unsigned order);
void dice_moments_mix(struct moments *mixture, const struct moments *branch, const mpz_t weight,
                      unsigned order);
void dice_moments_finish_mixture(struct moments *mixture, const struct pmf *weights,
                                 unsigned order);

/* Records the work of one step that gave these moments. */
bool dice_pay_for_moments(const struct moments *moments, unsigned order,
                          struct evaluator *evaluator);

#endif
