/* The interpreter's rules for throws and tuples. */
#include "truncation/interpreter.h"

struct coupling dice_analyse_copies(const struct node *copies, struct analysis *analysis) {
    const struct node *one = copies->operands[1];
    const struct coupling count =
        dice_analyse_at_least(0, copies->operands[0], NEGATIVE_COUNT, analysis);
    const struct coupling die =
        (explodes_apart(one) ? dice_analyse_rolls : dice_analyse_node)(one, analysis);
    struct coupling throw = dice_coupling_copies(&count, &die);
    throw.conditions_differ |= !values_agree(&count) && one->conditional;
    return throw;
}

/* The parts of a tuple as one throw, as far as its form tells. */
static struct coupling parts_of(const struct node *tuple, struct analysis *analysis) {
    if (tuple->kind == NODE_SEQUENCE)
        return dice_analyse_copies(tuple, analysis);
    if (is_list(tuple) || tuple->kind == NODE_SHUFFLE)
        return dice_analyse_series(tuple, analysis);
    struct coupling parts = dice_analyse_node(tuple, analysis);
    parts.count = (struct range){0, INFINITY};
    parts.count_norm = NO_NORM;
    return parts;
}

/* No part is greater than the sum of their sizes. */
static struct norm norm_of_any_part(const struct coupling *parts, const struct node *tuple) {
    const bool has_form =
        is_list(tuple) || tuple->kind == NODE_SEQUENCE || tuple->kind == NODE_SHUFFLE;
    return has_form ? dice_norm_product(parts->norm, parts->count_norm) : parts->norm;
}

struct coupling dice_analyse_list(const struct node *list, struct analysis *analysis) {
    const struct coupling parts = parts_of(list, analysis);
    struct coupling tuple = dice_given_operand(dice_unknown(list), &parts, list);
    tuple.norm = norm_of_any_part(&parts, list);
    tuple.conditions_differ = parts.conditions_differ;
    tuple.mismatch_size = fmin(dice_mismatch_size(&parts), parts.common);
    return tuple;
}

struct coupling dice_analyse_tuple_reading(const struct node *node, struct analysis *analysis) {
    const struct coupling parts = parts_of(node->operands[0], analysis);
    struct coupling result = dice_coupling_within(parts.range, parts.denominator);
    result.norm = norm_of_any_part(&parts, node->operands[0]);
    /* Any parts make a run, and no run is empty. */
    const double least = node->kind == NODE_RUNS ? fmin(1, parts.count.low) : 0;
    if (node->kind == NODE_INDEX) {
        const struct coupling place = dice_analyse_at_least(
            1, node->operands[1], "this index can be below 1; keep it in range with an if",
            analysis);
        /* No tuple that can be held is longer than that. */
        dice_check_at_most(node->operands[1], &place, fmin(parts.count.high, 0x1p40), analysis);
    } else if (node->kind != NODE_PART && node->kind != NODE_UNORDERED) {
        result = dice_coupling_within((struct range){least, parts.count.high}, 1);
        result.norm = parts.count_norm;
    }
    if (node->is_throw) {
        result.count = (struct range){least, parts.count.high};
        result.count_norm = parts.count_norm;
        result.others = parts.count.high;
    }
    return dice_given_operands(dice_given_operand(result, &parts, node), node, 1, analysis);
}

struct coupling dice_analyse_draw(const struct node *draw, struct analysis *analysis) {
    const struct coupling deck = dice_analyse_node(draw->operands[0], analysis);
    const struct coupling count = dice_analyse_amount(draw->operands[1], analysis);
    dice_check_at_most(draw->operands[1], &count, deck.count.high, analysis);
    struct coupling hand = dice_coupling_subset(deck);
    hand.count.high = fmin(hand.count.high, fmax(0, count.range.high));
    hand.count.low = fmin(hand.count.high, fmax(0, count.range.low));
    return dice_coupling_tightened(dice_given_operand(hand, &count, draw));
}

/* What a NODE_COUNT, NODE_ONLY or NODE_EACH makes of one value. */
static struct coupling image_of(const struct coupling *value, const struct node *node,
                                struct analysis *analysis) {
    if (node->kind == NODE_EACH)
        return dice_analyse_with(node->operands[1], node->slot, *value, analysis);
    if (node->count == 1)
        return dice_coupling_within(point_range(1), 1);
    const struct coupling passes = dice_analyse_test(value, node->operands[1], analysis);
    if (node->count == 2)
        return passes;
    const struct coupling fails = dice_analyse_test(value, node->operands[2], analysis);
    return dice_coupling_apply(&passes, OP_SUBTRACT, &fails, false);
}

