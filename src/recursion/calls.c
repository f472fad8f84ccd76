/* Solves subproblems in the order that they are needed, on a stack of its own. When one meets a
 * call that has no answer yet, the evaluation at hand is dropped, the call is solved, and the
 * evaluation starts again. */
#include "recursion/calls.h"

#include <assert.h>

#include "eval/keys.h"

void dice_calls_init(struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    struct calls *calls = evaluator->calls = dice_alloc(1, sizeof *calls);
    *calls = (struct calls){.traits = dice_traits_of(evaluator),
                            .first_arguments = dice_alloc(model->slot_count, sizeof(struct value)),
                            .called = dice_alloc(model->definition_count, sizeof(bool)),
                            .steps_after = INFINITY};
    dice_calls_resume(evaluator);
}

void dice_calls_resume(struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    calls->next_growth_check = evaluator->work.spent + FIRST_GROWTH_CHECK;
    calls->patience = evaluator->work.spent + GROWTH_PATIENCE;
    memset(calls->called, 0, evaluator->model->definition_count * sizeof *calls->called);
    for (size_t i = 0; i < PURPOSE_COUNT; i++)
        if (calls->explorers[i])
            calls->explorers[i]->next_check = 0;
}

void dice_calls_free(struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    if (!calls)
        return;
    assert(calls->stack_count == 0);
    for (size_t i = 0; i < calls->keys.count; i++)
        dice_pmf_release(calls->answers[i].pmf, evaluator);
    for (size_t i = 0; i < PURPOSE_COUNT; i++)
        dice_explorer_free(calls->explorers[i]);
    dice_store_free(&calls->keys);
    dice_free(calls->answers);
    dice_free(calls->stack);
    dice_free(calls->requests);
    dice_free(calls->traits);
    dice_free(calls->first_arguments);
    dice_free(calls->called);
    dice_free(calls);
    evaluator->calls = NULL;
}

struct explorer *dice_explorer_for(enum purpose purpose, struct evaluator *evaluator) {
    struct explorer **explorer = &evaluator->calls->explorers[purpose];
    if (!*explorer)
        *explorer = dice_explorer_new(purpose, evaluator);
    return *explorer;
}

/* ---- Keys. ---- */

bool dice_add_call_key(size_t *key, struct store *keys, const struct node *call,
                       struct evaluator *evaluator) {
    const struct definition *definition = call->definition;
    const struct node *body = definition->body;
    struct value *arguments = dice_resize(NULL, 2 * call->count, sizeof *arguments);
    struct value *needed = arguments + call->count;
    bool ok = true;
    for (size_t i = 0; ok && i < call->count; i++)
        ok = dice_value_of(&arguments[i], call->operands[i], evaluator);
    for (size_t i = 0; ok && i < body->need_count; i++)
        needed[i] = arguments[body->needs[i] - definition->first_slot];
    ok = ok && dice_note_arguments(definition, needed, evaluator);
    if (ok)
        *key = dice_add_key_with(keys, body, 0, arguments, definition->first_slot);
    dice_free(arguments);
    return ok;
}

static bool find_key(size_t *key, const struct node *node, struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    const size_t known = calls->keys.count;
    if (node->kind != NODE_CALL)
        *key = dice_add_node_key(&calls->keys, node, 0, evaluator);
    else if (!dice_add_call_key(key, &calls->keys, node, evaluator))
        return false;
    if (*key == known) {
        calls->answers = dice_reserve(calls->answers, known + 1, sizeof *calls->answers);
        calls->answers[known] = (struct answer){0};
        evaluator->work.held += calls->keys.bytes - calls->keys_bytes + sizeof *calls->answers;
        calls->keys_bytes = calls->keys.bytes;
    }
    return true;
}

const struct node *dice_enter_key(size_t key, struct evaluator *evaluator) {
    return dice_enter_node_key(&evaluator->calls->keys, key, evaluator);
}

const struct definition *dice_definition_of(const struct node *body, const struct model *model) {
    for (size_t i = 0; i < model->definition_count; i++)
        if (model->definitions[i]->body == body)
            return model->definitions[i];
    return NULL;
}

char *dice_call_text(const struct node *node, const struct evaluator *evaluator) {
    const struct definition *definition = dice_definition_of(node, evaluator->model);
    if (!definition)
        return dice_copy_string("this roll");
    struct text text = {0};
    text_put(&text, definition->name);
    for (size_t i = 0; i < definition->parameter_count; i++) {
        const size_t slot = definition->first_slot + i;
        text_put(&text, i == 0 ? "(" : ", ");
        if (needs_slot(node, slot))
            dice_value_print(&text, &evaluator->store, evaluator->model->texts,
                             evaluator->slots[slot], STYLE_NOTATION);
        else
            text_put(&text, definition->parameter_names[i]);
    }
    text_put(&text, definition->parameter_count > 0 ? ")" : "");
    return dice_text_release(&text);
}

/* ---- The stack. ---- */

static bool refuse_cycle(size_t key, struct evaluator *evaluator) {
    const struct calls *calls = evaluator->calls;
    bool truncated = false;
    for (size_t i = calls->stack_count; i-- > 0;) {
        truncated |= calls->stack[i].mismatch == MISMATCH_TRUNCATED;
        if (calls->stack[i].key == key)
            break;
    }
    evaluator->truncation.needs_steps |= truncated;
    char *call = dice_call_text(dice_enter_key(key, evaluator), evaluator);
    dice_set_error(evaluator->work.context, DICE_BAD_INPUT,
                   truncated
                       ? "%s can come back to itself after a step that depends on an unbounded "
                         "roll; give that roll a bound, as in min(..., 100)"
                       : "%s can come back to itself inside a calculation. Such a call may have "
                         "numbers added or subtracted; under --mean it may also be multiplied by a "
                         "fixed number, or added to another call. Move the rest into an argument",
                   call);
    dice_free(call);
    return false;
}

