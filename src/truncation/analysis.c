/* The interpreter's core: values that are known outright, arithmetic, and the rule for each kind of
 * node. */
#include "truncation/interpreter.h"

/* One node of the analysis: a rough figure for one x86-64 core. */
#define ANALYSIS_SECONDS 1e-6

struct coupling dice_analyse_term(const struct node *operand, bool is_term,
                                  struct analysis *analysis) {
    analysis->term = is_term ? operand : NULL;
    return dice_analyse_node(operand, analysis);
}

/* ---- What is known outright. ---- */

struct coupling dice_unknown(const struct node *node) {
    struct coupling coupling = dice_coupling_within(ANY_RANGE, 0);
    if (node->is_throw) {
        coupling.count = (struct range){0, INFINITY};
        coupling.count_norm = NO_NORM;
        coupling.others = INFINITY;
    }
    return coupling;
}

struct coupling dice_diverged(struct coupling coupling, const struct node *node) {
    coupling = dice_coupling_loosened(coupling);
    coupling.conditions_differ |= node->conditional;
    if (!node->is_throw)
        return coupling;
    coupling.extra = coupling.range;
    struct coupling throw = dice_coupling_subset(coupling);
    throw.count = coupling.count;
    return throw;
}

struct coupling dice_lost(const struct node *node) {
    struct coupling coupling = dice_diverged(dice_unknown(node), node);
    coupling.truncations = NO_NORM;
    return coupling;
}

bool dice_takes_step(const struct node *node, size_t cycle) {
    bool steps = node->kind == NODE_CALL && node->definition->cycle == cycle;
    for (size_t i = 0; node->recursive && !steps && i < node->count; i++)
        steps = dice_takes_step(node->operands[i], cycle);
    return steps;
}

bool dice_can_evaluate(const struct node *node, const struct analysis *analysis) {
    return !analysis->failed && is_filled(node, analysis) &&
           (analysis->cycle == 0 || analysis->steps || !dice_takes_step(node, analysis->cycle));
}

bool dice_excuse(bool ok, struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    analysis->failed |= !ok && evaluator->work.context->status != DICE_BAD_INPUT;
    if (!ok && !analysis->failed) {
        evaluator->fault = NULL;
        evaluator->work.overflowed = false;
    }
    return ok;
}

struct pmf *dice_outcomes_of(const struct node *node, struct analysis *analysis) {
    if (!dice_can_evaluate(node, analysis) ||
        (analysis->probing && is_open(node, analysis->evaluator)))
        return NULL;
    struct evaluator *evaluator = analysis->evaluator;
    struct work *work = &evaluator->work;
    const double error = work->error;
    const size_t varying = evaluator->varying;
    /* The states of a chain roll the same dice. */
    evaluator->varying = max_size(varying, analysis->steps != NULL);
    work->context->status = DICE_OK;
    struct pmf *pmf = dice_evaluate_rounded(node, evaluator);
    evaluator->varying = varying;
    work->error = error;
    dice_excuse(pmf != NULL, analysis);
    return pmf;
}

bool dice_known_value(struct value *value, const struct node *node, struct analysis *analysis) {
    if (node->random || !dice_can_evaluate(node, analysis) ||
        (analysis->probing && is_open(node, analysis->evaluator)))
        return false;
    analysis->evaluator->work.context->status = DICE_OK;
    return dice_excuse(dice_value_of(value, node, analysis->evaluator), analysis);
}

struct coupling dice_coupling_of_value(struct value value, const struct store *store) {
    if (value.kind == VALUE_INTEGER)
        return dice_coupling_within(dice_range_of_integer(value.id), 1);
    if (value.kind == VALUE_RATIONAL) {
        mpq_srcptr number = rational_of(store, value);
        return dice_coupling_within(dice_range_of_number(number), bits_of(mpq_denref(number)) <= 32
                                                                      ? get_u64(mpq_denref(number))
                                                                      : 0);
    }
    if (value.kind != VALUE_THROW) {
        struct coupling other = dice_coupling_within(ANY_RANGE, 0);
        other.norm = dice_norm_up_to(dice_size_of_value(value, store));
        return other;
    }
    const struct list list = items_of(store, value);
    struct coupling throw = dice_coupling_within(point_range(0), 1);
    int64_t count = 0;
    for (size_t i = 0; i < list.length; i++) {
        const struct coupling next = dice_coupling_of_value(list.items[i].value, store);
        throw = i == 0 ? next : dice_coupling_either(&throw, &next, true);
        count += (int64_t)list.items[i].count;
    }
    throw.count = dice_range_of_integer(count);
    throw.others = throw.count.high;
    return dice_coupling_tightened(throw);
}

