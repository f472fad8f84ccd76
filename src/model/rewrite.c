#include "model/rewrite.h"

#include "base/integer.h"
#include "base/memory.h"
#include "model/accumulator.h"
#include "model/additive.h"
#include "model/bounds.h"
#include "model/comparisons.h"
#include "model/drops.h"
#include "model/edit.h"
#include "model/gather.h"
#include "model/hoist.h"
#include "model/inline.h"
#include "model/inwards.h"
#include "model/linearity.h"
#include "model/ranks.h"
#include "model/sink.h"
#include "model/structure.h"
#include "model/tail_calls.h"
#include "model/unroll.h"

enum { MOST_LOOP_VISITS = 1000 };

struct recursion {
    bool met, unrolls;
    struct accumulation plain; /* zeros while its own body is simplified, so its calls there stay */
};

struct rewriter {
    struct model *model;
    const struct node **simplified; /* by the id of a node of the base; or NULL */
    struct recursion *recursions;   /* by the id of a recursive definition of the base */
    size_t base_count;
    size_t depth;  /* of the root and of the recursive bodies around the present node */
    size_t visits; /* that are left */
    bool lifts;
    bool in_recursion; /* where a call stays a call, so that the states share its table */
    const struct node *moments_of; /* the root, if only its moments are wanted */
};

/* The moments of `let x = X in x^2` need no table of X. */
static const struct node *name_base(struct model *model, const struct node *node) {
    if (node->kind != NODE_CHAIN || node->count > 2 || node->links[1].op != OP_POWER ||
        !node->operands[0]->random || node->operands[1]->kind != NODE_NUMBER || !is_bounded(node))
        return node;
    const struct node *name = dice_model_new_name(model, node->operands[0]->at);
    return dice_model_let(model, name->slot, node->operands[0],
                          dice_with_operand(model, node, 0, name));
}

static bool binds_roll(const struct node *node) {
    return node->kind == NODE_LET && node->operands[0]->random;
}

static const struct node *simplify(struct rewriter *rewriter, const struct node *node);

/* The let of a tuple as several, or several as that of a throw; or else the node itself. */
static const struct node *regrouped(struct model *model, const struct node *node) {
    while (binds_roll(node)) {
        const struct node *other = dice_split_tuple(model, node);
        if (!other && !(other = dice_gather_lets(model, node)))
            break;
        node = other;
    }
    return node;
}

/* For a run of lets. It counts them, and those that have moved. */
static const struct node *move_lets(struct rewriter *rewriter, const struct node *node,
                                    size_t *lets, size_t *moved, const struct node **in_place) {
    struct model *model = rewriter->model;
    if (!binds_roll(node))
        return *in_place = simplify(rewriter, node);
    const struct node *value = simplify(rewriter, node->operands[0]);
    const struct node *body =
        move_lets(rewriter, regrouped(model, node->operands[1]), lets, moved, in_place);
    body = dice_with_drops(model, node->slot, value, body);
    *in_place = dice_with_operands(model, node, (const struct node *[]){value, *in_place});
    const struct node *result = dice_merge_lets(model, node->slot, value, body, &rewriter->visits);
    if (result)
        *moved += 2;
    else if (needs_slot(body, node->slot))
        *moved += (result = dice_sink_let(model, node->slot, value, body)) != NULL;
    ++*lets;
    return result ? result
                  : dice_with_operands(model, node,
                                       (const struct node *[]){
                                           value, dice_isolate_rolls(model, body, node->slot)});
}

static bool is_polynomial(const struct node *node) {
    bool is = node->kind == NODE_CHAIN;
    for (size_t i = 0; is && i < node->count; i++)
        is = (i == 0 || is_ring_operation(node->links[i].op)) && is_polynomial(node->operands[i]);
    return is || node->kind == NODE_VARIABLE || node->need_count == 0;
}

/* How many lets of rolls lie one inside another. */
static size_t loops_in(const struct node *node, size_t *visits) {
    size_t most = 0;
    for (size_t i = 0; node->random && i < node->count && ++*visits < MOST_LOOP_VISITS; i++)
        most = max_size(most, loops_in(node->operands[i], visits));
    return most + binds_roll(node);
}

/* The orders of up to four names cost no more than one loop, and those of six than two. They need a
 * table of each roll, so those must be alike: one that has lost its name may be far the largest. */
