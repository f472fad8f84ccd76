/* A let whose throw is drawn from again, as in
 *
 *     let h = draw(5, cards) in count(ranks(draw(5, without(cards, h))), 1),
 *
 * has no fold. But if exchanging two faces changes nothing that the body reads, they are one class,
 * and one throw can stand for all that have as many of each class. */
#include "fold/builder.h"

/* What becomes of a value on its way out of a throw: an each(), an only() or, last, a count. With
 * no node, nothing is read of it. At the end of a list that has no count, all of it is. */
struct reader {
    const struct node *node;
    const struct reader *outer;
};

struct lumping {
    const struct node *let;
    struct item *faces; /* ascending, with their numbers of cards, or their rows of the die */
    size_t face_count;
    struct pmf *die; /* NULL for cards */
    uint64_t size;
    size_t *classes; /* by face */
    size_t class_count;
    size_t visits;
};

/* Splits the classes by what the readers make of each face. */
static bool refine(struct lumping *lumping, const struct reader *readers, struct builder *builder) {
    struct evaluator *evaluator = builder->evaluator;
    struct keys seen = {.width = 4};
    bool ok = dice_step(evaluator, (double)lumping->face_count * LIST_SECONDS);
    for (size_t i = 0; ok && i < lumping->face_count; i++) {
        struct value value = lumping->faces[i].value;
        int64_t steps = 0;
        for (const struct reader *reader = readers; ok && reader; reader = reader->outer, steps++) {
            ok = !reader->node || dice_read_one(&value, reader->node, value, evaluator);
            const bool formed = ok && reader->node && reader->node->is_throw;
            if (!reader->node || (formed && items_of(&evaluator->store, value).length == 0)) {
                value = integer_value(0);
                break;
            }
            value = formed ? items_of(&evaluator->store, value).items->value : value;
        }
        lumping->classes[i] = dice_keys_add(
            &seen, (int64_t[]){(int64_t)lumping->classes[i], steps, value.kind, value.id});
    }
    lumping->class_count = seen.count;
    dice_keys_free(&seen);
    return ok;
}

/* ---- Whether a without() takes away only cards that are there. ---- */

enum { MOST_HANDS = 16 };

/* A fixed deck or a named throw, less some named hands. */
struct stock {
    struct value deck;
    size_t slot; /* NO_SLOT for a fixed deck */
    size_t hands[MOST_HANDS];
    size_t hand_count;
};

static enum attempt stock_of(struct stock *stock, const struct node *node, struct builder *builder);

static bool holds_hand(const struct stock *stock, size_t slot) {
    for (size_t i = 0; i < stock->hand_count; i++)
        if (stock->hands[i] == slot)
            return true;
    return false;
}

/* The hand must have been drawn from this stock, or from one that lacks still more. */
static enum attempt take_hand(struct stock *stock, const struct node *hand,
                              struct builder *builder) {
    enum attempt result = ATTEMPT_DONE;
    if (dice_is_ready(hand, builder)) {
        struct value cards;
        if (!dice_value_of(&cards, hand, builder->evaluator))
            return ATTEMPT_FAILED;
        if (stock->slot == NO_SLOT)
            stock->deck = dice_throw_without(stock->deck, cards, builder->evaluator);
        return suited_if(stock->slot == NO_SLOT && stock->hand_count == 0);
    }
    for (size_t i = 0; hand->kind == NODE_POOL && result == ATTEMPT_DONE && i < hand->count; i++)
        result = take_hand(stock, hand->operands[i], builder);
    if (hand->kind == NODE_POOL)
        return result;
    const struct node *draw = hand->kind == NODE_VARIABLE ? builder->slots[hand->slot].value : NULL;
    if (!draw || draw->kind != NODE_DRAW || stock->hand_count == MOST_HANDS)
        return ATTEMPT_UNSUITED;
    struct stock source;
    result = stock_of(&source, draw->operands[0], builder);
    if (result != ATTEMPT_DONE)
        return result;
    bool within = source.slot == stock->slot && same_value(source.deck, stock->deck);
    for (size_t i = 0; i < stock->hand_count; i++)
        within &= holds_hand(&source, stock->hands[i]);
    stock->hands[stock->hand_count++] = hand->slot;
    return suited_if(within);
}

static enum attempt stock_of(struct stock *stock, const struct node *node,
                             struct builder *builder) {
    *stock = (struct stock){.slot = NO_SLOT};
    if (!dice_step(builder->evaluator, RANDOM_NODE_SECONDS))
        return ATTEMPT_FAILED;
    if (dice_is_ready(node, builder))
        return done_if(dice_value_of(&stock->deck, node, builder->evaluator));
    if (node->kind == NODE_VARIABLE) {
        const struct node *value = builder->slots[node->slot].value;
        stock->slot = node->slot;
        return value && !value->random ? stock_of(stock, value, builder) : ATTEMPT_DONE;
    }
    enum attempt result =
        node->kind == NODE_WITHOUT ? stock_of(stock, node->operands[0], builder) : ATTEMPT_UNSUITED;
    return result == ATTEMPT_DONE ? take_hand(stock, node->operands[1], builder) : result;
}

