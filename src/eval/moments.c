#include "eval/moments.h"

#include <assert.h>

#include "eval/draw_moments.h"
#include "eval/parts.h"
#include "eval/quadrature.h"
#include "eval/race.h"
#include "eval/terms.h"
#include "sums/moments.h"

/* ---- Which nodes are taken apart. ---- */

/* Whether the chain only adds, multiplies and divides exactly. */
static bool is_polynomial(const struct node *chain) {
    for (size_t i = 1; i < chain->count; i++) {
        const enum operation op = chain->links[i].op;
        if (!is_ring_operation(op) && op != OP_RATIO)
            return false;
    }
    return true;
}

/* Whether the reading adds up something for each value of the throw, and those are independent or
 * drawn from a fixed deck. */
static bool is_additive(const struct node *reading, const struct node *throw,
                        const struct evaluator *evaluator) {
    if (reading->kind != NODE_TOTAL && reading->kind != NODE_COUNT)
        return false;
    for (size_t i = 0; throw->kind == NODE_POOL && i < throw->count; i++)
        if (!is_additive(reading, throw->operands[i], evaluator))
            return false;
    if (throw->kind == NODE_POOL || throw->kind == NODE_GROUP)
        return throw->kind == NODE_POOL || reading->kind == NODE_TOTAL;
    if (throw->kind == NODE_DRAW)
        return !throw->operands[0]->random;
    if (throw->kind == NODE_EACH && !throw->operands[0]->random)
        return reading->kind == NODE_TOTAL && !throw->conditional && !throw->recursive;
    const struct node *copies = dice_copies_behind(throw);
    if (!copies || copies->operands[1]->conditional || (throw != copies && throw->conditional))
        return false;
    return (reading->kind == NODE_TOTAL && copies == throw) || !is_open(throw, evaluator);
}

static bool multiplies_copies(const struct node *product, const struct evaluator *evaluator) {
    const struct node *copies = product->operands[0];
    return copies->kind == NODE_COPIES && !copies->operands[0]->random &&
           !explodes_apart(copies->operands[1]) && !copies->conditional &&
           !is_open(copies, evaluator);
}

/* Definitions can double a roll with each line, so only so many nodes are visited. */
static bool has_rule(const struct node *node, size_t *visits, const struct evaluator *evaluator) {
    if (!node->random || ++*visits > MOST_VISITS)
        return false;
    switch (node->kind) {
    case NODE_DIE:
    case NODE_FACES:
    case NODE_BINOMIAL:
    case NODE_HYPERGEOMETRIC:
    case NODE_NEGATE:
        return true;
    case NODE_CHAIN:
        return is_polynomial(node);
    case NODE_PRODUCT:
        return multiplies_copies(node, evaluator);
    case NODE_CALL:
        return !node->definition->cycle && has_rule(node->definition->body, visits, evaluator);
    case NODE_LET:
        return !(node->operands[0]->random && is_read_in_place(node->operands[0])) &&
               has_rule(node->operands[1], visits, evaluator);
    case NODE_IF:
        return has_rule(node->operands[1], visits, evaluator) ||
               has_rule(node->operands[2], visits, evaluator);
    default:
        return is_reading(node) && is_additive(node, node->operands[0], evaluator);
    }
}

bool dice_has_moment_rule(const struct node *node, const struct evaluator *evaluator) {
    return has_rule(node, &(size_t){0}, evaluator);
}

/* ---- The rules. ---- */

struct engine_state {
    const struct moment_rules *rules;
    unsigned order;
    struct evaluator *evaluator;
    size_t calls;
    double branches; /* of the loops around the current node */
    bool needs_ends; /* it is part of a number of dice */
};

static enum attempt moments_of(struct moments *moments, const struct node *node,
                               struct engine_state *state);

static enum attempt paid(enum attempt result, const struct moments *moments,
                         struct engine_state *state) {
    return result == ATTEMPT_DONE
               ? done_if(dice_pay_for_moments(moments, state->order, state->evaluator))
               : result;
}