static bool is_better_ranked(const struct node *in_place, const struct node *moved) {
    const size_t names =
        in_place->need_count == 0 && is_bounded(in_place) ? dice_ranked_names(in_place) : 0;
    bool is = names > 0 && names <= 6 && loops_in(moved, &(size_t){0}) > (names > 4);
    const struct node *let = in_place;
    for (size_t i = 1; is && i < names; i++, let = let->operands[1])
        is = dice_same_structure(let->operands[0], let->operands[1]->operands[0]);
    return is;
}

/* Loops over a fixed body are so quick that one table inside them costs more than the loop it
 * saves. The moments of a polynomial need no table. */
static const struct node *simplify_lets(struct rewriter *rewriter, const struct node *let) {
    let = regrouped(rewriter->model, let);
    if (!binds_roll(let))
        return simplify(rewriter, let);
    const struct node *body = let;
    while (binds_roll(body))
        body = body->operands[1];
    size_t lets = 0;
    size_t moved = 0;
    const struct node *in_place = NULL;
    const struct node *result = move_lets(rewriter, let, &lets, &moved, &in_place);
    const bool loops = !body->random && lets > 1 && !let->operands[0]->is_throw &&
                       !needs_slot(let->operands[1]->operands[0], let->slot) &&
                       !(let == rewriter->moments_of && is_polynomial(body));
    return (loops && moved < 2) || is_better_ranked(in_place, result) ||
                   result->depth > MAX_MODEL_DEPTH
               ? in_place
               : result;
}

static const struct node *simplify_operands(struct rewriter *rewriter, const struct node *node) {
    const struct node **operands = dice_operands_of(node);
    for (size_t i = 0; i < node->count; i++)
        if (dice_is_rolled_once(node, i) || node->kind == NODE_IF || node->kind == NODE_COPIES ||
            node->kind == NODE_SEQUENCE || node->kind == NODE_STATIONARY ||
            node->kind == NODE_MOMENT)
            operands[i] = simplify(rewriter, node->kind == NODE_MOMENT && node->order == 1
                                                 ? dice_with_same_mean(rewriter->model, operands[i])
                                                 : operands[i]);
    node = dice_with_operands(rewriter->model, node, operands);
    dice_free(operands);
    return node;
}

/* A reading costs nothing to repeat, so its name can go, and let readings of one throw meet. */
static const struct node *sink_reading(struct model *model, const struct node *node) {
    if (node->kind != NODE_LET || !is_reading(node->operands[0]) || node->operands[0]->random ||
        node->recursive || !needs_slot(node->operands[1], node->slot))
        return node;
    const struct node *sunk =
        dice_sink_let(model, node->slot, node->operands[0], node->operands[1]);
    return sunk ? sunk : node;
}

/* `each(i in 1..9, X)` is `9#X` if X does not use the name. Plain copies are one die repeated
 * already. With no values X is never rolled, so the names in it must not be able to make it an
 * error just then. */
static const struct node *as_copies(struct model *model, const struct node *node) {
    if (node->kind != NODE_EACH)
        return node;
    const struct node *values = node->operands[0];
    const struct node *body = node->operands[1];
    const bool repeats = values->kind == NODE_COPIES && !explodes_apart(values->operands[1]);
    if ((values->random && (repeats || values->recursive || passes_on(values))) || !body->random ||
        body->recursive || needs_slot(body, node->slot) ||
        (values->need_count > 0 && body->need_count > 0))
        return node;
    const struct node *count =
        dice_model_add(model, &(struct node){.kind = NODE_COUNT, .at = node->at, OPERANDS(values)});
    return dice_model_add(
        model, &(struct node){.kind = NODE_COPIES, .at = node->at, OPERANDS(count, body)});
}

static const struct node *simplify_whole(struct rewriter *rewriter, const struct node *node) {
    node = simplify(rewriter, node);
    return rewriter->lifts ? dice_lift_lets(rewriter->model, node) : node;
}

static const struct node *simplify_body(struct rewriter *rewriter,
                                        const struct definition *definition) {
    const bool outer = rewriter->in_recursion;
    rewriter->in_recursion = definition->cycle != 0;
    const struct node *body =
        (rewriter->in_recursion ? simplify : simplify_whole)(rewriter, definition->body);
    rewriter->in_recursion = outer;
    return body;
}

