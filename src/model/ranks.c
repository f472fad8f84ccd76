#include "model/ranks.h"

#include "model/marks.h"

enum { MOST_VISITS_FOR_RANKS = 500 };

/* What becomes of a value if the names' values change, but keep their order. */
enum response { STAYS, FOLLOWS_A_NAME, CHANGES };

static enum response response_of(const struct node *node, const struct marks *names,
                                 size_t *visits);

static enum response response_of_chain(const struct node *chain, const struct marks *names,
                                       size_t *visits) {
    enum response response = response_of(chain->operands[0], names, visits);
    for (size_t i = 1; response != CHANGES && i < chain->count; i++) {
        const enum operation op = chain->links[i].op;
        if (response_of(chain->operands[i], names, visits) != response)
            response = CHANGES;
        else if (response == FOLLOWS_A_NAME && op != OP_MIN && op != OP_MAX)
            response = is_comparison(op) ? STAYS : CHANGES;
    }
    return response;
}

static enum response response_of(const struct node *node, const struct marks *names,
                                 size_t *visits) {
    if (!needs_marked(node, names))
        return STAYS;
    if (++*visits > MOST_VISITS_FOR_RANKS)
        return CHANGES;
    const struct node *const *operands = node->operands;
    if (node->kind == NODE_VARIABLE)
        return (enum response)mark_of(node->slot, names);
    if (node->kind == NODE_CHAIN)
        return response_of_chain(node, names, visits);
    if (node->kind == NODE_LET) {
        const struct marks own = {node->slot, response_of(operands[0], names, visits), names};
        return own.mark == CHANGES ? CHANGES : response_of(operands[1], &own, visits);
    }
    const enum response last = response_of(operands[node->count - 1], names, visits);
    for (size_t i = 0; i + 1 < node->count; i++)
        if (response_of(operands[i], names, visits) !=
            (node->kind == NODE_IF && i == 1 ? last : STAYS))
            return CHANGES;
    return node->kind == NODE_IF || last == STAYS ? last : CHANGES;
}

size_t dice_ranked_names(const struct node *let) {
    struct marks names[MOST_RANKED_NAMES];
    size_t count = 0;
    for (; let->kind == NODE_LET && count < MOST_RANKED_NAMES; let = let->operands[1], count++) {
        const struct node *value = let->operands[0];
        const struct marks *outer = count > 0 ? &names[count - 1] : NULL;
        if (!value->random || value->is_throw || value->conditional || value->recursive ||
            let->is_throw || needs_marked(value, outer) || !dice_is_numeric(value))
            break;
        names[count] = (struct marks){let->slot, FOLLOWS_A_NAME, outer};
    }
    return count >= FEWEST_RANKED_NAMES &&
                   response_of(let, &names[count - 1], &(size_t){0}) == STAYS
               ? count
               : 0;
}
