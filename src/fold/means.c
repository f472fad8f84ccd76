/* The mean of a sum over a stage is the sum over its faces of the mean number that show each. That
 * number has a short table of its own, even where the sum has none that could be found. */
#include "fold/builder.h"
#include "fold/fold.h"
#include "sums/binomial_mean.h"
#include "sums/named.h"

static bool is_linear(size_t number, const struct fold_query *query) {
    const struct stage *stage = &query->stages[number];
    if (stage->kind == STAGE_DEALT || stage->kind == STAGE_FIXED)
        return true;
    return (stage->kind == STAGE_MOVED || stage->kind == STAGE_JOINED) &&
           is_linear(stage->from, query) &&
           (stage->kind == STAGE_MOVED || is_linear(stage->other, query));
}

/* Whether the stage has a table for single faces, or for all the faces from some one up. Each
 * generator comes in once, so that the operands of a stage are independent. */
static bool has_tables(size_t number, bool tails, bool *used, const struct builder *builder) {
    const struct fold_query *query = &builder->query;
    const struct stage *stage = &query->stages[number];
    if (stage->kind == STAGE_FIXED)
        return true;
    if (stage->kind == STAGE_DEALT) {
        const struct generator *generator = &query->generators[stage->from];
        const bool first = !used[stage->from];
        used[stage->from] = true;
        return first && generator->counts &&
               (uint64_t)dist_max(generator->counts) == generator->most &&
               generator->counts->length == 1;
    }
    const bool merges =
        stage->kind == STAGE_MOVED && stage->length < query->stages[stage->from].length;
    if (stage->kind == STAGE_KEPT) {
        const struct throw_extent extent = builder->stages[stage->from].extent;
        return tails && (stage->keep.highest || extent.least == extent.most) &&
               has_tables(stage->from, true, used, builder);
    }
    if ((tails || merges) && !is_linear(number, query))
        return false;
    return has_tables(stage->from, false, used, builder) &&
           ((stage->kind != STAGE_JOINED && stage->kind != STAGE_WITHOUT) ||
            has_tables(stage->other, false, used, builder));
}

static struct dist *marked_in_generator(const struct generator *generator, const bool *marks,
                                        struct work *work) {
    mpz_t marked;
    mpz_init(marked);
    for (size_t face = 0; face < generator->faces->length; face++)
        if (marks[face])
            mpz_add(marked, marked, generator->faces->weights[face]);
    struct dist *dist = NULL;
    if (generator->dealing == DEAL_CARDS) {
        mpz_t drawn;
        mpz_init(drawn);
        set_u64(drawn, generator->most);
        dist = dice_dist_of_urn(generator->faces->total, marked, drawn, work);
        mpz_clear(drawn);
    } else {
        struct dist *coin = dice_dist_chance(marked, generator->faces->total);
        dice_dist_reduce(coin);
        dist = replacing(coin, dice_dist_power(coin, generator->most, work));
    }
    mpz_clear(marked);
    return dist;
}

struct reshaping {
    const struct stage *stage;
    int64_t size; /* of the stage that it comes from, where that matters */
};

/* From the number that a stage's operand shows, or the difference of two, to its own. */
static int64_t reshape(int64_t shown, const void *data) {
    const struct reshaping *own = data;
    const struct stage *stage = own->stage;
    if (stage->kind == STAGE_KEPT) {
        const int64_t count = (int64_t)min_u64(stage->keep.count, (uint64_t)own->size);
        const int64_t top = stage->keep.highest ? count : own->size - count;
        return stage->keep.drops == stage->keep.highest ? max_i64(shown - top, 0)
                                                        : min_i64(shown, top);
    }
    return stage->kind == STAGE_DISTINCT  ? min_i64(shown, 1)
           : stage->kind == STAGE_MATCHED ? shown * ((uint64_t)shown >= stage->least_set)
                                          : max_i64(shown, 0);
}

/* How many of a stage's values show a marked face. */
static struct dist *marked_in(size_t number, const bool *marks, const struct builder *builder) {
    const struct fold_query *query = &builder->query;
    const struct stage *stage = &query->stages[number];
    struct work *work = &builder->evaluator->work;
    if (!dice_work_spend(work, (double)stage->length * CALL_SECONDS / 2))
        return NULL;
    if (stage->kind == STAGE_DEALT)
        return marked_in_generator(&query->generators[stage->from], marks, work);
    if (stage->kind == STAGE_FIXED) {
        int64_t count = 0;
        for (size_t face = 0; face < stage->length; face++)
            count += marks[face] ? stage->numbers[face] : 0;
        return dice_dist_point(count);
    }
    if (stage->kind == STAGE_MOVED) {
        const size_t length = query->stages[stage->from].length;
        bool *before = dice_alloc(length, sizeof *before);
        for (size_t face = 0; face < length; face++)
            before[face] = stage->numbers[face] != NO_FACE && marks[stage->numbers[face]];
        struct dist *dist = marked_in(stage->from, before, builder);
        dice_free(before);
        return dist;
    }
    struct dist *dist = marked_in(stage->from, marks, builder);
    if (dist && (stage->kind == STAGE_JOINED || stage->kind == STAGE_WITHOUT)) {
        struct dist *other = marked_in(stage->other, marks, builder);
        const enum operation op = stage->kind == STAGE_JOINED ? OP_ADD : OP_SUBTRACT;
        dist = replacing(dist, other ? dice_dist_combine(dist, op, other, work) : NULL);
        dice_dist_free(other);
    }
    if (!dist || stage->kind == STAGE_JOINED)
        return dist;
    const struct reshaping own = {stage, (int64_t)builder->stages[stage->from].extent.most};
    return replacing(dist, dice_dist_map(dist, reshape, &own, work));
}