/* ---- Following the throw through the body. ---- */

/* The throw's slot has the role SLOT_THROW, as have those of the throws that are made from it. */
static bool depends(const struct node *node, const struct builder *builder) {
    for (size_t i = 0; i < node->need_count; i++)
        if (builder->slots[node->needs[i]].role == SLOT_THROW)
            return true;
    return false;
}

static bool follow(const struct node *node, const struct reader *readers, struct lumping *lumping,
                   struct builder *builder);

/* A throw that is never read may still be too small to draw from, so its size counts. */
static bool follow_let(const struct node *let, const struct reader *readers,
                       struct lumping *lumping, struct builder *builder) {
    const struct node *value = let->operands[0];
    const bool derived = value->is_throw && depends(value, builder);
    builder->slots[let->slot] =
        (struct slot_use){derived ? SLOT_THROW : SLOT_LATER, .value = value};
    if (dice_is_ready(value, builder) && dice_stage_name(let, builder) == ATTEMPT_FAILED)
        return false;
    return follow(value, derived ? &(struct reader){0} : NULL, lumping, builder) &&
           follow(let->operands[1], readers, lumping, builder);
}

static bool follow(const struct node *node, const struct reader *readers, struct lumping *lumping,
                   struct builder *builder) {
    if (lumping->class_count == lumping->face_count || !depends(node, builder))
        return true;
    if (++lumping->visits > MOST_VISITS)
        return refine(lumping, NULL, builder);
    if (node->kind == NODE_VARIABLE)
        return node->slot == lumping->let->slot
                   ? refine(lumping, readers, builder)
                   : follow(builder->slots[node->slot].value, readers, lumping, builder);
    if (node->kind == NODE_LET)
        return follow_let(node, readers, lumping, builder);
    const bool reads =
        node->kind == NODE_EACH || node->kind == NODE_ONLY || node->kind == NODE_COUNT;
    if (reads && dice_form_is_ready(node, builder))
        return follow(node->operands[0], &(struct reader){node, node->is_throw ? readers : NULL},
                      lumping, builder);
    enum attempt passes_on =
        suited_if(node->kind == NODE_DRAW || node->kind == NODE_POOL || node->kind == NODE_IF);
    if (node->kind == NODE_WITHOUT)
        passes_on = stock_of(&(struct stock){0}, node, builder);
    if (slot_filled_by(node) != SIZE_MAX)
        builder->slots[slot_filled_by(node)] = (struct slot_use){.role = SLOT_LATER};
    bool ok = passes_on != ATTEMPT_FAILED;
    for (size_t i = 0; ok && i < node->count; i++) {
        const struct node *operand = node->operands[i];
        ok = follow(operand, passes_on == ATTEMPT_DONE && operand->is_throw ? readers : NULL,
                    lumping, builder);
    }
    return ok;
}

static bool find_faces(struct lumping *lumping, const struct node *throw,
                       struct evaluator *evaluator) {
    if (throw->kind == NODE_COPIES) {
        if (!number_of_copies(&lumping->size, throw, evaluator))
            return false;
        lumping->die = dice_evaluate(throw->operands[1], evaluator);
        lumping->faces = lumping->die ? dice_pmf_sorted(lumping->die, evaluator) : NULL;
        lumping->face_count = lumping->die ? lumping->die->dist->length : 0;
        return lumping->die != NULL;
    }
    struct value deck;
    if (!dice_value_of(&deck, throw->operands[0], evaluator) ||
        !dice_amount_of(&lumping->size, throw->operands[1], "the number of cards", evaluator))
        return false;
    const struct list cards = items_of(&evaluator->store, deck);
    lumping->faces = dice_resize(NULL, cards.length, sizeof *lumping->faces);
    for (; lumping->face_count < cards.length; lumping->face_count++)
        lumping->faces[lumping->face_count] = cards.items[lumping->face_count];
    return true;
}

static enum attempt find_classes(const struct node *let, struct builder *builder, void *data) {
    struct lumping *lumping = data;
    if (!find_faces(lumping, let->operands[0], builder->evaluator))
        return ATTEMPT_FAILED;
    if (multisets_closely((double)lumping->face_count, (double)lumping->size) <= FEW_THROWS)
        return ATTEMPT_UNSUITED;
    lumping->classes = dice_alloc(lumping->face_count, sizeof *lumping->classes);
    builder->slots[let->slot] = (struct slot_use){SLOT_THROW, .value = let->operands[0]};
    return follow(let->operands[1], NULL, lumping, builder)
               ? suited_if(lumping->class_count < lumping->face_count)
               : ATTEMPT_FAILED;
}

/* ---- The throws. ---- */

