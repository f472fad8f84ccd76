/* From a node to its solution: every run of it, and of each state that a recursion leads to. */
#include <stdlib.h>

#include "eval/keys.h"
#include "phase/phase.h"
#include "phase/symbolic.h"

/* Each recursive node that is solved within another takes some kilobytes of the stack. */
enum { MOST_NESTING = 200 };

struct solution *dice_solution_for(struct session *session, const struct node *node,
                                   enum role role) {
    const size_t known = session->keys.count;
    const size_t index = dice_add_node_key(&session->keys, node, role, session->evaluator);
    if (index == known) {
        session->solutions =
            dice_reserve((void *)session->solutions, known + 1, sizeof(struct solution *));
        session->solutions[index] = dice_alloc(1, sizeof(struct solution));
    }
    return session->solutions[index];
}

static void free_pieces(struct piece *pieces, size_t count) {
    for (size_t i = 0; i < count; i++)
        dice_piece_clear(&pieces[i]);
    dice_free(pieces);
}

void dice_solution_clear(struct solution *solution, struct evaluator *evaluator) {
    dice_variable_free(solution->variable, evaluator);
    dice_pmf_release(solution->pmf, evaluator);
    free_pieces(solution->pieces, solution->piece_count);
    *solution = (struct solution){0};
}

/* ---- The runs of one state. ---- */

struct search {
    struct run run;
    bool boxes;       /* each outcome is the box of a value */
    bool needs_boxes; /* some outcome is no small number */
    bool linear;
    struct piece *pieces; /* of the state at hand */
    size_t count;
    struct passage *passages;
    size_t passage_count;
};

/* One run along the trail. Nothing can be added to a box. */
static void replay(struct run *run, bool boxes) {
    struct evaluator *evaluator = run->session->evaluator;
    run->piece = (struct piece){0};
    mpq_init(run->piece.weight);
    mpq_set_ui(run->piece.weight, 1, 1);
    run->choices = run->channel_count = 0;
    run->status = RUNNING;
    memset(run->bindings, 0, evaluator->model->slot_count * sizeof *run->bindings);
    struct form outcome = dice_run_node(run, run->root, true);
    if (boxes && run->piece.next > 0)
        suits(run, is_constant(outcome) && same_value(outcome.constant, integer_value(0)));
    else if (boxes)
        outcome = whole_form(dice_box(&evaluator->store, dice_form_value(run, outcome)));
    run->piece.constant = outcome.constant;
    run->piece.terms = outcome.terms;
    while (run->block_count > 0)
        dice_free(run->blocks[--run->block_count]);
}

/* Moves the trail on to the next way; false after the last. */
static bool backtrack(struct run *run) {
    while (run->trail_length > 0 &&
           ++run->trail[run->trail_length - 1].taken == run->trail[run->trail_length - 1].ways)
        run->trail_length--;
    return run->trail_length > 0;
}

static enum attempt find_pieces(struct search *search, size_t state) {
    struct run *run = &search->run;
    struct evaluator *evaluator = run->session->evaluator;
    free_pieces(search->pieces, search->count);
    search->pieces = NULL;
    search->count = 0;
    do {
        run->root = dice_enter_node_key(run->states, state, evaluator);
        replay(run, search->boxes);
        if (run->status != RUNNING) {
            dice_piece_clear(&run->piece);
            continue;
        }
        search->pieces = dice_reserve(search->pieces, search->count + 1, sizeof run->piece);
        search->pieces[search->count++] = run->piece;
        search->linear &= is_linear(run->piece.terms);
        search->needs_boxes = !is_number(run->piece.constant);
        if (suits(run, !search->needs_boxes))
            goes_on(run, dice_work_afford(&evaluator->work, 0,
                                          (double)search->count * 8 * sizeof run->piece));
    } while (run->status <= DISCARDED && backtrack(run));
    return run->status == RUN_UNSUITED ? ATTEMPT_UNSUITED : done_if(run->status != RUN_FAILED);
}

/* ---- All the states. ---- */

static int by_next(const void *a, const void *b) {
    return compare_i64((int64_t)((const struct piece *)a)->next,
                       (int64_t)((const struct piece *)b)->next);
}

/* One for all the pieces with the same next state. A state with no pieces has one that never ends.
 */
static enum attempt add_passages(struct search *search, size_t state) {
    const struct piece *pieces = search->pieces;
    if (search->count > 0 && search->run.root->recursive)
        qsort(search->pieces, search->count, sizeof *pieces, by_next);
    enum attempt result = ATTEMPT_DONE;
    size_t first = 0;
    do {
        struct passage passage = {state, search->count > 0 ? pieces[first].next : 0, NULL};
        size_t last = first;
        while (last < search->count && pieces[last].next == passage.next)
            last++;
        result =
            dice_variable_of_any_pieces(&passage.variable, last > first ? &pieces[first] : NULL,
                                        last - first, search->run.session->evaluator);
        search->passages =
            dice_reserve(search->passages, search->passage_count + 1, sizeof passage);
        search->passages[search->passage_count++] = passage;
        first = last;
    } while (result == ATTEMPT_DONE && first < search->count);
    search->needs_boxes = result == ATTEMPT_UNSUITED;
    return result;
}

