#include "recursion/induction.h"

#include "eval/keys.h"
#include "eval/parts.h"
#include "eval/quadrature.h"
#include "recursion/calls.h"
#include "truncation/analysis.h"

/* ---- The form. ---- */

/* Whether the moment engine takes the node apart, and wants no table of a recursive operand. */
static bool passes_moments_on(const struct node *node, unsigned order,
                              const struct evaluator *evaluator) {
    const struct quadrature quadrature = dice_quadrature_of(node, order, evaluator);
    if (quadrature.degree == order && !quadrature.from_least)
        return true;
    if (node->kind == NODE_LET || node->kind == NODE_IF)
        return !node->operands[0]->recursive &&
               !(node->operands[0]->random && is_read_in_place(node->operands[0]));
    for (size_t i = 1; node->kind == NODE_CHAIN && i < node->count; i++)
        if (node->links[i].op == OP_RATIO && node->operands[i]->recursive)
            return false;
    return node->kind == NODE_CALL || node->kind == NODE_COPIES || node->kind == NODE_GROUP ||
           node->kind == NODE_POOL ||
           (node->kind != NODE_FACES && dice_has_moment_rule(node, evaluator));
}

static bool reads_table(const struct node *node, size_t cycle, const struct evaluator *evaluator) {
    if (!dice_takes_step(node, cycle))
        return false;
    const bool branches =
        node->kind == NODE_LET || node->kind == NODE_IF || node->kind == NODE_GIVEN;
    bool reads = !passes_moments_on(node, 1, evaluator) &&
                 (!branches || dice_takes_step(node->operands[node->kind == NODE_GIVEN], cycle));
    for (size_t i = 0; !reads && i < node->count; i++)
        reads = reads_table(node->operands[i], cycle, evaluator);
    return reads;
}

bool dice_reads_own_table(const struct definition *definition, const struct evaluator *evaluator) {
    return definition->cycle && reads_table(definition->body, definition->cycle, evaluator);
}

bool dice_needs_induction(const struct node *node, unsigned order, struct evaluator *evaluator) {
    if (!node->recursive || node->chooses || node->conditional)
        return false;
    const struct site *sites =
        dice_explorer_for(order == 1 ? FOR_MEANS : FOR_SUMS, evaluator)->sites;
    bool *seen = dice_alloc(evaluator->model->node_count, sizeof *seen);
    const struct node **stack = dice_alloc(evaluator->model->node_count, sizeof(struct node *));
    size_t count = 0;
    stack[count++] = node;
    seen[node->id] = true;
    bool suits = true;
    bool needed = false;
    while (suits && count > 0) {
        node = stack[--count];
        suits = passes_moments_on(node, order, evaluator);
        needed |= sites[node->id].role == ROLE_LEAF && has_trait(node, TRAIT_LOOPS, evaluator);
        const bool calls = node->kind == NODE_CALL;
        for (size_t i = 0; i < (calls ? 1 : node->count); i++) {
            const struct node *part = calls ? node->definition->body : node->operands[i];
            if (part->recursive && !seen[part->id])
                stack[count++] = part;
            seen[part->id] = true;
        }
    }
    dice_free(stack);
    dice_free(seen);
    return suits && needed;
}

/* ---- The search. ---- */

/* A body with its arguments. */
struct call {
    struct moments moments;
    bool started, finished;
};

struct visit {
    size_t key, depth;
};

struct search {
    struct moment_rules rules;
    const struct moment_rules *outer;
    struct store keys;
    struct call *states; /* by key */
    struct visit *stack;
    size_t state_count, stack_count, depth;
    double bytes;
};

/* For a key that may just have been added. */
static struct call *state_for(size_t key, struct search *search) {
    if (key == search->state_count) {
        search->states =
            dice_reserve(search->states, ++search->state_count, sizeof *search->states);
        search->states[key] = (struct call){0};
        dice_moments_start(&search->states[key].moments);
    }
    return &search->states[key];
}

