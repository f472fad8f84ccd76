#include "model/structure.h"

#include "base/integer.h"
#include "base/memory.h"

bool dice_structure_put(struct structure *structure, int64_t number, uint64_t tag) {
    if (structure->length == structure->longest)
        return false;
    structure->items = dice_reserve(structure->items, structure->length + 1, sizeof(struct item));
    structure->items[structure->length++] = (struct item){integer_value(number), tag + 1};
    return true;
}

/* A recursive one is spelled out once, and from then on known by its place. */
bool dice_structure_put_definition(struct structure *structure,
                                   const struct definition *definition) {
    for (size_t i = 0; i < structure->recursion_count; i++)
        if (structure->recursions[i] == definition)
            return dice_structure_put(structure, (int64_t)i, 2);
    if (definition->cycle) {
        if (structure->recursion_count == MOST_RECURSIONS_IN_STRUCTURE)
            return false;
        structure->recursions[structure->recursion_count++] = definition;
    }
    return dice_structure_put(structure, (int64_t)definition->first_slot, definition->cycle != 0) &&
           dice_structure_put_node(structure, definition->body);
}

/* What the node has in its union. */
static bool put_data(struct structure *structure, const struct node *node) {
    bool ok = true;
    switch (node->kind) {
    case NODE_NUMBER:
    case NODE_TEXT:
        return dice_structure_put(structure, node->number, 0);
    case NODE_FRACTION:
        return fraction_bits(node->fraction) < 64 &&
               dice_structure_put(structure, get_i64(mpq_numref(node->fraction)),
                                  get_u64(mpq_denref(node->fraction)));
    case NODE_VARIABLE:
    case NODE_LET:
    case NODE_EACH:
    case NODE_STATIONARY:
        return dice_structure_put(structure, (int64_t)node->slot, 0);
    case NODE_CHAIN:
        for (size_t i = 1; ok && i < node->count; i++)
            ok = dice_structure_put(structure, node->links[i].op, 0);
        return ok;
    case NODE_CALL:
        return dice_structure_put_definition(structure, node->definition);
    case NODE_BEST:
        return dice_structure_put(structure, node->choice.among, node->choice.least) &&
               dice_structure_put(structure, (int64_t)node->choice.slot, 0);
    case NODE_PART:
        return dice_structure_put(structure, (int64_t)node->part.index, node->part.length);
    case NODE_KEEP:
        return dice_structure_put(structure, node->keep.drops, node->keep.highest);
    case NODE_TEST:
        return dice_structure_put(structure, node->test.kind, node->test.comparison);
    case NODE_MOMENT:
        return dice_structure_put(structure, node->order, 0);
    case NODE_EXPLODE:
        structure->has_explosion = true;
        return dice_structure_put(structure, node->explosion.apart + 2 * node->explosion.once,
                                  node->explosion.penetrates);
    default:
        return true;
    }
}

bool dice_structure_put_node(struct structure *structure, const struct node *node) {
    bool ok = dice_structure_put(structure, node->kind, 2 * node->count + node->is_throw) &&
              put_data(structure, node);
    for (size_t i = 0; ok && i < node->count; i++)
        ok = dice_structure_put_node(structure, node->operands[i]);
    return ok;
}

void *dice_structure_entry(struct structure_map *map, struct structure *key, bool whole,
                           size_t size) {
    const size_t known = map->keys.count;
    const size_t index = whole ? dice_store_add(&map->keys, key->items, key->length) : SIZE_MAX;
    dice_free(key->items);
    if (index == known) {
        map->entries = dice_reserve((void *)map->entries, known + 1, sizeof *map->entries);
        map->entries[index] = dice_alloc(1, size);
    }
    return whole ? map->entries[index] : NULL;
}

void dice_structure_map_free(struct structure_map *map) {
    for (size_t i = 0; i < map->keys.count; i++)
        dice_free(map->entries[i]);
    dice_free((void *)map->entries);
    dice_store_free(&map->keys);
}

bool dice_same_structure(const struct node *a, const struct node *b) {
    enum { LONGEST = 200 };
    struct structure first = {.longest = LONGEST};
    struct structure second = {.longest = LONGEST};
    bool same = a->kind == b->kind && dice_structure_put_node(&first, a) &&
                dice_structure_put_node(&second, b) && first.length == second.length;
    for (size_t i = 0; same && i < first.length; i++)
        same = same_value(first.items[i].value, second.items[i].value) &&
               first.items[i].count == second.items[i].count;
    dice_free(first.items);
    dice_free(second.items);
    return same;
}
