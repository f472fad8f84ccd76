#include "model/tail_calls.h"

#include "model/edit.h"

enum { MOST_VISITS_OF_LOOP = 2000 };

struct fusion {
    struct model *model;
    const struct node *use; /* whose operand at `hole` is the call */
    size_t hole;
    const struct definition *from, *to;
};

struct loop_test {
    const struct definition *definition;
    bool allows_partners;
    size_t visits;
};

static bool is_loop(const struct node *node, bool as_result, struct loop_test *test) {
    if (!node->recursive)
        return true;
    if (node->kind == NODE_CALL && node->definition->cycle == test->definition->cycle)
        return as_result && (test->allows_partners || node->definition == test->definition);
    bool is = ++test->visits <= MOST_VISITS_OF_LOOP;
    for (size_t i = 0; is && i < node->count; i++)
        is = is_loop(node->operands[i], as_result && is_result(node, i), test);
    return is;
}

bool dice_makes_only_tail_calls(const struct definition *definition) {
    return is_loop(definition->body, true, &(struct loop_test){definition, true, 0});
}

static const struct node *fused(const struct node *node, const struct fusion *fusion) {
    struct model *model = fusion->model;
    if (node->kind == NODE_CALL && node->definition == fusion->from)
        return dice_model_add(model, &(struct node){.kind = NODE_CALL,
                                                    .at = node->at,
                                                    .operands = node->operands,
                                                    .count = node->count,
                                                    .numeric = true,
                                                    .definition = fusion->to});
    if (!node->recursive || !passes_on(node))
        return dice_with_operand(model, fusion->use, fusion->hole, node);
    for (size_t i = 0; i < node->count; i++)
        if (is_result(node, i))
            node = dice_with_operand(model, node, i, fused(node->operands[i], fusion));
    return node;
}

/* A sum or a multiple of a call has as many outcomes, and a graph of means passes through it. */
static bool only_moves_outcomes(const struct node *node) {
    bool scales = node->kind == NODE_CHAIN;
    for (size_t i = 1; scales && i < node->count; i++)
        scales = node->links[i].op == OP_MULTIPLY ||
                 (node->links[i].op == OP_RATIO && !node->operands[i]->random);
    return scales || is_sum(node);
}

const struct node *dice_move_to_ends(struct model *model, const struct node *node) {
    if (!node->recursive || node->chooses || only_moves_outcomes(node) ||
        (node->kind != NODE_CHAIN && node->kind != NODE_ABS && node->kind != NODE_NOT))
        return node;
    size_t hole = 0;
    while (!node->operands[hole]->recursive)
        hole++;
    const struct node *call = node->operands[hole];
    bool suits = call->kind == NODE_CALL && call->definition->cycle && dice_is_numeric(node);
    for (size_t i = 0; suits && i < node->count; i++)
        suits = i == hole || is_constant_node(node->operands[i]);
    if (!suits)
        return node;
    struct fusion fusion = {model, node, hole, call->definition, NULL};
    const struct node *body = fusion.from->body;
    if (body->depth + node->depth > MAX_MODEL_DEPTH ||
        !is_loop(body, true, &(struct loop_test){fusion.from, false, 0}))
        return node;
    /* Its calls take their flags from the body that it has at first. */
    struct definition *loop = dice_model_redefine(model, fusion.from, body);
    fusion.to = loop;
    loop->body = fused(body, &fusion);
    return fused(call, &fusion);
}