static enum attempt true_pmf(struct pmf **pmf, const struct node *node,
                             struct engine_state *state) {
    if (!is_open(node, state->evaluator))
        return made(pmf, dice_evaluate(node, state->evaluator));
    assert(state->rules->exact_pmf);
    return state->rules->exact_pmf(pmf, node, state->rules, state->evaluator);
}

struct lone_node {
    struct moments *moments;
    const struct node *node;
    struct engine_state *state;
};

static enum attempt from_table(void *data, struct evaluator *evaluator) {
    const struct lone_node *lone = data;
    struct pmf *pmf = NULL;
    const enum attempt result = true_pmf(&pmf, lone->node, lone->state);
    return result == ATTEMPT_DONE
               ? dice_moments_of_pmf(lone->moments, pmf, lone->state->order, evaluator)
               : result;
}

static enum attempt from_faces(void *data, struct evaluator *evaluator) {
    const struct lone_node *lone = data;
    struct moments *moments = lone->moments;
    mpq_set_ui(moments->raw.of[0], 1, 1);
    moments->whole = moments->has_end[0] = moments->has_end[1] = false;
    return evaluator->toolkit->mean_by_faces(moments->raw.of[1], lone->node, evaluator);
}

/* For a node with no rule of its own. The mean of a reading may need no table, but then its ends
 * are not found, and the exact moments of an unbounded roll may rest on those. */
static enum attempt by_table(struct moments *moments, const struct node *node,
                             struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    struct lone_node lone = {moments, node, state};
    return state->order == 1 && is_reading(node) &&
                   (state->rules->truncates || !is_open(evaluator->model->root, evaluator))
               ? dice_race(from_table, from_faces, &lone, evaluator)
               : from_table(&lone, evaluator);
}

static enum attempt of_reciprocal(struct moments *moments, const struct node *divisor,
                                  struct link link, struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    struct pmf *pmf = NULL;
    const enum attempt result = true_pmf(&pmf, divisor, state);
    if (result != ATTEMPT_DONE)
        return result;
    pmf = dice_pmf_combine(dice_pmf_certain(integer_value(1), evaluator), link, pmf, evaluator);
    return dice_moments_of_pmf(moments, pmf, state->order, evaluator);
}

static enum attempt of_reading(struct moments *moments, const struct node *reading,
                               const struct node *throw, struct engine_state *state);

/* For a chain or a negation; or for a group or a pool, under a reading. */
static enum attempt of_series(struct moments *moments, const struct node *node,
                              const struct node *reading, struct engine_state *state) {
    struct moments next;
    dice_moments_start(&next);
    dice_moments_of_number(moments, next.ends[0], state->order);
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < node->count; i++) {
        const struct node *operand = node->operands[i];
        const enum operation op = node->kind == NODE_CHAIN && i > 0 ? node->links[i].op
                                  : node->kind == NODE_NEGATE       ? OP_SUBTRACT
                                                                    : OP_ADD;
        result = op == OP_RATIO            ? of_reciprocal(&next, operand, node->links[i], state)
                 : node->kind == NODE_POOL ? of_reading(&next, reading, operand, state)
                                           : moments_of(&next, operand, state);
        if (result == ATTEMPT_DONE)
            dice_moments_combine(moments, op == OP_RATIO ? OP_MULTIPLY : op, &next, state->order);
        result = paid(result, moments, state);
    }
    dice_moments_finish(&next);
    return result;
}

static enum attempt of_count(struct moments *count, const struct node *node,
                             struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    const bool needs_ends = state->needs_ends;
    state->needs_ends = true;
    const enum attempt result = moments_of(count, node, state);
    state->needs_ends = needs_ends;
    if (result == ATTEMPT_FAILED ||
        (result == ATTEMPT_DONE && count->whole && is_nonnegative(count)))
        return result;
    if (is_open(node, evaluator))
        return ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE && count->whole && !node->conditional)
        return done_if(FAULT(evaluator, node->at, NEGATIVE_COUNT));
    return dice_moments_of_pmf(count, dice_evaluate_count(node, evaluator), state->order,
                               evaluator);
}