struct range dice_range_of_value(struct value value, const struct store *store) {
    return value.kind == VALUE_INTEGER    ? dice_range_of_integer(value.id)
           : value.kind == VALUE_RATIONAL ? dice_range_of_number(rational_of(store, value))
                                          : ANY_RANGE;
}

double dice_size_of_value(struct value value, const struct store *store) {
    if (value.kind != VALUE_TUPLE)
        return is_number(value) ? range_of_magnitudes(dice_range_of_value(value, store)).high : 0;
    const struct list parts = items_of(store, value);
    double size = (double)parts.length;
    for (size_t i = 0; i < parts.length; i++)
        size = fmax(size, dice_size_of_value(parts.items[i].value, store));
    return size;
}

struct coupling dice_coupling_of_pmf(const struct pmf *pmf, const struct evaluator *evaluator) {
    const size_t length = pmf->dist->length;
    struct coupling all = dice_coupling_within(point_range(0), 1);
    for (size_t row = 0; row < length; row += pmf->boxed ? 1 : max_size(length - 1, 1)) {
        const struct coupling next =
            dice_coupling_of_value(dice_pmf_value(pmf, row, evaluator), &evaluator->store);
        all = row == 0 ? next : dice_coupling_either(&all, &next, true);
    }
    return all;
}

struct analysis dice_analysis_begin(struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    return (struct analysis){.evaluator = evaluator,
                             .abstract =
                                 dice_alloc(model->slot_count, sizeof(const struct coupling *)),
                             .entered = dice_alloc(model->definition_count, sizeof(bool))};
}

bool dice_analysis_finish(struct analysis *analysis) {
    dice_free((void *)analysis->abstract);
    dice_free(analysis->entered);
    return !analysis->failed;
}

/* ---- Operands with a domain. ---- */

/* The evaluator has met all the values of an operand that agrees, unless it never came here. */
void dice_check_domain(const struct node *operand, const struct coupling *value,
                       struct range forbidden, const char *at, const char *message,
                       struct analysis *analysis) {
    struct hazards *hazards = analysis->hazards;
    const bool unmet = analysis->unreached > 0;
    if (!hazards || !ranges_meet(unmet ? value->range : value->mismatch, forbidden))
        return;
    const bool differs = ranges_meet(value->mismatch, forbidden);
    hazards->each = dice_reserve(hazards->each, hazards->count + 1, sizeof *hazards->each);
    hazards->each[hazards->count++] = (struct hazard){
        operand,
        at,
        message,
        forbidden,
        .guarded = analysis->guards > 0 && (!differs || !is_filled(operand, analysis)),
        .faint = !differs && !range_is_point(value->range)};
}

struct coupling dice_analyse_at_least(double least, const struct node *operand, const char *message,
                                      struct analysis *analysis) {
    const struct coupling value = dice_analyse_node(operand, analysis);
    dice_check_domain(operand, &value, (struct range){-INFINITY, least - 1}, operand->at, message,
                      analysis);
    return value;
}

void dice_check_at_most(const struct node *operand, const struct coupling *value, double most,
                        struct analysis *analysis) {
    dice_check_domain(operand, value, (struct range){most + 1, INFINITY}, operand->at,
                      "this can be more than there are; rule that out with min()", analysis);
}

struct coupling dice_given_operand(struct coupling coupling, const struct coupling *operand,
                                   const struct node *node) {
    coupling = dice_coupling_after(coupling, operand);
    return values_agree(operand) ? coupling : dice_diverged(coupling, node);
}

struct coupling dice_given_operands(struct coupling coupling, const struct node *node, size_t first,
                                    struct analysis *analysis) {
    for (size_t i = first; i < node->count; i++) {
        const struct coupling operand = dice_analyse_node(node->operands[i], analysis);
        coupling = dice_given_operand(coupling, &operand, node);
    }
    return coupling;
}

/* ---- Arithmetic. ---- */

/* Whether both rolls of the first list are unlike the second wherever they differ: by a value that
 * it cannot have, or by their length. */
static bool stays_unlike(const struct coupling *a, const struct coupling *b) {
    return !ranges_meet(a->mismatch, b->range) &&
           (range_is_empty(a->extra) || a->common > b->count.high);
}

static struct coupling of_equal_lists(const struct node *chain, struct analysis *analysis) {
    const struct coupling a = dice_analyse_series(chain->operands[0], analysis);
    const struct coupling b = dice_analyse_series(chain->operands[1], analysis);
    const struct coupling truth = dice_coupling_after(
        dice_coupling_after(dice_coupling_within((struct range){0, 1}, 1), &a), &b);
    return stays_unlike(&a, &b) && stays_unlike(&b, &a) ? truth : dice_coupling_loosened(truth);
}

