/* The distribution of a subproblem, or its moments. A graph with few outcomes needs only means, and
 * one that adds nothing only a pass forward. Any other becomes a chain. If no graph suits, the
 * evaluator takes the node apart. */
#include "markov/outcomes.h"
#include "eval/parts.h"
#include "eval/rolls.h"
#include "markov/absorption.h"
#include "markov/unfold.h"
#include "model/tail_calls.h"
#include "recursion/calls.h"
#include "recursion/shared_graphs.h"
#include "truncation/analysis.h"

/* A subproblem with its graph. */
struct solving {
    struct subproblem *subproblem;
    struct evaluator *asker; /* which gets the pmf; the explorer may be a shared one */
    struct explorer *explorer;
    struct graph_step start;
    struct step_summary summary;
    struct pmf *pmf;
};

static enum attempt obstructed_if_unsuited(enum attempt result, struct explorer *explorer) {
    return result == ATTEMPT_UNSUITED ? done_if(dice_fail_obstructed(explorer)) : result;
}

/* ---- With no chain. ---- */

/* Outcomes with bounds on their chances, which are above 0 unless they are exact. */
static struct pmf *pmf_of_bounds(const struct solving *solving, const struct bounds *chances) {
    struct evaluator *evaluator = solving->asker;
    const struct store *store = solving->explorer->graph.store;
    const struct step_summary *summary = &solving->summary;
    mpq_t kept, share;
    mpq_inits(kept, share, NULL);
    mpz_t common;
    mpz_init_set_ui(common, 1);
    double error = 0;
    for (size_t i = 0; i < summary->outcome_count; i++) {
        mpq_add(kept, kept, chances[i].low);
        mpz_lcm(common, common, mpq_denref(chances[i].low));
        if (bounds_are_exact(&chances[i]))
            continue;
        mpq_sub(share, chances[i].high, chances[i].low);
        error = fmax(error, exp2(fmax(log2_of_fraction(share) - log2_of_fraction(chances[i].low),
                                      DBL_MIN_EXP) +
                                 1));
    }
    struct tally tally = {0};
    for (size_t i = 0; i < summary->outcome_count; i++) {
        if (mpq_sgn(chances[i].low) == 0)
            continue;
        const struct value outcome =
            dice_value_copy(&evaluator->store, store, summary->outcomes[i]);
        mpz_ptr weight = dice_tally_at(&tally, dice_box(&evaluator->store, outcome));
        mpz_divexact(weight, common, mpq_denref(chances[i].low));
        mpz_mul(weight, weight, mpq_numref(chances[i].low));
    }
    dice_work_round(&evaluator->work, error);
    struct pmf *pmf = dice_pmf_keeping(dice_pmf_of_boxes(dice_tally_finish(&tally), evaluator),
                                       summary->discards ? kept : NULL, evaluator);
    mpq_clears(kept, share, NULL);
    mpz_clear(common);
    return pmf;
}

static uint64_t least_bits(const struct solving *solving) {
    return solving->subproblem->bits - min_u64(solving->subproblem->bits / 2, SPARED_BITS);
}

/* Whether the bounds are above 0, and within 2^-bits of that. */
static bool is_sharp(const struct bounds *chance, uint64_t bits) {
    mpq_t width;
    mpq_init(width);
    mpq_sub(width, chance->high, chance->low);
    mpq_mul_2exp(width, width, to_ulong(bits));
    const bool sharp = mpq_cmp(width, chance->low) < 0;
    mpq_clear(width);
    return sharp;
}

/* Each chance is the mean of a graph that ends in 1 or 0. The last one may be what is left. */
static enum attempt bound_each_chance(struct bounds *chances, const struct solving *solving) {
    const struct step_summary *summary = &solving->summary;
    struct bounds *last = &chances[summary->outcome_count - 1];
    mpq_set_ui(last->low, 1, 1);
    mpq_set_ui(last->high, 1, 1);
    enum attempt result = ATTEMPT_DONE;
    for (struct bounds *chance = chances; result == ATTEMPT_DONE && chance <= last; chance++) {
        if (chance == last && last > chances && !summary->discards &&
            is_sharp(last, least_bits(solving)))
            break;
        struct means *means =
            dice_chances_of(summary->outcomes[chance - chances], solving->explorer);
        result = dice_bound_mean(chance, means, solving->start, NULL, least_bits(solving));
        if (chance < last)
            dice_bounds_subtract(last, last, chance);
    }
    return result;
}

