#include "recursion/shared_graphs.h"

#include "model/structure.h"
#include "recursion/calls.h"

enum { LONGEST_KEY = 4000 };

struct shared_graph {
    bool offered;
    struct evaluator *evaluator; /* paused; or NULL */
    const struct node *node;     /* of that one's model */
    double most_growth;          /* in bytes, by one roll */
};

struct shared_graphs {
    struct structure_map map;
    double bytes;
    bool in_use;
};

static void drop(struct shared_graph *graph, struct shared_graphs *graphs) {
    if (!graph->evaluator)
        return;
    const struct model *model = graph->evaluator->model;
    graphs->bytes -= graph->evaluator->work.held;
    dice_evaluator_resume(graph->evaluator);
    dice_evaluator_free(graph->evaluator);
    dice_free(graph->evaluator);
    dice_model_free(model);
    graph->evaluator = NULL;
}

static void drop_all(struct shared_graphs *graphs) {
    for (size_t i = 0; i < graphs->map.keys.count; i++)
        drop(graphs->map.entries[i], graphs);
}

void dice_free_shared_graphs(dice_context *context) {
    struct shared_graphs *graphs = context->shared_graphs;
    if (!graphs)
        return;
    drop_all(graphs);
    dice_structure_map_free(&graphs->map);
    dice_free(graphs);
    context->shared_graphs = NULL;
}

/* Only for a roll's first calls. A probe has to count all its work, a truncated step has to be
 * recorded, and so has an explosion with a cap, for its note. */
static bool may_share(const struct evaluator *evaluator) {
    const dice_context *context = evaluator->work.context;
    return context->shared_parts && !(context->shared_graphs && context->shared_graphs->in_use) &&
           evaluator->calls->stack_count <= 2 && evaluator->work.quota == 0 &&
           !evaluator->truncation.allows_steps && !evaluator->calls->lists_requests;
}

/* The place of the root as written tells the formula, whose rolls have the same texts and kinds. */
static bool put_key(struct structure *key, const struct node *node,
                    const struct explorer *explorer) {
    const struct evaluator *evaluator = explorer->evaluator;
    const struct model *written = evaluator->model;
    while (written->base)
        written = written->base;
    return dice_structure_put(key, (int64_t)(intptr_t)written->root->at, explorer->purpose) &&
           dice_structure_put(key, (int64_t)written->text_count, explorer->graph.may_round) &&
           dice_structure_put_node(key, node) &&
           (!key->has_explosion || evaluator->depth == DICE_DEPTH_ENDLESS);
}

/* NULL if the state's node is not one to share. */
static struct shared_graph *graph_for(uint32_t state, const struct explorer *explorer) {
    struct evaluator *evaluator = explorer->evaluator;
    struct shared_graphs **own = &evaluator->work.context->shared_graphs;
    if (!may_share(evaluator))
        return NULL;
    struct shared_graphs *graphs = *own = *own ? *own : dice_alloc(1, sizeof **own);
    struct structure key = {.longest = LONGEST_KEY};
    const bool whole = graphs->map.keys.bytes < SMALL_GRAPH_BYTES &&
                       put_key(&key, dice_node_of_state(explorer, state), explorer);
    return dice_structure_entry(&graphs->map, &key, whole, sizeof(struct shared_graph));
}

void dice_offer_graph(struct graph_step start, struct explorer *explorer) {
    struct shared_graph *graph = explorer->evaluator->work.spent > WORTH_A_GRAPH_SECONDS
                                     ? graph_for(start.target, explorer)
                                     : NULL;
    if (graph)
        graph->offered = true;
}

/* Takes the settings of the roll at hand, and its start's node with the values that it needs. */
static struct evaluator *resume(struct shared_graph *graph, uint32_t state,
                                const struct explorer *explorer) {
    const struct evaluator *asker = explorer->evaluator;
    const struct node *node = dice_enter_state(explorer, state);
    struct evaluator *evaluator = graph->evaluator;
    if (evaluator) {
        dice_evaluator_resume(evaluator);
        dice_calls_resume(evaluator);
    } else {
        graph->node = node;
        evaluator = graph->evaluator = dice_alloc(1, sizeof *evaluator);
        dice_evaluator_init(evaluator, dice_model_share(asker->model), asker->toolkit,
                            asker->work.context);
        evaluator->depth = asker->depth;
        evaluator->truncation = asker->truncation;
        dice_calls_init(evaluator);
        dice_explorer_for(explorer->purpose, evaluator)->graph.may_round =
            explorer->graph.may_round;
    }
    for (const size_t *slot = node->needs; slot < node->needs + node->need_count; slot++)
        evaluator->slots[*slot] =
            dice_value_copy(&evaluator->store, &asker->store, asker->slots[*slot]);
    return evaluator;
}

struct question {
    graph_question_fn *ask;
    void *data;
    struct affine map;
    enum purpose purpose;
    enum attempt result;
};

static bool ask_graph(struct subproblem *subproblem, struct evaluator *evaluator) {
    struct question *question = subproblem->data;
    struct explorer *explorer = dice_explorer_for(question->purpose, evaluator);
    struct graph_step start = {question->map, CHAIN_END};
    question->result =
        dice_extend_step(&start, dice_enter_key(subproblem->key, evaluator), explorer);
    if (question->result == ATTEMPT_DONE)
        question->result = is_taken_whole(explorer, start.target)
                               ? ATTEMPT_UNSUITED
                               : question->ask(start, explorer, question->data);
    return question->result != ATTEMPT_FAILED;
}

/* A graph that grows with every roll shares little. */
static void keep_within_room(struct shared_graph *graph, double growth, dice_context *context) {
    struct shared_graphs *graphs = context->shared_graphs;
    graphs->bytes += growth;
    graph->most_growth = fmax(graph->most_growth, growth);
    if (graph->evaluator->work.held > fmax(SMALL_GRAPH_BYTES, ROLLS_IN_GRAPH * graph->most_growth))
        drop(graph, graphs);
    if (graphs->bytes > SHARED_GRAPHS_SHARE * context->limits.memory)
        drop_all(graphs);
}

enum attempt dice_ask_shared_graph(graph_question_fn *ask, void *data, struct graph_step start,
                                   struct explorer *explorer) {
    struct shared_graph *graph = graph_for(start.target, explorer);
    if (!graph || !graph->offered)
        return ATTEMPT_UNSUITED;
    dice_context *context = explorer->evaluator->work.context;
    const struct store *store = &explorer->evaluator->store;
    const double held = graph->evaluator ? graph->evaluator->work.held : 0;
    struct evaluator *evaluator = resume(graph, start.target, explorer);
    struct question question = {ask,
                                data,
                                {dice_value_copy(&evaluator->store, store, start.map.reward),
                                 dice_value_copy(&evaluator->store, store, start.map.factor)},
                                explorer->purpose,
                                ATTEMPT_FAILED};
    context->shared_graphs->in_use = true;
    const bool ok = dice_solve_subproblem(graph->node, ask_graph, &question, evaluator);
    context->shared_graphs->in_use = false;
    dice_evaluator_pause(evaluator);
    keep_within_room(graph, evaluator->work.held - held, context);
    if (ok)
        return question.result;
    drop(graph, context->shared_graphs);
    return context->status == DICE_CANCELLED ? ATTEMPT_FAILED : ATTEMPT_UNSUITED;
}
