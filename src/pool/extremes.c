#include "pool/extremes.h"

struct extremes {
    const struct fold_query *query;
    const struct generator *generator;
    struct joint *joint;
    double ways_seconds, row_seconds; /* for the ways of one range, and for their differences */
    struct work *work;
};

static bool reads_an_end(const struct fold *fold, const struct fold_query *query) {
    const struct stage *stage = &query->stages[fold->stage];
    return fold->kind == FOLD_SUM && stage->kind == STAGE_KEPT && !stage->keep.drops &&
           stage->keep.count == 1 && query->stages[stage->from].kind == STAGE_DEALT;
}

static bool reads_highest(const struct fold *fold, const struct fold_query *query) {
    return query->stages[fold->stage].keep.highest;
}

/* It changes `ways`. */
static void add_row(const struct extremes *own, size_t low, size_t high, mpz_t ways) {
    struct joint *joint = own->joint;
    const size_t row = joint->weights->length;
    for (size_t i = 0; i < joint->width; i++) {
        const struct fold *fold = &own->query->folds[i];
        joint->rows[row * joint->width + i] =
            fold->numbers[reads_highest(fold, own->query) ? high : low];
    }
    dice_dist_push(joint->weights, (int64_t)row, ways);
}

static bool add_one_end(const struct extremes *own, bool highest) {
    const struct dist *faces = own->generator->faces;
    mpz_t weight, within, before;
    mpz_inits(weight, within, before, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < faces->length; i++) {
        const size_t face = highest ? i : faces->length - 1 - i;
        mpz_add(weight, weight, faces->weights[face]);
        mpz_swap(before, within);
        dice_deal_freely(within, own->generator->dealing, weight, own->generator->most);
        mpz_sub(before, within, before);
        add_row(own, face, face, before);
        ok = dice_work_spend(own->work, own->ways_seconds + own->row_seconds);
    }
    mpz_clears(weight, within, before, NULL);
    return ok;
}

/* By face h, `within` has the ways to lie from `low` to h, and `above` those from the next face. A
 * range often weighs as much as the one a face higher. */
static bool add_both_ends(const struct extremes *own) {
    const struct dist *faces = own->generator->faces;
    mpz_t *within = dice_integers_new(faces->length);
    mpz_t *above = dice_integers_new(faces->length);
    mpz_t weight, ways;
    mpz_inits(weight, ways, NULL);
    bool ok = true;
    for (size_t low = faces->length; ok && low-- > 0;) {
        mpz_t *older = above;
        above = within;
        within = older;
        mpz_set_ui(weight, 0);
        for (size_t high = low; ok && high < faces->length; high++) {
            const bool known = high + 1 < faces->length &&
                               mpz_cmp(faces->weights[low], faces->weights[high + 1]) == 0;
            mpz_add(weight, weight, faces->weights[high]);
            if (known)
                mpz_set(within[high], above[high + 1]);
            else
                dice_deal_freely(within[high], own->generator->dealing, weight,
                                 own->generator->most);
            mpz_sub(ways, within[high], above[high]);
            if (high > low) {
                mpz_sub(ways, ways, within[high - 1]);
                mpz_add(ways, ways, above[high - 1]);
            }
            add_row(own, low, high, ways);
            ok = dice_work_spend(own->work, own->row_seconds + (known ? 0 : own->ways_seconds));
        }
    }
    mpz_clears(weight, ways, NULL);
    dice_integers_free(within, faces->length);
    dice_integers_free(above, faces->length);
    return ok;
}

enum attempt dice_read_extremes(struct joint *joint, const struct fold_query *query,
                                struct work *work) {
    const struct generator *generator = query->generators;
    bool suits = query->generator_count == 1 && query->fold_count > 0 && generator->most > 0 &&
                 dist_is_fixed(generator->counts);
    bool reads[2] = {false, false};
    for (const struct fold *fold = query->folds; suits && fold < query->folds + query->fold_count;
         fold++) {
        suits = reads_an_end(fold, query);
        reads[reads_highest(fold, query)] = true;
    }
    if (!suits)
        return ATTEMPT_UNSUITED;
    const double faces = (double)generator->faces->length;
    const double rows = reads[0] && reads[1] ? faces * (faces + 1) / 2 : faces;
    const double bits =
        generator->dealing == DEAL_CARDS
            ? dice_binomial_bits(mpz_get_d(generator->faces->total), (double)generator->most)
            : (double)generator->most * dist_bits(generator->faces);
    const struct cost ways = dice_number_cost(bits);
    const struct extremes own = {query, generator, joint, ways.seconds, table_seconds(4, bits),
                                 work};
    if (!dice_work_afford(work, faces * own.ways_seconds + rows * own.row_seconds,
                          table_bytes(rows + 2 * faces, bits) + ways.memory +
                              rows * (double)(joint->width * sizeof *joint->rows)))
        return ATTEMPT_FAILED;
    joint->rows = dice_resize(NULL, to_size(rows), joint->width * sizeof *joint->rows);
    joint->weights = dice_dist_new(to_size(rows));
    return done_if(reads[0] && reads[1] ? add_both_ends(&own) : add_one_end(&own, reads[1]));
}
