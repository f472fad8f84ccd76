#include "plan/estimate.h"

#include "eval/intervals.h"
#include "eval/moments.h"
#include "eval/parts.h"
#include "eval/quadrature.h"
#include "eval/remainder.h"
#include "eval/terms.h"
#include "order/line.h"

void dice_plan_free(struct plan *plan) {
    for (size_t i = 0; i < plan->part_count; i++)
        dice_plan_free(&plan->parts[i]);
    dice_free(plan->parts);
}

struct cost dice_plan_cost(const struct plan *plan) {
    struct cost cost = plan->cost;
    for (size_t i = 0; i < plan->part_count; i++) {
        const struct cost part = dice_plan_cost(&plan->parts[i]);
        cost.seconds += part.seconds;
        cost.memory = fmax(cost.memory, part.memory);
    }
    return cost;
}

const struct plan *dice_dearest_part(const struct plan *plan, const dice_context *context) {
    for (size_t i = 0; i < plan->part_count; i++)
        if (!dice_within_limits(dice_plan_cost(&plan->parts[i]), context))
            return dice_dearest_part(&plan->parts[i], context);
    return plan;
}

struct plan *dice_plan_part(struct plan *plan, const struct node *node) {
    plan->parts = dice_reserve(plan->parts, plan->part_count + 1, sizeof *plan);
    plan->parts[plan->part_count] = (struct plan){.node = node};
    return &plan->parts[plan->part_count++];
}

/* ---- Probes. ---- */

struct probe {
    struct work before;
    dice_progress_fn *progress;
};

static struct probe start_probe(struct planner *planner) {
    struct work *work = &planner->evaluator.work;
    dice_progress_fn *progress = work->context->progress;
    work->context->progress = NULL;
    work->spent = work->error = 0;
    work->bits = planner->bits;
    planner->evaluator.varying = SIZE_MAX;
    planner->evaluator.is_planning = true;
    const double seconds = planner->purpose == PLAN_TO_SHOW ? 20 * PROBE_SECONDS : PROBE_SECONDS;
    return (struct probe){dice_start_probe(work, seconds), progress};
}

/* False if the job has met an error. */
static bool end_probe(struct plan *plan, const struct probe *probe, bool finished,
                      struct planner *planner) {
    struct work *work = &planner->evaluator.work;
    work->context->progress = probe->progress;
    plan->cost = dice_end_probe(&probe->before, work);
    plan->is_small = finished;
    work->spent = 0; /* the plan has it */
    if (!finished && work->context->status != DICE_CANCELLED)
        return false;
    planner->evaluator.fault = NULL;
    return true;
}

/* ---- Tables. ---- */

/* For a node that no entry of the table of methods has taken. */
static const char *rule_name(const struct node *node) {
    switch (node->kind) {
    case NODE_CHAIN:
        return adds_or_subtracts(node->links[1].op) ? "convolution"
               : node->links[1].op >= OP_MIN        ? "merge of sorted tables"
                                                    : "each pair of outcomes";
    case NODE_TUPLE:
    case NODE_MATCHES:
        return "each pair of outcomes";
    case NODE_SEQUENCE:
    case NODE_SHUFFLE:
        return "each order";
    case NODE_LET:
        return node->operands[1]->random || is_read_in_place(node->operands[0])
                   ? "a branch for each outcome"
                   : "arrays of outcomes";
    case NODE_IF:
    case NODE_GIVEN:
        return "mixture";
    default:
        return node->is_throw || is_reading(node)            ? "each throw"
               : node->kind <= NODE_ABS || reads_tuple(node) ? "each outcome"
                                                             : "table of faces";
    }
}

static const char *method_name(const struct node *node, const struct evaluator *evaluator) {
    return evaluator->used[node->id]     ? evaluator->used[node->id]->name
           : stays_open(node, evaluator) ? evaluator->toolkit->methods[0].name
                                         : rule_name(node);
}

static void expect_table(struct plan *plan, const struct planner *planner) {
    /* Weights near the ends of a table are short. */
    const double bits =
        planner->bits ? fmin(plan->bits / 2, (double)planner->bits) : plan->bits / 2;
    plan->cost.seconds += table_seconds(plan->rows, bits);
    plan->cost.memory = fmax(plan->cost.memory, table_bytes(plan->rows, bits));
}

