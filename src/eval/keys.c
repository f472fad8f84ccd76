#include "eval/keys.h"

size_t dice_add_key_with(struct store *keys, const struct node *node, uint64_t tag,
                         const struct value *slots, size_t first_slot) {
    struct item few[8];
    const size_t length = node->need_count + 1;
    struct item *key = length <= COUNT_OF(few) ? few : dice_resize(NULL, length, sizeof *key);
    key[0] = (struct item){integer_value((int64_t)node->id), tag};
    for (size_t i = 1; i < length; i++)
        key[i] = (struct item){slots[node->needs[i - 1] - first_slot], 1};
    const size_t index = dice_store_add(keys, key, length);
    if (key != few)
        dice_free(key);
    return index;
}

const struct node *dice_enter_node_key(const struct store *keys, size_t index,
                                       struct evaluator *evaluator) {
    const struct list key = dice_store_list(keys, index);
    const struct node *node = evaluator->model->nodes[key.items[0].value.id];
    for (size_t i = 0; i < node->need_count; i++)
        evaluator->slots[node->needs[i]] = key.items[i + 1].value;
    return node;
}
