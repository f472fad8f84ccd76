/* All that a node is made of, as a key that finds the same node in another model. */
#ifndef DICE_MODEL_STRUCTURE_H
#define DICE_MODEL_STRUCTURE_H

#include "model/model.h"
#include "model/value.h"

enum { MOST_RECURSIONS_IN_STRUCTURE = 16 };

/* It starts with its first member, and zeros. Its items are for dice_free(). */
struct structure {
    size_t longest;
    struct item *items;
    size_t length;
    bool has_explosion;
    const struct definition *recursions[MOST_RECURSIONS_IN_STRUCTURE]; /* that are in it */
    size_t recursion_count;
};

/* All three are false if it would be too long. */
bool dice_structure_put(struct structure *structure, int64_t number, uint64_t tag);
bool dice_structure_put_node(struct structure *structure, const struct node *node);
bool dice_structure_put_definition(struct structure *structure,
                                   const struct definition *definition);

/* {0} is an empty one. */
struct structure_map {
    struct store keys;
    void **entries; /* one for each of those */
};

/* The key's entry, which is zeros if it is new; or NULL for a key that is not `whole`. It frees the
 * key's items. */
void *dice_structure_entry(struct structure_map *map, struct structure *key, bool whole,
                           size_t size);

/* It frees nothing that an entry points to. */
void dice_structure_map_free(struct structure_map *map);

/* False too if they are large. */
bool dice_same_structure(const struct node *a, const struct node *b);

#endif
