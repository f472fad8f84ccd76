/* What the rewrites share: making nodes in a derived model, and changed copies of them. */
#ifndef DICE_MODEL_EDIT_H
#define DICE_MODEL_EDIT_H

#include "model/build.h"

/* A rewrite looks at no more nodes than this, since definitions may share them many times over. */
enum { MOST_REWRITE_VISITS = 100000 };

/* For a sum or a negation. */
static inline bool is_subtracted(const struct node *node, size_t operand) {
    return node->kind == NODE_NEGATE || (operand > 0 && node->links[operand].op == OP_SUBTRACT);
}

/* Whether it is a let, an if or a given. A total is taken inside those. */
static inline bool passes_on(const struct node *node) {
    return node->kind == NODE_LET || node->kind == NODE_IF || node->kind == NODE_GIVEN;
}

/* Whether the node passes this operand on. */
static inline bool is_result(const struct node *node, size_t operand) {
    return passes_on(node) && (node->kind == NODE_GIVEN ? operand == 0 : operand > 0);
}

static inline bool is_bounded(const struct node *node) {
    return !node->recursive && !node->waits && !node->explodes;
}

static inline bool is_constant_node(const struct node *node) {
    return !node->random && node->need_count == 0;
}

/* Whether this operand is rolled just once for each roll of the node, and may be random. */
bool dice_is_rolled_once(const struct node *node, size_t operand);

/* A copy of the list, for dice_free(). */
const struct node **dice_operands_of(const struct node *node);

/* Both give the node itself if nothing changes. */
const struct node *dice_with_operands(struct model *model, const struct node *node,
                                      const struct node **operands);
const struct node *dice_with_operand(struct model *model, const struct node *node, size_t index,
                                     const struct node *operand);

/* Gives what an operand becomes, or NULL to give up. */
typedef const struct node *rewrite_fn(const struct node *operand, void *data);

/* The node with each operand rewritten, in order; or NULL if one is given up. */
const struct node *dice_mapped(struct model *model, const struct node *node, rewrite_fn *rewrite,
                               void *data);

/* The node with `value` in place of the slot's name. The name stays wherever a let in the node
 * would give it, or a name in the value, another meaning. */
const struct node *dice_substituted(struct model *model, const struct node *node, size_t slot,
                                    const struct node *value);

/* The same, with the name of the slot `to`. */
const struct node *dice_renamed(struct model *model, const struct node *node, size_t slot,
                                size_t to);

/* A name for the slot, which stands where `like` did and has its values. */
const struct node *dice_model_variable(struct model *model, size_t slot, const struct node *like);

/* A name for a plain value, in a new slot. */
const struct node *dice_model_new_name(struct model *model, const char *at);

const struct node *dice_model_let(struct model *model, size_t slot, const struct node *value,
                                  const struct node *body);
const struct node *dice_model_number(struct model *model, int64_t number, const char *at);
const struct node *dice_model_pair(struct model *model, const struct node *a, enum operation op,
                                   const struct node *b);

/* A NODE_NUMBER or a NODE_FRACTION that has yet to be added to a model. */
struct node dice_shape_of_number(const mpq_t number, const char *at);

/* A chain as it is gathered. */
struct links {
    const struct node **operands;
    struct link *links;
    size_t count;
};

void dice_append(struct links *chain, struct link link, const struct node *operand);

/* The same for a sum, which starts with a 0 if its first term is subtracted. */
void dice_append_term(struct model *model, struct links *sum, struct link link,
                      const struct node *term);

/* Appends the terms of a sum, or else the node itself, all joined by `op` as one. */
void dice_append_terms(struct links *chain, const struct node *node, enum operation op);

/* Those of a comparison's left side, less those of its right. */
struct links dice_terms_of_difference(const struct node *comparison);

/* Takes over the chain, which is not empty. */
const struct node *dice_model_chain(struct model *model, struct links chain);

#endif
