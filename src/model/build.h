/* The making of a model. */
#ifndef DICE_MODEL_BUILD_H
#define DICE_MODEL_BUILD_H

#include "model/model.h"

/* For the initializer of a node's shape. */
#define OPERANDS(...)                                                                              \
    .operands = (const struct node *[]){__VA_ARGS__},                                              \
    .count = sizeof((const struct node *[]){__VA_ARGS__}) / sizeof(struct node *)

struct model *dice_model_new(void);

/* A model that starts with all the nodes of another, and may be given more and a new root. Of the
 * data in its own nodes it owns only links and fractions. */
struct model *dice_model_derive(const struct model *base);

/* In a derived model: a copy of a definition, with another body. */
struct definition *dice_model_redefine(struct model *model, const struct definition *old,
                                       const struct node *body);

/* Adds a node with the kind, place, operands and data of `shape`, and derives the rest. It copies
 * the list of operands, and takes over links, a fraction and an explosion's name. Only for a
 * variable and a call does `shape` say whether it is a throw. */
struct node *dice_model_add(struct model *model, const struct node *shape);

/* Frees what dice_model_add() would have taken over. */
void dice_model_discard(struct node *shape);

/* Turns a plain variable into the total of the same slot, which has turned out to hold a throw; or
 * a variable that is a throw into the parts of the tuple in its slot. */
void dice_model_retype(struct model *model, struct node *variable);

/* Completes the flags of the nodes that were made before a recursive definition had its body. */
void dice_model_close(struct model *model);

#endif
