/* The methods for a whole roll. Each that applies makes a plan, and the cheapest is run. */
#include "eval/rolls.h"

#include "eval/moments.h"
#include "eval/parts.h"
#include "eval/quadrature.h"
#include "eval/race.h"
#include "eval/terms.h"
#include "model/rewrite.h"
#include "plan/methods.h"
#include "plan/moment_roll.h"
#include "plan/solve.h"
#include "roll/huge.h"
#include "unbounded/refinement.h"
#include "unbounded/unbounded.h"

struct root_method {
    /* It may compute small parts, but no answer. */
    enum attempt (*plan)(struct plan *plan, enum need need, struct planner *planner);
    /* The values that it meets may still be unsuited, and then the next method runs. */
    enum attempt (*run)(dice_roll **roll, enum need need, struct evaluator *evaluator);
};

/* ---- Unbounded and recursive rolls. ---- */

static solver_fn run_truncated;

static enum attempt run_unbounded(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    return dice_solve_by_refinement(roll, run_truncated, need, evaluator);
}

static bool choose_method(struct roll_plan *best, enum purpose purpose, struct planner *planner);

/* A recursion's states are known only by finding them, so its start is run. A large one gets as far
 * as the estimate of their number. */
static bool probe_recursion(struct plan *plan, enum need need, struct planner *planner) {
    struct evaluator *evaluator = &planner->evaluator;
    const struct work before = dice_start_probe(&evaluator->work, RECURSION_PROBE_SECONDS);
    dice_roll *roll = NULL;
    const bool finished = run_unbounded(&roll, need, evaluator) == ATTEMPT_DONE;
    const bool stopped = was_stopped(&evaluator->work);
    plan->cost = dice_end_probe(&before, &evaluator->work);
    /* An unbounded roll has yet to be deepened for its question. */
    plan->is_small =
        finished && (need >= NEED_VARIANCE || !(roll->unbounded_above || roll->unbounded_below));
    dice_roll_free(roll);
    return finished || stopped;
}

static enum attempt plan_unbounded(struct plan *plan, enum need need, struct planner *planner) {
    struct evaluator *evaluator = &planner->evaluator;
    if (!stays_open(plan->node, evaluator))
        return ATTEMPT_UNSUITED;
    plan->method = plan->node->chooses     ? "best policy, over the states"
                   : plan->node->recursive ? "Markov chain, over the states"
                   : need < NEED_DECIMALS  ? "truncation, or phase-type chain"
                   : need == NEED_DECIMALS ? "truncation, deepened as needed"
                                           : "exact moments, or truncation";
    if (plan->node->recursive && planner->purpose == PLAN_TO_SHOW)
        return done_if(probe_recursion(plan, need, planner));
    plan->is_deferred = true;
    if (planner->purpose != PLAN_TO_SHOW)
        return ATTEMPT_DONE;
    struct roll_plan first = {.model = evaluator->model, .need = need};
    evaluator->truncation = FIRST_TRUNCATION;
    evaluator->truncation.tail_bits = INFINITY;
    const bool ok = choose_method(&first, PLAN_TO_SHOW, planner);
    *dice_plan_part(plan, plan->node) = first.root;
    return done_if(ok);
}

/* ---- Sums of copies, and comparisons of them, which answer without a table. ---- */

static enum attempt run_terms(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    const struct node *root = dice_innermost(evaluator->model->root, evaluator);
    if (!root)
        return ATTEMPT_FAILED;
    struct terms terms;
    enum attempt result = dice_terms_of(&terms, root, ANY_TERMS, evaluator);
    if (result == ATTEMPT_DONE)
        result = dice_roll_of_terms(roll, &terms, root, need, evaluator);
    dice_terms_free(&terms, evaluator);
    return result;
}

/* `terms` needs dice_terms_free() whatever the result. */
static enum attempt list_terms(struct plan *plan, struct terms *terms,
                               struct evaluator *evaluator) {
    const enum attempt result = dice_terms_of(terms, plan->node, LISTED_TERMS, evaluator);
    if (result != ATTEMPT_DONE)
        return result;
    bool streams = !is_comparing(plan->node) || terms->count >= MANY_KINDS;
    bool many = false;
    for (size_t i = 0; i < terms->count; i++) {
        streams &= !terms->each[i].part && mpq_equal(terms->each[i].scale, terms->each[0].scale);
        many |= terms->each[i].count >= MANY_COPIES;
    }
    const bool is_sum = streams && !is_comparing(plan->node);
    plan->method = is_sum ? "stream of fair counts" : "generating function, for each question";
    plan->is_small = true;
    plan->rows = is_sum ? dice_terms_rows(terms) : 0;
    return suited_if((streams || many) && dice_terms_may_fit(terms));
}