/* Definitions that call each other become one, if that takes out an accumulator. */
static struct accumulation accumulation_of(struct rewriter *rewriter,
                                           const struct definition *definition) {
    struct definition joined = *definition;
    joined.body = dice_without_partners(rewriter->model, definition);
    if (joined.body && rewriter->depth + joined.body->depth <= MAX_MODEL_DEPTH) {
        struct accumulation plain =
            dice_accumulation_of(rewriter->model, definition, simplify_body(rewriter, &joined));
        for (size_t i = 0; i < definition->parameter_count; i++)
            if (plain.slopes[i] != 0)
                return plain;
        dice_free(plain.slopes);
    }
    return dice_accumulation_of(rewriter->model, definition, simplify_body(rewriter, definition));
}

static const struct node *simplify_recursion(struct rewriter *rewriter, const struct node *call) {
    const struct definition *definition = call->definition;
    if (definition->id >= rewriter->model->base->definition_count || definition->body->chooses)
        return call;
    struct recursion *known = &rewriter->recursions[definition->id];
    const size_t depth = definition->body->depth;
    if (!known->met && rewriter->depth + depth <= MAX_MODEL_DEPTH) {
        known->met = true;
        rewriter->depth += depth;
        known->plain = accumulation_of(rewriter, definition);
        known->unrolls = dice_is_worth_unrolling(known->plain.definition);
        rewriter->depth -= depth;
    }
    if (!known->plain.definition)
        return call;
    const struct node *unrolled = known->unrolls ? dice_unrolled(rewriter->model, call) : NULL;
    return unrolled ? simplify(rewriter, unrolled)
                    : dice_call_accumulating(rewriter->model, call, &known->plain);
}

static const struct node *simplify_call(struct rewriter *rewriter, const struct node *call) {
    const struct definition *old = call->definition;
    if (old->cycle)
        return simplify_recursion(rewriter, call);
    const struct node *body = simplify_body(rewriter, old);
    if (body != old->body)
        call = dice_model_add(rewriter->model, &(struct node){.kind = NODE_CALL,
                                                              .at = call->at,
                                                              .operands = call->operands,
                                                              .count = call->count,
                                                              .is_throw = call->is_throw,
                                                              .definition = dice_model_redefine(
                                                                  rewriter->model, old, body)});
    const struct node *inlined =
        rewriter->in_recursion ? NULL : dice_inline_call(rewriter->model, call);
    return inlined ? inlined : call;
}

static const struct node *simplify(struct rewriter *rewriter, const struct node *node) {
    const bool is_old = node->id < rewriter->base_count;
    if (is_old && rewriter->simplified[node->id])
        return rewriter->simplified[node->id];
    const struct node *result =
        node->count == 0 && node->kind != NODE_CALL ? node
        : node->kind == NODE_CALL                   ? simplify_call(rewriter, node)
        : binds_roll(node)
            ? simplify_lets(rewriter, node)
            : sink_reading(rewriter->model,
                           simplify_operands(rewriter, as_copies(rewriter->model, node)));
    result = dice_without_idle_bounds(dice_as_extreme(rewriter->model, result));
    result = dice_regroup_copies(rewriter->model, dice_move_to_ends(rewriter->model, result));
    result = dice_hoist(rewriter->model, dice_compare_inside(rewriter->model, result));
    result = dice_shorter_loop_outside(rewriter->model, result);
    result = rewriter->moments_of ? name_base(rewriter->model, result) : result;
    if (is_old)
        rewriter->simplified[node->id] = result;
    return result;
}

static const struct model *simplified_from(struct model *model, const struct node *root,
                                           bool for_moments) {
    struct rewriter rewriter = {model,
                                dice_alloc(model->node_count, sizeof(struct node *)),
                                dice_alloc(model->definition_count, sizeof(struct recursion)),
                                model->node_count,
                                root->depth,
                                MOST_REWRITE_VISITS,
                                dice_may_lift_lets(model),
                                false,
                                for_moments ? root : NULL};
    model->root = simplify_whole(&rewriter, root);
    dice_free(rewriter.simplified);
    for (size_t i = 0; i < model->base->definition_count; i++)
        dice_free(rewriter.recursions[i].plain.slopes);
    dice_free(rewriter.recursions);
    return model;
}

const struct model *dice_model_simplified(const struct model *model) {
    return simplified_from(dice_model_derive(model), model->root, false);
}

const struct model *dice_model_for_moments(const struct model *model) {
    return simplified_from(dice_model_derive(model), model->root, true);
}

const struct model *dice_model_for_mean(const struct model *model) {
    struct model *derived = dice_model_derive(model);
    return simplified_from(derived, dice_with_same_mean(derived, model->root), true);
}
