#include "model/sink.h"

#include <assert.h>

#include "base/integer.h"
#include "model/additive.h"
#include "model/additive_parts.h"
#include "model/affine.h"
#include "model/places.h"
#include "model/slope.h"

/* ---- Moving a let down to its uses. ---- */

/* Whether it is a chain whose operands may be taken in any order and groups. */
static bool is_commutative(const struct node *node) {
    if (node->kind != NODE_CHAIN || is_sum(node))
        return node->kind == NODE_CHAIN;
    const enum operation op = node->links[1].op;
    for (size_t i = 2; i < node->count; i++)
        if (node->links[i].op != op)
            return false;
    return op == OP_MULTIPLY || (op >= OP_MIN && op <= OP_OR);
}

static const struct node *sunk_if_possible(struct model *model, const struct node *let) {
    const struct node *sunk = dice_sink_let(model, let->slot, let->operands[0], let->operands[1]);
    return sunk ? sunk : let;
}

/* The let of the sums may move in its turn. A part that is rolled is only found by moving the let.
 */
static const struct node *sum_parts(struct model *model, size_t slot, const struct node *value,
                                    const struct node *body) {
    const struct node *plain = dice_without_named_parts(model, slot, value, body);
    if (plain != body && dice_is_additive(plain, slot, value))
        return dice_sum_over_dice(model, slot, value, plain);
    const struct node *let = dice_sum_parts_over_dice(model, slot, value, plain);
    if (!let)
        return plain->random && body->kind == NODE_LET && plain->kind != NODE_LET
                   ? dice_sink_let(model, slot, value, plain)
                   : NULL;
    return sunk_if_possible(model, let);
}

static const struct node *bind(struct model *model, size_t slot, const struct node *value,
                               const struct node *body) {
    const struct node *summed = dice_has_dice_to_sum(value) && dice_is_additive(body, slot, value)
                                    ? dice_sum_over_dice(model, slot, value, body)
                                    : sum_parts(model, slot, value, body);
    return summed ? summed : dice_model_let(model, slot, value, body);
}

/* A let around a part pays only if that leaves out something that is rolled, or that has a name. */
static const struct node *sink_or_bind(struct model *model, size_t slot, const struct node *value,
                                       const struct node *part, bool leaves_out) {
    const struct node *sunk = dice_sink_let(model, slot, value, part);
    return sunk || !leaves_out || part->is_throw ? sunk : dice_model_let(model, slot, value, part);
}

/* Gathers the operands of a commutative chain that use the slot, where several do and that leaves
 * out others that vary, or makes them a sum over dice. */
static const struct node *sink_in_chain(struct model *model, size_t slot, const struct node *value,
                                        const struct node *chain) {
    struct links users = {0};
    struct links rest = {0};
    struct link first = {is_sum(chain) ? OP_ADD : chain->links[1].op, chain->at};
    size_t place = 0;
    bool leaves_out = false;
    for (size_t i = 0; i < chain->count; i++)
        leaves_out |=
            !needs_slot(chain->operands[i], slot) && !is_constant_node(chain->operands[i]);
    const bool additive = is_sum(chain) && dice_may_sum_terms(chain, slot, value);
    if (!leaves_out && !additive)
        return NULL;
    for (size_t i = 0; i < chain->count; i++) {
        struct link link = i > 0 ? chain->links[i] : first;
        const bool uses = needs_slot(chain->operands[i], slot);
        if (uses && users.count == 0) {
            first = link;
            place = rest.count;
        }
        if (!uses || users.count == 0)
            dice_append(&rest, link, chain->operands[i]);
        if (is_sum(chain))
            link.op = link.op == first.op ? OP_ADD : OP_SUBTRACT;
        if (uses)
            dice_append(&users, link, chain->operands[i]);
    }
    assert(place < rest.count);
    const struct node *uses = dice_model_chain(model, users);
    rest.operands[place] =
        additive ? dice_sum_over_dice(model, slot, value, uses) : bind(model, slot, value, uses);
    return dice_model_chain(model, rest);
}

static bool has_constant_factor(const struct node *node, size_t i, struct unknown unknown) {
    const struct node *operand = node->operands[i];
    return is_sum(node) || unknown.is_in(operand, unknown.data) ||
           (is_constant_node(operand) && dice_is_numeric(operand));
}