static enum attempt plan_terms(struct plan *plan, enum need need, struct planner *planner) {
    (void)need;
    struct evaluator *evaluator = &planner->evaluator;
    plan->node = dice_innermost(evaluator->model->root, evaluator);
    if (!plan->node)
        return ATTEMPT_FAILED;
    struct terms terms;
    enum attempt result = list_terms(plan, &terms, evaluator);
    planner->bits = 0;
    planner->visits++;
    for (size_t i = 0; result == ATTEMPT_DONE && i < terms.count; i++) {
        const struct node *part = terms.each[i].part;
        if (!part || part->need_count > 0)
            continue;
        struct plan *table = dice_plan_part(plan, part);
        result = done_if(dice_plan_table(table, planner));
        /* The other way compares two tables in one pass, and adds a short one quickly. */
        if ((is_comparing(plan->node) || dice_terms_rows(&terms) < FEW_ADDED_ROWS) &&
            terms.each[i].count < MANY_COPIES)
            plan->cost.seconds += table->rows * FACE_QUESTION_SECONDS;
    }
    dice_terms_free(&terms, evaluator);
    return result;
}

/* Counts need a number of throws, which a recursion lacks. */
static enum attempt plan_summed_calls(struct plan *plan, enum need need, struct planner *planner) {
    return plan->node->recursive && need > NEED_COUNTS ? plan_terms(plan, need, planner)
                                                       : ATTEMPT_UNSUITED;
}

/* ---- A draw from an urn. ---- */

/* Unsuited past 64 bits. */
static enum attempt urn_at_root(uint64_t numbers[3], struct evaluator *evaluator) {
    const struct node *root = dice_innermost(evaluator->model->root, evaluator);
    if (!root || root->kind != NODE_HYPERGEOMETRIC)
        return root ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    mpz_t *large = dice_integers_new(3);
    const enum attempt result = !dice_urn_of(large[0], large[1], large[2], root, evaluator)
                                    ? ATTEMPT_FAILED
                                : fits_i64(large[0]) ? ATTEMPT_DONE
                                                     : ATTEMPT_UNSUITED;
    for (int i = 0; i < 3; i++)
        numbers[i] = get_u64(large[i]);
    dice_integers_free(large, 3);
    return result;
}

static enum attempt run_urn(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    uint64_t urn[3];
    const enum attempt result = urn_at_root(urn, evaluator);
    if (result != ATTEMPT_DONE)
        return result;
    *roll = dice_roll_of_hypergeometric(urn[0], urn[1], urn[2], need, &evaluator->work);
    return done_if(*roll);
}

static enum attempt plan_urn(struct plan *plan, enum need need, struct planner *planner) {
    (void)need;
    uint64_t urn[3];
    plan->method = "hypergeometric terms, for each question";
    plan->is_small = true;
    return urn_at_root(urn, &planner->evaluator);
}

/* ---- Moments alone. ---- */

static unsigned order_for(enum need need) {
    return need == NEED_MEAN ? 1 : need == NEED_VARIANCE ? 2 : HIGHEST_ORDER;
}

struct wanted_roll {
    dice_roll **roll;
    enum need need;
};

static enum attempt by_moments(void *data, struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    dice_roll **roll = ((struct wanted_roll *)data)->roll;
    const enum need need = ((struct wanted_roll *)data)->need;
    struct moments moments;
    dice_moments_start(&moments);
    /* The terms of a mean may each have a copy of one let. */
    evaluator->varying = need == NEED_MEAN ? 1 : 0;
    enum attempt result = dice_moments_of(
        &moments, root, &(struct moment_rules){.order = order_for(need)}, evaluator);
    if (result == ATTEMPT_DONE && mpq_sgn(moments.raw.of[0]) == 0)
        result = ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE) {
        *roll = dice_roll_of_moments(&moments, order_for(need));
        if (root->conditional)
            dice_note_conditions(*roll, moments.raw.of[0]);
    }
    dice_moments_finish(&moments);
    return result;
}

static solver_fn run_table;

/* Its errors are left to the moments, which may have none. */
static enum attempt by_rounded_table(void *data, struct evaluator *evaluator) {
    const struct wanted_roll *wanted = data;
    const enum attempt result = run_table(wanted->roll, wanted->need, evaluator);
    if (result != ATTEMPT_FAILED || evaluator->work.context->status == DICE_CANCELLED)
        return result;
    evaluator->fault = NULL;
    return ATTEMPT_UNSUITED;
}

/* Whether it compares a roll for each outcome of a long sum, and so may reduce as many long
 * fractions. */