static bool push(struct subproblem subproblem, struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    if (calls->answers[subproblem.key].started)
        return refuse_cycle(subproblem.key, evaluator);
    calls->answers[subproblem.key].started =
        subproblem.solve == dice_find_outcomes && !subproblem.data;
    subproblem.purpose = FOR_SUMS;
    subproblem.depth = calls->stack_count > 0 ? calls->depth + 1 : 0;
    calls->stack = dice_reserve(calls->stack, calls->stack_count + 1, sizeof *calls->stack);
    calls->stack[calls->stack_count++] = subproblem;
    evaluator->work.held += 2 * sizeof subproblem;
    return dice_step(evaluator, SUBPROBLEM_SECONDS);
}

static void pop(struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    calls->answers[calls->stack[--calls->stack_count].key].started = false;
    evaluator->work.held -= 2 * sizeof *calls->stack;
}

/* The calls that wait for one just solved are made from its answer, and so are seldom smaller. */
static bool afford_waiting_calls(const struct subproblem *solved, double seconds,
                                 struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    const struct pmf *pmf = calls->answers[solved->key].pmf;
    if (!pmf || pmf->bytes < TELLING_BYTES || solved->purpose != PURPOSE_COUNT)
        return true;
    const struct node *body = dice_enter_key(solved->key, evaluator);
    double waiting = 0;
    for (const struct subproblem *call = calls->stack; call < solved; call++)
        waiting += call->purpose == PURPOSE_COUNT && dice_enter_key(call->key, evaluator) == body;
    return dice_work_afford(&evaluator->work, waiting * seconds, waiting * pmf->bytes);
}

/* Each subproblem starts with the work exact and its error 0. */
static bool solve_on_stack(struct subproblem first, struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    struct work *work = &evaluator->work;
    const struct work outer = *work;
    const size_t varying = evaluator->varying;
    work->repeats = 1;
    bool ok = push(first, evaluator);
    while (ok && calls->stack_count > 0) {
        struct subproblem *top = &calls->stack[calls->stack_count - 1];
        calls->depth = top->depth;
        work->bits = 0;
        work->error = 0;
        const double spent = work->spent;
        if (top->solve(top, evaluator)) {
            ok = afford_waiting_calls(top, work->spent - spent, evaluator);
            pop(evaluator);
            continue;
        }
        ok = calls->pending && push((struct subproblem){.key = calls->pending_key,
                                                        .bits = calls->pending_bits,
                                                        .solve = dice_find_outcomes},
                                    evaluator);
        calls->pending = false;
        evaluator->fault = ok ? NULL : evaluator->fault;
    }
    while (calls->stack_count > 0)
        pop(evaluator);
    evaluator->varying = varying;
    work->repeats = outer.repeats;
    work->bits = outer.bits;
    work->error = outer.error;
    return ok;
}

bool dice_solve_subproblem(const struct node *node, subproblem_fn *solve, void *data,
                           struct evaluator *evaluator) {
    struct subproblem subproblem = {.solve = solve, .data = data};
    return find_key(&subproblem.key, node, evaluator) && solve_on_stack(subproblem, evaluator);
}

bool dice_is_subproblem(const struct node *node, const struct evaluator *evaluator) {
    return node->recursive && (node == evaluator->model->root || node->kind == NODE_BEST ||
                               (node->kind == NODE_CALL && node->definition->cycle));
}

static bool find_answer(size_t key, struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    const uint64_t bits = evaluator->work.bits;
    if (calls->answers[key].pmf && (calls->answers[key].error == 0 || evaluator->work.bits > 0))
        return true;
    if (calls->stack_count == 0)
        return solve_on_stack(
            (struct subproblem){.key = key, .bits = bits, .solve = dice_find_outcomes}, evaluator);
    calls->pending = true;
    calls->pending_key = key;
    calls->pending_bits = bits;
    return false;
}

enum attempt dice_evaluate_subproblem(struct pmf **pmf, const struct node *node,
                                      struct evaluator *evaluator) {
    struct calls *calls = evaluator->calls;
    assert(calls);
    if (node == calls->declined) {
        calls->declined = NULL;
        return ATTEMPT_UNSUITED;
    }
    size_t key = 0;
    if (!find_key(&key, node, evaluator) || !find_answer(key, evaluator))
        return ATTEMPT_FAILED;
    const struct answer *answer = &calls->answers[key];
    for (size_t row = 0;
         node->kind == NODE_CALL && answer->pmf->boxed && row < answer->pmf->dist->length; row++)
        if (!dice_check_nesting(dice_pmf_value(answer->pmf, row, evaluator), node->definition, NULL,
                                evaluator))
            return ATTEMPT_FAILED;
    if (calls->lists_requests && node->chooses) {
        calls->requests = dice_reserve(calls->requests, calls->request_count + 1, sizeof key);
        calls->requests[calls->request_count++] = key;
    }
    dice_work_round(&evaluator->work, answer->error / 2);
    return made(pmf, shared(answer->pmf));
}