enum affine_part { COEFFICIENT, OTHER_TERMS };

/* Of an affine node. NULL stands for 0. */
static const struct node *affine_part(struct model *model, const struct node *node, size_t slot,
                                      enum affine_part wanted) {
    if (!needs_slot(node, slot))
        return wanted == OTHER_TERMS ? node : NULL;
    if (node->kind == NODE_VARIABLE)
        return wanted == COEFFICIENT ? dice_model_number(model, 1, node->at) : NULL;
    struct links terms = {0};
    for (size_t i = 0; i < node->count; i++) {
        const struct node *operand = node->operands[i];
        if (!is_sum(node) && !needs_slot(operand, slot))
            continue;
        const struct node *part = affine_part(model, operand, slot, wanted);
        if (part && !is_sum(node))
            return dice_with_operand(model, node, i, part);
        const enum operation op = is_subtracted(node, i) ? OP_SUBTRACT : OP_ADD;
        if (part)
            dice_append_term(model, &terms,
                             (struct link){op, i > 0 ? node->links[i].at : operand->at}, part);
    }
    return terms.count > 0 ? dice_model_chain(model, terms) : NULL;
}

/* `let a = A in a + 2*(a + X)` is `A*(1 + 2*1) + 2*X`. NULL unless the node is affine. */
static const struct node *collect(struct model *model, size_t slot, const struct node *value,
                                  const struct node *node) {
    if (value->is_throw || !dice_is_numeric(value) ||
        !dice_is_affine(node, dice_unknown_in_slot(&slot), has_constant_factor))
        return NULL;
    const struct node *multiple =
        dice_model_pair(model, value, OP_MULTIPLY, affine_part(model, node, slot, COEFFICIENT));
    const struct node *others = affine_part(model, node, slot, OTHER_TERMS);
    return others ? dice_model_pair(model, multiple, OP_ADD, others) : multiple;
}

/* The difference of a comparison's sides, if that is a sum over dice or linear in the slot. */
static const struct node *sink_in_difference(struct model *model, size_t slot,
                                             const struct node *value, const struct node *node) {
    const struct node *difference = dice_model_chain(model, dice_terms_of_difference(node));
    return (dice_may_sum_terms(difference, slot, value) ? sink_in_chain
                                                        : collect)(model, slot, value, difference);
}

/* Even a branch that does not use the roll gets the let, since the roll may fail. */
static const struct node *sink_in_branch(struct model *model, size_t slot, const struct node *value,
                                         const struct node *branch) {
    return needs_slot(branch, slot) ? sink_or_bind(model, slot, value, branch, true)
                                    : dice_model_let(model, slot, value, branch);
}

/* The two lets have different slots, since one may be hoisted around the other. */
static const struct node *sink_in_branches(struct model *model, size_t slot,
                                           const struct node *value, const struct node *choice) {
    const size_t other = model->slot_count++;
    const struct node *otherwise = dice_renamed(model, choice->operands[2], slot, other);
    return dice_with_operands(
        model, choice,
        (const struct node *[]){choice->operands[0],
                                sink_in_branch(model, slot, value, choice->operands[1]),
                                sink_in_branch(model, other, value, otherwise)});
}

/* Whether the choice among the uses of a plain roll is made by something else that varies. */
static bool chooses_apart(const struct node *node, size_t slot, const struct node *value) {
    return node->kind == NODE_IF && !node->is_throw && !value->is_throw && value->random &&
           value->need_count == 0 && is_bounded(value) && !value->conditional &&
           !needs_slot(node->operands[0], slot) && !is_constant_node(node->operands[0]);
}

/* For a node that uses the slot in several operands. */
static const struct node *sink_among_users(struct model *model, size_t slot,
                                           const struct node *value, const struct node *node) {
    if (is_comparing(node)) {
        const struct node *sides[] = {sink_in_difference(model, slot, value, node),
                                      dice_model_number(model, 0, node->at)};
        return sides[0] ? dice_with_operands(model, node, sides) : NULL;
    }
    const struct node *collected = collect(model, slot, value, node);
    if (collected)
        return collected;
    return is_sum(node) || (is_commutative(node) && is_bounded(value))
               ? sink_in_chain(model, slot, value, node)
               : NULL;
}

