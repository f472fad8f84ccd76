/* The kinds of value that each node of a model can have, found without computing anything. They
 * may include what never happens, but leave out nothing that can. */
#ifndef DICE_MODEL_KINDS_H
#define DICE_MODEL_KINDS_H

#include "model/model.h"

/* A bit for the numbers, one for the tuples, and one for each text. Past 126, texts share bits. */
struct kind_set {
    uint64_t bits[2];
};

/* A number of parts or values: one of these, or an exact number above 0. */
enum { SIZE_UNSET = 0, SIZE_POSITIVE = -1, SIZE_ANY = -2 };

enum { TRACKED_PARTS = 4 };

/* Of a throw, they are the kinds of the values in it. {0} is no value at all. */
struct kinds {
    struct kind_set whole;
    struct kind_set parts[TRACKED_PARTS]; /* of a tuple; the last stands for the rest too */
    int32_t length;                       /* of a tuple */
    int32_t size;                         /* of a throw */
    bool unsorted;                        /* it can be a tuple that sorted() did not make */
    bool summed;                          /* it can be the sum of a throw of several values */
    bool dealt;                           /* it can come from a deck */
    bool rolled;                          /* it can depend on chance */
};

/* By the id of the node. For dice_free(). If they take too long to settle, any node may be of any
 * kind. */
struct kinds *dice_kinds_of(const struct model *model);

/* False for a node that is never reached, or never ends. */
bool dice_has_values(const struct kinds *kinds);

/* The last step in making a model. */
void dice_mark_numeric_names(struct model *model, const struct kinds *kinds);

bool dice_can_be_number(struct kind_set set);
bool dice_can_be_tuple(struct kind_set set);

/* 0 unless every value is a tuple of one length, and has only numbers. */
size_t dice_numeric_tuple_length(const struct kinds *kinds);

/* `text` indexes the model's texts. */
bool dice_can_be_text(struct kind_set set, size_t text);

/* The kinds of the part at this place, from 0. */
struct kind_set dice_part_kinds(const struct kinds *tuple, size_t place);

/* Of the throw that has a tuple's parts. */
struct kinds dice_unordered_kinds(const struct kinds *tuple);

bool dice_sets_meet(struct kind_set a, struct kind_set b);

/* False only if both have values, and none of the one can equal any of the other. The lengths of
 * tuples are not compared. */
bool dice_kinds_meet(const struct kinds *a, const struct kinds *b);

#endif