static struct coupling images_of(const struct coupling *throw, const struct node *node,
                                 struct analysis *analysis) {
    struct coupling value = dice_coupling_member(throw);
    const struct coupling each = image_of(&value, node, analysis);
    const bool has_extra = !range_is_empty(throw->extra);
    value = dice_coupling_within(throw->extra, throw->denominator);
    struct coupling images = dice_coupling_mapped(
        throw, &each, has_extra ? image_of(&value, node, analysis).range : each.range,
        node->kind == NODE_EACH && node->operands[1]->random);
    struct coupling rolls = each;
    rolls.truncations = dice_norm_product(each.truncations, throw->count_norm);
    rolls.conditions_differ |=
        has_extra && node->kind == NODE_EACH && node->operands[1]->conditional;
    return dice_coupling_after(images, &rolls);
}

struct coupling dice_analyse_only(const struct node *only, struct analysis *analysis) {
    struct coupling throw = dice_analyse_node(only->operands[0], analysis);
    const struct coupling passes = images_of(&throw, only, analysis);
    const bool has_extra = !range_is_empty(throw.extra);
    if (!range_is_empty(passes.mismatch) || (has_extra && !passes.only_repeats))
        return dice_diverged(dice_coupling_subset(throw), only);
    throw.count.low = 0;
    throw = dice_coupling_unproven(throw);
    if (has_extra && passes.extra.high == 0) {
        throw.extra = EMPTY_RANGE;
        throw.count.high = throw.others;
    }
    return dice_coupling_tightened(throw);
}

/* For NODE_KEEP and NODE_NTH. */
struct coupling dice_analyse_keep(const struct node *node, struct analysis *analysis) {
    const bool nth = node->kind == NODE_NTH;
    const struct coupling throw = dice_analyse_node(node->operands[0], analysis);
    const struct coupling k =
        nth ? dice_analyse_at_least(1, node->operands[1],
                                    "this rank can be below 1; rule that out with max(1, ...)",
                                    analysis)
            : dice_analyse_amount(node->operands[1], analysis);
    struct coupling kept = dice_coupling_subset(throw);
    if (!values_agree(&k))
        kept = dice_diverged(kept, node->operands[0]);
    else if (range_is_point(k.range) && k.range.low >= nth)
        kept = nth ? dice_coupling_kept(dice_coupling_kept(throw, true, true, k.range.low - 1),
                                        false, true, 1)
                   : dice_coupling_kept(throw, node->keep.drops, node->keep.highest, k.range.low);
    if (!nth)
        return kept;
    kept.count.high = fmin(kept.count.high, 1);
    return dice_coupling_total(&kept);
}

static struct coupling of_straight(const struct coupling *throw) {
    const struct coupling kinds = dice_coupling_distinct(*throw);
    struct coupling run = dice_coupling_after(dice_coupling_within(kinds.count, 1), &kinds);
    run.norm = kinds.count_norm;
    return values_agree(&kinds) ? run : dice_coupling_loosened(run);
}

/* For NODE_MATCHED and NODE_WITHOUT. */
struct coupling dice_analyse_thinning(const struct node *node, struct analysis *analysis) {
    const struct coupling throw = dice_analyse_node(node->operands[0], analysis);
    const struct coupling other = dice_analyse_node(node->operands[1], analysis);
    const bool takes = node->kind == NODE_WITHOUT;
    const double enough = fmax(takes ? other.count.high : other.range.high, 0);
    return dice_given_operand(dice_coupling_thinned(throw, enough, takes ? enough : 0), &other,
                              node);
}

/* For the forms and readings that have no operand with a chance of its own. */
struct coupling dice_analyse_reading(const struct node *node, struct analysis *analysis) {
    struct coupling throw = dice_analyse_node(node->operands[0], analysis);
    switch (node->kind) {
    case NODE_DISTINCT:
        return dice_coupling_distinct(throw);
    case NODE_SETS:
        return dice_coupling_sets(&throw);
    case NODE_STRAIGHT:
        return of_straight(&throw);
    case NODE_PRODUCT:
        return dice_coupling_product(&throw);
    case NODE_TOTAL:
        /* A kept sum may also be cut as a whole. */
        if (node->operands[0]->kind == NODE_KEEP && throw.truncations.bits > -INFINITY)
            throw.truncations = dice_norm_sum(throw.truncations, UNIT_NORM);
        return dice_coupling_total(&throw);
    default:
        throw = images_of(&throw, node, analysis);
        return node->kind == NODE_EACH ? throw : dice_coupling_total(&throw);
    }
}
