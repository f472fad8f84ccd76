/* The interpreter's rules for names, conditions and choices. */
#include "eval/keys.h"
#include "truncation/interpreter.h"

/* Each let within the mismatch of another doubles the work, so only so many are taken apart. */
enum { MOST_NESTED_MISMATCHES = 4 };

/* Fewer outcomes are sooner visited than narrowed. */
enum { MANY_VALUES = 16 };

/* A range is not narrowed at numbers beyond this. */
#define FURTHEST_CUT 0x1p50

/* ---- Lets. ---- */

struct coupling dice_analyse_with(const struct node *body, size_t slot, struct coupling value,
                                  struct analysis *analysis) {
    /* These are counted once, where the value is rolled. */
    value.conditions_differ = false;
    value.truncations = ZERO_NORM;
    const struct coupling *before = analysis->abstract[slot];
    analysis->abstract[slot] = &value;
    const struct coupling result = dice_analyse_node(body, analysis);
    analysis->abstract[slot] = before;
    return result;
}

struct coupling dice_analyse_mismatch(const struct node *let, struct coupling value, bool is_term,
                                      struct analysis *analysis) {
    analysis->term = is_term ? let->operands[1] : NULL;
    if (!let->operands[0]->is_throw)
        value.range = value.mismatch;
    analysis->unreached++;
    analysis->mismatches++;
    struct coupling body =
        dice_analyse_with(let->operands[1], let->slot, dice_coupling_tightened(value), analysis);
    analysis->unreached--;
    analysis->mismatches--;
    /* The rolls have already parted, so nothing adds to the chance of that. */
    body.truncations = ZERO_NORM;
    return body;
}

/* Whether a die, a wait or a call in the node takes its form from the slot. */
static bool shapes_source(const struct node *node, size_t slot, const struct evaluator *evaluator) {
    if (!needs_slot(node, slot) || !is_open(node, evaluator))
        return false;
    bool shapes = node->recursive || node->kind == NODE_CALL || node->kind == NODE_NEGBINOMIAL ||
                  node->kind == NODE_EXPLODE;
    for (size_t i = 0; !shapes && i < node->count; i++)
        shapes = shapes_source(node->operands[i], slot, evaluator);
    return shapes;
}

/* Whether the body makes no call but those that end at once. */
static bool takes_no_step(const struct node *body, const void *data, struct analysis *analysis) {
    (void)data;
    const struct analysis before = *analysis;
    analysis->steps = NULL;
    analysis->only_looks = true;
    dice_analyse_term(body, false, analysis);
    const bool takes_none = analysis->reentries == before.reentries;
    const bool failed = analysis->failed;
    *analysis = before;
    analysis->failed = failed;
    return takes_none;
}

/* The outcomes of a let's value that may lead on to a state of a chain. All others end the run, and
 * are no more than a range to the analysis, however deep the truncation. */
static struct range values_that_go_on(const struct node *let, const struct pmf *pmf,
                                      struct analysis *analysis) {
    if (!analysis->steps || !let->operands[1]->recursive || pmf->boxed ||
        pmf->dist->length < MANY_VALUES)
        return ANY_RANGE;
    const struct coupling values = dice_coupling_of_pmf(pmf, analysis->evaluator);
    analysis->abstract[let->slot] = &values;
    const struct range range =
        takes_no_step(let->operands[1], NULL, analysis)
            ? EMPTY_RANGE
            : dice_narrow(let->slot, takes_no_step, let->operands[1], NULL, analysis);
    analysis->abstract[let->slot] = NULL;
    return range;
}

/* The body of a let for each outcome of its value, which is not empty. The first and the last are
 * always taken alone, since only a known value proves what the body can give. */