static bool compares_in_loop(const struct node *node, bool in_loop, size_t *visits) {
    if (!node->random || ++*visits > MOST_VISITS)
        return false;
    bool compares = in_loop && is_comparing(node);
    const bool loops = node->kind == NODE_LET && dice_may_be_long(node->operands[0]);
    for (size_t i = 0; !compares && i < node->count; i++)
        compares = compares_in_loop(node->operands[i], in_loop || (loops && i > 0), visits);
    return compares;
}

static enum attempt run_moments(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    struct wanted_roll wanted = {roll, need};
    /* With no rule, the moments come from exact counts of throws. */
    return need < NEED_MOMENTS ? ATTEMPT_UNSUITED
           : (is_reading(root) && !dice_has_moment_rule(root, evaluator)) ||
                   compares_in_loop(root, false, &(size_t){0})
               ? dice_race(by_moments, by_rounded_table, &wanted, evaluator)
               : by_moments(&wanted, evaluator);
}

static enum attempt plan_moments(struct plan *plan, enum need need, struct planner *planner) {
    if (need < NEED_MOMENTS)
        return ATTEMPT_UNSUITED;
    if (!dice_has_moment_rule(plan->node, &planner->evaluator) &&
        dice_quadrature_of(plan->node, order_for(need), &planner->evaluator).degree == 0)
        return need == NEED_MEAN ? dice_plan_mean_by_faces(plan, planner) : ATTEMPT_UNSUITED;
    planner->bits = 0;
    return done_if(dice_plan_moments(plan, order_for(need), planner));
}

/* ---- The table, which suits every bounded roll. ---- */

static enum attempt make_table(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    (void)need;
    *roll = dice_roll_of_pmf(dice_evaluate_rounded(evaluator->model->root, evaluator), evaluator);
    return done_if(*roll);
}

static enum attempt run_table(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    return dice_solve_by_refinement(roll, make_table, need, evaluator);
}

static enum attempt plan_table(struct plan *plan, enum need need, struct planner *planner) {
    (void)need;
    return done_if(dice_plan_table(plan, planner));
}

/* ---- The choice. ---- */

/* Of two that cost the same, the earlier is taken. */
static const struct root_method root_methods[] = {
    {plan_summed_calls, run_terms}, {plan_unbounded, run_unbounded},
    {plan_terms, run_terms},        {plan_urn, run_urn},
    {plan_moments, run_moments},    {plan_table, run_table}};

static bool place_error(const struct evaluator *evaluator) {
    dice_context *context = evaluator->work.context;
    if (context->status != DICE_CANCELLED)
        dice_model_point(evaluator->model,
                         evaluator->fault ? evaluator->fault : evaluator->model->root->at, context);
    return false;
}

/* A plan that has priced only its parts may cost any amount. */
static bool is_cheaper(const struct plan *plan, const struct plan *other) {
    return plan->cost.seconds > 0 &&
           dice_plan_cost(plan).seconds < PLAN_MARGIN * dice_plan_cost(other).seconds;
}

static bool choose_method(struct roll_plan *best, enum purpose purpose, struct planner *planner) {
    for (size_t i = 0; i < COUNT_OF(root_methods); i++) {
        /* Planning another way would take longer than it could save. */
        if (best->method && dice_plan_cost(&best->root).seconds < PROBE_SECONDS)
            break;
        struct plan plan = {.node = best->model->root};
        planner->bits = best->need >= NEED_DECIMALS ? PLANNED_BITS : 0;
        planner->visits = 0;
        planner->purpose = best->method && purpose == PLAN_TO_RUN ? PLAN_TO_PRICE : purpose;
        const enum attempt result = root_methods[i].plan(&plan, best->need, planner);
        if (result == ATTEMPT_DONE && (!best->method || is_cheaper(&plan, &best->root))) {
            const struct plan worse = best->root;
            best->root = plan;
            best->method = &root_methods[i];
            plan = worse;
        }
        dice_plan_free(&plan);
        /* Moments need exact tables of their parts, which may be too large where rounded ones are
         * not. */
        if (result == ATTEMPT_FAILED &&
            (root_methods[i].plan != plan_moments ||
             planner->evaluator.work.context->status != DICE_OVER_LIMIT))
            return false;
        planner->evaluator.fault = NULL;
        if (best->method && stays_open(best->model->root, &planner->evaluator))
            break;
    }
    return true;
}

/* A model whose unbounded parts the evaluator truncates is planned as a bounded one. */
static enum attempt run_truncated(dice_roll **roll, enum need need, struct evaluator *evaluator) {
    struct roll_plan plan = {.model = evaluator->model, .need = need};
    struct planner planner;
    dice_evaluator_init(&planner.evaluator, plan.model, dice_toolkit(), evaluator->work.context);
    planner.evaluator.depth = evaluator->depth;
    planner.evaluator.truncation = evaluator->truncation;
    const bool ok = plan.model->root->recursive || choose_method(&plan, PLAN_TO_RUN, &planner);
    const struct cost cost = dice_plan_cost(&plan.root);
    evaluator->fault = planner.evaluator.fault;
    dice_evaluator_free(&planner.evaluator);
    dice_plan_free(&plan.root);
    if (!ok || !dice_work_afford(&evaluator->work, cost.seconds, cost.memory))
        return ATTEMPT_FAILED;
    const enum attempt result = plan.method && plan.method->run == run_terms
                                    ? run_terms(roll, need, evaluator)
                                    : ATTEMPT_UNSUITED;
    return result == ATTEMPT_UNSUITED ? make_table(roll, need, evaluator) : result;
}