/* From the sizes of the parts, which are the chain's random operands. */
static void estimate_chain(struct plan *plan, const struct planner *planner) {
    const struct node *chain = plan->node;
    size_t part = 0;
    plan->rows = 1;
    for (size_t i = 0; i < chain->count; i++) {
        const struct plan next = chain->operands[i]->random && part < plan->part_count
                                     ? plan->parts[part++]
                                     : (struct plan){.rows = 1};
        const enum operation op = i > 0 ? chain->links[i].op : OP_ADD;
        const double rows = fmax(1, next.rows);
        plan->bits += next.bits;
        if (op == OP_MULTIPLY || is_division(op))
            plan->cost.seconds += dice_pairwise_cost(plan->rows * rows, 1, 1, 1).seconds;
        plan->rows =
            adds_or_subtracts(op) ? plan->rows + rows - 1
            : (op == OP_MULTIPLY || op == OP_MIN || op == OP_MAX) && plan->rows > 1 && rows > 1
                ? fmax(plan->rows, rows)
                : 1;
    }
    expect_table(plan, planner);
}

static bool probe_table(struct plan *plan, struct planner *planner) {
    struct evaluator *evaluator = &planner->evaluator;
    const struct probe probe = start_probe(planner);
    struct pmf *pmf = dice_evaluate_rounded(plan->node, evaluator);
    if (pmf) {
        plan->rows = (double)pmf->dist->length;
        plan->bits = dist_bits(pmf->dist);
    }
    dice_pmf_release(pmf, evaluator);
    return end_probe(plan, &probe, pmf != NULL, planner);
}

/* Whether the node is a sum of fair dice, or compares two. That sets the size of the sum. */
static enum attempt size_fair_sum(struct plan *plan, struct evaluator *evaluator) {
    struct terms terms;
    const enum attempt result = dice_terms_of(&terms, plan->node, FAIR_TERMS, evaluator);
    if (result == ATTEMPT_DONE && !is_comparing(plan->node)) {
        plan->rows = dice_terms_rows(&terms);
        plan->bits = dice_terms_bits(&terms);
    }
    dice_terms_free(&terms, evaluator);
    return result;
}

/* How many of the first operands are sure to be made into tables. The rest are in loops or
 * branches. */
static size_t sure_operands(const struct node *node, const struct evaluator *evaluator) {
    if (node->kind == NODE_LET || node->kind == NODE_IF)
        return !is_read_in_place(node->operands[0]);
    if ((is_comparing(node) && dice_sample_under(node)) ||
        dice_is_remainder_of_copies(node, evaluator))
        return 0;
    return node->kind == NODE_CHAIN || node->kind == NODE_TUPLE ||
                   (node->kind >= NODE_NEGATE && node->kind <= NODE_ABS)
               ? node->count
               : 0;
}

static bool plan_operands(struct plan *plan, struct planner *planner) {
    const struct node *node = plan->node;
    const size_t sure = sure_operands(node, &planner->evaluator);
    for (size_t i = 0; i < sure; i++)
        if (node->operands[i]->random &&
            !dice_plan_table(dice_plan_part(plan, node->operands[i]), planner))
            return false;
    return true;
}

/* A method that takes the whole node may go through its inner lets in its own way. */
static void list_branches(struct plan *plan, const struct evaluator *evaluator) {
    const struct node *node = plan->node;
    const bool branches =
        (node->kind == NODE_LET || node->kind == NODE_IF) && !evaluator->used[node->id];
    for (size_t i = 1; branches && i < node->count; i++) {
        if (!node->operands[i]->random)
            continue;
        struct plan *part = dice_plan_part(plan, node->operands[i]);
        part->method = method_name(part->node, evaluator);
        part->is_deferred = true;
    }
}

static bool has_only_small_parts(const struct plan *plan) {
    for (size_t i = 0; i < plan->part_count; i++)
        if (!plan->parts[i].is_small)
            return false;
    return true;
}

static bool look_through(struct plan *plan, struct evaluator *evaluator) {
    plan->node = dice_innermost(plan->node, evaluator);
    return plan->node != NULL;
}