/* With outcomes a and b, the mean is a + (b - a) times the chance of b. So a tie between
 * alternatives changes nothing, and need not be proved. */
static enum attempt split_mean(struct bounds *chances, const struct solving *solving, bool rounds) {
    struct means *means = &solving->explorer->means;
    const struct step_summary *summary = &solving->summary;
    struct bounds mean, ends[2], width;
    struct bounds *all[] = {&mean, &ends[0], &ends[1], &width};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        dice_bounds_init(all[i]);
    const bool swapped =
        dice_value_order(means->graph->store, summary->outcomes[0], summary->outcomes[1]) > 0;
    for (size_t i = 0; i < 2; i++) {
        dice_get_number(ends[i].low, means->graph->store, summary->outcomes[i ^ swapped]);
        mpq_set(ends[i].high, ends[i].low);
    }
    dice_bounds_subtract(&width, &ends[1], &ends[0]);
    const struct bounds range = {{*ends[0].low}, {*ends[1].low}};
    enum attempt result =
        rounds ? dice_bound_mean(&mean, means, solving->start, &range, least_bits(solving))
               : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_UNSUITED && summary->chooses)
        result = obstructed_if_unsuited(dice_exact_mean(&mean, means, solving->start),
                                        solving->explorer);
    dice_bounds_subtract(&chances[swapped], &ends[1], &mean);
    dice_bounds_subtract(&chances[!swapped], &mean, &ends[0]);
    for (size_t i = 0; i < 2; i++)
        dice_bounds_divide(&chances[i], &chances[i], &width);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        dice_bounds_clear(all[i]);
    return result;
}

static bool is_plain(const struct step_summary *summary) {
    return !summary->adds && !summary->chooses;
}

static enum attempt answer_by_means(struct solving *solving, bool rounds) {
    const struct step_summary *summary = &solving->summary;
    const bool plain = is_plain(summary);
    if (summary->outcome_count == 0 || summary->outcome_count > FEW_OUTCOMES ||
        (plain ? !rounds : summary->outcome_count != 2 || !summary->numbers || summary->discards))
        return ATTEMPT_UNSUITED;
    struct bounds chances[FEW_OUTCOMES];
    for (size_t i = 0; i < FEW_OUTCOMES; i++)
        dice_bounds_init(&chances[i]);
    enum attempt result =
        plain ? bound_each_chance(chances, solving) : split_mean(chances, solving, rounds);
    if (result == ATTEMPT_DONE)
        result = made(&solving->pmf, pmf_of_bounds(solving, chances));
    for (size_t i = 0; i < FEW_OUTCOMES; i++)
        dice_bounds_clear(&chances[i]);
    return result;
}

/* It passes over all the states, so it suits no small part of a graph. */
static enum attempt answer_by_absorption(struct solving *solving) {
    struct explorer *explorer = solving->explorer;
    if (solving->summary.outcome_count == 0 ||
        4 * solving->summary.steps < (double)explorer->graph.step_count)
        return ATTEMPT_UNSUITED;
    struct dist *boxes = NULL;
    mpq_t kept;
    mpq_init(kept);
    enum attempt result =
        dice_absorption(&boxes, kept, &explorer->means, solving->start.target, least_bits(solving));
    if (result == ATTEMPT_DONE)
        result = made(&solving->pmf, dice_pmf_keeping(dice_pmf_of_boxes(boxes, explorer->evaluator),
                                                      kept, explorer->evaluator));
    mpq_clear(kept);
    return result;
}

static bool may_skip_chain(const struct solving *solving) {
    return !solving->subproblem->data && !solving->asker->truncation.allows_steps;
}