static enum attempt solve_states(struct solution *solution, struct search *search) {
    struct evaluator *evaluator = search->run.session->evaluator;
    const bool recursive = search->run.root->recursive;
    enum attempt result = ATTEMPT_DONE;
    for (size_t state = 0; result == ATTEMPT_DONE && state < search->run.states->count; state++) {
        result = find_pieces(search, state);
        if (result == ATTEMPT_DONE && !search->linear && !recursive) {
            solution->pieces = search->pieces;
            solution->piece_count = search->count;
            search->pieces = NULL;
            search->count = 0;
            return result;
        }
        if (result == ATTEMPT_DONE)
            result = search->linear ? add_passages(search, state) : ATTEMPT_UNSUITED;
    }
    if (result != ATTEMPT_DONE)
        return result;
    struct variable *variable = NULL;
    if (search->passage_count == 1 && search->passages[0].next == 0) {
        variable = search->passages[0].variable;
        search->passage_count = 0;
    } else {
        result =
            dice_variable_linked(&variable, search->passages, search->passage_count, evaluator);
    }
    return variable ? dice_solve_variable(solution, variable, search->boxes, evaluator) : result;
}

/* Starts again with `boxes` once an outcome is no small number. */
static enum attempt solve_by_runs(struct solution *solution, const struct node *node, bool boxes,
                                  struct session *session) {
    struct evaluator *evaluator = session->evaluator;
    struct store states = {0};
    struct search search = {
        .run = {.session = session,
                .root = node,
                .states = &states,
                .bindings = dice_alloc(evaluator->model->slot_count, sizeof(struct binding))},
        .boxes = boxes,
        .linear = true};
    dice_add_node_key(&states, node, WHOLE, evaluator);
    const enum attempt result = solve_states(solution, &search);
    dice_enter_node_key(&states, 0, evaluator);
    for (size_t i = 0; i < search.passage_count; i++)
        dice_variable_free(search.passages[i].variable, evaluator);
    dice_free(search.passages);
    free_pieces(search.pieces, search.count);
    dice_free((void *)search.run.blocks);
    dice_free(search.run.channels);
    dice_free(search.run.trail);
    dice_free(search.run.bindings);
    dice_store_free(&states);
    return result == ATTEMPT_UNSUITED && !boxes && search.needs_boxes
               ? solve_by_runs(solution, node, true, session)
               : result;
}

/* Howard's policy iteration, if a choice within the node needs its mean: each turn chooses by the
 * mean of the last. All that was solved within it rested on that guess, and is solved again. */
static enum attempt iterate(struct solution *solution, const struct node *node,
                            struct session *session) {
    struct evaluator *evaluator = session->evaluator;
    struct solution guess = {.started = ++session->starts};
    for (;;) {
        *solution = guess;
        enum attempt result = solve_by_runs(solution, node, false, session);
        if (result == ATTEMPT_DONE && solution->guessed)
            result = dice_find_mean(solution, evaluator);
        if (result != ATTEMPT_DONE || !solution->guessed ||
            (guess.has_mean && same_value(guess.mean, solution->mean)))
            return result;
        guess.has_mean = true;
        guess.mean = solution->mean;
        for (size_t i = 0; i < session->keys.count; i++)
            if (session->solutions[i]->started >= guess.started)
                dice_solution_clear(session->solutions[i], evaluator);
    }
}

/* The node's calls fill the same slots as those around it. */
static enum attempt solve_recursion(struct solution *solution, const struct node *node,
                                    struct session *session) {
    struct evaluator *evaluator = session->evaluator;
    if (solution->started || session->nesting == MOST_NESTING)
        return ATTEMPT_UNSUITED;
    struct value *outer = evaluator->slots;
    evaluator->slots = dice_alloc(evaluator->model->slot_count, sizeof *outer);
    for (size_t i = 0; i < node->need_count; i++)
        evaluator->slots[node->needs[i]] = outer[node->needs[i]];
    session->nesting++;
    const enum attempt result = iterate(solution, node, session);
    session->nesting--;
    dice_free(evaluator->slots);
    evaluator->slots = outer;
    return result;
}

enum attempt dice_solution_of(struct solution **solution, const struct node *node,
                              struct session *session) {
    struct evaluator *evaluator = session->evaluator;
    struct solution *whole = *solution = dice_solution_for(session, node, WHOLE);
    if (whole->made)
        return ATTEMPT_DONE;
    enum attempt result = node->recursive ? solve_recursion(whole, node, session)
                          : is_open(node, evaluator)
                              ? solve_by_runs(whole, node, false, session)
                              : dice_solve_pmf(whole, dice_evaluate(node, evaluator), evaluator);
    struct pmf *table = NULL;
    if (result == ATTEMPT_UNSUITED && dice_compares_window(node, evaluator))
        result = dice_rows_up_to(&table, node, 1, true, evaluator);
    if (table)
        result = dice_solve_pmf(whole, table, evaluator);
    whole->made = result == ATTEMPT_DONE;
    return result;
}
