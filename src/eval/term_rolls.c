/* From terms to rolls and tables. The kernels count in the terms' common unit. */
#include "eval/lattice.h"
#include "eval/parts.h"
#include "eval/terms.h"
#include "roll/huge.h"
#include "roll/outcomes.h"

/* The terms are lattice.offset + lattice.step * (shift + the sum of `each`). */
struct integer_terms {
    struct lattice lattice;
    struct term *each;
    size_t count;
    int64_t shift, min;
    bool scaled; /* the lattice is not that of the integers */
};

/* False unless every sum is strictly within 64 bits, so that a bound can stop at either end. */
static bool fit_terms(struct integer_terms *whole, const struct terms *terms) {
    mpq_t scale;
    mpz_t ends[2];
    mpq_init(scale);
    mpz_inits(ends[0], ends[1], NULL);
    mpq_sub(scale, terms->offset, whole->lattice.offset);
    bool fits = is_whole(scale) && fits_i64(mpq_numref(scale));
    whole->shift = get_i64(mpq_numref(scale));
    for (size_t i = 0; fits && i < terms->count; i++) {
        const struct summand *term = &terms->each[i];
        mpq_div(scale, term->scale, whole->lattice.step);
        fits = is_whole(scale) && bits_of(mpq_numref(scale)) < 64;
        whole->each[i] = (struct term){term->die ? term->die->dist : NULL, term->sides, term->count,
                                       get_i64(mpq_numref(scale))};
    }
    set_whole(scale, whole->shift);
    for (int greatest = 0; fits && greatest < 2; greatest++) {
        dice_terms_end(ends[greatest], whole->each, whole->count, greatest);
        mpz_add(ends[greatest], ends[greatest], mpq_numref(scale));
        fits = magnitude(get_i64(ends[greatest])) < INT64_MAX;
    }
    whole->min = get_i64(ends[0]);
    fits = fits && distance(whole->min, get_i64(ends[1])) < INT64_MAX;
    mpq_clear(scale);
    mpz_clears(ends[0], ends[1], NULL);
    return fits;
}

/* `whole` needs clear_integers() either way. */
static bool make_integers(struct integer_terms *whole, const struct terms *terms) {
    *whole = (struct integer_terms){.each = dice_alloc(terms->count, sizeof *whole->each),
                                    .count = terms->count};
    struct lattice *lattice = &whole->lattice;
    dice_lattice_init(lattice);
    mpq_set_ui(lattice->step, 1, 1);
    if (fit_terms(whole, terms))
        return true;
    whole->scaled = true;
    mpq_set(lattice->offset, terms->offset);
    mpq_set_ui(lattice->step, terms->count == 0, 1);
    for (size_t i = 0; i < terms->count; i++)
        fraction_gcd(lattice->step, lattice->step, terms->each[i].scale);
    return fit_terms(whole, terms);
}

static void clear_integers(struct integer_terms *whole) {
    dice_lattice_clear(&whole->lattice);
    dice_free(whole->each);
}

bool dice_terms_may_fit(const struct terms *terms) {
    struct integer_terms whole;
    const bool fits = make_integers(&whole, terms);
    clear_integers(&whole);
    return fits;
}

static bool is_fair(const struct integer_terms *whole) {
    for (size_t i = 0; i < whole->count; i++)
        if (whole->each[i].die || whole->each[i].scale != 1)
            return false;
    return true;
}

/* Turns `terms op 0` into `sum op bound`. */
static int64_t bound_on_sums(enum operation *op, const struct lattice *lattice) {
    mpq_t limit;
    mpq_init(limit);
    mpq_div(limit, lattice->offset, lattice->step);
    mpq_neg(limit, limit);
    const bool whole = is_whole(limit);
    mpz_fdiv_q(mpq_numref(limit), mpq_numref(limit), mpq_denref(limit));
    const int64_t bound = get_i64(mpq_numref(limit));
    mpq_clear(limit);
    if (!whole && (*op == OP_EQUAL || *op == OP_UNEQUAL))
        return INT64_MAX;
    if (!whole)
        *op = *op == OP_LESS || *op == OP_AT_MOST ? OP_AT_MOST : OP_GREATER;
    return bound;
}

enum attempt dice_roll_of_terms(dice_roll **roll, const struct terms *terms,
                                const struct node *node, enum need need,
                                struct evaluator *evaluator) {
    struct integer_terms whole;
    const bool fits = make_integers(&whole, terms);
    *roll = fits ? dice_roll_of_copies(whole.each, whole.count, whole.shift, need, &evaluator->work)
                 : NULL;
    if (*roll && is_comparing(node)) {
        enum operation op = node->links[1].op;
        const int64_t bound = bound_on_sums(&op, &whole.lattice);
        *roll = dice_roll_of_comparison(*roll, op, bound, need, &evaluator->work);
    } else if (*roll && whole.scaled) {
        dice_roll_scale(*roll, whole.lattice.offset, whole.lattice.step);
    }
    clear_integers(&whole);
    return fits ? done_if(*roll) : ATTEMPT_UNSUITED;
}

static enum attempt tabulate(struct pmf **pmf, const struct terms *terms,
                             struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    struct integer_terms whole;
    const bool suited = make_integers(&whole, terms) && is_fair(&whole);
    dice_roll *roll =
        suited ? dice_roll_of_copies(whole.each, whole.count, whole.shift, NEED_COUNTS, work)
               : NULL;
    if (roll) {
        struct dist *table = dice_dist_of_fair(&roll->fair, roll->min, work);
        *pmf = whole.scaled ? dice_lattice_values(&whole.lattice, table, evaluator)
                            : dice_pmf_of_numbers(table, evaluator);
    }
    dice_roll_free(roll);
    clear_integers(&whole);
    return suited ? done_if(roll && *pmf) : ATTEMPT_UNSUITED;
}

bool dice_has_fair_terms(const struct node *node, const struct evaluator *evaluator) {
    return node->kind == NODE_CHAIN && evaluator->visiting != VISIT_ALL && node->count > 1 &&
           adds_or_subtracts(node->links[1].op);
}

enum attempt dice_evaluate_fair(struct pmf **pmf, const struct node *chain,
                                struct evaluator *evaluator) {
    struct terms terms;
    size_t done = 0;
    enum attempt result = dice_leading_terms(&terms, &done, chain, evaluator);
    if (result == ATTEMPT_DONE)
        result = tabulate(pmf, &terms, evaluator);
    dice_terms_free(&terms, evaluator);
    return result == ATTEMPT_DONE ? made(pmf, dice_continue_chain(*pmf, chain, done, evaluator))
                                  : result;
}