static enum attempt answer_without_chain(struct solving *solving) {
    const struct step_summary *summary = &solving->summary;
    const bool rounds = solving->subproblem->bits > 0 && summary->steps > MANY_STEPS;
    const enum attempt result = answer_by_means(solving, rounds);
    if (result == ATTEMPT_DONE)
        dice_offer_graph(solving->start, solving->explorer);
    return result == ATTEMPT_UNSUITED && rounds && is_plain(summary) ? answer_by_absorption(solving)
                                                                     : result;
}

/* A graph_question_fn. Even a start that reaches few states finds their balls at hand. */
static enum attempt answer_by_shared_means(struct graph_step start, struct explorer *explorer,
                                           void *data) {
    struct solving *own = data;
    struct solving solving = {own->subproblem, own->asker, explorer, start, .pmf = NULL};
    enum attempt result = dice_explore(explorer, start.target);
    if (result != ATTEMPT_DONE)
        return result;
    result = dice_summarise(&solving.summary, &explorer->means, start, false)
                 ? answer_by_means(&solving, own->subproblem->bits > 0)
                 : ATTEMPT_FAILED;
    mpq_clear(solving.summary.unit);
    own->pmf = solving.pmf;
    return result;
}

/* ---- Chains. ---- */

bool dice_fail_endless(const char *call, const mpq_t chance, struct evaluator *evaluator) {
    enum { LONGEST_FRACTION_BITS = 200 };
    struct text text = {0};
    dice_put_brief_chance(&text, chance, LONGEST_FRACTION_BITS);
    dice_set_error(evaluator->work.context, DICE_BAD_INPUT,
                   "%s may never end: the chance of that is %s; give every case a way to stop",
                   call ? call : "this roll", dice_text_string(&text));
    dice_text_free(&text);
    return false;
}

static bool refuse_endless(const struct solving *solving, const struct classification *classes) {
    struct evaluator *evaluator = solving->explorer->evaluator;
    mpq_t chance, part;
    mpq_inits(chance, part, NULL);
    mpq_set_ui(chance, 1, 1);
    bool ok = true;
    for (size_t exit = CHAIN_END; ok && exit <= CHAIN_DISCARD; exit++) {
        ok = dice_chain_moments(&part, 0, exit, classes, &evaluator->work);
        mpq_sub(chance, chance, part);
    }
    const struct node *node = dice_enter_key(solving->subproblem->key, evaluator);
    char *call = dice_call_text(node, evaluator);
    if (ok)
        dice_fail_endless(call, chance, evaluator);
    fault_at(evaluator, node->at);
    dice_free(call);
    mpq_clears(chance, part, NULL);
    return false;
}

/* Dice with no bound either way can still be truncated by the evaluator, one at a time. */
static enum attempt refuse_two_sided(const struct solving *solving, uint32_t state) {
    struct evaluator *evaluator = solving->explorer->evaluator;
    const struct node *node = dice_node_of_state(solving->explorer, state);
    solving->explorer->mismatch = MISMATCH_TRUNCATED;
    if (!node || !has_trait(node, TRAIT_LOOPS, evaluator))
        return ATTEMPT_UNSUITED;
    evaluator->calls->met_two_sided = true;
    return done_if(FAULT(evaluator, node->at,
                         "this can come back to itself with a gain or with a loss, so it has no "
                         "least outcome and no greatest; ask for --mean or --variance, or carry "
                         "the total in an argument that has bounds"));
}

static bool times_unit(struct value *result, struct value value, const void *unit,
                       struct evaluator *evaluator) {
    return dice_operate(result, value, OP_MULTIPLY, *(const struct value *)unit, NULL, evaluator);
}

/* The chain's norm does not count the turns of a cycle in which every run is to be discarded. */
static struct norm norm_of_steps(const struct classification *classes) {
    const struct chain *chain = classes->chain;
    for (size_t state = CHAIN_START; state < chain->state_count; state++)
        for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
             step++)
            if (!classes->live[state] &&
                stays_in(&classes->partition, classes->partition.component_of[state], step))
                return NO_NORM;
    return (struct norm){(double)dice_chain_length_bits(classes) + 1, .degree = 1};
}

