#include "pool/sweep/ways.h"

#include "pool/tuning.h"

static bool is_open_face(const struct deal *deal) {
    return deal && deal->dealing == DEAL_DICE && mpz_sgn(deal->rest) > 0;
}

/* A bound for any number left up to this. */
static double ways_bits(const struct deal *deal, double left) {
    if (deal->dealing == DEAL_CARDS) {
        const double cards = mpz_get_d(deal->weight) * (1 + 0x1p-50);
        return fits_i64(deal->weight) ? dice_binomial_bits(cards, fmin(left, cards / 2)) + 1
                                      : left * bits_of(deal->weight);
    }
    if (deal->dealing == DEAL_SETS)
        return left + bits_of(deal->weight) + bits_of(deal->rest);
    const double weight_bits = log2_of(deal->weight);
    return left * (weight_bits + (mpz_sgn(deal->rest) ? log2(1 + exp2(-weight_bits)) : 0));
}

struct ways_table dice_ways_table_new(size_t radix) {
    return (struct ways_table){.rows = dice_alloc(radix, sizeof(struct ways)), radix};
}

void dice_ways_table_free(struct ways_table *table) {
    dice_vector_free(&table->numbers);
    dice_free(table->rows);
}

void dice_use_deal(struct ways_table *table, const struct deal *deal,
                   struct number_system arithmetic) {
    if (!is_open_face(table->deal) || !is_open_face(deal) ||
        mpz_cmp(table->deal->weight, deal->weight) != 0) {
        for (size_t left = 0; left < table->row_count; left++)
            table->rows[left].first = SIZE_MAX;
        dice_vector_free(&table->numbers);
        table->numbers.arithmetic =
            with_bits(arithmetic, ways_bits(deal, (double)table->row_count - 1));
        table->used = 0;
    }
    table->deal = deal;
}

/* Returns where they start. */
static size_t add_ways(struct ways_table *table, uint64_t left, struct deal_span span) {
    mpz_t ways;
    mpz_init(ways);
    dice_first_ways(ways, table->deal, left, span.first);
    table->used += span_length(span);
    for (uint64_t dealt = span.first; dealt <= span.last; dealt++) {
        if (dealt > span.first)
            dice_next_ways(ways, table->deal, left, dealt - 1);
        dice_slice_set(slice_at(&table->numbers, table->used - 1 - to_size(dealt - span.first)),
                       ways);
    }
    mpz_clear(ways);
    return table->used - span_length(span);
}

/* By Pascal's rule: the one die more shows the face, or it does not. */
static size_t add_ways_after(struct ways_table *table, struct ways before, struct slice weight) {
    const struct slice from = slice_at(&table->numbers, before.first);
    const size_t length = span_length(before.span);
    slice_add_multiple(slice_at(&table->numbers, table->used), from, length, weight);
    dice_slice_add(slice_at(&table->numbers, table->used + 1), from, length);
    table->used += length + 1;
    return table->used - length - 1;
}

static bool follows_pascal(const struct ways_table *table, const bool *missing, size_t left) {
    return table->deal->dealing != DEAL_CARDS && mpz_sgn(table->deal->rest) > 0 && left > 1 &&
           (missing[left - 1] || table->rows[left - 1].first != SIZE_MAX);
}

/* Sets the spans of the missing rows, and makes room for them. Cards have the same ways whatever is
 * left, so those share one row, over `all`. */
static bool afford_ways(struct ways_table *table, const bool *missing, struct deal_span *all,
                        double held, struct work *work) {
    const struct number_system arithmetic = table->numbers.arithmetic;
    double singly = 0;
    double by_pascal = 0;
    double rows = 0;
    *all = (struct deal_span){UINT64_MAX, 0};
    for (size_t left = 0; left < table->row_count; left++) {
        if (!missing[left])
            continue;
        const struct deal_span span = table->rows[left].span = dice_deal_span(table->deal, left);
        *(follows_pascal(table, missing, left) ? &by_pascal : &singly) += (double)span_length(span);
        *all = (struct deal_span){min_u64(all->first, span.first), max_u64(all->last, span.last)};
        rows++;
    }
    if (rows == 0)
        return true;
    if (table->deal->dealing == DEAL_CARDS) {
        singly = (double)span_length(*all);
        rows = 1;
    }
    const double seconds = singly * WAYS_PASSES * pass_seconds(arithmetic.bits / 2) +
                           fmin(rows, singly) * dice_number_cost(arithmetic.bits / 2).seconds +
                           by_pascal * 3 * dice_add_seconds(arithmetic);
    const double bytes = (singly + by_pascal) * dice_number_bytes(arithmetic);
    if (!dice_work_charge(work, seconds + fresh_seconds(bytes), held + bytes))
        return false;
    dice_vector_reserve(&table->numbers, table->used + to_size(singly + by_pascal));
    return true;
}

bool dice_find_ways(struct ways_table *table, const bool *missing, double held, struct work *work) {
    struct deal_span all;
    const bool ok = afford_ways(table, missing, &all, held, work);
    if (ok && all.first <= all.last) {
        const bool cards = table->deal->dealing == DEAL_CARDS;
        struct vector weight = dice_vector_new(table->numbers.arithmetic, 1);
        const size_t shared = cards ? add_ways(table, 0, all) : 0;
        if (!cards && table->row_count > 1)
            dice_slice_set(slice_at(&weight, 0), table->deal->weight);
        for (size_t left = 0; left < table->row_count; left++) {
            struct ways *row = &table->rows[left];
            if (missing[left])
                row->first = cards ? shared + to_size(all.last - row->span.last)
                             : follows_pascal(table, missing, left)
                                 ? add_ways_after(table, row[-1], slice_at(&weight, 0))
                                 : add_ways(table, left, row->span);
        }
        dice_vector_free(&weight);
    }
    return ok;
}