OWN_FRAME static struct coupling for_each_value(const struct node *let, const struct pmf *pmf,
                                                bool is_term, struct analysis *analysis) {
    const struct coupling *before = analysis->abstract[let->slot];
    const struct dist *rows = pmf->dist;
    analysis->abstract[let->slot] = NULL;
    const struct range singles = values_that_go_on(let, pmf, analysis);
    struct coupling all = dice_unknown(let);
    for (size_t row = 0, end = 1; !analysis->failed && row < rows->length; row = end++) {
        const double value = (double)rows->outcomes[row];
        while (row > 0 && end + 1 < rows->length &&
               (value > singles.high || (double)rows->outcomes[end] < singles.low))
            end++;
        const struct range range = {dice_range_of_integer(rows->outcomes[row]).low,
                                    dice_range_of_integer(rows->outcomes[end - 1]).high};
        analysis->evaluator->slots[let->slot] = dice_pmf_value(pmf, row, analysis->evaluator);
        analysis->term = is_term ? let->operands[1] : NULL;
        const struct coupling branch =
            end > row + 1 ? dice_analyse_with(let->operands[1], let->slot,
                                              dice_coupling_within(range, 1), analysis)
                          : dice_analyse_node(let->operands[1], analysis);
        all = row == 0 ? branch : dice_coupling_either(&all, &branch, true);
    }
    analysis->abstract[let->slot] = before;
    return all;
}

OWN_FRAME static void make_agree(struct coupling *value) {
    value->mismatch = value->extra = EMPTY_RANGE;
    *value = dice_coupling_tightened(dice_coupling_unproven(*value));
}

/* The body of a let, where its two values are the same. */
static struct coupling where_same(const struct node *let, struct coupling value, bool is_term,
                                  struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    const struct node *bound = let->operands[0];
    const struct node *body = let->operands[1];
    const bool visits =
        !bound->random || (!analysis->only_looks && shapes_source(body, let->slot, evaluator) &&
                           (body->recursive || (!bound->is_throw && !is_open(bound, evaluator))));
    struct pmf *pmf = visits ? dice_outcomes_of(bound, analysis) : NULL;
    make_agree(&value);
    analysis->term = is_term ? body : NULL;
    value = pmf && pmf->dist->length > 0 ? for_each_value(let, pmf, is_term, analysis)
                                         : dice_analyse_with(body, let->slot, value, analysis);
    dice_pmf_release(pmf, evaluator);
    return value;
}

OWN_FRAME static struct coupling same_or_apart(const struct node *let, const struct coupling *value,
                                               bool is_term, struct analysis *analysis) {
    const struct coupling same = where_same(let, *value, is_term, analysis);
    struct coupling apart = dice_analyse_mismatch(let, *value, is_term, analysis);
    /* The true value is sure to enter its mismatch if it has no bound there. */
    if (value->unbounded[0] == 0 && value->unbounded[1] == 0)
        apart = dice_coupling_unproven(apart);
    return dice_coupling_either(&same, &apart, false);
}

static struct coupling of_let(const struct node *let, bool is_term, struct analysis *analysis) {
    const struct node *bound = let->operands[0];
    const struct node *body = let->operands[1];
    const struct coupling value = dice_analyse_node(bound, analysis);
    const bool whole =
        !body->recursive && (bound->is_throw || analysis->mismatches >= MOST_NESTED_MISMATCHES);
    return dice_coupling_after(values_agree(&value) ? where_same(let, value, is_term, analysis)
                               : whole ? dice_analyse_with(body, let->slot, value, analysis)
                                       : same_or_apart(let, &value, is_term, analysis),
                               &value);
}

/* Many states of a chain come to an inner let with the same values. The steps that it leads to have
 * then been gathered, and with the same marks if the choices around it are of the same kinds. */
struct coupling dice_analyse_let(const struct node *let, struct analysis *analysis) {
    struct steps *steps = analysis->steps;
    const bool is_term = analysis->term == let;
    if (!steps || !let->recursive || !let->operands[0]->random || analysis->strays > 0 ||
        analysis->unreached > 0 || analysis->mismatches > 0 || analysis->guards > 0 ||
        analysis->calls > 0 || !is_filled(let, analysis))
        return of_let(let, is_term, analysis);
    const size_t known = steps->lets.count;
    const size_t index = dice_add_node_key(
        &steps->lets, let, is_term + 2U * (analysis->unproven > 0), analysis->evaluator);
    if (index < known)
        return steps->let_couplings[index];
    const struct coupling coupling = of_let(let, is_term, analysis);
    steps->let_couplings = dice_reserve(steps->let_couplings, steps->lets.count, sizeof coupling);
    return steps->let_couplings[index] = coupling;
}

