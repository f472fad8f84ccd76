#include "eval/remainder.h"

#include "eval/parts.h"

/* Squaring takes a product for each pair of remainders. */
enum { FEWEST_DICE_PER_REMAINDER = 4, MOST_REMAINDERS_OF_PRODUCT = 1000, FEW_FACTORS = 8 };

/* How deep in a sum or a product the dice are looked for. */
enum { MOST_NESTING = 3 };

struct residues {
    struct link reduce;
    struct value modulus;
    uint64_t bits; /* to which a power may be rounded */
    struct evaluator *evaluator;
};

/* Whether the remainder of the chain follows from those of its operands. */
static bool is_ring_chain(const struct node *node, unsigned nesting) {
    bool is = node->kind == NODE_CHAIN && node->random && nesting < MOST_NESTING;
    for (size_t i = 1; is && i < node->count; i++)
        is = is_ring_operation(node->links[i].op);
    return is;
}

/* The NODE_COPIES, if the node is the sum or the product of a fixed number of dice; or NULL. */
static const struct node *copies_joined(const struct node *node) {
    const struct node *copies =
        node->kind == NODE_TOTAL || node->kind == NODE_PRODUCT ? node->operands[0] : node;
    return copies->kind == NODE_COPIES && !copies->operands[0]->random &&
                   !explodes_apart(copies->operands[1])
               ? copies
               : NULL;
}

static bool has_copies(const struct node *node, unsigned nesting) {
    for (size_t i = 0; i < node->count && is_ring_chain(node, nesting); i++)
        if (has_copies(node->operands[i], nesting + 1))
            return true;
    return copies_joined(node) != NULL;
}

bool dice_is_remainder_of_copies(const struct node *node, const struct evaluator *evaluator) {
    return node->kind == NODE_CHAIN && node->links[1].op == OP_MODULO &&
           !node->operands[1]->random && !is_open(node->operands[0], evaluator) &&
           evaluator->visiting != VISIT_ALL && has_copies(node->operands[0], 0);
}

/* The number of dice that the node joins, if they are worth squaring; otherwise 0. */
static bool count_squared(uint64_t *count, const struct node *node,
                          const struct residues *residues) {
    const struct node *copies = copies_joined(node);
    const uint64_t remainders = magnitude(residues->modulus.id);
    *count = 0;
    if (copies && !number_of_copies(count, copies, residues->evaluator))
        return false;
    if (node->kind == NODE_TOTAL ? *count / FEWEST_DICE_PER_REMAINDER < remainders
                                 : *count <= FEW_FACTORS || remainders > MOST_REMAINDERS_OF_PRODUCT)
        *count = 0;
    return true;
}

static enum attempt squares_any(const struct node *node, unsigned nesting,
                                const struct residues *residues) {
    uint64_t count = 0;
    enum attempt result =
        count_squared(&count, node, residues) ? suited_if(count > 0) : ATTEMPT_FAILED;
    for (size_t i = 0;
         result == ATTEMPT_UNSUITED && i < node->count && is_ring_chain(node, nesting); i++)
        result = squares_any(node->operands[i], nesting + 1, residues);
    return result;
}

/* A tidy_fn. The pmf may be NULL. */
static struct pmf *reduced(struct pmf *pmf, uint64_t copies, const void *data,
                           struct evaluator *evaluator) {
    (void)copies;
    const struct residues *residues = data;
    return dice_pmf_combine(pmf, residues->reduce, dice_pmf_certain(residues->modulus, evaluator),
                            evaluator);
}

/* Takes over the die. Short weights stay exact, since the chances are often all but equal. Then the
 * last squaring costs as much as all the others. */
static struct pmf *afforded_power(struct pmf *die, struct link link, uint64_t count,
                                  const struct residues *residues) {
    struct evaluator *evaluator = residues->evaluator;
    const double bits = die->dist->length > 0 ? (double)count * dist_bits(die->dist) : 0;
    const double rows = (double)magnitude(residues->modulus.id);
    const bool rounds = bits > LONG_WEIGHT_BITS && can_round_to(residues->bits) && !die->kept;
    const bool ok = rounds || dice_work_afford(&evaluator->work,
                                               rows * dice_product_seconds(bits / 2, bits / 2),
                                               table_bytes(3 * rows, bits));
    evaluator->work.bits = rounds ? residues->bits : 0;
    struct pmf *power =
        ok ? dice_pmf_by_squaring(die, link, count, reduced, residues, evaluator) : NULL;
    evaluator->work.bits = 0;
    return succeeding(die, power, evaluator);
}

/* Unsuited if some part is no whole number. A die is exact, since it is rolled many times. */
static enum attempt find_residues(struct pmf **pmf, const struct node *node, unsigned nesting,
                                  const struct residues *residues) {
    struct evaluator *evaluator = residues->evaluator;
    if (is_ring_chain(node, nesting)) {
        enum attempt result = find_residues(pmf, node->operands[0], nesting + 1, residues);
        for (size_t i = 1; result == ATTEMPT_DONE && i < node->count; i++) {
            struct pmf *next = NULL;
            result = find_residues(&next, node->operands[i], nesting + 1, residues);
            *pmf = reduced(dice_pmf_combine(*pmf, node->links[i], next, evaluator), 1, residues,
                           evaluator);
            result = result == ATTEMPT_DONE ? done_if(*pmf) : result;
        }
        return result;
    }
    uint64_t count = 0;
    *pmf = count_squared(&count, node, residues)
               ? dice_evaluate(count > 0 ? copies_joined(node)->operands[1] : node, evaluator)
               : NULL;
    if (*pmf && (*pmf)->boxed) {
        *pmf = succeeding(*pmf, NULL, evaluator);
        return ATTEMPT_UNSUITED;
    }
    *pmf = reduced(*pmf, 1, residues, evaluator);
    const struct link link = {node->kind == NODE_TOTAL ? OP_ADD : OP_MULTIPLY, node->at};
    return made(pmf, *pmf && count > 0 ? afforded_power(*pmf, link, count, residues) : *pmf);
}

enum attempt dice_evaluate_remainder(struct pmf **pmf, const struct node *chain,
                                     struct evaluator *evaluator) {
    struct residues residues = {chain->links[1], .evaluator = evaluator};
    if (!dice_value_of(&residues.modulus, chain->operands[1], evaluator))
        return ATTEMPT_FAILED;
    if (residues.modulus.kind != VALUE_INTEGER || residues.modulus.id == 0)
        return ATTEMPT_UNSUITED;
    residues.bits = dice_work_exactly(&evaluator->work);
    enum attempt result = squares_any(chain->operands[0], 0, &residues);
    if (result == ATTEMPT_DONE)
        result = find_residues(pmf, chain->operands[0], 0, &residues);
    evaluator->work.bits = residues.bits;
    return result == ATTEMPT_DONE ? made(pmf, dice_continue_chain(*pmf, chain, 2, evaluator))
                                  : result;
}
