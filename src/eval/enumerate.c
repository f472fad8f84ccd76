/* Every throw that can come up, with its weight: the general method, and the slowest. */
#include <inttypes.h>
#include <stdlib.h>

#include "eval/parts.h"

/* Chooses how many of `size` come from each of some kinds, in every way. For dice, a kind is a
 * face with a weight. For cards it is a value, and the number of them in the deck. */
struct dealer {
    const struct item *kinds;
    size_t kind_count;
    const struct dist *die; /* indexed by a kind's count; NULL for cards */
    uint64_t *after;        /* of cards: how many the later kinds hold */
    struct item *chosen;
    size_t *kind_at; /* of each chosen item */
    mpz_t *weights;  /* of the first 0, 1, 2... chosen items */
    mpz_t factor;
    throw_fn *visit;
    void *data;
    struct evaluator *evaluator;
};

/* The most of a kind that can be taken, and the least that leaves enough for the later kinds. */
static uint64_t most_of(const struct dealer *dealer, size_t kind, uint64_t left) {
    return dealer->die ? left : min_u64(left, dealer->kinds[kind].count);
}

static uint64_t least_of(const struct dealer *dealer, size_t kind, uint64_t left) {
    if (dealer->die)
        return kind + 1 == dealer->kind_count ? left : 0;
    return left - min_u64(left, dealer->after[kind]);
}

/* Makes `count` of `kind` the item at `depth`, when `left` were still to be chosen. */
static void choose(struct dealer *dealer, size_t depth, size_t kind, uint64_t count,
                   uint64_t left) {
    const struct item *source = &dealer->kinds[kind];
    const uint64_t among = dealer->die ? left : source->count;
    mpz_ptr weight = dealer->weights[depth + 1];
    dealer->kind_at[depth] = kind;
    dealer->chosen[depth] = (struct item){source->value, count};
    dice_binomial(weight, among, count);
    mpz_mul(weight, weight, dealer->weights[depth]);
    if (dealer->die) {
        dice_power(dealer->factor, dealer->die->weights[source->count], count);
        mpz_mul(weight, weight, dealer->factor);
    }
}

/* Depth first: take the most of the next kind until none are left, then back up to the last
 * choice that can give one up. */
static bool search(struct dealer *dealer, uint64_t size) {
    size_t depth = 0;
    size_t kind = 0;
    for (uint64_t left = size;;) {
        for (; left > 0; depth++, kind++) {
            choose(dealer, depth, kind, most_of(dealer, kind, left), left);
            left -= dealer->chosen[depth].count;
        }
        if (!dealer->visit((struct list){dealer->chosen, depth}, dealer->weights[depth],
                           dealer->data))
            return false;
        uint64_t count = 0;
        do {
            if (depth-- == 0)
                return true;
            kind = dealer->kind_at[depth];
            count = dealer->chosen[depth].count;
            left += count;
        } while (count == least_of(dealer, kind, left));
        if (count > 1) {
            choose(dealer, depth++, kind, count - 1, left);
            left -= count - 1;
        }
        kind++;
    }
}

static bool deal(struct dealer *dealer, uint64_t size, throw_fn *visit, void *data) {
    const size_t most = to_size(min_u64(size, dealer->kind_count));
    dealer->visit = visit;
    dealer->data = data;
    dealer->chosen = dice_alloc(most, sizeof *dealer->chosen);
    dealer->kind_at = dice_alloc(most, sizeof *dealer->kind_at);
    dealer->weights = dice_integers_new(most + 1);
    mpz_set_ui(dealer->weights[0], 1);
    mpz_init(dealer->factor);
    const bool ok = search(dealer, size);
    mpz_clear(dealer->factor);
    dice_integers_free(dealer->weights, most + 1);
    dice_free(dealer->kind_at);
    dice_free(dealer->chosen);
    return ok;
}

bool dice_visit_throws(const struct pmf *die, uint64_t count, bool descending, throw_fn *visit,
                       void *data, struct evaluator *evaluator) {
    const size_t faces = die->dist->length;
    struct item *kinds = dice_pmf_sorted(die, evaluator);
    for (size_t i = 0; descending && i < faces / 2; i++) {
        const struct item low = kinds[i];
        kinds[i] = kinds[faces - 1 - i];
        kinds[faces - 1 - i] = low;
    }
    struct dealer dealer = {.kinds = kinds, .kind_count = faces, .die = die->dist};
    const bool ok = deal(&dealer, count, visit, data);
    dice_free(kinds);
    return ok;
}

