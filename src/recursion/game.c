/* The graph of means: a roll's mean, the alternative that a choice takes, and why there may be
 * none. */
#include "eval/moments.h"
#include "eval/parts.h"
#include "recursion/calls.h"
#include "recursion/shared_graphs.h"
#include "truncation/analysis.h"

static enum attempt mean_of_bounded(mpq_t mean, const struct node *node,
                                    struct evaluator *evaluator) {
    struct moments moments;
    dice_moments_start(&moments);
    const size_t varying = evaluator->varying;
    evaluator->varying = node->need_count;
    const enum attempt result =
        dice_moments_of(&moments, node, &(struct moment_rules){.order = 1}, evaluator);
    evaluator->varying = varying;
    mpq_swap(mean, moments.raw.of[1]);
    dice_moments_finish(&moments);
    return result;
}

/* One that can lead back to its definition has to wait for those calls, and so do its tables. */
enum attempt dice_mean_of_leaf(struct value *mean, const struct node *node,
                               struct evaluator *evaluator) {
    if (node->conditional || has_trait(node, TRAIT_LOOPS, evaluator) ||
        (node->recursive && !has_trait(node, TRAIT_ADDS, evaluator)))
        return ATTEMPT_UNSUITED;
    mpq_t number;
    mpq_init(number);
    const enum attempt result =
        is_open(node, evaluator)
            ? done_if(evaluator->toolkit->moment_of_part(number, node, 1, evaluator))
            : mean_of_bounded(number, node, evaluator);
    if (result == ATTEMPT_DONE)
        *mean = dice_number_value(&evaluator->store, number);
    mpq_clear(number);
    return result;
}

bool dice_needs_graph_of_means(const struct node *node, struct evaluator *evaluator) {
    const struct site *means = dice_explorer_for(FOR_MEANS, evaluator)->sites;
    const struct site *sums = dice_explorer_for(FOR_SUMS, evaluator)->sites;
    bool needed = node->chooses;
    for (size_t i = 0; !needed && i < evaluator->model->node_count; i++)
        needed = sums[i].role == ROLE_LEAF && means[i].role != ROLE_LEAF &&
                 has_trait(evaluator->model->nodes[i], TRAIT_LOOPS, evaluator);
    return needed;
}

bool dice_fail_obstructed(struct explorer *explorer) {
    struct evaluator *evaluator = explorer->evaluator;
    const uint32_t state = explorer->means.obstructed;
    const struct node *node = dice_node_of_state(explorer, state)
                                  ? dice_enter_state(explorer, state)
                                  : evaluator->model->root;
    const enum obstacle obstacle = explorer->means.obstacle;
    if (obstacle == OBSTACLE_NOT_A_NUMBER)
        return FAULT(
            evaluator, node->at,
            "this can give text or a tuple, which has no mean; a choice compares means, so "
            "give each outcome a number");
    if (obstacle == OBSTACLE_NO_BEST)
        return FAULT(evaluator, node->at,
                     "this game has no best mean: to play on is always better than to stop; limit "
                     "the number of turns, or give them a cost");
    char *call = dice_call_text(node, evaluator);
    (void)FAULT(evaluator, node->at,
                obstacle == OBSTACLE_ENDLESS
                    ? "%s never ends, whatever is rolled or chosen; give every case a way to stop"
                    : "%s is multiplied each time that it comes back to itself, and its mean seems "
                      "to have no bound; limit the number of turns",
                call);
    dice_free(call);
    return false;
}

static bool fail_mismatched(const struct node *node, struct explorer *explorer) {
    struct evaluator *evaluator = explorer->evaluator;
    const bool truncated = explorer->mismatch == MISMATCH_TRUNCATED;

    return FAULT(evaluator, node->at,
                 truncated ? "a choice here depends on a step with ever more outcomes; give that "
                             "roll a bound, as in min(..., 100)"
                           : "this can add text or tuples, which have no mean; a choice compares "
                             "means, so give each outcome a number");
}