enum attempt dice_count_cards(struct joint *joint, const struct builder *builder) {
    const struct fold_query *query = &builder->query;
    const struct fold *fold = query->folds;
    if (query->fold_count != 1 || fold->kind != FOLD_SUM || query->generator_count != 1 ||
        query->generators->dealing != DEAL_CARDS)
        return ATTEMPT_UNSUITED;
    const struct stage *stage = &query->stages[fold->stage];
    bool *marks = dice_alloc(stage->length, sizeof *marks);
    bool suited = true;
    for (size_t face = 0; face < stage->length; face++) {
        marks[face] = fold->numbers[face] != 0;
        suited &= fold->numbers[face] == marks[face];
    }
    while (stage->kind == STAGE_MOVED)
        stage = &query->stages[stage->from];
    const enum attempt result =
        suited && stage->kind == STAGE_DEALT
            ? done_if(dice_joint_of_values(joint, marked_in(fold->stage, marks, builder)))
            : ATTEMPT_UNSUITED;
    dice_free(marks);
    return result;
}

/* Adds `factor` times the mean of the number marked, or of what `table` gives for it. It leaves
 * `mean` unreduced. */
static bool add_mean(mpq_t mean, const mpz_t factor, const int64_t *table, size_t stage,
                     const bool *marks, const struct builder *builder) {
    struct dist *dist = marked_in(stage, marks, builder);
    if (!dist)
        return false;
    mpq_t term;
    mpq_init(term);
    for (size_t row = 0; row < dist->length; row++) {
        set_i64(mpq_denref(term), table ? table[dist->outcomes[row]] : dist->outcomes[row]);
        mpz_addmul(mpq_numref(term), mpq_denref(term), dist->weights[row]);
    }
    mpz_mul(mpq_numref(term), mpq_numref(term), factor);
    double seconds = (double)dist->length * pass_seconds(2 * dist_bits(dist)) +
                     2 * dice_product_seconds(dist_bits(dist), bits_of(mpq_denref(mean)));
    /* The totals mostly divide the first. */
    mpz_ptr scale = mpq_denref(term);
    if (!mpz_divisible_p(mpq_denref(mean), dist->total)) {
        mpz_gcd(scale, mpq_denref(mean), dist->total);
        mpz_divexact(scale, dist->total, scale);
        mpz_mul(mpq_numref(mean), mpq_numref(mean), scale);
        mpz_mul(mpq_denref(mean), mpq_denref(mean), scale);
        seconds += gcd_seconds(dist_bits(dist));
    }
    mpz_divexact(scale, mpq_denref(mean), dist->total);
    mpz_addmul(mpq_numref(mean), mpq_numref(term), scale);
    mpq_clear(term);
    dice_dist_free(dist);
    return dice_work_spend(&builder->evaluator->work, seconds);
}

/* With `tails`, each face adds its excess over the face below for all that show it or more. */
static int64_t factor_of(size_t face, bool tails, const struct fold *fold) {
    return fold->kind == FOLD_SET_SUM
               ? 1
               : fold->numbers[face] - (tails && face > 0 ? fold->numbers[face - 1] : 0);
}

/* The dice of the fold's stage or of its one operand, if they are just as they were dealt. */
static const struct generator *plain_dice(const struct fold_query *query) {
    const struct stage *stage = &query->stages[query->folds->stage];
    if (stage->kind == STAGE_DISTINCT || stage->kind == STAGE_MATCHED || stage->kind == STAGE_KEPT)
        stage = &query->stages[stage->from];
    return stage->kind == STAGE_DEALT && query->generators[stage->from].dealing != DEAL_CARDS
               ? &query->generators[stage->from]
               : NULL;
}

/* What the fold adds up for a face, when so many of those dice show it. */
static int64_t added_for(int64_t shown, const void *data) {
    const struct fold_query *query = data;
    const struct stage *stage = &query->stages[query->folds->stage];
    if (stage->kind != STAGE_DEALT)
        shown = reshape(shown, &(struct reshaping){stage, (int64_t)plain_dice(query)->most});
    return query->folds->kind == FOLD_SET_SUM ? query->folds->numbers[shown] : shown;
}