/* The total of an each() over a fixed throw. */
static enum attempt of_each(struct moments *moments, const struct node *each,
                            struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    struct value throw;
    if (!dice_value_of(&throw, each->operands[0], evaluator))
        return ATTEMPT_FAILED;
    const size_t length = items_of(&evaluator->store, throw).length;
    const size_t varying = evaluator->varying;
    struct moments part, count;
    dice_moments_start(&part);
    dice_moments_start(&count);
    dice_moments_of_number(moments, part.ends[0], state->order);
    enum attempt result = done_if(
        dice_work_afford(&evaluator->work, (double)length * 5 * state->order * MOMENT_SECONDS, 0));
    evaluator->varying += varying < SIZE_MAX;
    for (size_t i = 0; result == ATTEMPT_DONE && i < length; i++) {
        const struct item item = items_of(&evaluator->store, throw).items[i];
        evaluator->slots[each->slot] = item.value;
        result = moments_of(&part, each->operands[1], state);
        if (result == ATTEMPT_DONE) {
            set_whole(count.ends[0], (int64_t)item.count);
            dice_moments_of_number(&count, count.ends[0], state->order);
            dice_moments_of_copies(&part, &count, state->order);
            dice_moments_combine(moments, OP_ADD, &part, state->order);
        }
        result = paid(result, moments, state);
    }
    evaluator->varying = varying;
    dice_moments_finish(&part);
    dice_moments_finish(&count);
    return result;
}

static enum attempt of_reading(struct moments *moments, const struct node *reading,
                               const struct node *throw, struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    if (throw->kind == NODE_EACH && !throw->operands[0]->random)
        return of_each(moments, throw, state);
    if (throw->kind == NODE_DRAW)
        return dice_moments_of_draw(moments, reading, throw, state->order, evaluator);
    const struct node *copies = dice_copies_behind(throw);
    if (!copies)
        return of_series(moments, throw, reading, state);
    struct moments count;
    dice_moments_start(&count);
    enum attempt result = of_count(&count, copies->operands[0], state);
    if (result == ATTEMPT_DONE)
        result = reading->kind == NODE_TOTAL && copies == throw
                     ? moments_of(moments, copies->operands[1], state)
                     : dice_moments_of_pmf(moments, dice_contribution(reading, throw, evaluator),
                                           state->order, evaluator);
    if (result == ATTEMPT_DONE)
        dice_moments_of_copies(moments, &count, state->order);
    dice_moments_finish(&count);
    return paid(result, moments, state);
}

/* By squaring, where each square is of two independent halves. */
static enum attempt of_product(struct moments *moments, const struct node *copies,
                               struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    struct moments die;
    uint64_t count = 0;
    dice_moments_start(&die);
    mpq_set_ui(die.ends[0], 1, 1);
    dice_moments_of_number(moments, die.ends[0], state->order);
    enum attempt result = number_of_copies(&count, copies, evaluator)
                              ? moments_of(&die, copies->operands[1], state)
                              : ATTEMPT_FAILED;
    const double bits =
        (double)count * (fraction_bits(die.raw.of[state->order]) - 2 + fraction_bits(die.ends[0]) -
                         2 + fraction_bits(die.ends[1]) - 2);
    if (result == ATTEMPT_DONE &&
        !dice_work_charge(&evaluator->work, 8 * gcd_seconds(fmax(bits, 0)),
                          8 * dice_number_cost(fmax(bits, 0)).memory))
        result = ATTEMPT_FAILED;
    for (unsigned bit = bit_length(count); result == ATTEMPT_DONE && bit-- > 0;) {
        dice_moments_combine(moments, OP_MULTIPLY, moments, state->order);
        if (count >> bit & 1)
            dice_moments_combine(moments, OP_MULTIPLY, &die, state->order);
    }
    dice_moments_finish(&die);
    return result;
}