bool dice_plan_roll(struct roll_plan *plan, const struct model *model, enum need need,
                    enum purpose purpose, dice_context *context) {
    /* Counts are out of the throws of the roll as it is written. */
    *plan = (struct roll_plan){.model = need == NEED_COUNTS    ? dice_model_share(model)
                                        : need == NEED_MEAN    ? dice_model_for_mean(model)
                                        : need >= NEED_MOMENTS ? dice_model_for_moments(model)
                                                               : dice_model_simplified(model),
                               .need = need};
    struct planner planner;
    dice_evaluator_init(&planner.evaluator, plan->model, dice_toolkit(), context);
    const bool ok = choose_method(plan, purpose, &planner) || place_error(&planner.evaluator);
    dice_evaluator_free(&planner.evaluator);
    return ok;
}

void dice_roll_plan_free(struct roll_plan *plan) {
    dice_plan_free(&plan->root);
    dice_model_free(plan->model);
}

static bool afford_plan(const struct roll_plan *plan, dice_context *context) {
    struct work work;
    dice_work_open(&work, INFINITY, context);
    const struct cost cost = dice_plan_cost(&plan->root);
    const bool ok = dice_work_afford(&work, cost.seconds, cost.memory);
    dice_work_close(&work);
    if (ok)
        return true;
    dice_model_point(plan->model, dice_dearest_part(&plan->root, context)->node->at, context);
    return false;
}

void dice_name_roll(dice_roll *roll, const struct model *model) {
    struct text notes = {0};
    text_put(&notes, model->notes ? model->notes : "");
    text_put(&notes, dice_roll_notes(roll));
    dice_free(roll->notes);
    roll->notes = dice_text_release(&notes);
    roll->text = dice_copy_string(model->text);
    roll->is_event = model->is_event;
    roll->label = model->label ? dice_copy_string(model->label) : NULL;
}

static bool run_plan(dice_roll **roll, const struct roll_plan *plan, dice_context *context) {
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, plan->model, dice_toolkit(), context);
    for (const struct root_method *method = plan->method;
         method->run(roll, plan->need, &evaluator) == ATTEMPT_UNSUITED;)
        method++;
    if (*roll && evaluator.work.reported_at > 0 && !dice_advance(context, 1)) {
        dice_roll_free(*roll);
        *roll = NULL;
    }
    if (*roll) {
        dice_name_roll(*roll, plan->model);
        dice_note_explosions(*roll, &evaluator);
    } else {
        place_error(&evaluator);
    }
    dice_evaluator_free(&evaluator);
    return *roll != NULL;
}

bool dice_forecast(struct cost *least, const struct model *model, enum need need,
                   dice_context *context) {
    struct roll_plan plan;
    const bool ok =
        dice_plan_roll(&plan, model, need, PLAN_TO_PRICE, context) && afford_plan(&plan, context);
    if (ok)
        *least =
            (struct cost){dice_plan_cost(&plan.root).seconds,
                          plan.method->run == run_table ? table_bytes(plan.root.rows, 0) : 0, 0};
    dice_roll_plan_free(&plan);
    return ok;
}

bool dice_needs_no_table(const struct model *model, dice_context *context) {
    const struct model *simple = dice_model_simplified(model);
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, simple, dice_toolkit(), context);
    struct plan plan = {.node = dice_innermost(simple->root, &evaluator)};
    bool needs_none = !plan.node || plan.node->kind == NODE_HYPERGEOMETRIC;
    if (!needs_none) {
        struct terms terms;
        needs_none = list_terms(&plan, &terms, &evaluator) != ATTEMPT_UNSUITED;
        dice_terms_free(&terms, &evaluator);
    }
    dice_evaluator_free(&evaluator);
    dice_model_free(simple);
    return needs_none;
}

bool dice_solve(dice_roll **roll, const struct model *model, enum need need,
                dice_context *context) {
    struct roll_plan plan;
    *roll = NULL;
    const bool ok = dice_plan_roll(&plan, model, need, PLAN_TO_RUN, context) &&
                    afford_plan(&plan, context) && run_plan(roll, &plan, context);
    dice_roll_plan_free(&plan);
    return ok;
}
