#include "model/drops.h"

#include "base/integer.h"
#include "model/edit.h"

enum { MOST_VISITS_FOR_DROPS = 200 };

/* The keep in a term such as `highest(r, 2)` of the slot's throw, or NULL. */
static const struct node *keep_in(const struct node *term, size_t slot) {
    if (term->kind != NODE_TOTAL || term->operands[0]->kind != NODE_KEEP)
        return NULL;
    const struct node *keep = term->operands[0];
    return keep->operands[0]->kind == NODE_VARIABLE && keep->operands[0]->slot == slot &&
                   keep->operands[1]->kind == NODE_NUMBER && !keep->keep.drops
               ? keep
               : NULL;
}

static bool is_total_of(const struct node *term, size_t slot) {
    return term->kind == NODE_TOTAL && term->operands[0]->kind == NODE_VARIABLE &&
           term->operands[0]->slot == slot;
}

/* The throw of the term `whole`, less the dice that the sum's other uses of it take away. NULL
 * unless each of those is a keep at its own end, and if both ends go, `count` dice are enough. */
static const struct node *drop_kept(struct model *model, const struct node *sum, size_t whole,
                                    int64_t count) {
    const struct node *rest = sum->operands[whole]->operands[0];
    const size_t slot = rest->slot;
    bool dropped[2] = {false, false};
    for (size_t i = 0; i < sum->count; i++) {
        if (i == whole || !needs_slot(sum->operands[i], slot))
            continue;
        const struct node *keep = keep_in(sum->operands[i], slot);
        if (!keep || is_subtracted(sum, i) == is_subtracted(sum, whole) ||
            dropped[keep->keep.highest])
            return NULL;
        const int64_t kept = keep->operands[1]->number;
        if (kept < 0 || (dropped[!keep->keep.highest] && kept > count))
            return NULL;
        count -= min_i64(kept, count);
        dropped[keep->keep.highest] = true;
        rest = dice_model_add(model, &(struct node){.kind = NODE_KEEP,
                                                    .at = keep->at,
                                                    OPERANDS(rest, keep->operands[1]),
                                                    .keep = {true, keep->keep.highest}});
    }
    return rest;
}

static int64_t fewest_dice(const struct node *throw) {
    if (throw->kind == NODE_COPIES && throw->operands[0]->kind == NODE_NUMBER)
        return max_i64(throw->operands[0]->number, 0);
    int64_t fewest = throw->kind == NODE_GROUP ? (int64_t) throw->count : 0;
    for (size_t i = 0; throw->kind == NODE_POOL && i < throw->count; i++)
        fewest += min_i64(fewest_dice(throw->operands[i]), INT64_MAX - fewest);
    return fewest;
}

/* NULL unless that leaves the sum one use of the slot. */
static const struct node *as_drops(struct model *model, size_t slot, const struct node *value,
                                   const struct node *sum) {
    size_t whole = 0;
    while (whole < sum->count && !is_total_of(sum->operands[whole], slot))
        whole++;
    const struct node *rest =
        whole < sum->count ? drop_kept(model, sum, whole, fewest_dice(value)) : NULL;
    if (!rest || rest->kind != NODE_KEEP)
        return NULL;
    struct links terms = {0};
    for (size_t i = 0; i < sum->count; i++) {
        const struct node *term = sum->operands[i];
        if (i != whole && needs_slot(term, slot))
            continue;
        dice_append_term(model, &terms,
                         (struct link){is_subtracted(sum, i) ? OP_SUBTRACT : OP_ADD, term->at},
                         i == whole ? dice_with_operand(model, term, 0, rest) : term);
    }
    return dice_model_chain(model, terms);
}

struct named_throw {
    struct model *model;
    size_t slot;
    const struct node *value;
    size_t visits;
};

static const struct node *with_drops(const struct node *node, void *data) {
    struct named_throw *named = data;
    if (!needs_slot(node, named->slot) || ++named->visits > MOST_VISITS_FOR_DROPS)
        return node;
    const struct node *dropped =
        is_sum(node) ? as_drops(named->model, named->slot, named->value, node) : NULL;
    return dropped ? dropped : dice_mapped(named->model, node, with_drops, named);
}

const struct node *dice_with_drops(struct model *model, size_t slot, const struct node *value,
                                   const struct node *body) {
    return value->is_throw && dice_is_numeric(value)
               ? with_drops(body, &(struct named_throw){model, slot, value, 0})
               : body;
}