static bool find_rows(struct solving *solving, const struct classification *classes,
                      mpq_srcptr unit) {
    struct evaluator *evaluator = solving->explorer->evaluator;
    struct chain_rows rows;
    mpq_init(rows.ended);
    struct pmf *pmf = NULL;
    if (dice_chain_rows(&rows, classes, evaluator->truncation.reach, solving->subproblem->bits,
                        &evaluator->work))
        pmf = (unit ? dice_pmf_of_numbers : dice_pmf_of_boxes)(rows.dist, evaluator);
    pmf = dice_pmf_keeping(pmf, rows.ended, evaluator);
    mpq_clear(rows.ended);
    if (!pmf)
        return false;
    const struct node *node = dice_enter_key(solving->subproblem->key, evaluator);
    const struct norm tail = {rows.truncated ? (double)dice_chain_norm_bits(classes) : 0,
                              .degree = 1};
    dice_record_chain(node, pmf, rows.truncated ? &tail : NULL, evaluator);
    if (evaluator->truncation.allows_steps)
        dice_record_steps(node, norm_of_steps(classes), evaluator);
    if (unit && mpq_cmp_ui(unit, 1, 1) != 0) {
        const struct value factor = dice_number_value(&evaluator->store, unit);
        dice_record_multiple(node, factor, evaluator);
        pmf = dice_pmf_map(pmf, times_unit, &factor, evaluator);
    }
    solving->pmf = pmf;
    return pmf != NULL;
}

/* Let Z be the outcome less the least, and W its norm of the highest order. The terms of a central
 * moment add up to at most (2 W)^k in size, and each has at most k factors that are rounded. */
static bool round_sums(struct sums_wanted *wanted, const struct classification *classes,
                       struct work *work) {
    const unsigned order = wanted->order;
    mpq_t *sums = wanted->sums->of;
    if (!dice_chain_rounded_moments(sums, &wanted->error, order, wanted->bits, classes, work))
        return false;
    wanted->error *= mpq_sgn(sums[order]) > 0 ? 256 : 0;
    wanted->width_bits = wanted->error > 0 ? log2_of_fraction(sums[order]) / order : 0;
    struct raw_moments least;
    dice_moments_init(&least);
    mpq_inv(least.of[0], sums[0]);
    for (unsigned k = 1; k <= order; k++) {
        set_whole(least.of[k], classes->nearest[CHAIN_START]);
        mpq_mul(least.of[k], least.of[k], least.of[k - 1]);
    }
    dice_moments_add(wanted->sums, &least, order);
    dice_moments_clear(&least);
    return true;
}

static bool find_sums(struct sums_wanted *wanted, const struct classification *classes,
                      mpq_srcptr unit, struct work *work) {
    mpq_t *sums = wanted->sums->of;
    const bool rounds = wanted->bits > 0 && classes->negative_cycle == CHAIN_END &&
                        !classes->discards && !classes->endless;
    wanted->found = rounds ? round_sums(wanted, classes, work)
                           : dice_chain_moments(sums, wanted->order, CHAIN_END, classes, work);
    wanted->whole = is_whole(unit);
    wanted->width_bits += log2_of_fraction(unit);
    for (unsigned k = 1; wanted->found && k <= wanted->order; k++)
        for (unsigned i = 0; i < k; i++)
            mpq_mul(sums[k], sums[k], unit);
    return wanted->found;
}