/* ---- Narrowing a name. ---- */

size_t dice_sole_abstract(const struct node *node, const struct analysis *analysis) {
    size_t sole = SIZE_MAX;
    for (size_t i = 0; i < node->need_count; i++) {
        const struct coupling *value = analysis->abstract[node->needs[i]];
        if (value && (sole != SIZE_MAX || value->denominator == 0 || value->count.low != 1 ||
                      value->count.high != 1))
            return SIZE_MAX;
        sole = value ? node->needs[i] : sole;
    }
    return sole;
}

struct coupling dice_coupling_narrowed(struct coupling value, struct range range) {
    value.range = range_within(value.range, range);
    return dice_coupling_tightened(value);
}

/* About the middle, on a scale that is logarithmic far from 0. */
static double between(double low, double high) {
    return fmin(fmax(round(sinh((asinh(low) + asinh(high)) / 2)), low + 1), high - 1);
}

struct range dice_narrow(size_t slot, exclusion_fn *excludes, const struct node *node,
                         const void *data, struct analysis *analysis) {
    const struct coupling *whole = analysis->abstract[slot];
    struct hazards *hazards = analysis->hazards;
    struct range range = whole->range;
    struct coupling part;
    analysis->hazards = NULL;
    analysis->abstract[slot] = &part;
    for (int side = 0; side < 2 && !range_is_empty(range); side++) {
        /* The high end is narrowed; on the first turn, that of the mirror image. */
        range = range_negated(range);
        double kept = fmax(ceil(range.low) - 1, -FURTHEST_CUT);
        double cut = INFINITY;
        for (double next = fmin(floor(range.high), FURTHEST_CUT); next > kept && next < cut;) {
            const struct range end = {next, range.high};
            part = dice_coupling_narrowed(*whole, side ? end : range_negated(end));
            *(excludes(node, data, analysis) ? &cut : &kept) = next;
            next = isfinite(cut) ? between(kept, cut) : cut;
        }
        range = range_within(range, (struct range){-INFINITY, cut - (whole->denominator == 1)});
    }
    analysis->abstract[slot] = whole;
    analysis->hazards = hazards;
    return range;
}

/* ---- Conditions. ---- */

struct condition {
    const struct node *node;
    struct coupling truth;
    bool proven[2]; /* the truncated roll is known to fail it; to meet it */
};

static struct coupling truth_of(const struct node *condition, struct analysis *analysis) {
    const struct coupling value = dice_analyse_node(condition, analysis);
    return dice_coupling_truth(&value);
}

/* Its table is asked for only where the evaluator has made it before. */
static struct condition condition_of(const struct node *node, struct analysis *analysis) {
    struct condition condition = {node, truth_of(node, analysis), {false, false}};
    const struct range truths = condition.truth.range;
    const bool asks = !range_is_point(truths) &&
                      (analysis->steps || (!is_open(node, analysis->evaluator) &&
                                           isfinite(analysis->evaluator->truncation.tail_bits)));
    struct pmf *pmf = asks ? dice_outcomes_of(node, analysis) : NULL;
    for (size_t row = 0; pmf && row < pmf->dist->length; row++)
        condition.proven[is_true(dice_pmf_value(pmf, row, analysis->evaluator))] = true;
    dice_pmf_release(pmf, analysis->evaluator);
    if (range_is_point(truths))
        condition.proven[truths.low > 0] = true;
    return condition;
}

static bool has_other_truth(const struct node *condition, const void *met,
                            struct analysis *analysis) {
    return !ranges_meet(truth_of(condition, analysis).range, point_range(*(const bool *)met));
}