/* For a die or a binomial. A fair die needs no table of its faces. */
static enum attempt of_terms(struct moments *moments, const struct node *node,
                             struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    const unsigned order = state->order;
    struct terms terms;
    const enum attempt result = dice_terms_of(&terms, node, ANY_TERMS, evaluator);
    struct moments part, factor;
    dice_moments_start(&part);
    dice_moments_start(&factor);
    dice_moments_of_number(moments, terms.offset, order);
    for (size_t i = 0; result == ATTEMPT_DONE && i < terms.count; i++) {
        const struct summand *summand = &terms.each[i];
        const struct term term = {summand->die ? summand->die->dist : NULL, summand->sides,
                                  summand->count, 1};
        /* The mean, plus the deviation from it. */
        dice_terms_moment(factor.ends[0], &term, 1, 1);
        dice_moments_of_number(&part, factor.ends[0], order);
        mpq_set_ui(factor.raw.of[1], 0, 1);
        for (unsigned k = 2; k <= order; k++)
            dice_terms_moment(factor.raw.of[k], &term, 1, k);
        dice_moments_add(&part.raw, &factor.raw, order);
        for (int end = 0; end < 2; end++) {
            mpq_set_ui(part.ends[end], 0, 1);
            dice_terms_end(mpq_numref(part.ends[end]), &term, 1, end);
        }
        part.whole = true;
        dice_moments_of_number(&factor, summand->scale, order);
        dice_moments_combine(&part, OP_MULTIPLY, &factor, order);
        dice_moments_combine(moments, OP_ADD, &part, order);
    }
    dice_moments_finish(&part);
    dice_moments_finish(&factor);
    dice_terms_free(&terms, evaluator);
    return result == ATTEMPT_UNSUITED ? by_table(moments, node, state)
                                      : paid(result, moments, state);
}

/* For a NODE_LET or a NODE_IF, whose first operand has this pmf. */
static enum attempt mix_branches(struct moments *moments, const struct node *node,
                                 const struct pmf *selector, struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    const struct dist *dist = selector->dist;
    const size_t varying = evaluator->varying;
    const double branches = state->branches;
    struct moments branch;
    dice_moments_start(&branch);
    dice_moments_start_mixture(moments, state->order);
    enum attempt result = done_if(dice_work_afford(
        &evaluator->work, (double)dist->length * 5 * state->order * MOMENT_SECONDS, 0));
    evaluator->varying += node->kind == NODE_LET && varying < SIZE_MAX;
    state->branches *= node->kind == NODE_LET ? (double)dist->length : 1;
    for (struct loop loop = dice_start_loop(dist->length, loop_usage(0, evaluator));
         result == ATTEMPT_DONE && loop.done < loop.count;) {
        const size_t i = dice_turn_of(&loop);
        const struct value value = dice_pmf_value(selector, i, evaluator);
        if (node->kind == NODE_LET)
            evaluator->slots[node->slot] = value;
        result = node->kind == NODE_LET || is_number(value)
                     ? moments_of(&branch,
                                  node->operands[node->kind == NODE_LET || is_true(value) ? 1 : 2],
                                  state)
                     : ATTEMPT_UNSUITED;
        if (result == ATTEMPT_DONE)
            dice_moments_mix(moments, &branch, dist->weights[i], state->order);
        result = paid(result, moments, state);
        if (result == ATTEMPT_DONE)
            result = done_if(dice_end_turn(&loop, loop_usage(0, evaluator), &evaluator->work));
    }
    dice_moments_finish_mixture(moments, selector, state->order);
    evaluator->varying = varying;
    state->branches = branches;
    dice_moments_finish(&branch);
    return result;
}

