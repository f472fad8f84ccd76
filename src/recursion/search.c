/* The search for all the states that one of them reaches. */
#include "recursion/calls.h"

static inline bool is_seen(uint32_t state, const struct exploration *exploration,
                           const struct explorer *explorer) {
    const uint32_t seen = explorer->entries[state].seen;
    return seen == exploration->id || explorer->finished[seen];
}

static inline void enter(struct exploration *exploration, struct frame frame,
                         struct explorer *explorer) {
    explorer->entries[frame.state].seen = exploration->id;
    if (exploration->count == exploration->room) {
        exploration->room = 2 * exploration->room + 4;
        exploration->path = dice_resize(exploration->path, exploration->room, sizeof frame);
    }
    exploration->path[exploration->count++] = frame;
}

static struct exploration begin_exploration(struct explorer *explorer, uint32_t start) {
    if (explorer->suspended_count > 0 &&
        explorer->suspended[explorer->suspended_count - 1].start == start)
        return explorer->suspended[--explorer->suspended_count];
    struct exploration exploration = {.start = start,
                                      .id = ++explorer->exploration_count,
                                      .earlier_states = explorer->graph.state_count,
                                      .census_time = explorer->evaluator->work.spent +
                                                     CHECKS_APART * FIRST_GROWTH_CHECK};
    explorer->finished = dice_reserve(explorer->finished, exploration.id + 1, sizeof(bool));
    explorer->finished[exploration.id] = false;
    explorer->sole_start = explorer->graph.step_count == 0 ? start : CHAIN_END;
    const size_t depth = min_size(explorer->evaluator->calls->depth, MOST_VERTICES);
    enter(&exploration, (struct frame){start, (uint32_t)depth, 0}, explorer);
    return exploration;
}

/* Now and then: the budget, and the signs of a recursion that is endless or too large. */
static enum attempt check_progress(struct explorer *explorer, struct exploration *exploration) {
    struct evaluator *evaluator = explorer->evaluator;
    const struct frame next = exploration->path[exploration->count - 1];
    const struct node *node = dice_node_of_state(explorer, next.state);
    const double found = (double)(explorer->graph.state_count - exploration->earlier_states);
    if (!dice_count_graph(explorer) ||
        !dice_afford((struct cost){0, found * exploration->state_bytes, 0}, "this recursion",
                     SAMPLED_STATES, evaluator->work.context))
        return ATTEMPT_FAILED;
    if (!node || !explorer->sites[node->id].is_body)
        return ATTEMPT_DONE;
    explorer->next_check = evaluator->work.spent + SECONDS_BETWEEN_CHECKS;
    if (!dice_check_growth(dice_enter_state(explorer, next.state), next.depth, evaluator))
        return ATTEMPT_FAILED;
    if (evaluator->work.spent < exploration->census_time || evaluator->calls->seems_endless)
        return ATTEMPT_DONE;
    exploration->census_time = INFINITY;
    return dice_check_size(explorer, exploration);
}

/* Going deep first shows soon if an argument grows. The solver searches in the same order, and so
 * finds the states near each other in memory. */
enum attempt dice_explore(struct explorer *explorer, uint32_t start) {
    if (explorer->finished[explorer->entries[start].seen])
        return ATTEMPT_DONE;
    struct evaluator *evaluator = explorer->evaluator;
    struct calls *calls = evaluator->calls;
    const struct graph *graph = &explorer->graph;
    struct exploration exploration = begin_exploration(explorer, start);
    enum attempt result = ATTEMPT_DONE;
    while (exploration.count > 0) {
        struct frame *top = &exploration.path[exploration.count - 1];
        if (graph->states[top->state].shape == 0) {
            calls->depth = top->depth;
            if (evaluator->work.spent > explorer->next_check)
                result = check_progress(explorer, &exploration);
            if (result == ATTEMPT_DONE)
                result = dice_expand(explorer, top->state);
            if (result != ATTEMPT_DONE)
                break;
        }
        const struct step_shape *shape = shape_of(graph, top->state);
        const uint32_t *targets = targets_of(graph, top->state);
        uint32_t step = top->next_step;
        while (step < shape->count && is_seen(targets[step], &exploration, explorer))
            step++;
        top->next_step = step + 1;
        if (step == shape->count)
            exploration.count--;
        else
            enter(&exploration, (struct frame){targets[step], top->depth + shape->is_call, 0},
                  explorer);
    }
    if (result == ATTEMPT_FAILED && calls->pending) {
        explorer->suspended =
            dice_reserve(explorer->suspended, explorer->suspended_count + 1, sizeof exploration);
        explorer->suspended[explorer->suspended_count++] = exploration;
        return result;
    }
    dice_free(exploration.path);
    explorer->finished[exploration.id] = result == ATTEMPT_DONE;
    return result == ATTEMPT_DONE ? done_if(dice_count_graph(explorer)) : result;
}
