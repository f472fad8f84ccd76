#include "eval/quadrature.h"

#include "model/affine.h"
#include "model/marks.h"
#include "sums/raw_moments.h"

enum { HIGHEST_DEGREE = 24, NO_DEGREE = HIGHEST_DEGREE + 1 };

struct survey {
    size_t slot, visits;
    bool has_amounts;
};

static unsigned degree_of(const struct node *node, const struct marks *names,
                          struct survey *survey);

static bool never_lowers(const struct node *node, size_t i, struct unknown unknown) {
    const struct node *operand = node->operands[i];
    if (unknown.is_in(operand, unknown.data))
        return node->kind == NODE_CHAIN && (i == 0 || node->links[i].op != OP_SUBTRACT);
    return is_sum(node) || ((i == 0 || node->links[i].op == OP_MULTIPLY) &&
                            operand->kind == NODE_NUMBER && operand->number >= 0);
}

/* Whether the node is a whole multiple of the name, not negative, plus what is unmarked. */
static bool rises_with(size_t slot, const struct node *node, const struct marks *names) {
    for (size_t i = 0; i < node->need_count; i++)
        if (node->needs[i] != slot && mark_of(node->needs[i], names) != 0)
            return false;
    return dice_is_affine(node, dice_unknown_in_slot(&slot), never_lowers);
}

/* For a number of sides or of dice. One that rises is valid for all outcomes, if it is valid for
 * the least. */
static unsigned degree_of_amount(const struct node *amount, const struct marks *names,
                                 struct survey *survey) {
    if (!needs_marked(amount, names))
        return 0;
    survey->has_amounts = true;
    return degree_of(amount, names, survey) <= 1 && rises_with(survey->slot, amount, names)
               ? 1
               : NO_DEGREE;
}

/* For a total or a count of copies, or a binomial. */
static unsigned degree_of_copies(const struct node *node, const struct marks *names,
                                 struct survey *survey) {
    const struct node *copies = node->kind == NODE_BINOMIAL ? node : node->operands[0];
    if (copies->kind != NODE_BINOMIAL && copies->kind != NODE_COPIES)
        return NO_DEGREE;
    for (size_t i = 1; i < node->count; i++)
        if (needs_marked(node->operands[i], names))
            return NO_DEGREE;
    const unsigned die = degree_of(copies->operands[1], names, survey);
    return die > 0 && node->kind != NODE_TOTAL
               ? NO_DEGREE
               : (unsigned)min_u64(die + degree_of_amount(copies->operands[0], names, survey),
                                   NO_DEGREE);
}

static unsigned degree_of_chain(const struct node *chain, const struct marks *names,
                                struct survey *survey) {
    uint64_t degree = degree_of(chain->operands[0], names, survey);
    for (size_t i = 1; degree < NO_DEGREE && i < chain->count; i++) {
        const struct node *operand = chain->operands[i];
        const enum operation op = chain->links[i].op;
        const unsigned next = degree_of(operand, names, survey);
        if (is_ring_operation(op))
            degree = op == OP_MULTIPLY ? degree + next : max_u64(degree, next);
        else if (op == OP_POWER && operand->kind == NODE_NUMBER && operand->number >= 0)
            degree *= min_u64((uint64_t)operand->number, NO_DEGREE);
        else if (next > 0 || (degree > 0 && op != OP_RATIO))
            degree = NO_DEGREE;
    }
    return (unsigned)min_u64(degree, NO_DEGREE);
}

/* The names are marked with their degrees. */
static unsigned degree_of(const struct node *node, const struct marks *names,
                          struct survey *survey) {
    if (!needs_marked(node, names))
        return 0;
    if (++survey->visits > MOST_VISITS || node->is_throw)
        return NO_DEGREE;
    const struct node *const *operands = node->operands;
    switch (node->kind) {
    case NODE_VARIABLE:
        return (unsigned)mark_of(node->slot, names);
    case NODE_NEGATE:
        return degree_of(operands[0], names, survey);
    case NODE_DIE:
        return degree_of_amount(operands[0], names, survey);
    case NODE_TOTAL:
    case NODE_COUNT:
    case NODE_BINOMIAL:
        return degree_of_copies(node, names, survey);
    case NODE_CHAIN:
        return degree_of_chain(node, names, survey);
    case NODE_LET: {
        const struct marks own = {node->slot, degree_of(operands[0], names, survey), names};
        return own.mark < NO_DEGREE ? degree_of(operands[1], &own, survey) : NO_DEGREE;
    }
    case NODE_IF:
        return needs_marked(operands[0], names)
                   ? NO_DEGREE
                   : (unsigned)max_u64(degree_of(operands[1], names, survey),
                                       degree_of(operands[2], names, survey));
    default:
        return NO_DEGREE;
    }
}

struct quadrature dice_quadrature_of(const struct node *let, unsigned order,
                                     const struct evaluator *evaluator) {
    if (let->kind != NODE_LET || order >= HIGHEST_ORDER || !let->operands[0]->random ||
        is_read_in_place(let->operands[0]) || let->conditional || let->chooses ||
        evaluator->visiting == VISIT_ALL)
        return (struct quadrature){0};
    struct survey survey = {let->slot, 0, false};
    const unsigned degree =
        order * degree_of(let->operands[1], &(struct marks){let->slot, 1, NULL}, &survey);
    const unsigned most = is_open(let->operands[0], evaluator) ? HIGHEST_ORDER : HIGHEST_DEGREE;
    return (struct quadrature){degree <= most ? degree : 0, survey.has_amounts};
}

bool dice_power_means(mpq_t *moments, unsigned degree, const struct dist *dist, struct work *work) {
    const double bits = dist_bits(dist) + 64.0 * degree;
    if (!dice_work_charge(
            work, degree * ((double)dist->length * 2 * pass_seconds(bits) + gcd_seconds(bits)), 0))
        return false;
    mpz_t term, outcome;
    mpz_inits(term, outcome, NULL);
    for (unsigned k = 0; k <= degree; k++)
        mpq_set_ui(moments[k], 0, 1);
    for (size_t row = 0; row < dist->length; row++) {
        mpz_set(term, dist->weights[row]);
        set_i64(outcome, dist->outcomes[row]);
        for (unsigned k = 0; k <= degree; k++) {
            mpz_add(mpq_numref(moments[k]), mpq_numref(moments[k]), term);
            mpz_mul(term, term, outcome);
        }
    }
    for (unsigned k = 0; k <= degree; k++) {
        mpz_set(mpq_denref(moments[k]), dist->total);
        mpq_canonicalize(moments[k]);
    }
    mpz_clears(term, outcome, NULL);
    return true;
}

/* With Y = X - first, by Newton's series, E[P(Y)] is the sum of E[C(Y, i)] times the i-th
 * difference of P at 0. */
void dice_quadrature_weights(mpq_t *moments, unsigned degree, int64_t first) {
    mpq_t point, divisor;
    mpq_inits(point, divisor, NULL);
    /* After round i, each moment k above i is E[X^(k-i-1) C(Y, i+1)]. */
    for (unsigned i = 0; i < degree; i++) {
        set_whole(point, first + i);
        mpq_set_ui(divisor, i + 1, 1);
        for (unsigned k = degree; k > i; k--) {
            dice_add_product(moments[k], moments[k - 1], point, -1);
            mpq_div(moments[k], moments[k], divisor);
        }
    }
    for (unsigned i = 0; i < degree; i++)
        for (unsigned k = degree; k > i; k--)
            mpq_sub(moments[k - 1], moments[k - 1], moments[k]);
    mpq_clears(point, divisor, NULL);
}