struct gathering {
    struct mixture mixture;
    double weight_seconds;
    struct evaluator *evaluator;
};

static bool gather(struct list throw, const mpz_t weight, void *data) {
    struct gathering *all = data;
    return dice_step(all->evaluator,
                     all->weight_seconds + LIST_SECONDS + (double) throw.length * ITEM_SECONDS) &&
           dice_mixture_add_value(&all->mixture, weight,
                                  throw_value(&all->evaluator->store, throw.items, throw.length),
                                  all->evaluator);
}

/* `throws` is about how many there are, and `bits` the size of their weights. */
static struct pmf *deal_all(struct dealer *dealer, uint64_t size, double throws, double bits) {
    struct evaluator *evaluator = dealer->evaluator;
    const size_t most = to_size(min_u64(size, dealer->kind_count));
    const double items = (double)most / 2;
    const double weight_seconds = 4 * dice_product_seconds(bits, bits);
    const double each = LIST_SECONDS + BRANCH_SECONDS + tally_seconds(throws) +
                        items * ITEM_SECONDS + weight_seconds;
    const double bytes = LIST_BYTES + items * sizeof(struct item) + TALLY_ENTRY_BYTES;
    if (!dice_work_afford(&evaluator->work, throws * each,
                          throws * bytes + table_bytes(throws, bits) +
                              dice_number_cost(bits).memory))
        return NULL;
    struct gathering all = {.weight_seconds = weight_seconds, .evaluator = evaluator};
    dice_mixture_init(&all.mixture);
    const bool ok = deal(dealer, size, gather, &all);
    return dice_mixture_finish(&all.mixture, ok, evaluator);
}

struct pmf *dice_throws_of_dice(struct pmf *die, uint64_t count, struct evaluator *evaluator) {
    const size_t faces = die->dist->length;
    if (faces == 0 && count > 0)
        return shared(die);
    struct item *kinds = dice_pmf_sorted(die, evaluator);
    struct dealer dealer = {
        .kinds = kinds, .kind_count = faces, .die = die->dist, .evaluator = evaluator};
    struct pmf *pmf = deal_all(&dealer, count, multisets((double)faces, (double)count),
                               (double)count * dist_bits(die->dist));
    dice_free(kinds);
    return dice_pmf_keeping_all(pmf, die, count, evaluator);
}

struct pmf *dice_throws_of_cards(const struct node *draw, struct list deck, uint64_t count,
                                 struct evaluator *evaluator) {
    struct dealer dealer = {.kinds = deck.items,
                            .kind_count = deck.length,
                            .after = dice_alloc(deck.length, sizeof(uint64_t)),
                            .evaluator = evaluator};
    uint64_t size = 0;
    uint64_t fewest = UINT64_MAX;
    for (size_t i = deck.length; i-- > 0; size += deck.items[i].count) {
        dealer.after[i] = size;
        fewest = min_u64(fewest, deck.items[i].count);
    }
    struct pmf *pmf = NULL;
    if (count > size) {
        (void)NO_PMF(evaluator, draw->at,
                     "this can draw %" PRIu64 " from only %" PRIu64 "; draw fewer", count, size);
    } else {
        const double kinds = (double)deck.length;
        const uint64_t fewer = min_u64(count, size - count);
        const double throws =
            fmax(exp2(dice_binomial_bits(kinds, fmin((double)fewer, floor(kinds / 2)))) /
                     sqrt(8 * kinds + 1),
                 multisets(kinds, (double)min_u64(fewer, fewest)) / sqrt(8 * kinds + 1));
        pmf = deal_all(&dealer, count, throws, dice_binomial_bits((double)size, (double)count));
    }
    dice_free(dealer.after);
    return pmf;
}

static bool join(struct value *result, struct value a, struct value b, const void *node,
                 struct evaluator *evaluator) {
    return dice_throws_join(result, a, b, ((const struct node *)node)->at, evaluator);
}

static bool take_away(struct value *result, struct value a, struct value b, const void *data,
                      struct evaluator *evaluator) {
    (void)data;
    *result = dice_throw_without(a, b, evaluator);
    return true;
}

static struct pmf *empty_throw(struct evaluator *evaluator) {
    return dice_pmf_certain(throw_value(&evaluator->store, NULL, 0), evaluator);
}

/* The throws of `count` dice that explode apart: those of the faces that stop, with those of up to
 * `depth` extra rolls for each. */