/* Rows are found from the least up, so a chain that can only lose is turned round. */
static enum attempt answer_from_chain(struct solving *solving, struct unfolded *unfolded,
                                      mpq_ptr unit) {
    struct evaluator *evaluator = solving->explorer->evaluator;
    struct sums_wanted *wanted = solving->subproblem->data;
    struct classification classes;
    enum attempt result = done_if(dice_classify(&classes, &unfolded->chain, &evaluator->work));
    const size_t losing = classes.negative_cycle;
    if (result == ATTEMPT_DONE && losing != CHAIN_END && unit && !wanted) {
        dice_classification_free(&classes);
        dice_chain_negate(&unfolded->chain);
        mpq_neg(unit, unit);
        result = done_if(dice_classify(&classes, &unfolded->chain, &evaluator->work));
        if (result == ATTEMPT_DONE && classes.negative_cycle != CHAIN_END)
            result = refuse_two_sided(solving, unfolded->origins[losing]);
    }
    if (result == ATTEMPT_DONE && classes.endless && !evaluator->calls->counts_endless)
        result = done_if(refuse_endless(solving, &classes));
    evaluator->calls->met_endless |= classes.endless;
    if (result == ATTEMPT_DONE)
        result = done_if(wanted ? find_sums(wanted, &classes, unit, &evaluator->work)
                                : find_rows(solving, &classes, unit));
    dice_classification_free(&classes);
    return result;
}

/* Outcomes past 64 bits are left to the evaluator, which has numbers of any size. */
static enum attempt answer_by_chain(struct solving *solving) {
    struct explorer *explorer = solving->explorer;
    struct work *work = &explorer->evaluator->work;
    struct step_summary *summary = &solving->summary;
    const bool counts = summary->adds || solving->subproblem->data;
    explorer->mismatch = MISMATCH_NOT_NUMBERS;
    if (counts && !summary->numbers)
        return ATTEMPT_UNSUITED;
    if (mpq_sgn(summary->unit) == 0)
        mpq_set_ui(summary->unit, 1, 1);
    struct unfolded unfolded;
    explorer->means.obstructed = CHAIN_END;
    enum attempt result =
        dice_unfold(&unfolded, &explorer->means, solving->start, counts ? summary->unit : NULL);
    if (explorer->means.obstructed != CHAIN_END)
        result = obstructed_if_unsuited(result, explorer);
    if (result == ATTEMPT_DONE)
        result = answer_from_chain(solving, &unfolded, counts ? summary->unit : NULL);
    dice_unfolded_free(&unfolded, work);
    return result;
}

/* ---- Choosing a method. ---- */

/* Whether the evaluator may as well take the start whole. For a choice on no cycle, that spares the
 * tables of the alternatives that are not taken. */
static bool leads_nowhere(const struct explorer *explorer, uint32_t start) {
    const struct node *node = dice_node_of_state(explorer, start);
    return is_taken_whole(explorer, start) ||
           (node->kind == NODE_BEST && !has_trait(node, TRAIT_LOOPS, explorer->evaluator));
}

static void record_whole(const struct solving *solving) {
    dice_record_chain(dice_enter_key(solving->subproblem->key, solving->asker), solving->pmf, NULL,
                      solving->asker);
}

static enum attempt answer_by_own_graph(struct solving *solving) {
    struct explorer *explorer = solving->explorer;
    enum attempt result = dice_explore(explorer, solving->start.target);
    if (result != ATTEMPT_DONE)
        return result;
    result = !dice_summarise(&solving->summary, &explorer->means, solving->start,
                             solving->start.target == explorer->sole_start)
                 ? ATTEMPT_FAILED
             : may_skip_chain(solving) ? answer_without_chain(solving)
                                       : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE)
        record_whole(solving);
    if (result == ATTEMPT_UNSUITED)
        result = answer_by_chain(solving);
    mpq_clear(solving->summary.unit);
    solving->asker->work.uneven = true;
    return result;
}

static enum attempt answer_by_graph(struct solving *solving) {
    struct explorer *explorer = solving->explorer;
    enum attempt result = dice_step_for(
        &solving->start, dice_enter_key(solving->subproblem->key, solving->asker), explorer);
    if (result != ATTEMPT_DONE)
        return result;
    if (leads_nowhere(explorer, solving->start.target)) {
        explorer->mismatch = MISMATCH_NO_STEPS;
        return ATTEMPT_UNSUITED;
    }
    result = may_skip_chain(solving)
                 ? dice_ask_shared_graph(answer_by_shared_means, solving, solving->start, explorer)
                 : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE) {
        record_whole(solving);
        solving->asker->work.uneven = true;
    }
    return result == ATTEMPT_UNSUITED ? answer_by_own_graph(solving) : result;
}

