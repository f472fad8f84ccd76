/* A probability mass function over the language's values. A pmf never changes once made, and is
 * shared: whoever is given one releases it. A function that returns one returns NULL on failure,
 * and leaves its arguments to the caller unless it says otherwise. */
#ifndef DICE_EVAL_PMF_H
#define DICE_EVAL_PMF_H

#include "base/loop.h"
#include "distribution/sum.h"
#include "distribution/tally.h"
#include "model/value.h"

struct evaluator;

/* The weight of a pmf's rows before each row, and before its end. */
struct running_sums {
    struct dist
        *rows; /* as numerators; NULL if they have no such form, and then there are no sums */
    int64_t denominator;
    size_t count; /* one more than the rows */
    mpz_t *integers;
    uint64_t *words; /* the same, or NULL if they do not fit */
};

struct pmf {
    struct dist *dist; /* what remains after any conditions; empty if nothing does */
    bool boxed;        /* some outcome is no VALUE_INTEGER, so all are boxes; see dice_box() */
    mpq_ptr kept;      /* the chance that the conditions hold; NULL if they always do */
    struct running_sums *sums; /* kept once they are asked for, as a loop will ask again */
    double cut_bits;           /* about how much shorter underflow has made its total */
    size_t owners;
    double bytes; /* counted in the evaluator's budget while the pmf live */
};

/* Takes over a dist of numbers, which may be NULL. */
struct pmf *dice_pmf_of_numbers(struct dist *dist, struct evaluator *evaluator);

/* Takes over a dist of boxes, which may be NULL, and unboxes them if all are numbers. */
struct pmf *dice_pmf_of_boxes(struct dist *dist, struct evaluator *evaluator);
struct pmf *dice_pmf_certain(struct value value, struct evaluator *evaluator);

/* The pmf of an experiment that is always discarded. */
struct pmf *dice_pmf_never(struct evaluator *evaluator);

/* Takes over `pmf`, which may be NULL, and multiplies the chance that they are kept by `kept`,
 * which may be NULL too. */
struct pmf *dice_pmf_keeping(struct pmf *pmf, mpq_srcptr kept, struct evaluator *evaluator);

static inline struct pmf *shared(struct pmf *pmf) {
    pmf->owners++;
    return pmf;
}

/* Ends a method with its result, which is NULL after a failure. */
static inline enum attempt made(struct pmf **result, struct pmf *pmf) {
    *result = pmf;
    return done_if(pmf);
}

static inline enum attempt suited_if(bool suited) {
    return suited ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
}

/* Accepts NULL. */
void dice_pmf_release(struct pmf *pmf, struct evaluator *evaluator);

/* Releases `old` and returns `next`, which was computed from it. */
static inline struct pmf *succeeding(struct pmf *old, struct pmf *next,
                                     struct evaluator *evaluator) {
    dice_pmf_release(old, evaluator);
    return next;
}

struct value dice_pmf_value(const struct pmf *pmf, size_t row, const struct evaluator *evaluator);

/* For a pmf with some rows. They last as long as it does. */
const struct running_sums *dice_running_sums(struct pmf *pmf, struct evaluator *evaluator);

/* Whether every outcome is a number, of any size. */
bool dice_pmf_is_numeric(const struct pmf *pmf, const struct evaluator *evaluator);

/* The rows in the order of their values, each with its row as its count. For dice_free(). */
struct item *dice_pmf_sorted(const struct pmf *pmf, const struct evaluator *evaluator);

/* A choice among branches, gathered one at a time. A branch that discards some of its throws
 * weighs that much less, so conditions are rescaled only once, at the end. */
struct mixture {
    struct tally tally;
    bool boxed, uneven, lossy;
    mpz_t common;  /* the least common multiple of the branches' throws; 0 at first */
    mpz_t weights; /* of all the branches */
    mpz_t factor;
    double bytes;
    double cut_bits;
    size_t branches;
    /* Where rounding is allowed, the long branches of a long mixture gather here, as their weights
     * times 2^scale. At the end they are one more branch. */
    struct vector_tally rounded;
    uint64_t scale;
    mpz_t rounded_weights;
};

void dice_mixture_init(struct mixture *mixture);

/* For the loop that fills it. */
struct usage dice_mixture_usage(const struct mixture *mixture, const struct evaluator *evaluator);

bool dice_mixture_add_value(struct mixture *mixture, const mpz_t weight, struct value value,
                            struct evaluator *evaluator);

/* Takes over `branch`, and fails if that is NULL. */
bool dice_mixture_add(struct mixture *mixture, const mpz_t weight, struct pmf *branch,
                      struct evaluator *evaluator);

/* Frees the mixture, and returns its pmf if `ok`. */
struct pmf *dice_mixture_finish(struct mixture *mixture, bool ok, struct evaluator *evaluator);

#endif