/* `let s = only(R, T) in X` is `let r = R in X`, with `only(r, T)` for s. R may be summed. */
static const struct node *sink_unfiltered(struct model *model, size_t slot,
                                          const struct node *value, const struct node *node) {
    const struct node *dice = under_filters(value);
    if (dice == value || !dice_has_dice_to_sum(dice) || node->chooses)
        return NULL;
    const struct node *name = dice_model_variable(model, model->slot_count++, dice);
    const struct node *filtered = dice_filters_over(model, value, name);
    if (filtered->random)
        return NULL;
    node = dice_substituted(model, node, slot, filtered);
    return needs_slot(node, slot) ? NULL : dice_sink_let(model, name->slot, dice, node);
}

const struct node *dice_sink_let(struct model *model, size_t slot, const struct node *value,
                                 const struct node *node) {
    if (node->kind == NODE_VARIABLE)
        return value->is_throw && passes_on(value) ? NULL : value;
    size_t users = 0;
    size_t user = 0;
    bool leaves_out = false;
    for (size_t i = 0; i < node->count; i++) {
        const bool uses = needs_slot(node->operands[i], slot);
        users += uses;
        user = uses ? i : user;
        leaves_out |= !uses && !is_constant_node(node->operands[i]);
    }
    if (users == 0)
        return NULL;
    if (chooses_apart(node, slot, value))
        return sink_in_branches(model, slot, value, node);
    if (users > 1) {
        const struct node *sunk = sink_unfiltered(model, slot, value, node);
        sunk = sunk ? sunk : sink_among_users(model, slot, value, node);
        return sunk ? sunk : sum_parts(model, slot, value, node);
    }
    const struct node *turn = dice_roll_in_each_turn(model, slot, value, node);
    if (turn)
        return dice_with_operand(model, node, 1, sunk_if_possible(model, turn));
    if (node->kind == NODE_BINOMIAL && user == 0)
        return dice_sink_let(model, slot, value, dice_as_trials(model, node));
    /* A condition is always rolled. What it guards is rolled in every play that is kept, but might
     * be an error for names that the condition rules out. */
    const bool passes_condition = node->kind == NODE_GIVEN && is_bounded(node) &&
                                  is_bounded(value) && (user == 1 || value->need_count == 0);
    if (!dice_is_rolled_once(node, user) && !passes_condition)
        return NULL;
    const bool only_swaps = node->kind == NODE_LET && user == 1;
    const struct node *part =
        sink_or_bind(model, slot, value, node->operands[user], leaves_out && !only_swaps);
    if (!part)
        return NULL;
    /* Where the throw only got another name, that name's let moves on. */
    const bool renames = node->kind == NODE_LET && user == 0 && part == value && value->is_throw &&
                         needs_slot(node->operands[1], node->slot);
    const struct node *sunk =
        renames ? dice_sink_let(model, node->slot, value, node->operands[1]) : NULL;
    return sunk ? sunk : dice_regroup_copies(model, dice_with_operand(model, node, user, part));
}

/* ---- Two names that are only ever used in one combination. ---- */

const struct node *dice_merge_lets(struct model *model, size_t slot, const struct node *value,
                                   const struct node *inner, size_t *visits) {
    if (inner->kind != NODE_LET)
        return NULL;
    const struct node *second = inner->operands[0];
    const struct node *body = inner->operands[1];
    if (!second->random || needs_slot(second, slot) || !dice_is_numeric(value) ||
        !dice_is_numeric(second) || !needs_slot(body, slot) || !needs_slot(body, inner->slot))
        return NULL;
    /* The body must stay the same while the second name goes to 0 and the first makes up for it. */
    for (int64_t sign = 1; sign >= -1; sign -= 2) {
        const struct marks names = {slot, sign, &(struct marks){inner->slot, -1, NULL}};
        struct slope_trial trial = {.visits = *visits};
        const bool stays = dice_slope_of(body, &names, &trial) == 0;
        *visits = trial.visits;
        if (stays)
            return dice_model_let(
                model, slot, dice_model_pair(model, value, sign > 0 ? OP_ADD : OP_SUBTRACT, second),
                dice_model_let(model, inner->slot, dice_model_number(model, 0, second->at), body));
    }
    return NULL;
}
