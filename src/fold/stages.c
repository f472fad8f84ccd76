/* The forms of a throw as the stages of a query. */
#include "fold/builder.h"

/* ---- Stages and their faces. Arrays of faces are for dice_free(). ---- */

struct item *dice_copy_faces(struct list faces) {
    struct item *copy = dice_resize(NULL, faces.length, sizeof *copy);
    for (size_t i = 0; i < faces.length; i++)
        copy[i] = faces.items[i];
    return copy;
}

/* Leaves each value once, and returns how many there are. */
static size_t sort_faces(struct item *faces, size_t length, const struct builder *builder) {
    dice_items_sort(&builder->evaluator->store, faces, length);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (kept == 0 || !same_value(faces[kept - 1].value, faces[i].value))
            faces[kept++] = faces[i];
    return kept;
}

struct item *dice_faces_of_all(size_t *length, const size_t *stages, size_t count,
                               const struct builder *builder) {
    struct item *all = dice_alloc(0, sizeof *all);
    *length = 0;
    for (size_t i = 0; i < count; i++) {
        const struct list faces = faces_of(stages[i], builder);
        all = dice_reserve(all, *length + faces.length, sizeof *all);
        memcpy(all + *length, faces.items, faces.length * sizeof *all);
        *length += faces.length;
    }
    if (count > 1)
        *length = sort_faces(all, *length, builder);
    return all;
}

