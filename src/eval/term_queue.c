#include "eval/term_queue.h"

#include "eval/keys.h"

/* Only whole arguments are sure to stay short. */
static enum attempt add_call(size_t *key, struct store *keys, const struct node *call, uint64_t tag,
                             struct evaluator *evaluator) {
    const struct definition *definition = call->definition;
    struct value *arguments = dice_alloc(call->count, sizeof *arguments);
    enum attempt result = done_if(dice_step(evaluator, RANDOM_NODE_SECONDS));
    for (size_t i = 0; result == ATTEMPT_DONE && i < call->count; i++)
        result = dice_value_of(&arguments[i], call->operands[i], evaluator)
                     ? suited_if(arguments[i].kind == VALUE_INTEGER)
                     : ATTEMPT_FAILED;
    if (result == ATTEMPT_DONE)
        *key = dice_add_key_with(keys, definition->body, tag, arguments, definition->first_slot);
    dice_free(arguments);
    return result;
}

enum attempt dice_queue_term(struct term_queue *queue, const struct node *node,
                             struct multiple multiple, struct evaluator *evaluator) {
    const size_t known = queue->keys.count;
    const uint64_t tag = (uint32_t)multiple.scale;
    size_t key = 0;
    enum attempt result = suited_if(multiple.copies > 0);
    if (result == ATTEMPT_DONE && node->kind == NODE_CALL)
        result = add_call(&key, &queue->keys, node, tag, evaluator);
    else if (result == ATTEMPT_DONE)
        key = dice_add_node_key(&queue->keys, node, tag, evaluator);
    if (result != ATTEMPT_DONE)
        return result;
    if (key == known) {
        queue->multiples = dice_reserve(queue->multiples, known + 1, sizeof multiple);
        queue->multiples[key] = (struct multiple){0, multiple.scale};
    }
    uint64_t *copies = &queue->multiples[key].copies;
    if (*copies == 0) {
        queue->turns = dice_reserve(queue->turns, queue->end + 1, sizeof *queue->turns);
        queue->turns[queue->end++] = key;
    }
    *copies += multiple.copies;
    return suited_if(queue->end <= queue->most_turns && *copies <= INT64_MAX);
}

const struct node *dice_next_term(struct multiple *multiple, struct term_queue *queue,
                                  struct evaluator *evaluator) {
    if (queue->first == queue->end)
        return NULL;
    const size_t key = queue->turns[queue->first++];
    *multiple = queue->multiples[key];
    queue->multiples[key].copies = 0;
    return dice_enter_node_key(&queue->keys, key, evaluator);
}

void dice_term_queue_free(struct term_queue *queue) {
    dice_store_free(&queue->keys);
    dice_free(queue->multiples);
    dice_free(queue->turns);
}