/* The values of a name that can lead to a branch, for dice_free(); or NULL if none is narrowed. */
OWN_FRAME static struct coupling *narrowed_for(size_t *slot, const struct node *branch,
                                               const struct condition *condition, bool met,
                                               struct analysis *analysis) {
    *slot = dice_sole_abstract(condition->node, analysis);
    if (range_is_point(condition->truth.range) || condition->node->recursive || *slot == SIZE_MAX ||
        analysis->only_looks || !needs_slot(branch, *slot))
        return NULL;
    const struct range range = dice_narrow(*slot, has_other_truth, condition->node, &met, analysis);
    struct coupling *value = range_is_empty(range) ? NULL : dice_alloc(1, sizeof *value);
    if (value)
        *value = dice_coupling_narrowed(*analysis->abstract[*slot], range);
    return value;
}

/* A branch of an `if`, or what a `given` passes on. */
static struct coupling of_branch(const struct node *branch, const struct condition *condition,
                                 bool met, bool is_term, struct analysis *analysis) {
    size_t slot = 0;
    struct coupling *value = narrowed_for(&slot, branch, condition, met, analysis);
    const bool differs = !values_agree(&condition->truth);
    const bool unproven = !condition->proven[met];
    const bool guards = unproven && !is_filled(condition->node, analysis);
    analysis->unreached += differs && unproven;
    analysis->strays += differs && unproven;
    analysis->unproven += unproven;
    analysis->guards += guards;
    analysis->term = is_term ? branch : NULL;
    const struct coupling coupling = value ? dice_analyse_with(branch, slot, *value, analysis)
                                           : dice_analyse_node(branch, analysis);
    dice_free(value);
    analysis->unreached -= differs && unproven;
    analysis->strays -= differs && unproven;
    analysis->unproven -= unproven;
    analysis->guards -= guards;
    return unproven ? dice_coupling_unproven(coupling) : coupling;
}

struct coupling dice_analyse_if(const struct node *choice, struct analysis *analysis) {
    const struct node *const *operands = choice->operands;
    const bool is_term = analysis->term == choice;
    const struct condition condition = condition_of(operands[0], analysis);
    const bool met = condition.truth.range.high > 0;
    analysis->calls_differ |= analysis->steps && !values_agree(&condition.truth) &&
                              dice_takes_step(choice, analysis->cycle);
    struct coupling result = of_branch(operands[met ? 1 : 2], &condition, met, is_term, analysis);
    if (!range_is_point(condition.truth.range)) {
        const struct coupling other = of_branch(operands[2], &condition, false, is_term, analysis);
        result = dice_coupling_either(
            &result, &other, is_filled(operands[1], analysis) && is_filled(operands[2], analysis));
    }
    return dice_given_operand(result, &condition.truth, choice);
}

struct coupling dice_analyse_given(const struct node *given, struct analysis *analysis) {
    const bool is_term = analysis->term == given;
    const struct condition condition = condition_of(given->operands[1], analysis);
    struct coupling result =
        condition.truth.range.high > 0
            ? of_branch(given->operands[0], &condition, true, is_term, analysis)
            : dice_coupling_within(point_range(0), 1);
    result.conditions_differ |= !values_agree(&condition.truth);
    return dice_coupling_after(result, &condition.truth);
}

/* ---- Nodes that depend on the whole distribution of an operand. ---- */

static bool names_agree(const struct node *node, const struct analysis *analysis) {
    for (size_t i = 0; i < node->need_count; i++)
        if (analysis->abstract[node->needs[i]] && !values_agree(analysis->abstract[node->needs[i]]))
            return false;
    return true;
}

/* Holds the mean of an alternative, whatever its names are; negated if the least is best. */
static struct range merit_of(const struct coupling *coupling, const struct node *alternative,
                             bool least, const struct analysis *analysis) {
    const double size = is_filled(alternative, analysis) ? exp2(coupling->norm.bits + 1) : INFINITY;
    const struct range mean = range_within(coupling->range, (struct range){-size, size});
    return least ? range_negated(mean) : mean;
}