int64_t dice_face_among(struct value value, struct list faces, const struct builder *builder) {
    for (size_t low = 0, high = faces.length; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order =
            dice_value_order(&builder->evaluator->store, value, faces.items[middle].value);
        if (order == 0)
            return (int64_t)middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NO_FACE;
}

size_t dice_stage_add(struct stage stage, struct item *faces, bool whole, struct builder *builder) {
    struct fold_query *query = &builder->query;
    const size_t number = query->stage_count++;
    const bool starts = stage.kind == STAGE_DEALT || stage.kind == STAGE_FIXED;
    const struct throw_extent none = {0, 0};
    const struct throw_extent extent =
        dice_stage_extent(&stage, starts ? none : builder->stages[stage.from].extent,
                          starts ? none : builder->stages[stage.other].extent, query->generators);
    query->stages = dice_reserve(query->stages, number + 1, sizeof stage);
    builder->stages = dice_reserve(builder->stages, number + 1, sizeof *builder->stages);
    query->stages[number] = stage;
    builder->stages[number] = (struct stage_faces){faces, extent, whole};
    return number;
}

size_t dice_stage_like(struct stage stage, struct builder *builder) {
    const struct list faces = faces_of(stage.from, builder);
    stage.length = faces.length;
    return dice_stage_add(stage, dice_copy_faces(faces), false, builder);
}

size_t dice_stage_moved(size_t from, const struct item *images, struct list faces,
                        struct builder *builder) {
    const size_t length = builder->query.stages[from].length;
    struct stage stage = {STAGE_MOVED, faces.length, from,
                          .numbers = dice_alloc(length, sizeof *stage.numbers)};
    for (size_t i = 0; i < length; i++) {
        stage.numbers[i] = dice_face_among(images[i].value, faces, builder);
        stage.filters |= stage.numbers[i] == NO_FACE;
    }
    const bool whole = builder->stages[from].whole && !stage.filters && faces.length >= length;
    return dice_stage_add(stage, dice_copy_faces(faces), whole, builder);
}

enum attempt dice_stage_joined(size_t *stage, const size_t *members, size_t count,
                               struct builder *builder) {
    double size = 0;
    for (size_t i = 0; i < count; i++)
        size += (double)builder->stages[members[i]].extent.most;
    if (count == 0 || size > 0x1p62)
        return ATTEMPT_UNSUITED;
    size_t length = 0;
    struct item *all = dice_faces_of_all(&length, members, count, builder);
    for (size_t i = 0; i < count; i++) {
        const struct list own = faces_of(members[i], builder);
        const size_t next =
            own.length == length
                ? members[i]
                : dice_stage_moved(members[i], own.items, (struct list){all, length}, builder);
        *stage = i == 0 ? next
                        : dice_stage_like(
                              (struct stage){STAGE_JOINED, .from = *stage, .other = next}, builder);
    }
    dice_free(all);
    return ATTEMPT_DONE;
}

/* ---- Forms. ---- */

static bool take_fixed(size_t *stage, const struct node *node, struct builder *builder) {
    struct value throw;
    if (!dice_value_of(&throw, node, builder->evaluator))
        return false;
    const struct list faces = items_of(&builder->evaluator->store, throw);
    int64_t *counts = dice_alloc(faces.length, sizeof *counts);
    for (size_t i = 0; i < faces.length; i++)
        counts[i] = (int64_t)faces.items[i].count;
    *stage = dice_stage_add((struct stage){STAGE_FIXED, faces.length, .numbers = counts},
                            dice_copy_faces(faces), false, builder);
    return true;
}

static bool take_only(size_t *stage, const struct node *node, struct builder *builder) {
    const struct list faces = faces_of(*stage, builder);
    struct item *passing = dice_resize(NULL, faces.length, sizeof *passing);
    size_t length = 0;
    struct filter filter;
    bool ok = dice_filter_of(&filter, node->operands[1], builder->evaluator);
    for (size_t i = 0; ok && i < faces.length; i++) {
        bool passes = false;
        ok = dice_filter_passes(&passes, &filter, faces.items[i].value, builder->evaluator);
        passing[length] = faces.items[i];
        length += passes;
    }
    if (ok)
        *stage = dice_stage_moved(*stage, faces.items, (struct list){passing, length}, builder);
    dice_free(passing);
    return ok;
}

static bool take_each(size_t *stage, const struct node *node, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const struct list faces = faces_of(*stage, builder);
    struct item *images = dice_copy_faces(faces);
    bool ok = true;
    for (size_t i = 0; ok && i < faces.length; i++) {
        evaluator->slots[node->slot] = faces.items[i].value;
        ok = dice_value_of(&images[i].value, node->operands[1], evaluator);
    }
    if (ok) {
        struct item *sorted = dice_copy_faces((struct list){images, faces.length});
        const size_t length = sort_faces(sorted, faces.length, builder);
        *stage = dice_stage_moved(*stage, images, (struct list){sorted, length}, builder);
        dice_free(sorted);
    }
    dice_free(images);
    return ok;
}

/* Text has no ranks, and a keep of one says so. */
static bool check_ranks(size_t stage, const struct node *keep, struct builder *builder) {
    const struct list faces = faces_of(stage, builder);
    struct value unused;
    for (size_t i = 0; i < faces.length; i++)
        if (faces.items[i].value.kind == VALUE_TEXT)
            return dice_read_one(&unused, keep, faces.items[i].value, builder->evaluator);
    return true;
}

/* Replaces `stage` by a form of it. */
static bool take_form(size_t *stage, const struct node *node, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const double length = (double)faces_of(*stage, builder).length;
    if (!dice_work_charge(&evaluator->work, 4 * length * ITEM_SECONDS,
                          4 * length * sizeof(struct item)))
        return false;
    if (node->kind == NODE_ONLY || node->kind == NODE_EACH)
        return (node->kind == NODE_ONLY ? take_only : take_each)(stage, node, builder);
    struct stage next = {STAGE_DISTINCT, .from = *stage};
    if (node->kind == NODE_MATCHED) {
        next.kind = STAGE_MATCHED;
        if (!dice_amount_of(&next.least_set, node->operands[1], "the size of a set", evaluator))
            return false;
    } else if (node->kind == NODE_KEEP) {
        next.kind = STAGE_KEPT;
        if (!check_ranks(*stage, node, builder) || !dice_keep_of(&next.keep, node, evaluator))
            return false;
    }
    *stage = dice_stage_like(next, builder);
    return true;
}

/* For NODE_POOL and NODE_WITHOUT. */
static enum attempt take_several(size_t *stage, const struct node *node, struct builder *builder) {
    size_t *members = dice_alloc(node->count, sizeof *members);
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < node->count; i++)
        result = dice_stage_of(&members[i], node->operands[i], builder);
    if (result == ATTEMPT_DONE && node->kind == NODE_WITHOUT) {
        const size_t other = dice_stage_moved(members[1], faces_of(members[1], builder).items,
                                              faces_of(members[0], builder), builder);
        *stage = dice_stage_like((struct stage){STAGE_WITHOUT, .from = members[0], .other = other},
                                 builder);
    } else if (result == ATTEMPT_DONE) {
        result = dice_stage_joined(stage, members, node->count, builder);
    }
    dice_free(members);
    return result;
}