static struct pmf *answer_by_evaluator(const struct subproblem *subproblem,
                                       struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    const struct node *node = dice_enter_key(subproblem->key, evaluator);
    if (!dice_check_growth(node, subproblem->depth, evaluator))
        return NULL;
    const struct node *rolled = node->kind == NODE_BEST ? dice_chosen(node, evaluator) : node;
    if (!rolled)
        return NULL;
    /* The analysis of the truncation will ask for the same pmf again. */
    evaluator->varying = has_trait(node, TRAIT_ADDS, evaluator) ? SIZE_MAX : node->need_count;
    calls->declined = rolled == node && node->kind != NODE_CALL ? node : NULL;
    evaluator->work.bits = subproblem->bits;
    struct pmf *pmf = dice_evaluate_rounded(rolled, evaluator);
    calls->declined = NULL;
    const bool ok =
        pmf && dice_record_parts(dice_enter_key(subproblem->key, evaluator), rolled, evaluator);
    return ok ? pmf : succeeding(pmf, NULL, evaluator);
}

/* A table for each call shows better where the rolls can differ, but for a loop of many states a
 * chain with truncated steps is far quicker. */
static bool asks_for_steps(const struct subproblem *subproblem, struct evaluator *evaluator) {
    if (subproblem->mismatch != MISMATCH_TRUNCATED || evaluator->truncation.allows_steps ||
        evaluator->work.spent < evaluator->calls->steps_after || evaluator->model->root->chooses)
        return false;
    const struct definition *definition =
        dice_definition_of(dice_enter_key(subproblem->key, evaluator), evaluator->model);
    if (!definition || !dice_makes_only_tail_calls(definition))
        return false;
    evaluator->truncation.needs_steps = true;
    dice_set_error(evaluator->work.context, DICE_BAD_INPUT, "this loop needs truncated steps");
    return true;
}

bool dice_find_outcomes(struct subproblem *subproblem, struct evaluator *evaluator) {
    struct solving solving = {.subproblem = subproblem, .asker = evaluator};
    enum attempt result = ATTEMPT_UNSUITED;
    while (result == ATTEMPT_UNSUITED && subproblem->purpose != PURPOSE_COUNT) {
        solving.explorer = dice_explorer_for(subproblem->purpose, evaluator);
        result = answer_by_graph(&solving);
        if (result != ATTEMPT_UNSUITED)
            break;
        subproblem->mismatch = solving.explorer->mismatch;
        subproblem->purpose = subproblem->mismatch == MISMATCH_NOT_NUMBERS && !subproblem->data
                                  ? subproblem->purpose + 1
                                  : PURPOSE_COUNT;
    }
    if (subproblem->data)
        return result != ATTEMPT_FAILED;
    if (result == ATTEMPT_UNSUITED && !asks_for_steps(subproblem, evaluator)) {
        evaluator->calls->depth = subproblem->depth;
        solving.pmf = answer_by_evaluator(subproblem, evaluator);
    }
    struct answer *answer = &evaluator->calls->answers[subproblem->key];
    if (solving.pmf) {
        answer->pmf = succeeding(answer->pmf, solving.pmf, evaluator);
        answer->error = evaluator->work.error;
    }
    return solving.pmf != NULL;
}

/* A mean alone is also found where the graph of means takes more apart than a chain can. */
bool dice_sums_by_chain(struct sums_wanted *wanted, const struct node *node,
                        struct evaluator *evaluator) {
    if (wanted->order > 1 || node->conditional || !dice_needs_graph_of_means(node, evaluator))
        return dice_solve_subproblem(node, dice_find_outcomes, wanted, evaluator);
    struct bounds mean;
    dice_bounds_init(&mean);
    const enum attempt result = dice_mean_by_graph(&mean, node, 0, evaluator);
    wanted->found = result == ATTEMPT_DONE;
    wanted->whole = false;
    mpq_set_ui(wanted->sums->of[0], 1, 1);
    if (wanted->order == 1)
        mpq_swap(wanted->sums->of[1], mean.low);
    dice_bounds_clear(&mean);
    return result != ATTEMPT_FAILED;
}
