#include "eval/draw_moments.h"

#include "eval/parts.h"

/* Cards in ascending order of their numbers, or in any order if no ends are wanted. */
struct cards {
    mpq_t number;
    mpz_t count;
};

/* The total of the lowest `drawn` cards, or of the highest. */
static void end_of_draw(mpq_t end, const struct cards *kinds, size_t kind_count, const mpz_t drawn,
                        bool highest) {
    mpq_t left, taken;
    mpq_inits(left, taken, NULL);
    mpq_set_z(left, drawn);
    mpq_set_ui(end, 0, 1);
    for (size_t i = 0; i < kind_count; i++) {
        const struct cards *kind = &kinds[highest ? kind_count - 1 - i : i];
        mpq_set_z(taken, mpq_cmp_z(left, kind->count) < 0 ? mpq_numref(left) : kind->count);
        mpq_sub(left, left, taken);
        dice_add_product(end, taken, kind->number, 1);
    }
    mpq_clears(left, taken, NULL);
}

/* Expand the k-th power of the total, and group its terms by the number j of different cards in
 * them. Any j cards are all drawn with the chance C(drawn, j) / C(all, j). `sets[j]` sums those
 * terms over all sets of j cards. */
static bool moments_of_cards(struct moments *moments, const struct cards *kinds, size_t kind_count,
                             const mpz_t drawn, unsigned order, struct evaluator *evaluator) {
    struct raw_moments sets[HIGHEST_ORDER + 1], more;
    struct moments card;
    mpq_t ways;
    mpz_t all;
    for (unsigned j = 0; j <= order; j++)
        dice_moments_init(&sets[j]);
    dice_moments_init(&more);
    dice_moments_start(&card);
    mpq_init(ways);
    mpz_init(all);
    mpq_set_ui(sets[0].of[0], 1, 1);
    dice_moments_start_mixture(moments, order);
    bool ok = true;
    for (const struct cards *kind = kinds; ok && kind < kinds + kind_count; kind++) {
        mpz_add(all, all, kind->count);
        dice_moments_of_number(&card, kind->number, order);
        mpq_set_ui(card.raw.of[0], 0, 1);
        moments->whole &= card.whole;
        for (unsigned j = order; j-- > 0;) {
            for (unsigned k = 0; k <= order; k++)
                mpq_set(more.of[k], sets[j].of[k]);
            for (unsigned taken = 1; j + taken <= order; taken++) {
                dice_moments_add(&more, &card.raw, order);
                mpz_bin_ui(mpq_numref(ways), kind->count, taken);
                for (unsigned k = 0; k <= order; k++)
                    dice_add_product(sets[j + taken].of[k], ways, more.of[k], 1);
            }
        }
        ok = dice_step(evaluator, order * order * order * MOMENT_SECONDS);
    }
    for (unsigned j = 0; j <= order; j++) {
        mpz_bin_ui(mpq_numref(ways), drawn, j);
        mpz_bin_ui(mpq_denref(ways), all, j);
        if (ok && mpq_sgn(ways) > 0) {
            mpq_canonicalize(ways);
            for (unsigned k = 0; k <= order; k++)
                dice_add_product(moments->raw.of[k], ways, sets[j].of[k], 1);
        }
        dice_moments_clear(&sets[j]);
    }
    for (int end = 0; end < 2; end++)
        end_of_draw(moments->ends[end], kinds, kind_count, drawn, end);
    dice_moments_clear(&more);
    dice_moments_finish(&card);
    mpq_clear(ways);
    mpz_clear(all);
    return ok;
}

static struct cards *new_cards(size_t count) {
    struct cards *kinds = dice_alloc(count, sizeof *kinds);
    for (size_t i = 0; i < count; i++) {
        mpq_init(kinds[i].number);
        mpz_init(kinds[i].count);
    }
    return kinds;
}

static void free_cards(struct cards *kinds, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mpq_clear(kinds[i].number);
        mpz_clear(kinds[i].count);
    }
    dice_free(kinds);
}

enum attempt dice_moments_of_urn(struct moments *moments, const struct node *node, unsigned order,
                                 struct evaluator *evaluator) {
    struct cards *kinds = new_cards(2);
    mpz_t drawn;
    mpz_init(drawn);
    bool ok = dice_urn_of(kinds[0].count, kinds[1].count, drawn, node, evaluator);
    mpz_sub(kinds[0].count, kinds[0].count, kinds[1].count);
    mpq_set_ui(kinds[1].number, 1, 1);
    ok = ok && moments_of_cards(moments, kinds, 2, drawn, order, evaluator);
    mpz_clear(drawn);
    free_cards(kinds, 2);
    return done_if(ok);
}

/* The deck with each card replaced by what it adds to the reading. */
static bool score_deck(struct value *deck, const struct node *reading,
                       struct evaluator *evaluator) {
    struct scoring scoring;
    if (reading->kind != NODE_COUNT)
        return true;
    const struct list cards = items_of(&evaluator->store, *deck);
    struct item scores[] = {{integer_value(-1), 0}, {integer_value(0), 0}, {integer_value(1), 0}};
    bool ok = dice_scoring_of(&scoring, reading, evaluator);
    for (size_t i = 0; ok && i < cards.length; i++) {
        int64_t score = 0;
        ok = dice_score(&score, &scoring, cards.items[i].value, evaluator);
        scores[score + 1].count += cards.items[i].count;
    }
    *deck = dice_throw_of(&evaluator->store, scores, COUNT_OF(scores));
    return ok;
}

enum attempt dice_moments_of_draw(struct moments *moments, const struct node *reading,
                                  const struct node *draw, unsigned order,
                                  struct evaluator *evaluator) {
    struct value deck;
    uint64_t count = 0;
    if (!dice_value_of(&deck, draw->operands[0], evaluator) ||
        !score_deck(&deck, reading, evaluator) ||
        !dice_amount_of(&count, draw->operands[1], "the number to draw", evaluator))
        return ATTEMPT_FAILED;
    const struct list cards = items_of(&evaluator->store, deck);
    uint64_t size = 0;
    for (size_t i = 0; i < cards.length; i++) {
        if (!is_number(cards.items[i].value))
            return ATTEMPT_UNSUITED;
        size += cards.items[i].count;
    }
    if (count > size)
        return ATTEMPT_UNSUITED; /* the evaluator has the words for that */
    struct cards *kinds = new_cards(cards.length);
    for (size_t i = 0; i < cards.length; i++) {
        dice_get_number(kinds[i].number, &evaluator->store, cards.items[i].value);
        set_u64(kinds[i].count, cards.items[i].count);
    }
    mpz_t drawn;
    mpz_init(drawn);
    set_u64(drawn, count);
    const bool ok = moments_of_cards(moments, kinds, cards.length, drawn, order, evaluator);
    mpz_clear(drawn);
    free_cards(kinds, cards.length);
    return done_if(ok);
}