bool dice_explore_game(struct graph_step *start, const struct node *node,
                       struct evaluator *evaluator) {
    struct explorer *explorer = dice_explorer_for(FOR_MEANS, evaluator);
    enum attempt result = dice_step_for(start, node, explorer);
    if (result == ATTEMPT_DONE)
        result = dice_explore(explorer, start->target);
    return result == ATTEMPT_UNSUITED ? fail_mismatched(node, explorer) : result == ATTEMPT_DONE;
}

const struct node *dice_chosen(const struct node *choice, struct evaluator *evaluator) {
    struct explorer *explorer = dice_explorer_for(FOR_MEANS, evaluator);
    struct graph_step start;
    if (!dice_explore_game(&start, choice, evaluator))
        return NULL;
    uint32_t step = 0;
    const enum attempt found = dice_best_step(&step, &explorer->means, start.target);
    if (found == ATTEMPT_UNSUITED)
        dice_fail_obstructed(explorer);
    if (found != ATTEMPT_DONE)
        return NULL;
    dice_enter_state(explorer, start.target);
    if (choice->choice.among == AMONG_LISTED)
        return choice->operands[step];
    const struct outcome_table *table = dice_alternatives_of(explorer, choice);
    evaluator->slots[choice->choice.slot] = table->values[step];
    return choice->operands[1];
}

struct mean_wanted {
    struct bounds *mean;
    uint64_t bits;
    enum attempt result;
};

/* A graph_question_fn. A small graph is quick exactly. Where a chain will do, that says better why
 * there is no mean. */
static enum attempt mean_from(struct graph_step start, struct explorer *explorer, void *data) {
    const struct mean_wanted *wanted = data;
    const struct graph *graph = &explorer->graph;
    struct evaluator *evaluator = explorer->evaluator;
    enum attempt result = dice_explore(explorer, start.target);
    if (result != ATTEMPT_DONE)
        return result;
    const bool rounds = wanted->bits > 0 && (graph->step_count > MANY_STEPS || graph->rounded);
    result = rounds ? dice_bound_mean(wanted->mean, &explorer->means, start, NULL, wanted->bits)
                    : ATTEMPT_UNSUITED;
    if (result != ATTEMPT_UNSUITED)
        return result;
    result = dice_exact_mean(wanted->mean, &explorer->means, start);
    const enum obstacle obstacle = explorer->means.obstacle;
    if (result == ATTEMPT_UNSUITED && obstacle != OBSTACLE_ROUNDED &&
        (obstacle == OBSTACLE_NOT_A_NUMBER
             ? graph->chooses && explorer->means.obstructed != CHAIN_END
             : dice_needs_graph_of_means(evaluator->model->root, evaluator)))
        return done_if(dice_fail_obstructed(explorer));
    return result;
}

static bool find_mean(struct subproblem *subproblem, struct evaluator *evaluator) {
    struct mean_wanted *wanted = subproblem->data;
    struct explorer *explorer = dice_explorer_for(FOR_MEANS, evaluator);
    struct graph_step start;
    wanted->result = dice_step_for(&start, dice_enter_key(subproblem->key, evaluator), explorer);
    if (wanted->result == ATTEMPT_DONE && is_taken_whole(explorer, start.target))
        wanted->result = ATTEMPT_UNSUITED;
    if (wanted->result != ATTEMPT_DONE)
        return wanted->result == ATTEMPT_UNSUITED;
    wanted->result = dice_ask_shared_graph(mean_from, wanted, start, explorer);
    if (wanted->result == ATTEMPT_UNSUITED &&
        (wanted->result = mean_from(start, explorer, wanted)) == ATTEMPT_DONE)
        dice_offer_graph(start, explorer);
    return wanted->result != ATTEMPT_FAILED;
}

enum attempt dice_mean_by_graph(struct bounds *mean, const struct node *node, uint64_t bits,
                                struct evaluator *evaluator) {
    struct mean_wanted wanted = {mean, bits, ATTEMPT_UNSUITED};
    return dice_solve_subproblem(node, find_mean, &wanted, evaluator) ? wanted.result
                                                                      : ATTEMPT_FAILED;
}