/* From so many of each class to a throw that has them: the first faces that have them. */
static bool fill_classes(struct value *throw, struct value lumped, const void *data,
                         struct evaluator *evaluator) {
    const struct lumping *lumping = data;
    const struct list counts = items_of(&evaluator->store, lumped);
    uint64_t *wanted = dice_alloc(lumping->class_count, sizeof *wanted);
    struct item *items = dice_resize(NULL, lumping->face_count, sizeof *items);
    for (size_t i = 0; i < counts.length; i++)
        wanted[counts.items[i].value.id] = counts.items[i].count;
    size_t length = 0;
    for (size_t i = 0; i < lumping->face_count; i++) {
        uint64_t *left = &wanted[lumping->classes[i]];
        items[length] =
            (struct item){lumping->faces[i].value,
                          lumping->die ? *left : min_u64(*left, lumping->faces[i].count)};
        *left -= items[length].count;
        length += items[length].count > 0;
    }
    *throw = throw_value(&evaluator->store, items, length);
    dice_free(items);
    dice_free(wanted);
    return dice_step(evaluator, LIST_SECONDS + (double)lumping->face_count * ITEM_SECONDS);
}

/* Throws whose values are the numbers of the classes. */
static struct pmf *throws_of_classes(const struct lumping *lumping, struct evaluator *evaluator) {
    if (lumping->die) {
        mpz_t *weights = dice_integers_new(lumping->class_count);
        for (size_t i = 0; i < lumping->face_count; i++)
            mpz_add(weights[lumping->classes[i]], weights[lumping->classes[i]],
                    lumping->die->dist->weights[lumping->faces[i].count]);
        struct pmf *die =
            dice_pmf_of_numbers(dice_dist_of_dense(weights, lumping->class_count, 0, 1), evaluator);
        return succeeding(die, dice_throws_of_dice(die, lumping->size, evaluator), evaluator);
    }
    struct item *deck = dice_alloc(lumping->class_count, sizeof *deck);
    for (size_t i = 0; i < lumping->face_count; i++) {
        deck[lumping->classes[i]].value = integer_value((int64_t)lumping->classes[i]);
        deck[lumping->classes[i]].count += lumping->faces[i].count;
    }
    struct pmf *throws =
        dice_throws_of_cards(lumping->let->operands[0], (struct list){deck, lumping->class_count},
                             lumping->size, evaluator);
    dice_free(deck);
    return throws;
}

/* The weights of very many throws take long, so the body is first tried on one even throw, which
 * stands for them all. */
static bool afford_bodies(const struct lumping *lumping, double throws,
                          struct evaluator *evaluator) {
    const struct node *body = lumping->let->operands[1];
    if (throws * (double)lumping->size < MANY_DEALT || body->recursive)
        return true;
    struct item *items = dice_resize(NULL, lumping->face_count, sizeof *items);
    double rest = 0;
    for (size_t i = 0; i < lumping->face_count; i++)
        rest += lumping->die ? 1 : (double)lumping->faces[i].count;
    uint64_t left = lumping->size;
    for (size_t i = 0; i < lumping->face_count; i++) {
        const uint64_t most = lumping->die ? left : min_u64(left, lumping->faces[i].count);
        const double share = lumping->die ? 1 : (double)lumping->faces[i].count;
        const double even = ceil((double)left * share / rest);
        items[i] =
            (struct item){lumping->faces[i].value, even < (double)most ? (uint64_t)even : most};
        left -= items[i].count;
        rest -= share;
    }
    evaluator->slots[lumping->let->slot] =
        dice_throw_of(&evaluator->store, items, lumping->face_count);
    dice_free(items);
    if (left > 0)
        return true;
    const double repeats = evaluator->work.repeats;
    evaluator->work.repeats = fmin(repeats * throws, 1e100);
    struct pmf *pmf = dice_evaluate_rounded(body, evaluator);
    evaluator->work.repeats = repeats;
    dice_pmf_release(pmf, evaluator);
    return pmf != NULL;
}

enum attempt dice_lumped_throws(struct pmf **throws, const struct node *let, double most,
                                struct evaluator *evaluator) {
    const struct node *throw = let->operands[0];
    if ((throw->kind != NODE_DRAW &&
         (throw->kind != NODE_COPIES || explodes_apart(throw->operands[1]))) ||
        throw->operands[0]->random || throw->conditional)
        return ATTEMPT_UNSUITED;
    struct lumping lumping = {let, .class_count = 1};
    struct builder builder = dice_builder_for(evaluator);
    enum attempt result = dice_build(find_classes, let, &builder, &lumping);
    const double count = multisets_closely((double)lumping.class_count, (double)lumping.size);
    if (result == ATTEMPT_DONE)
        result =
            count < most ? done_if(afford_bodies(&lumping, count, evaluator)) : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE)
        result = made(throws, dice_pmf_map(throws_of_classes(&lumping, evaluator), fill_classes,
                                           &lumping, evaluator));
    dice_builder_free(&builder);
    dice_pmf_release(lumping.die, evaluator);
    dice_free(lumping.faces);
    dice_free(lumping.classes);
    return result;
}