static void push(size_t key, struct search *search) {
    search->stack = dice_reserve(search->stack, search->stack_count + 1, sizeof *search->stack);
    search->stack[search->stack_count++] = (struct visit){key, search->depth + 1};
}

/* A call that is not finished is put on the stack and counts as 0, so that one pass over a body
 * finds all that it waits for. */
static enum attempt moments_of_call(struct moments *moments, const struct node *node,
                                    const struct moment_rules *rules, struct evaluator *evaluator) {
    struct search *search = rules->data;
    if (!node->recursive) {
        struct moment_rules outer = *search->outer;
        outer.order = rules->order;
        return outer.unbounded(moments, node, &outer, evaluator);
    }
    size_t key = 0;
    if (node->kind != NODE_CALL || rules->order > search->rules.order)
        return ATTEMPT_UNSUITED;
    if (!dice_add_call_key(&key, &search->keys, node, evaluator))
        return ATTEMPT_FAILED;
    const struct call *state = state_for(key, search);
    dice_moments_copy(moments, &state->moments, rules->order);
    if (!state->finished)
        push(key, search);
    return ATTEMPT_DONE;
}

static enum attempt table_of_part(struct pmf **pmf, const struct node *node,
                                  const struct moment_rules *rules, struct evaluator *evaluator) {
    const struct moment_rules *outer = ((const struct search *)rules->data)->outer;
    return node->recursive ? ATTEMPT_UNSUITED : outer->exact_pmf(pmf, node, outer, evaluator);
}

/* Finishes the state on top of the stack, or else pushes those that it waits for. */
static enum attempt advance(struct moments *scratch, struct search *search,
                            struct evaluator *evaluator) {
    const size_t count = search->stack_count;
    const struct visit visit = search->stack[count - 1];
    if (search->states[visit.key].finished) {
        search->stack_count--;
        return ATTEMPT_DONE;
    }
    search->states[visit.key].started = true;
    search->depth = visit.depth;
    const struct node *body = dice_enter_node_key(&search->keys, visit.key, evaluator);
    if (!dice_check_growth(body, visit.depth, evaluator))
        return ATTEMPT_FAILED;
    evaluator->varying = body->need_count;
    const enum attempt result = dice_moments_of(scratch, body, &search->rules, evaluator);
    for (size_t i = count; result != ATTEMPT_FAILED && i < search->stack_count; i++)
        if (search->states[search->stack[i].key].started)
            return ATTEMPT_UNSUITED;
    if (search->stack_count > count)
        return done_if(result != ATTEMPT_FAILED);
    if (result == ATTEMPT_DONE) {
        dice_moments_copy(&search->states[visit.key].moments, scratch, search->rules.order);
        search->states[visit.key].finished = true;
        search->bytes += dice_moments_bytes(scratch, search->rules.order);
    }
    return result;
}

enum attempt dice_moments_by_induction(struct moments *moments, const struct node *node,
                                       const struct moment_rules *rules,
                                       struct evaluator *evaluator) {
    struct search search = {
        {rules->order, moments_of_call, table_of_part, rules->truncates, &search}, .outer = rules};
    const size_t varying = evaluator->varying;
    state_for(dice_add_node_key(&search.keys, node, 0, evaluator), &search);
    push(0, &search);
    enum attempt result = ATTEMPT_DONE;
    while (result == ATTEMPT_DONE && search.stack_count > 0) {
        const double bytes =
            search.bytes + search.keys.bytes + (double)search.keys.count * INDUCTION_STATE_BYTES;
        result = dice_work_afford(&evaluator->work, 0, bytes) ? advance(moments, &search, evaluator)
                                                              : ATTEMPT_FAILED;
    }
    evaluator->varying = varying;
    dice_enter_node_key(&search.keys, 0, evaluator);
    for (size_t key = 0; key < search.keys.count; key++)
        dice_moments_finish(&search.states[key].moments);
    dice_store_free(&search.keys);
    dice_free(search.states);
    dice_free(search.stack);
    return result;
}