static double burst_throws(const struct pmf *last, const struct pmf *again, double depth,
                           double count) {
    const double stopping = (double)last->dist->length;
    const double exploding = (double)again->dist->length;
    return stopping == 0 ? multisets_closely(exploding, count * (depth + 1))
                         : multisets_closely(stopping, count) *
                               multisets_closely(exploding + 1, count * depth);
}

/* Rolls and dice are joined one at a time, so no single step shows that they are too many. A number
 * of throws that grows as the n-th power adds up to 1 / (n + 1) of the last, times the steps. */
static bool afford_bursts(const struct pmf *last, const struct pmf *again, double depth,
                          double count, struct work *work) {
    const double faces = (double)(last->dist->length + again->dist->length);
    const double one = burst_throws(last, again, depth, 1);
    const double joins = fmax(0, count - 1);
    const double pairs =
        one * (depth + joins * burst_throws(last, again, depth, joins)) / (faces + 1);
    return dice_work_afford(work, pairs * (BRANCH_SECONDS + LIST_SECONDS),
                            burst_throws(last, again, depth, count) * LIST_BYTES);
}

/* One die and its extra rolls, if `count` such dice can be afforded. Each step puts one more roll
 * before those made so far. */
static struct pmf *throws_of_burst(const struct node *explode, uint64_t count,
                                   struct evaluator *evaluator) {
    struct pmf *last, *again;
    if (!dice_explosion_pmfs(&last, &again, explode, evaluator))
        return NULL;
    const uint64_t depth = again->dist->length > 0 ? depth_of(explode, evaluator) : 0;
    struct pmf *rolls = afford_bursts(last, again, (double)depth, (double)count, &evaluator->work)
                            ? empty_throw(evaluator)
                            : NULL;
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    for (uint64_t step = 0; rolls && step <= depth; step++) {
        struct mixture mixture;
        dice_mixture_init(&mixture);
        bool ok = last->dist->length == 0 ||
                  dice_mixture_add(&mixture, last->dist->total,
                                   dice_throws_of_dice(last, 1, evaluator), evaluator);
        if (ok && again->dist->length > 0 && (step > 0 || !must_stop(explode, evaluator))) {
            struct pmf *first = dice_throws_of_dice(again, 1, evaluator);
            ok = dice_mixture_add(&mixture, again->dist->total,
                                  dice_pmf_pairs(first, shared(rolls), join, explode, evaluator),
                                  evaluator);
        }
        mixture.uneven = true;
        rolls = succeeding(rolls, dice_mixture_finish(&mixture, ok, evaluator), evaluator);
    }
    evaluator->work.bits = bits;
    return succeeding(last, succeeding(again, rolls, evaluator), evaluator);
}

static struct pmf *copies_of_throws(const struct node *copies, struct pmf *one, uint64_t count,
                                    struct evaluator *evaluator) {
    struct pmf *pmf = empty_throw(evaluator);
    for (uint64_t i = 0; pmf && i < count; i++)
        pmf = dice_pmf_pairs(pmf, shared(one), join, copies, evaluator);
    return pmf;
}

static struct pmf *enumerate_copies(const struct node *copies, struct evaluator *evaluator) {
    const bool bursts = explodes_apart(copies->operands[1]);
    struct pmf *count = dice_evaluate_count(copies->operands[0], evaluator);
    if (!count)
        return NULL;
    const uint64_t most = count->dist->length > 0 ? (uint64_t)dist_max(count->dist) : 0;
    struct pmf *die = bursts ? throws_of_burst(copies->operands[1], most, evaluator)
                             : dice_evaluate(copies->operands[1], evaluator);
    if (!die)
        return succeeding(count, NULL, evaluator);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    bool ok = true;
    for (size_t i = count->dist->length; ok && i-- > 0;) {
        const uint64_t dice = (uint64_t)count->dist->outcomes[i];
        ok = dice_mixture_add(&mixture, count->dist->weights[i],
                              bursts ? copies_of_throws(copies, die, dice, evaluator)
                                     : dice_throws_of_dice(die, dice, evaluator),
                              evaluator);
    }
    struct pmf *pmf =
        dice_pmf_keeping(dice_mixture_finish(&mixture, ok, evaluator), count->kept, evaluator);
    return succeeding(count, succeeding(die, pmf, evaluator), evaluator);
}

struct lot_of_dice {
    struct pmf *die;
    uint64_t count;
};

static int by_most_faces(const void *left, const void *right) {
    const size_t a = ((const struct lot_of_dice *)left)->die->dist->length;
    const size_t b = ((const struct lot_of_dice *)right)->die->dist->length;
    return (a < b) - (a > b);
}