/* Such dice need no tables, and faces that are as likely have the same term. */
static bool sum_over_plain_dice(mpq_t mean, bool tails, const struct builder *builder) {
    const struct generator *dice = plain_dice(&builder->query);
    const struct dist *faces = dice->faces;
    struct work *work = &builder->evaluator->work;
    const double bits = (double)dice->most * dist_bits(faces);
    const struct cost cost = dice_number_cost(bits);
    if (!dice_work_charge(work,
                          cost.seconds + gcd_seconds(bits) + (double)dice->most * CALL_SECONDS,
                          4 * cost.memory))
        return false;
    struct count_function added = {added_for, &builder->query, .dice = (int64_t)dice->most};
    dice_find_line(&added);
    mpq_set_ui(mean, 0, 1);
    dice_power(mpq_denref(mean), faces->total, dice->most);
    mpz_t marked, last, term, factor;
    mpz_inits(marked, last, term, factor, NULL);
    const double repeats = work->repeats;
    bool ok = true;
    for (size_t face = faces->length; ok && face-- > 0;) {
        mpz_mul_ui(marked, marked, tails);
        mpz_add(marked, marked, faces->weights[face]);
        set_i64(factor, factor_of(face, tails, builder->query.folds));
        if (mpz_sgn(factor) != 0 && mpz_cmp(marked, last) != 0) {
            work->repeats = tails ? repeats_within(repeats, face + 1) : repeats;
            ok = dice_binomial_sum(term, &added, marked, faces->total, mpq_denref(mean), work);
            mpz_set(last, marked);
        }
        mpz_addmul(mpq_numref(mean), factor, term);
        ok = ok && dice_work_spend(work, pass_seconds(bits));
    }
    work->repeats = repeats;
    mpq_canonicalize(mean);
    mpz_clears(marked, last, term, factor, NULL);
    return ok;
}

static bool sum_over_faces(mpq_t mean, bool tails, const struct builder *builder) {
    if (plain_dice(&builder->query))
        return sum_over_plain_dice(mean, tails, builder);
    const struct fold *fold = builder->query.folds;
    const size_t length = builder->query.stages[fold->stage].length;
    const bool by_sets = fold->kind == FOLD_SET_SUM;
    struct work *work = &builder->evaluator->work;
    const double repeats = work->repeats;
    bool *marks = dice_alloc(length, sizeof *marks);
    mpz_t factor;
    mpz_init(factor);
    mpq_set_ui(mean, 0, 1);
    bool ok = true;
    work->repeats = repeats_within(repeats, length);
    for (size_t face = length; ok && face-- > 0; marks[face] = tails) {
        marks[face] = true;
        set_i64(factor, factor_of(face, tails, fold));
        ok = mpz_sgn(factor) == 0 ||
             add_mean(mean, factor, by_sets ? fold->numbers : NULL, fold->stage, marks, builder);
    }
    work->repeats = repeats;
    mpq_canonicalize(mean);
    mpz_clear(factor);
    dice_free(marks);
    return ok;
}

static enum attempt build_sum(const struct node *reading, struct builder *builder, void *data) {
    (void)data;
    const enum attempt result = dice_fold_node(reading, EVERY_VALUE, builder);
    const struct fold *fold = builder->query.folds;
    return result != ATTEMPT_DONE
               ? result
               : suited_if(builder->folded->node == reading &&
                           (fold->kind == FOLD_SUM || fold->kind == FOLD_SET_SUM) &&
                           dice_query_throws(&builder->query) > FEW_THROWS);
}

enum attempt dice_mean_by_faces(mpq_t mean, const struct node *reading,
                                struct evaluator *evaluator) {
    if (!is_reading(reading) || reading->conditional || stays_open(reading, evaluator) ||
        visits_throws(reading, evaluator))
        return ATTEMPT_UNSUITED;
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    struct builder builder = dice_builder_for(evaluator);
    enum attempt result = dice_build(build_sum, reading, &builder, NULL);
    if (result == ATTEMPT_DONE) {
        const struct fold *fold = builder.query.folds;
        const bool tails =
            fold->kind == FOLD_SUM && builder.query.stages[fold->stage].kind == STAGE_KEPT;
        bool *used = dice_alloc(builder.query.generator_count, sizeof *used);
        result = has_tables(fold->stage, tails, used, &builder)
                     ? done_if(!mean || sum_over_faces(mean, tails, &builder))
                     : ATTEMPT_UNSUITED;
        dice_free(used);
    }
    if (mean && result == ATTEMPT_DONE && builder.folded->on_lattice) {
        mpq_mul(mean, mean, builder.folded->lattice.step);
        mpq_add(mean, mean, builder.folded->lattice.offset);
    }
    dice_builder_free(&builder);
    evaluator->work.bits = bits;
    return result;
}