/* An alternative that is sure to have a worse mean than another is never taken. */
static struct coupling of_alternatives(const struct node *choice, struct analysis *analysis) {
    struct coupling *each = dice_alloc(choice->count, sizeof *each);
    const bool least = choice->choice.least;
    double assured = -INFINITY;
    for (size_t i = 0; i < choice->count; i++) {
        each[i] = dice_analyse_node(choice->operands[i], analysis);
        assured = fmax(assured, merit_of(&each[i], choice->operands[i], least, analysis).low);
    }
    struct coupling all = each[0];
    size_t left = 0;
    bool means_differ = false;
    for (size_t i = 0; i < choice->count; i++) {
        const struct node *alternative = choice->operands[i];
        if (merit_of(&each[i], alternative, least, analysis).high < assured)
            continue;
        all = left++ == 0 ? each[i] : dice_coupling_either(&all, &each[i], false);
        means_differ |= !names_agree(alternative, analysis) && !values_agree(&each[i]);
    }
    dice_free(each);
    if (left > 1)
        all = dice_coupling_unproven(all);
    return left > 1 && means_differ ? dice_diverged(all, choice) : all;
}

/* For a choice that needs an abstract slot. Any other has been solved. */
struct coupling dice_analyse_choice(const struct node *choice, struct analysis *analysis) {
    if (choice->choice.among == AMONG_LISTED)
        return of_alternatives(choice, analysis);
    const struct coupling throw = dice_analyse_node(choice->operands[0], analysis);
    struct coupling part = dice_coupling_subset(throw);
    if (choice->choice.among == AMONG_VALUES)
        part = dice_coupling_member(&part);
    const struct coupling body = dice_coupling_unproven(
        dice_analyse_with(choice->operands[1], choice->choice.slot, part, analysis));
    return names_agree(choice, analysis) ? body : dice_diverged(body, choice);
}

/* Its dice are its own, so it differs only through the names that it needs. By Jensen's inequality
 * a mean has the norm of its roll, and a variance that of the square. */
struct coupling dice_analyse_moment(const struct node *moment, struct analysis *analysis) {
    struct hazards *hazards = analysis->hazards;
    analysis->hazards = NULL;
    const struct coupling roll = moment->operands[0]->recursive
                                     ? dice_lost(moment)
                                     : dice_analyse_node(moment->operands[0], analysis);
    analysis->hazards = hazards;
    const struct range width = dice_range_apply(roll.range, OP_SUBTRACT, roll.range);
    const struct range squares = {0, dice_range_apply(width, OP_MULTIPLY, width).high};
    struct coupling result = dice_coupling_within(moment->order == 1 ? roll.range : squares, 0);
    if (!moment->operands[0]->conditional)
        result.norm = moment->order == 1 ? roll.norm : dice_norm_product(roll.norm, roll.norm);
    return names_agree(moment, analysis) || rolls_agree(&roll) ? result
                                                               : dice_coupling_loosened(result);
}

/* A chain's steps are exact, but it is sure to meet any difference in the names that they need. Its
 * states are its start, or else among those that a step can give from anywhere. */
struct coupling dice_analyse_stationary(const struct node *chain, struct analysis *analysis) {
    const struct node *step = chain->operands[1];
    const struct coupling start = dice_analyse_node(chain->operands[0], analysis);
    struct hazards *hazards = analysis->hazards;
    struct coupling states = dice_unknown(chain);
    analysis->hazards = NULL;
    for (int turn = 0; turn < 2; turn++) {
        const struct coupling next = dice_analyse_with(step, chain->slot, states, analysis);
        const struct coupling both = dice_coupling_either(&start, &next, false);
        states = dice_coupling_within(both.range, both.denominator);
    }
    analysis->hazards = hazards;
    const struct coupling next = dice_analyse_with(step, chain->slot, states, analysis);
    return rolls_agree(&next) || names_agree(chain, analysis)
               ? dice_given_operand(states, &start, chain)
               : dice_lost(chain);
}
