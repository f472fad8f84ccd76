#include "eval/quadrature.h"

#include "model/marks.h"
#include "sums/raw_moments.h"

enum { HIGHEST_DEGREE = 24, NO_DEGREE = HIGHEST_DEGREE + 1 };

static unsigned degree_of(const struct node *node, const struct marks *names, size_t *visits);

static unsigned degree_of_chain(const struct node *chain, const struct marks *names,
                                size_t *visits) {
    uint64_t degree = degree_of(chain->operands[0], names, visits);
    for (size_t i = 1; degree < NO_DEGREE && i < chain->count; i++) {
        const struct node *operand = chain->operands[i];
        const enum operation op = chain->links[i].op;
        const unsigned next = degree_of(operand, names, visits);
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
static unsigned degree_of(const struct node *node, const struct marks *names, size_t *visits) {
    if (!needs_marked(node, names))
        return 0;
    if (++*visits > MOST_VISITS || node->is_throw)
        return NO_DEGREE;
    const struct node *const *operands = node->operands;
    switch (node->kind) {
    case NODE_VARIABLE:
        return (unsigned)mark_of(node->slot, names);
    case NODE_NEGATE:
        return degree_of(operands[0], names, visits);
    case NODE_CHAIN:
        return degree_of_chain(node, names, visits);
    case NODE_LET: {
        const struct marks own = {node->slot, degree_of(operands[0], names, visits), names};
        return own.mark < NO_DEGREE ? degree_of(operands[1], &own, visits) : NO_DEGREE;
    }
    case NODE_IF:
        return needs_marked(operands[0], names)
                   ? NO_DEGREE
                   : (unsigned)max_u64(degree_of(operands[1], names, visits),
                                       degree_of(operands[2], names, visits));
    default:
        return NO_DEGREE;
    }
}

unsigned dice_quadrature_degree(const struct node *let, unsigned order,
                                const struct evaluator *evaluator) {
    if (let->kind != NODE_LET || order >= HIGHEST_ORDER || !let->operands[0]->random ||
        is_read_in_place(let->operands[0]) || let->conditional || let->chooses ||
        evaluator->visiting == VISIT_ALL)
        return 0;
    const unsigned degree =
        order * degree_of(let->operands[1], &(struct marks){let->slot, 1, NULL}, &(size_t){0});
    return degree <= (is_open(let->operands[0], evaluator) ? HIGHEST_ORDER : HIGHEST_DEGREE)
               ? degree
               : 0;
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

/* By Newton's series, E[P(X)] is the sum of E[C(X, i)] times the i-th difference of P at 0. */
void dice_quadrature_weights(mpq_t *moments, unsigned degree) {
    mpq_t one, divisor;
    mpq_inits(one, divisor, NULL);
    mpq_set_ui(one, 1, 1);
    /* After round i, each moment k above i is E[X^(k-i-1) C(X, i+1)]. */
    for (unsigned i = 0; i < degree; i++) {
        mpq_set_ui(divisor, i + 1, 1);
        for (unsigned k = degree; k > i; k--) {
            dice_add_product(moments[k], moments[k - 1], one, -(long)i);
            mpq_div(moments[k], moments[k], divisor);
        }
    }
    for (unsigned i = 0; i < degree; i++)
        for (unsigned k = degree; k > i; k--)
            mpq_sub(moments[k - 1], moments[k - 1], moments[k]);
    mpq_clears(one, divisor, NULL);
}
