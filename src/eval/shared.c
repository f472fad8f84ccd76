#include "eval/shared.h"

#include "eval/parts.h"
#include "model/structure.h"

enum { LONGEST_KEY = 256 };

struct shared_part {
    struct dist *dist;  /* NULL until it has been computed */
    double error;       /* of its rounding */
    double saved_bytes; /* see struct truncation */
    bool uneven;
    bool planned; /* a plan has counted its work */
};

struct shared_parts {
    struct structure_map map;
    double bytes;
};

void dice_start_sharing(dice_context *context) {
    context->shared_parts = dice_alloc(1, sizeof *context->shared_parts);
}

void dice_stop_sharing(dice_context *context) {
    struct shared_parts *parts = context->shared_parts;
    for (size_t i = 0; i < parts->map.keys.count; i++)
        dice_dist_free(((struct shared_part *)parts->map.entries[i])->dist);
    dice_structure_map_free(&parts->map);
    dice_free(parts);
    context->shared_parts = NULL;
}

/* A call is known by its body and the whole numbers that it passes. An error in those comes again
 * when it is evaluated. */
static bool put_call(struct structure *key, const struct node *call, struct evaluator *evaluator) {
    bool ok = dice_structure_put_definition(key, call->definition);
    for (size_t i = 0; ok && i < call->count; i++) {
        struct value argument;
        ok = dice_value_of(&argument, call->operands[i], evaluator) &&
             argument.kind == VALUE_INTEGER && dice_structure_put(key, argument.id, 0);
    }
    return ok;
}

/* NULL if the node is not one to share. The steps of a recursion are worth it as calls. An
 * explosion leaves a note on its depth. */
static struct shared_part *find_part(struct shared_parts *parts, const struct node *node,
                                     struct evaluator *evaluator) {
    const bool is_step = node->kind == NODE_CALL && evaluator->model->root->recursive;
    if ((node->need_count > 0 && !is_step) || node->is_throw || node->conditional ||
        is_open(node, evaluator))
        return NULL;
    struct structure key = {.longest = LONGEST_KEY};
    const bool whole =
        dice_structure_put(&key, is_step, evaluator->work.bits) &&
        dice_structure_put(&key, (int64_t)evaluator->truncation.underflow_bits, 0) &&
        (is_step ? put_call(&key, node, evaluator) : dice_structure_put_node(&key, node));
    return dice_structure_entry(&parts->map, &key, whole && !key.has_explosion,
                                sizeof(struct shared_part));
}

static struct pmf *take_part(const struct shared_part *part, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    if (!dice_work_charge(work,
                          table_seconds((double)part->dist->length, bits_of(part->dist->total)),
                          dist_bytes(part->dist)))
        return NULL;
    dice_work_round(work, part->error / 2);
    work->uneven |= part->uneven;
    evaluator->truncation.saved_bytes = fmax(evaluator->truncation.saved_bytes, part->saved_bytes);
    return dice_pmf_of_numbers(dice_dist_copy(part->dist), evaluator);
}

struct pmf *dice_evaluate_shared(const struct node *node, evaluate_fn *evaluate,
                                 struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    struct shared_parts *parts = work->context->shared_parts;
    const double room = dice_memo_room(evaluator) - parts->bytes - parts->map.keys.bytes;
    struct shared_part *part =
        parts->map.keys.bytes < room ? find_part(parts, node, evaluator) : NULL;
    if (!part)
        return evaluate(node, evaluator);
    if (part->dist)
        return take_part(part, evaluator);
    if (part->planned && evaluator->is_planning && work->quota > 0) {
        dice_work_spend(work, 2 * work->quota);
        return NULL;
    }
    const struct work before = *work;
    const double earlier = dice_start_repeated(work);
    work->uneven = false;
    struct pmf *pmf = evaluate(node, evaluator);
    const double error = dice_end_repeated(work, earlier, 1);
    *part = (struct shared_part){NULL, error, error > 0 ? evaluator->truncation.saved_bytes : 0,
                                 work->uneven, !pmf && evaluator->is_planning};
    if (pmf && !pmf->boxed && pmf->bytes < room &&
        work->spent - before.spent > WORTH_SHARING_SECONDS) {
        part->dist = dice_dist_copy(pmf->dist);
        parts->bytes += pmf->bytes;
    }
    work->uneven |= before.uneven;
    return pmf;
}