/* A range cannot show that an independent factor takes either sign, but its outcomes can. */
static void prove_product(struct coupling *product, const struct coupling *unbounded,
                          const struct coupling *factor, const struct node *node,
                          struct analysis *analysis) {
    const bool needed = unbounded->unbounded[0] + unbounded->unbounded[1] > 0 &&
                        ranges_meet(factor->range, point_range(0)) && !node->recursive &&
                        isfinite(analysis->evaluator->truncation.tail_bits);
    struct pmf *pmf = needed ? dice_outcomes_of(node, analysis) : NULL;
    const struct range seen =
        pmf ? dice_coupling_of_pmf(pmf, analysis->evaluator).range : point_range(0);
    for (int side = 0; side < 2; side++)
        if ((seen.high > 0 && unbounded->unbounded[side] > 0) ||
            (seen.low < 0 && unbounded->unbounded[!side] > 0))
            product->unbounded[side] = 1;
    dice_pmf_release(pmf, analysis->evaluator);
}

/* Joins operand i to those before it. */
OWN_FRAME static void join(struct coupling *all, const struct coupling *next,
                           const struct node *node, size_t i, struct analysis *analysis) {
    const struct node *operand = node->operands[i];
    const struct coupling before = *all;
    if (node->kind != NODE_CHAIN) {
        *all = dice_coupling_pooled(&before, next, is_filled(operand, analysis));
        return;
    }
    const struct link link = node->links[i];
    if (is_division(link.op))
        dice_check_domain(operand, next, point_range(0), link.at, ZERO_DIVISOR, analysis);
    *all = dice_coupling_apply(&before, link.op, next, is_filled(operand, analysis));
    if (link.op == OP_MULTIPLY)
        prove_product(all, &before, next, operand, analysis);
    if (link.op == OP_MULTIPLY && i == 1)
        prove_product(all, next, &before, node->operands[0], analysis);
}

struct coupling dice_analyse_series(const struct node *node, struct analysis *analysis) {
    const bool adds = is_sum(node) && analysis->term == node;
    struct coupling all = dice_analyse_term(node->operands[0], adds, analysis);
    for (size_t i = 1; i < node->count; i++) {
        const struct coupling next =
            dice_analyse_term(node->operands[i], adds && node->links[i].op == OP_ADD, analysis);
        join(&all, &next, node, i, analysis);
    }
    return all;
}

static bool equates_lists(const struct node *chain) {
    return chain->count == 2 && is_list(chain->operands[0]) && is_list(chain->operands[1]) &&
           (chain->links[1].op == OP_EQUAL || chain->links[1].op == OP_UNEQUAL);
}

static struct coupling of_unary(const struct node *node, struct analysis *analysis) {
    const struct coupling value = dice_analyse_node(node->operands[0], analysis);
    const struct coupling zero = dice_coupling_within(point_range(0), 1);
    return node->kind == NODE_NOT   ? dice_coupling_apply(&value, OP_EQUAL, &zero, true)
           : node->kind == NODE_ABS ? dice_coupling_absolute(value)
                                    : dice_coupling_negated(value);
}

/* ---- Any node. ---- */

static struct coupling of_variable(const struct node *node, struct analysis *analysis) {
    return analysis->abstract[node->slot] ? *analysis->abstract[node->slot] : dice_unknown(node);
}

/* It rolls each operand once at most, and agrees if those do. */
static struct coupling of_other(const struct node *node, struct analysis *analysis) {
    return node->recursive ? dice_lost(node)
                           : dice_given_operands(dice_unknown(node), node, 0, analysis);
}

static rule_fn *rule_for(const struct node *node) {
    switch (node->kind) {
    case NODE_VARIABLE:
        return of_variable;
    case NODE_NEGATE:
    case NODE_NOT:
    case NODE_ABS:
        return of_unary;
    case NODE_CHAIN:
        return equates_lists(node) ? of_equal_lists : dice_analyse_series;
    case NODE_GROUP:
    case NODE_POOL:
        return node->count > 0 ? dice_analyse_series : of_other;
    case NODE_TUPLE:
    case NODE_SORTED:
    case NODE_SEQUENCE:
    case NODE_SHUFFLE:
        return node->count > 0 ? dice_analyse_list : of_other;
    case NODE_LET:
        return dice_analyse_let;
    case NODE_IF:
        return dice_analyse_if;
    case NODE_GIVEN:
        return dice_analyse_given;
    case NODE_BEST:
        return dice_analyse_choice;
    case NODE_CALL:
        return dice_analyse_call;
    case NODE_DIE:
        return dice_analyse_numbered_die;
    case NODE_FACES:
    case NODE_DECK:
        return dice_analyse_faces;
    case NODE_REROLL_ONCE:
    case NODE_REROLL:
        return dice_analyse_reroll;
    case NODE_EXPLODE:
        return dice_analyse_explosion;
    case NODE_NEGBINOMIAL:
        return dice_analyse_wait;
    case NODE_BINOMIAL:
    case NODE_HYPERGEOMETRIC:
        return dice_analyse_sample;
    case NODE_COPIES:
        return dice_analyse_copies;
    case NODE_PART:
    case NODE_UNORDERED:
    case NODE_RUNS:
    case NODE_INDEX:
    case NODE_FIRST:
    case NODE_MATCHES:
        return dice_analyse_tuple_reading;
    case NODE_STATIONARY:
        return dice_analyse_stationary;
    case NODE_DRAW:
        return dice_analyse_draw;
    case NODE_KEEP:
    case NODE_NTH:
        return dice_analyse_keep;
    case NODE_ONLY:
        return dice_analyse_only;
    case NODE_MATCHED:
    case NODE_WITHOUT:
        return dice_analyse_thinning;
    case NODE_DISTINCT:
    case NODE_SETS:
    case NODE_EACH:
    case NODE_TOTAL:
    case NODE_COUNT:
    case NODE_STRAIGHT:
    case NODE_PRODUCT:
        return dice_analyse_reading;
    case NODE_MOMENT:
        return dice_analyse_moment;
    default:
        return of_other;
    }
}