static enum attempt of_branches(struct moments *moments, const struct node *node,
                                struct engine_state *state) {
    struct pmf *selector = NULL;
    enum attempt result = true_pmf(&selector, node->operands[0], state);
    if (result != ATTEMPT_DONE)
        return result;
    /* The evaluator remembers what inner loops share, and these rules do not. */
    const bool too_many = node->kind == NODE_LET && state->branches > 1 &&
                          !is_open(node, state->evaluator) &&
                          state->branches * (double)selector->dist->length > MOST_NESTED_MOMENTS;
    result =
        too_many ? by_table(moments, node, state) : mix_branches(moments, node, selector, state);
    dice_pmf_release(selector, state->evaluator);
    return result;
}

/* Also sets the quadrature's first number. */
static enum attempt powers_of(mpq_t *powers, int64_t *first, struct quadrature quadrature,
                              const struct node *node, const struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    const unsigned degree = quadrature.degree;
    if (degree > HIGHEST_ORDER) {
        struct pmf *pmf = dice_evaluate(node, evaluator);
        const enum attempt result =
            pmf && pmf->boxed
                ? ATTEMPT_UNSUITED
                : done_if(pmf && dice_power_means(powers, degree, pmf->dist, &evaluator->work));
        *first = pmf && quadrature.from_least ? dist_min(pmf->dist) : 0;
        dice_pmf_release(pmf, evaluator);
        return result;
    }
    struct engine_state higher = *state;
    struct moment_rules rules = *state->rules;
    higher.order = rules.order = degree;
    higher.rules = &rules;
    higher.needs_ends = quadrature.from_least;
    struct moments moments;
    dice_moments_start(&moments);
    enum attempt result = moments_of(&moments, node, &higher);
    if (result == ATTEMPT_DONE && quadrature.from_least) {
        result = suited_if(moments.whole && moments.has_end[0]);
        *first = get_i64(mpq_numref(moments.ends[0]));
    }
    for (unsigned k = 0; k <= degree; k++)
        mpq_swap(powers[k], moments.raw.of[k]);
    dice_moments_finish(&moments);
    return result;
}

static enum attempt by_quadrature(struct moments *moments, const struct node *let,
                                  struct quadrature quadrature, struct engine_state *state) {
    const unsigned degree = quadrature.degree;
    struct evaluator *evaluator = state->evaluator;
    const size_t varying = evaluator->varying;
    const double branches = state->branches;
    mpq_t *weights = dice_fractions_new(degree + 1);
    int64_t first = 0;
    enum attempt result = powers_of(weights, &first, quadrature, let->operands[0], state);
    if (result == ATTEMPT_DONE && magnitude(first) > INT64_MAX / 2)
        result = ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE)
        dice_quadrature_weights(weights, degree, first);
    struct moments branch;
    dice_moments_start(&branch);
    dice_moments_start_mixture(moments, state->order);
    moments->whole = moments->has_end[0] = moments->has_end[1] = false;
    evaluator->varying += varying < SIZE_MAX;
    state->branches *= degree + 1;
    for (unsigned point = 0; result == ATTEMPT_DONE && point <= degree; point++) {
        evaluator->slots[let->slot] = integer_value(first + point);
        result = moments_of(&branch, let->operands[1], state);
        for (unsigned k = 0; k <= state->order; k++)
            dice_add_product(moments->raw.of[k], weights[point], branch.raw.of[k], 1);
        result = paid(result, moments, state);
    }
    evaluator->varying = varying;
    state->branches = branches;
    dice_moments_finish(&branch);
    dice_fractions_free(weights, degree + 1);
    return result;
}

