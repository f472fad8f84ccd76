/* Throws as the generators and stages of a query. */
#include "fold/builder.h"

#include "model/additive.h"

/* Sizes stay far enough below 64 bits that no sum of a few of them has to be checked. */
#define MOST_DEALT ((uint64_t)1 << 40)

/* ---- The builder. ---- */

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

/* ---- Stages and their faces. Arrays of faces are for dice_free(). ---- */

static struct item *copy_faces(struct list faces) {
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

static struct item *faces_of_all(size_t *length, const size_t *stages, size_t count,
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

/* The number of the face that shows a value, or NO_FACE. */
static int64_t face_among(struct value value, struct list faces, const struct builder *builder) {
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

/* Takes over `faces` and the stage's numbers. */
static size_t add_stage(struct stage stage, struct item *faces, bool whole,
                        struct builder *builder) {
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
    return add_stage(stage, copy_faces(faces), false, builder);
}

/* Each face of `from` becomes its image, if that is among `faces`. */
static size_t add_moved(size_t from, const struct item *images, struct list faces,
                        struct builder *builder) {
    const size_t length = builder->query.stages[from].length;
    struct stage stage = {STAGE_MOVED, faces.length, from,
                          .numbers = dice_alloc(length, sizeof *stage.numbers)};
    for (size_t i = 0; i < length; i++) {
        stage.numbers[i] = face_among(images[i].value, faces, builder);
        stage.filters |= stage.numbers[i] == NO_FACE;
    }
    const bool whole = builder->stages[from].whole && !stage.filters && faces.length >= length;
    return add_stage(stage, copy_faces(faces), whole, builder);
}

static enum attempt add_joined(size_t *stage, const size_t *members, size_t count,
                               struct builder *builder) {
    double size = 0;
    for (size_t i = 0; i < count; i++)
        size += (double)builder->stages[members[i]].extent.most;
    if (count == 0 || size > 0x1p62)
        return ATTEMPT_UNSUITED;
    size_t length = 0;
    struct item *all = faces_of_all(&length, members, count, builder);
    for (size_t i = 0; i < count; i++) {
        const struct list own = faces_of(members[i], builder);
        const size_t next = own.length == length ? members[i]
                                                 : add_moved(members[i], own.items,
                                                             (struct list){all, length}, builder);
        *stage = i == 0 ? next
                        : dice_stage_like(
                              (struct stage){STAGE_JOINED, .from = *stage, .other = next}, builder);
    }
    dice_free(all);
    return ATTEMPT_DONE;
}

/* ---- Dice and draws as generators. ---- */

static size_t add_generator(struct generator generator, struct item *faces,
                            struct builder *builder) {
    struct fold_query *query = &builder->query;
    query->generators =
        dice_reserve(query->generators, query->generator_count + 1, sizeof generator);
    query->generators[query->generator_count] = generator;
    const struct stage stage = {STAGE_DEALT, generator.faces->length,
                                .from = query->generator_count++};
    return add_stage(stage, faces, true, builder);
}

/* Takes over `counts`. The generator's faces are the die's, in the order of their values. */
static bool add_dice(size_t *stage, const struct pmf *die, struct dist *counts, uint64_t most,
                     struct builder *builder) {
    const size_t length = die->dist->length;
    if (!dice_work_charge(&builder->evaluator->work, (double)length * 4 * ITEM_SECONDS,
                          2 * dist_bytes(die->dist))) {
        dice_dist_free(counts);
        return false;
    }
    struct item *faces = dice_pmf_sorted(die, builder->evaluator);
    struct dist *weights = dice_dist_copy(die->dist);
    for (size_t i = 0; die->boxed && i < length; i++)
        mpz_set(weights->weights[i], die->dist->weights[faces[i].count]);
    *stage = add_generator((struct generator){DEAL_DICE, weights, most, counts}, faces, builder);
    return true;
}

static bool add_fixed_copies(size_t *stage, const struct pmf *die, uint64_t count,
                             struct builder *builder) {
    return add_dice(stage, die, dice_dist_point((int64_t)count), count, builder);
}

/* Fewer dice have fewer throws, so each of those weighs more. */
static enum attempt add_copies(size_t *stage, const struct pmf *die, const struct dist *count,
                               struct builder *builder) {
    const uint64_t most = (uint64_t)dist_max(count);
    const double bits = (double)distance(dist_min(count), dist_max(count)) * dist_bits(die->dist);
    const struct cost power = dice_number_cost(bits);
    if (most > MOST_DEALT)
        return ATTEMPT_UNSUITED;
    if (!dice_work_charge(&builder->evaluator->work, (double)count->length * power.seconds,
                          table_bytes((double)count->length, bits) + power.memory))
        return ATTEMPT_FAILED;
    struct dist *counts = dice_dist_new(count->length);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = 0; i < count->length; i++) {
        dice_power(weight, die->dist->total, most - (uint64_t)count->outcomes[i]);
        mpz_mul(weight, weight, count->weights[i]);
        dice_dist_push(counts, count->outcomes[i], weight);
    }
    mpz_clear(weight);
    builder->uneven |= bits > 0;
    return done_if(add_dice(stage, die, counts, most, builder));
}

/* The dice that stop and those that roll again are two generators, whose numbers go together. */
static enum attempt add_exploding(size_t *stage, const struct node *throw, uint64_t count,
                                  struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const struct node *explode = dice_under_filters(throw)->operands[1];
    struct pmf *last, *again;
    if (!dice_explosion_pmfs(&last, &again, explode, evaluator))
        return ATTEMPT_FAILED;
    const uint64_t depth = depth_of(explode, evaluator);
    enum attempt result = ATTEMPT_UNSUITED;
    builder->branchings++;
    const bool mapped =
        throw->kind == NODE_COPIES || dice_map_parts(&last, &again, throw, evaluator);
    builder->branchings -= mapped;
    if (!mapped) {
        result = ATTEMPT_FAILED;
    } else if (again->dist->length == 0 && count <= MOST_DEALT) {
        result = done_if(add_fixed_copies(stage, last, count, builder));
    } else if ((double)count * ((double)depth + 1) > (double)MOST_DEALT) {
        result = ATTEMPT_UNSUITED;
    } else if (last->dist->length == 0) {
        result = done_if(add_fixed_copies(stage, again, count * (depth + 1), builder));
    } else {
        struct dist *counts = dice_explosion_counts(
            count, last->dist, again->dist, depth, must_stop(explode, evaluator), &evaluator->work);
        const uint64_t extra = counts ? (uint64_t)dist_max(counts) / (count + 1) : 0;
        size_t both[2];
        result = counts && add_dice(&both[0], last, counts, count, builder) &&
                         add_dice(&both[1], again, NULL, extra, builder)
                     ? add_joined(stage, both, 2, builder)
                     : ATTEMPT_FAILED;
        builder->uneven |= depth > 0;
    }
    dice_pmf_release(last, evaluator);
    dice_pmf_release(again, evaluator);
    return result;
}

static enum attempt deal_copies(size_t *stage, const struct node *throw, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const struct node *copies = dice_under_filters(throw);
    struct pmf *count = dice_evaluate_count(copies->operands[0], evaluator);
    enum attempt result = count ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    if (count && !explodes_apart(copies->operands[1])) {
        /* With no dice, the body of an each() is never met. */
        builder->branchings += throw != copies;
        struct pmf *die = dice_copies_behind(throw)
                              ? dice_one_die(throw, evaluator)
                              : dice_mapped_die(dice_one_die(copies, evaluator), throw, evaluator);
        builder->branchings -= die && throw != copies;
        result = die ? add_copies(stage, die, count->dist, builder) : ATTEMPT_FAILED;
        dice_pmf_release(die, evaluator);
    } else if (count && dist_is_fixed(count->dist)) {
        result = add_exploding(stage, throw, (uint64_t)dist_max(count->dist), builder);
    }
    dice_pmf_release(count, evaluator);
    /* Visiting the throws would start from those of the dice beneath an each(). */
    if (result == ATTEMPT_DONE && throw != copies)
        builder->stages[*stage].whole = false;
    const struct list faces = result == ATTEMPT_DONE ? faces_of(*stage, builder) : (struct list){0};
    if (faces.length > 0 && is_blank(faces.items[faces.length - 1].value))
        *stage =
            add_moved(*stage, faces.items, (struct list){faces.items, faces.length - 1}, builder);
    /* Maps that roll leave no one number of throws. */
    builder->uneven |= !dice_copies_behind(throw);
    return result;
}

static enum attempt deal_group(size_t *stage, const struct node *group, struct builder *builder) {
    if (group->count > MOST_GENERATORS)
        return ATTEMPT_UNSUITED;
    size_t members[MOST_GENERATORS];
    bool ok = true;
    for (size_t i = 0; ok && i < group->count; i++) {
        struct pmf *die = dice_evaluate(group->operands[i], builder->evaluator);
        ok = die && add_fixed_copies(&members[i], die, 1, builder);
        dice_pmf_release(die, builder->evaluator);
    }
    return ok ? add_joined(stage, members, group->count, builder) : ATTEMPT_FAILED;
}

static enum attempt deal_each(size_t *stage, const struct node *each, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    struct value throw;
    if (!dice_value_of(&throw, each->operands[0], evaluator))
        return ATTEMPT_FAILED;
    const size_t length = items_of(&evaluator->store, throw).length;
    size_t members[MOST_GENERATORS];
    enum attempt result = suited_if(length <= MOST_GENERATORS);
    for (size_t i = 0; result == ATTEMPT_DONE && i < length; i++) {
        const struct item item = items_of(&evaluator->store, throw).items[i];
        if (item.count > MOST_DEALT)
            return ATTEMPT_UNSUITED;
        struct pmf *die = dice_body_for(item.value, each, evaluator);
        result = done_if(die && add_fixed_copies(&members[i], die, item.count, builder));
        dice_pmf_release(die, evaluator);
    }
    return result == ATTEMPT_DONE ? add_joined(stage, members, length, builder) : result;
}

static enum attempt deal_cards(size_t *stage, const struct node *draw, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    struct value deck;
    uint64_t count = 0;
    if (!dice_is_ready(draw->operands[0], builder))
        return ATTEMPT_UNSUITED;
    if (!dice_value_of(&deck, draw->operands[0], evaluator) ||
        !dice_amount_of(&count, draw->operands[1], "the number of cards", evaluator))
        return ATTEMPT_FAILED;
    const struct list cards = items_of(&evaluator->store, deck);
    struct dist *copies = dice_dist_new(cards.length);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = 0; i < cards.length; i++) {
        set_u64(weight, cards.items[i].count);
        dice_dist_push(copies, (int64_t)i, weight);
    }
    mpz_clear(weight);
    if (count == 0 || count > min_u64(get_u64(copies->total), MOST_DEALT)) {
        dice_dist_free(copies);
        return ATTEMPT_UNSUITED;
    }
    const struct generator generator = {DEAL_CARDS, copies, count, dice_dist_point((int64_t)count)};
    *stage = add_generator(generator, copy_faces(cards), builder);
    return ATTEMPT_DONE;
}

void dice_generators_place(struct builder *builder) {
    const struct fold_query *query = &builder->query;
    size_t *dealt = dice_alloc(query->generator_count, sizeof *dealt);
    for (size_t i = 0; i < query->stage_count; i++)
        if (query->stages[i].kind == STAGE_DEALT)
            dealt[query->stages[i].from] = i;
    size_t length = 0;
    struct item *all = faces_of_all(&length, dealt, query->generator_count, builder);
    for (size_t i = 0; i < query->generator_count; i++) {
        const struct list own = faces_of(dealt[i], builder);
        for (size_t face = 0; face < own.length; face++)
            query->generators[i].faces->outcomes[face] =
                own.length == length
                    ? (int64_t)face
                    : face_among(own.items[face].value, (struct list){all, length}, builder);
    }
    dice_free(all);
    dice_free(dealt);
}

/* ---- The forms of a throw as stages. ---- */

static bool take_fixed(size_t *stage, const struct node *node, struct builder *builder) {
    struct value throw;
    if (!dice_value_of(&throw, node, builder->evaluator))
        return false;
    const struct list faces = items_of(&builder->evaluator->store, throw);
    int64_t *counts = dice_alloc(faces.length, sizeof *counts);
    for (size_t i = 0; i < faces.length; i++)
        counts[i] = (int64_t)faces.items[i].count;
    *stage = add_stage((struct stage){STAGE_FIXED, faces.length, .numbers = counts},
                       copy_faces(faces), false, builder);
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
        *stage = add_moved(*stage, faces.items, (struct list){passing, length}, builder);
    dice_free(passing);
    return ok;
}

static bool take_each(size_t *stage, const struct node *node, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const struct list faces = faces_of(*stage, builder);
    struct item *images = copy_faces(faces);
    bool ok = true;
    for (size_t i = 0; ok && i < faces.length; i++) {
        evaluator->slots[node->slot] = faces.items[i].value;
        ok = dice_value_of(&images[i].value, node->operands[1], evaluator);
    }
    if (ok) {
        struct item *sorted = copy_faces((struct list){images, faces.length});
        const size_t length = sort_faces(sorted, faces.length, builder);
        *stage = add_moved(*stage, images, (struct list){sorted, length}, builder);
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
        const size_t other = add_moved(members[1], faces_of(members[1], builder).items,
                                       faces_of(members[0], builder), builder);
        *stage = dice_stage_like((struct stage){STAGE_WITHOUT, .from = members[0], .other = other},
                                 builder);
    } else if (result == ATTEMPT_DONE) {
        result = add_joined(stage, members, node->count, builder);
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
    if (node->kind == NODE_DRAW || node->kind == NODE_GROUP || rolls_for_each(node) ||
        dice_rolls_for_dice(node) || dice_copies_behind(node)) {
        if (!builder->deals || node->conditional || !dice_needs_are_known(node, NO_SLOT, builder))
            return ATTEMPT_UNSUITED;
        return (node->kind == NODE_DRAW    ? deal_cards
                : node->kind == NODE_GROUP ? deal_group
                : rolls_for_each(node)     ? deal_each
                                           : deal_copies)(stage, node, builder);
    }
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