bool dice_plan_table(struct plan *plan, struct planner *planner) {
    struct evaluator *evaluator = &planner->evaluator;
    const bool is_root = planner->visits == 0;
    plan->method = rule_name(plan->node);
    plan->is_deferred = ++planner->visits > MOST_PROBES;
    if (plan->is_deferred || !look_through(plan, evaluator))
        return plan->is_deferred;
    enum attempt whole = size_fair_sum(plan, evaluator);
    if (whole == ATTEMPT_UNSUITED)
        whole = dice_intervals_suit(plan->node, planner->bits, evaluator);
    bool ok = whole == ATTEMPT_DONE || (whole == ATTEMPT_UNSUITED && plan_operands(plan, planner));
    const bool can_probe = !stays_open(plan->node, evaluator) && has_only_small_parts(plan);
    if (ok && can_probe && (planner->purpose > PLAN_TO_RUN || !is_root))
        ok = probe_table(plan, planner);
    else if (ok && !can_probe && plan->node->kind == NODE_CHAIN)
        estimate_chain(plan, planner);
    plan->method = method_name(plan->node, evaluator);
    list_branches(plan, evaluator);
    return ok;
}

/* ---- Moments. ---- */

static bool plan_moments_of_part(struct plan *plan, const struct node *node, unsigned order,
                                 struct planner *planner) {
    return !node->random || dice_plan_moments(dice_plan_part(plan, node), order, planner);
}

enum attempt dice_plan_mean_by_faces(struct plan *plan, struct planner *planner) {
    struct evaluator *evaluator = &planner->evaluator;
    const enum attempt result = evaluator->toolkit->mean_by_faces(NULL, plan->node, evaluator);
    if (result != ATTEMPT_DONE)
        return result;
    plan->method = "linearity over the faces";
    if (planner->purpose == PLAN_TO_RUN)
        return result; /* the moment engine makes the choice below as it runs */
    mpq_t mean;
    mpq_init(mean);
    const struct probe probe = start_probe(planner);
    const bool finished =
        evaluator->toolkit->mean_by_faces(mean, plan->node, evaluator) == ATTEMPT_DONE;
    mpq_clear(mean);
    struct plan table = {.node = plan->node};
    planner->bits = 0;
    const bool ok = end_probe(plan, &probe, finished, planner) && dice_plan_table(&table, planner);
    if (ok && (dice_plan_cost(&table).seconds <= PROBE_SECONDS ||
               dice_plan_cost(&table).seconds < plan->cost.seconds))
        *plan = table;
    else
        dice_plan_free(&table);
    return done_if(ok);
}

bool dice_plan_moments(struct plan *plan, unsigned order, struct planner *planner) {
    struct evaluator *evaluator = &planner->evaluator;
    if (!look_through(plan, evaluator))
        return false;
    const struct node *node = plan->node;
    const unsigned degree = dice_quadrature_of(node, order, evaluator).degree;
    if (degree > 0) {
        plan->method = "moments of a polynomial";
        plan->cost.seconds = order * degree * MOMENT_SECONDS;
        struct plan *value = dice_plan_part(plan, node->operands[0]);
        return degree > HIGHEST_ORDER ? dice_plan_table(value, planner)
                                      : dice_plan_moments(value, degree, planner);
    }
    const enum attempt by_faces =
        order == 1 && !dice_has_moment_rule(node, evaluator) && node->need_count == 0
            ? dice_plan_mean_by_faces(plan, planner)
            : ATTEMPT_UNSUITED;
    if (by_faces != ATTEMPT_UNSUITED)
        return by_faces == ATTEMPT_DONE;
    if (!dice_has_moment_rule(node, evaluator) || ++planner->visits > MOST_PROBES)
        return dice_plan_table(plan, planner);
    plan->cost.seconds = order * MOMENT_SECONDS;
    plan->is_small = true;
    if (node->kind == NODE_LET || node->kind == NODE_IF) {
        plan->method = "moments of a mixture";
        if (!plan_operands(plan, planner))
            return false;
        plan->cost.seconds *= plan->part_count > 0 ? fmax(1, plan->parts[0].rows) : 1;
        plan->is_small = false;
        return true;
    }
    if (node->kind == NODE_CHAIN || node->kind == NODE_NEGATE) {
        plan->method = "moments of independent parts";
        for (size_t i = 0; i < node->count; i++)
            if (!plan_moments_of_part(plan, node->operands[i], order, planner))
                return false;
        return true;
    }
    const struct node *copies = copies_read(node);
    plan->method = copies ? "moments of copies" : "moments in closed form";
    if (!copies)
        return true;
    const struct node *die = copies->operands[1];
    return plan_moments_of_part(plan, copies->operands[0], order, planner) &&
           (die->kind == NODE_DIE || plan_moments_of_part(plan, die, order, planner));
}