static enum attempt moments_of(struct moments *moments, const struct node *node,
                               struct engine_state *state) {
    struct evaluator *evaluator = state->evaluator;
    if (!dice_step(evaluator, RANDOM_NODE_SECONDS))
        return ATTEMPT_FAILED;
    if (node->kind == NODE_CALL && (double)++state->calls > MOST_VISITS * state->branches)
        return by_table(moments, node, state);
    const struct node *inner = dice_look_through(node, evaluator);
    if (inner != node)
        return inner ? moments_of(moments, inner, state) : ATTEMPT_FAILED;
    const struct quadrature quadrature = state->needs_ends || state->branches > MOST_NESTED_MOMENTS
                                             ? (struct quadrature){0}
                                             : dice_quadrature_of(node, state->order, evaluator);
    const enum attempt polynomial =
        quadrature.degree > 0 ? by_quadrature(moments, node, quadrature, state) : ATTEMPT_UNSUITED;
    if (polynomial != ATTEMPT_UNSUITED)
        return polynomial;
    const bool branches = node->random && (node->kind == NODE_LET || node->kind == NODE_IF);
    const bool has_own_rule = dice_has_moment_rule(node, evaluator);
    if (is_open(node, evaluator) && (branches || !has_own_rule)) {
        assert(state->rules->unbounded);
        enum attempt result = state->rules->unbounded(moments, node, state->rules, evaluator);
        if (result == ATTEMPT_UNSUITED && branches)
            result = of_branches(moments, node, state);
        return result == ATTEMPT_UNSUITED ? by_table(moments, node, state) : result;
    }
    if (!has_own_rule)
        return by_table(moments, node, state);
    if (branches)
        return of_branches(moments, node, state);
    if (node->kind == NODE_PRODUCT)
        return of_product(moments, node->operands[0], state);
    if (is_reading(node))
        return of_reading(moments, node, node->operands[0], state);
    if (node->kind == NODE_CHAIN || node->kind == NODE_NEGATE)
        return of_series(moments, node, NULL, state);
    return node->kind == NODE_HYPERGEOMETRIC
               ? dice_moments_of_urn(moments, node, state->order, evaluator)
               : of_terms(moments, node, state);
}

enum attempt dice_moments_of(struct moments *moments, const struct node *node,
                             const struct moment_rules *rules, struct evaluator *evaluator) {
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    const enum attempt result = moments_of(
        moments, node, &(struct engine_state){rules, rules->order, evaluator, 0, 1, false});
    evaluator->work.bits = bits;
    return result;
}

/* ---- mean(), variance() and prob(). ---- */

/* Says why the moments of a bounded node were unsuited. */
static bool refuse_outcomes(const struct node *node, struct evaluator *evaluator) {
    struct pmf *pmf = dice_evaluate(node, evaluator);
    bool ok = pmf != NULL;
    for (size_t row = 0; ok && row < pmf->dist->length; row++)
        ok = dice_check_number(dice_pmf_value(pmf, row, evaluator),
                               "each outcome of a roll with a mean", node->at, evaluator);
    dice_pmf_release(pmf, evaluator);
    return ok && FAULT(evaluator, node->at, NEVER_MET);
}

static bool bounded_moment(struct value *value, const struct node *node,
                           struct evaluator *evaluator) {
    const struct node *roll = node->operands[0];
    struct moments moments;
    dice_moments_start(&moments);
    const enum attempt result =
        dice_moments_of(&moments, roll, &(struct moment_rules){.order = node->order}, evaluator);
    mpq_ptr number = moments.ends[0];
    const bool found = result == ATTEMPT_DONE && mpq_sgn(moments.raw.of[0]) > 0;
    if (found) {
        mpq_inv(number, moments.raw.of[0]);
        dice_moments_weigh(&moments, number, node->order);
        dice_central_moment(number, &moments.raw, node->order);
        *value = dice_number_value(&evaluator->store, number);
    }
    dice_moments_finish(&moments);
    return found || (result != ATTEMPT_FAILED && refuse_outcomes(roll, evaluator));
}

struct pmf *dice_evaluate_moment(const struct node *node, struct evaluator *evaluator) {
    struct value value = {0};
    const bool uneven = evaluator->work.uneven; /* its dice are no part of the roll's throws */
    const bool ok =
        (is_open(node->operands[0], evaluator) ? evaluator->toolkit->unbounded_moment
                                               : bounded_moment)(&value, node, evaluator);
    evaluator->work.uneven = uneven;
    return ok ? dice_pmf_certain(value, evaluator) : NULL;
}
