#include "fold/builder.h"

struct builder dice_builder_for(struct evaluator *evaluator) {
    return (struct builder){.slots =
                                dice_alloc(evaluator->model->slot_count, sizeof(struct slot_use)),
                            .deals = true,
                            .evaluator = evaluator};
}

void dice_stages_drop(size_t keep, struct builder *builder) {
    struct fold_query *query = &builder->query;
    while (query->stage_count > keep) {
        const struct stage *stage = &query->stages[--query->stage_count];
        if (stage->kind == STAGE_DEALT) {
            query->generator_count--;
            dice_dist_free(query->generators[stage->from].faces);
            dice_dist_free(query->generators[stage->from].counts);
        }
        dice_free(stage->numbers);
        dice_free(builder->stages[query->stage_count].values);
    }
}

void dice_builder_free(struct builder *builder) {
    struct fold_query *query = &builder->query;
    dice_stages_drop(0, builder);
    for (size_t i = 0; i < query->fold_count; i++) {
        dice_free(query->folds[i].numbers);
        if (builder->folded[i].on_lattice)
            dice_lattice_clear(&builder->folded[i].lattice);
    }
    void *arrays[] = {query->generators,       query->stages,   query->folds,
                      builder->stages,         builder->folded, builder->slots,
                      (void *)builder->aliases};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        dice_free(arrays[i]);
}

/* Whether no choice lies around the present node, and some throw shows each face of each stage. */
static bool is_surely_met(const struct builder *builder) {
    for (size_t i = 0; i < builder->query.stage_count; i++)
        if (!builder->stages[i].whole || builder->stages[i].extent.least == 0)
            return false;
    return builder->query.stage_count > 0 && builder->branchings == 0 && !builder->assumed;
}

static bool can_visit_throws(const struct builder *builder, const dice_context *context) {
    const double throws = dice_query_throws(&builder->query);
    double items = 0;
    for (size_t i = 0; i < builder->query.generator_count; i++) {
        const struct generator *own = &builder->query.generators[i];
        items += (double)min_u64(own->most, own->faces->length);
    }
    const double bytes = THROW_BYTES + items * sizeof(struct item);
    return dice_within_limits((struct cost){throws * THROW_SECONDS, throws * bytes, 0}, context);
}

enum attempt dice_build(build_fn *build, const struct node *node, struct builder *builder,
                        void *data) {
    struct evaluator *evaluator = builder->evaluator;
    struct work *work = &evaluator->work;
    dice_context *context = work->context;
    const char *fault = evaluator->fault;
    const bool overflowed = work->overflowed;
    dice_context own = *context;
    own.message = NULL;
    own.position = (struct position){0};
    work->context = &own;
    enum attempt result = build(node, builder, data);
    work->context = context;
    context->used = own.used;
    if (result == ATTEMPT_FAILED && (own.status != DICE_BAD_INPUT || is_surely_met(builder))) {
        dice_move_error(context, &own);
    } else if (result == ATTEMPT_FAILED && !can_visit_throws(builder, context)) {
        dice_set_error(context, own.status,
                       "%s (there are too many throws to check whether one leads here)",
                       dice_message(&own));
    } else if (result == ATTEMPT_FAILED) {
        result = ATTEMPT_UNSUITED;
        evaluator->fault = fault;
        work->overflowed = overflowed;
    }
    if (own.message)
        dice_set_error(&own, DICE_OK, "%s", ""); /* which frees its position */
    dice_free(own.message);
    return result;
}

/* ---- What can be computed before the throws. ---- */

bool dice_needs_are_known(const struct node *node, size_t own, const struct builder *builder) {
    bool known = true;
    for (size_t i = 0; known && i < node->need_count; i++)
        known = node->needs[i] == own || builder->slots[node->needs[i]].role == SLOT_KNOWN;
    if (known || !builder->assumed)
        return known;
    for (const struct assumption *one = builder->assumed; one; one = one->earlier)
        if (one->node == node)
            return true;
    if (node->count == 0 || node->random || node->kind == NODE_MOMENT ||
        slot_filled_by(node) != SIZE_MAX)
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (!dice_needs_are_known(node->operands[i], own, builder))
            return false;
    return true;
}

bool dice_is_ready(const struct node *node, const struct builder *builder) {
    return !node->random && dice_needs_are_known(node, NO_SLOT, builder);
}

bool dice_form_is_ready(const struct node *node, const struct builder *builder) {
    const size_t own = node->kind == NODE_EACH ? node->slot : NO_SLOT;
    for (size_t i = 1; i < node->count; i++)
        if (node->operands[i]->random || !dice_needs_are_known(node->operands[i], own, builder))
            return false;
    return true;
}

bool dice_read_one(struct value *result, const struct node *node, struct value value,
                   struct evaluator *evaluator) {
    const struct value throw = throw_value(&evaluator->store, &(struct item){value, 1}, 1);
    if (dice_read_throw(result, node, throw, evaluator))
        return true;
    fault_at(evaluator, node->at);
    return false;
}

enum attempt dice_branch_taken(const struct node **branch, const struct node *node,
                               struct builder *builder) {
    bool truth = false;
    if (node->kind != NODE_IF || !dice_is_ready(node->operands[0], builder))
        return ATTEMPT_UNSUITED;
    const bool ok = dice_truth_of(&truth, node->operands[0], builder->evaluator);
    *branch = node->operands[truth ? 1 : 2];
    return done_if(ok);
}