/* Any k dice with f faces or more have at least the throws of k like dice with f faces. */
static bool afford_lots(const struct lot_of_dice *lots, size_t count, struct work *work) {
    struct lot_of_dice *sorted =
        memcpy(dice_resize(NULL, count, sizeof *lots), lots, count * sizeof *lots);
    qsort(sorted, count, sizeof *sorted, by_most_faces);
    double throws = 0;
    double dice = 0;
    for (size_t i = 0; i < count && sorted[i].die->dist->length > 0; i++) {
        dice += (double)sorted[i].count;
        throws = fmax(throws, multisets_closely((double)sorted[i].die->dist->length, dice));
    }
    dice_free(sorted);
    return dice_work_afford(work, throws * (BRANCH_SECONDS + LIST_SECONDS),
                            throws * (LIST_BYTES + TALLY_ENTRY_BYTES + table_bytes(1, 0)));
}

/* For a NODE_GROUP, or a NODE_EACH over this throw. */
static struct pmf *throws_of_lots(const struct node *node, struct list throw,
                                  struct evaluator *evaluator) {
    const bool is_group = node->kind == NODE_GROUP;
    const size_t count = is_group ? node->count : throw.length;
    struct lot_of_dice *lots = dice_alloc(count, sizeof *lots);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (!is_group)
            evaluator->slots[node->slot] = throw.items[i].value;
        lots[i] = (struct lot_of_dice){dice_evaluate(node->operands[is_group ? i : 1], evaluator),
                                       is_group ? 1 : throw.items[i].count};
        ok = lots[i].die != NULL;
    }
    struct pmf *pmf =
        ok && afford_lots(lots, count, &evaluator->work) ? empty_throw(evaluator) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (pmf)
            pmf = dice_pmf_pairs(pmf, dice_throws_of_dice(lots[i].die, lots[i].count, evaluator),
                                 join, node, evaluator);
        dice_pmf_release(lots[i].die, evaluator);
    }
    dice_free(lots);
    return pmf;
}

/* For NODE_DRAW and NODE_EACH, on one throw. */
static struct pmf *throws_after(const struct node *node, struct list throw,
                                struct evaluator *evaluator) {
    uint64_t count = 0;
    if (node->kind == NODE_DRAW)
        return dice_amount_of(&count, node->operands[1], "the number of cards", evaluator)
                   ? dice_throws_of_cards(node, throw, count, evaluator)
                   : NULL;
    const size_t varying = evaluator->varying;
    evaluator->varying = SIZE_MAX;
    struct pmf *pmf = throws_of_lots(node, throw, evaluator);
    evaluator->varying = varying;
    return pmf;
}

struct pmf *dice_mix_over_throws(const struct node *node, after_throw_fn *after,
                                 struct evaluator *evaluator) {
    struct pmf *input = dice_evaluate(node->operands[0], evaluator);
    if (!input)
        return NULL;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    const double repeats = evaluator->work.repeats;
    evaluator->work.repeats = repeats_within(repeats, input->dist->length);
    bool ok = true;
    for (size_t i = 0; ok && i < input->dist->length; i++) {
        const struct list throw = items_of(&evaluator->store, dice_pmf_value(input, i, evaluator));
        ok = dice_mixture_add(&mixture, input->dist->weights[i], after(node, throw, evaluator),
                              evaluator);
    }
    evaluator->work.repeats = repeats;
    struct pmf *pmf = dice_mixture_finish(&mixture, ok, evaluator);
    return succeeding(input, dice_pmf_keeping(pmf, input->kept, evaluator), evaluator);
}

struct pmf *dice_enumerate(const struct node *throw, struct evaluator *evaluator) {
    if (throw->kind == NODE_COPIES)
        return enumerate_copies(throw, evaluator);
    if (throw->kind == NODE_DRAW || throw->kind == NODE_EACH)
        return dice_mix_over_throws(throw, throws_after, evaluator);
    if (throw->kind == NODE_GROUP)
        return throws_of_lots(throw, (struct list){0}, evaluator);
    struct pmf *pmf = NULL;
    for (size_t i = 0; i < throw->count && (pmf || i == 0); i++) {
        struct pmf *next = dice_evaluate(throw->operands[i], evaluator);
        pmf = i == 0 ? next
                     : dice_pmf_pairs(pmf, next, throw->kind == NODE_WITHOUT ? take_away : join,
                                      throw, evaluator);
    }
    return pmf;
}