static enum attempt take(size_t *stage, const struct node *node, struct builder *builder) {
    if (dice_is_ready(node, builder))
        return done_if(take_fixed(stage, node, builder));
    if (node->kind == NODE_VARIABLE) {
        *stage = builder->slots[node->slot].stage;
        return suited_if(builder->slots[node->slot].role == SLOT_THROW);
    }
    if (dice_is_dealt(node))
        return dice_stage_dealt(stage, node, builder);
    if (node->kind == NODE_POOL || node->kind == NODE_WITHOUT)
        return take_several(stage, node, builder);
    if (is_form(node)) {
        if (node->kind == NODE_SETS || !dice_form_is_ready(node, builder))
            return ATTEMPT_UNSUITED;
        const enum attempt result = dice_stage_of(stage, node->operands[0], builder);
        return result == ATTEMPT_DONE ? done_if(take_form(stage, node, builder)) : result;
    }
    const struct node *inner = node->kind == NODE_LET ? node->operands[1] : NULL;
    const enum attempt result =
        inner ? dice_stage_name(node, builder) : dice_branch_taken(&inner, node, builder);
    return result == ATTEMPT_DONE ? dice_stage_of(stage, inner, builder) : result;
}

enum attempt dice_stage_of(size_t *stage, const struct node *throw, struct builder *builder) {
    const size_t before = builder->query.stage_count;
    const enum attempt result = take(stage, throw, builder);
    if (result == ATTEMPT_UNSUITED)
        dice_stages_drop(before, builder);
    return result;
}

bool dice_is_sets(const struct node *throw, const struct builder *builder) {
    while (throw->kind == NODE_LET)
        throw = throw->operands[1];
    return throw->kind == NODE_SETS ||
           (throw->kind == NODE_VARIABLE && builder->slots[throw->slot].role == SLOT_SETS);
}

enum attempt dice_stage_under_sets(size_t *stage, const struct node *throw,
                                   struct builder *builder) {
    if (!dice_is_sets(throw, builder))
        return ATTEMPT_UNSUITED;
    if (throw->kind == NODE_SETS)
        return dice_stage_of(stage, throw->operands[0], builder);
    if (throw->kind == NODE_VARIABLE) {
        *stage = builder->slots[throw->slot].stage;
        return ATTEMPT_DONE;
    }
    const size_t before = builder->query.stage_count;
    enum attempt result = dice_stage_name(throw, builder);
    if (result == ATTEMPT_DONE)
        result = dice_stage_under_sets(stage, throw->operands[1], builder);
    if (result == ATTEMPT_UNSUITED)
        dice_stages_drop(before, builder);
    return result;
}

enum attempt dice_stage_name(const struct node *let, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const struct node *value = let->operands[0];
    struct slot_use use = {SLOT_KNOWN, .value = value, .cutoffs = NO_VALUE,
                           .within_choice = builder->branchings > 0};
    enum attempt result = ATTEMPT_UNSUITED;
    if (dice_is_ready(value, builder)) {
        result = done_if(dice_value_of(&evaluator->slots[let->slot], value, evaluator));
    } else if (value->is_throw) {
        use.role = dice_is_sets(value, builder) ? SLOT_SETS : SLOT_THROW;
        result = (use.role == SLOT_SETS ? dice_stage_under_sets : dice_stage_of)(&use.stage, value,
                                                                                 builder);
    }
    use.role = result == ATTEMPT_DONE ? use.role : SLOT_LATER;
    builder->slots[let->slot] = use;
    return result;
}