struct coupling dice_analyse_parts(const struct node *node, struct analysis *analysis) {
    return rule_for(node)(node, analysis);
}

/* True if the coupling is known with no rule: from a record, or from a small table. */
OWN_FRAME static bool look_up(struct coupling *coupling, const struct node *node,
                              struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    analysis->failed = analysis->failed || !dice_step(evaluator, ANALYSIS_SECONDS);
    if (analysis->failed) {
        *coupling = dice_lost(node);
        return true;
    }
    /* A choice is solved as a whole, and is exact unless that leaves a record. */
    if (node->kind == NODE_BEST)
        dice_pmf_release(dice_outcomes_of(node, analysis), evaluator);
    const bool steps = analysis->steps && analysis->term == node && node->recursive;
    const struct coupling *record =
        is_open(node, evaluator) && !steps ? dice_find_record(node, analysis) : NULL;
    struct coupling **memo = dice_memo_for(node, analysis);
    record = record || !memo ? record : *memo;
    if (record)
        *coupling = *record;
    if (record || node->kind == NODE_FACE || node->kind == NODE_TEST)
        return record;
    struct value value;
    if (dice_known_value(&value, node, analysis)) {
        *coupling = dice_coupling_of_value(value, &evaluator->store);
        return true;
    }
    const bool is_small =
        node->random &&
        (node->kind == NODE_BEST || (node->kind == NODE_REROLL && !is_open(node, evaluator)));
    struct pmf *pmf = is_small ? dice_outcomes_of(node, analysis) : NULL;
    if (pmf)
        *coupling = dice_coupling_of_pmf(pmf, evaluator);
    dice_pmf_release(pmf, evaluator);
    return pmf;
}

/* A condition in one operand may discard the far values of another. */
OWN_FRAME static void complete(struct coupling *coupling, const struct node *node,
                               const struct analysis *analysis) {
    const bool passes_on =
        node->kind == NODE_LET || node->kind == NODE_IF || node->kind == NODE_GIVEN;
    if (passes_on ? node->operands[node->kind == NODE_GIVEN]->conditional
                  : node->conditional && node->count > 1 && node->kind != NODE_CALL)
        *coupling = dice_coupling_unproven(*coupling);
    *coupling = dice_coupling_tightened(*coupling);
    /* Some bounds are to be had only once the node's dice have been rolled. */
    struct coupling **memo = dice_memo_for(node, analysis);
    if (memo && !*memo && !analysis->failed && coupling->norm.bits < INFINITY &&
        coupling->truncations.bits < INFINITY) {
        *memo = dice_alloc(1, sizeof **memo);
        **memo = *coupling;
    }
}

struct coupling dice_analyse_node(const struct node *node, struct analysis *analysis) {
    const bool is_end = analysis->steps && analysis->term && analysis->term == node &&
                        !dice_takes_step(node, analysis->cycle);
    const struct range ends = analysis->ends;
    struct coupling coupling;
    if (!look_up(&coupling, node, analysis)) {
        coupling = dice_analyse_parts(node, analysis);
        complete(&coupling, node, analysis);
    }
    if (is_end)
        analysis->ends = range_hull(ends, coupling.range);
    return coupling;
}

bool dice_analyse(struct coupling *coupling, struct hazards *hazards, const struct node *node,
                  struct evaluator *evaluator) {
    struct analysis analysis = dice_analysis_begin(evaluator);
    analysis.hazards = hazards;
    *coupling = dice_analyse_node(node, &analysis);
    return dice_analysis_finish(&analysis);
}
