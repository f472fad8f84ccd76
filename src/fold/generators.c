/* Dice and draws as the generators of a query. */
#include "fold/builder.h"

/* Sizes stay far enough below 64 bits that no sum of a few of them has to be checked. */
#define MOST_DEALT ((uint64_t)1 << 40)

static size_t add_generator(struct generator generator, struct item *faces,
                            struct builder *builder) {
    struct fold_query *query = &builder->query;
    query->generators =
        dice_reserve(query->generators, query->generator_count + 1, sizeof generator);
    query->generators[query->generator_count] = generator;
    const struct stage stage = {STAGE_DEALT, generator.faces->length,
                                .from = query->generator_count++};
    return dice_stage_add(stage, faces, true, builder);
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
    const struct node *explode = under_filters(throw)->operands[1];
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
                     ? dice_stage_joined(stage, both, 2, builder)
                     : ATTEMPT_FAILED;
        builder->uneven |= depth > 0;
    }
    dice_pmf_release(last, evaluator);
    dice_pmf_release(again, evaluator);
    return result;
}

static enum attempt deal_copies(size_t *stage, const struct node *throw, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    const struct node *copies = under_filters(throw);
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
        *stage = dice_stage_moved(*stage, faces.items, (struct list){faces.items, faces.length - 1},
                                  builder);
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
    return ok ? dice_stage_joined(stage, members, group->count, builder) : ATTEMPT_FAILED;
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
    return result == ATTEMPT_DONE ? dice_stage_joined(stage, members, length, builder) : result;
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
    *stage = add_generator(generator, dice_copy_faces(cards), builder);
    return ATTEMPT_DONE;
}

bool dice_is_dealt(const struct node *throw) {
    return throw->kind == NODE_DRAW || throw->kind == NODE_GROUP || rolls_for_each(throw) ||
           dice_rolls_for_dice(throw) || dice_copies_behind(throw);
}

enum attempt dice_stage_dealt(size_t *stage, const struct node *throw, struct builder *builder) {
    if (!builder->deals || throw->conditional || !dice_needs_are_known(throw, NO_SLOT, builder))
        return ATTEMPT_UNSUITED;
    return (throw->kind == NODE_DRAW    ? deal_cards
            : throw->kind == NODE_GROUP ? deal_group
            : rolls_for_each(throw)     ? deal_each
                                        : deal_copies)(stage, throw, builder);
}

void dice_generators_place(struct builder *builder) {
    const struct fold_query *query = &builder->query;
    size_t *dealt = dice_alloc(query->generator_count, sizeof *dealt);
    for (size_t i = 0; i < query->stage_count; i++)
        if (query->stages[i].kind == STAGE_DEALT)
            dealt[query->stages[i].from] = i;
    size_t length = 0;
    struct item *all = dice_faces_of_all(&length, dealt, query->generator_count, builder);
    for (size_t i = 0; i < query->generator_count; i++) {
        const struct list own = faces_of(dealt[i], builder);
        for (size_t face = 0; face < own.length; face++)
            query->generators[i].faces->outcomes[face] =
                own.length == length
                    ? (int64_t)face
                    : dice_face_among(own.items[face].value, (struct list){all, length}, builder);
    }
    dice_free(all);
    dice_free(dealt);
}
