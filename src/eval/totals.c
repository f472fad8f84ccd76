/* Totals, counts and products of independent dice, which need no throws: powers of one die, and
 * keeps by rank. A die is rolled many times, so it is seldom rounded. */
#include "eval/lattice.h"
#include "eval/moments.h"
#include "eval/parts.h"
#include "eval/terms.h"
#include "eval/underflow.h"

const struct node *dice_copies_behind(const struct node *throw) {
    const struct node *node = throw;
    while (node->kind == NODE_EACH)
        node = node->operands[0];
    return node->kind == NODE_COPIES && (node == throw || !explodes_apart(node->operands[1]))
               ? node
               : NULL;
}

struct pmf *dice_one_die(const struct node *throw, struct evaluator *evaluator) {
    if (throw->kind == NODE_COPIES)
        return dice_evaluate(throw->operands[1], evaluator);
    struct pmf *die = dice_one_die(throw->operands[0], evaluator);
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    if (die)
        die =
            succeeding(die, dice_bind(die, throw->slot, throw->operands[1], evaluator), evaluator);
    evaluator->work.bits = bits;
    return die;
}

static bool score_value(struct value *result, struct value value, const void *scoring,
                        struct evaluator *evaluator) {
    result->kind = VALUE_INTEGER;
    return dice_score(&result->id, scoring, value, evaluator);
}

/* Takes over `pmf`, which may be NULL. */
static struct pmf *scored(struct pmf *pmf, const struct node *reading,
                          struct evaluator *evaluator) {
    struct scoring scoring;
    if (!pmf || reading->kind != NODE_COUNT)
        return pmf;
    if (!dice_scoring_of(&scoring, reading, evaluator))
        return succeeding(pmf, NULL, evaluator);
    const struct filter *test = scoring.tests;
    /* A comparison can use the running sums of a table that a loop keeps. */
    return scoring.count == 1 && test->kind == TEST_COMPARE && is_number(test->first) &&
                   !pmf->boxed && pmf->dist->length >= FEWEST_ARRAY_ROWS
               ? dice_pmf_combine(pmf, (struct link){test->comparison, test->at},
                                  dice_pmf_certain(test->first, evaluator), evaluator)
               : dice_pmf_map(pmf, score_value, &scoring, evaluator);
}

struct pmf *dice_contribution(const struct node *reading, const struct node *throw,
                              struct evaluator *evaluator) {
    const struct node *die = throw->operands[1];
    if (reading->kind != NODE_COUNT || throw->kind != NODE_COPIES || !explodes_apart(die))
        return scored(dice_one_die(throw, evaluator), reading, evaluator);
    struct pmf *last, *again;
    if (!dice_explosion_pmfs(&last, &again, die, evaluator))
        return NULL;
    last = scored(last, reading, evaluator);
    again = scored(again, reading, evaluator);
    struct dist *sum = last && again ? dice_explode(again->dist, last->dist, die, evaluator) : NULL;
    dice_pmf_release(last, evaluator);
    dice_pmf_release(again, evaluator);
    return dice_pmf_of_numbers(sum, evaluator);
}

/* Whether every value of the throw is independent of the others. */
static bool is_independent(const struct node *throw) {
    for (size_t i = 0; throw->kind == NODE_POOL && i < throw->count; i++)
        if (!is_independent(throw->operands[i]))
            return false;
    return throw->kind == NODE_POOL || throw->kind == NODE_GROUP || dice_copies_behind(throw) ||
           rolls_for_each(throw);
}

static bool rounds_die(const struct node *throw) {
    return throw->kind == NODE_COPIES && !explodes_apart(throw->operands[1]) &&
           (throw->recursive || dice_may_be_long(throw->operands[1]));
}

/* The table of a recursion or a long sum is far quicker rounded. Its error then counts once for
 * each die. */
static struct pmf *die_for(const struct pmf *count, const struct node *throw,
                           struct evaluator *evaluator) {
    if (!rounds_die(throw) || count->dist->length == 0)
        return dice_one_die(throw, evaluator);
    const double earlier = dice_start_repeated(&evaluator->work);
    struct pmf *die = dice_evaluate_rounded(throw->operands[1], evaluator);
    dice_end_repeated(&evaluator->work, earlier, (double)dist_max(count->dist));
    return die;
}

static struct pmf *number_of_dice(const struct node *copies, struct evaluator *evaluator) {
    const struct node *count = copies->operands[0];
    return dice_as_count(dice_evaluate_rounded(count, evaluator), count, evaluator);
}

/* ---- Every die counts. ---- */

/* The rows grow as a power of the dice, and that power does not fall. So each time the dice have
 * doubled, the last step shows the least that the rest will take. */
static struct pmf *product_of_copies(struct pmf *die, const struct pmf *count, const char *at,
                                     struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const struct dist *counts = count->dist;
    struct pmf *product = dice_pmf_certain(integer_value(1), evaluator);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    double rows = INFINITY;
    bool ok = true;
    for (int64_t dice = 0; ok && counts->length > 0; dice++) {
        const size_t row = dice_dist_rows_below(counts, dice);
        if (counts->outcomes[row] == dice)
            ok = dice_mixture_add(&mixture, counts->weights[row], shared(product), evaluator);
        if (!ok || dice == dist_max(counts))
            break;
        const double before = work->spent;
        product = dice_pmf_combine(product, (struct link){OP_MULTIPLY, at}, shared(die), evaluator);
        ok = product != NULL;
        if (ok && (dice & (dice + 1)) == 0) {
            const double share = (double)(dice + 1) / (double)dist_max(counts);
            const double power = log2(fmax(1, (double)product->dist->length / rows));
            const double steps = (double)(dice + 1) * (pow(share, -power - 1) - 1) / (power + 1);
            rows = (double)product->dist->length;
            ok = dice_work_afford(work, (work->spent - before) * steps,
                                  product->bytes * pow(share, -power));
        }
    }
    dice_pmf_release(product, evaluator);
    return dice_pmf_keeping(dice_mixture_finish(&mixture, ok, evaluator), count->kept, evaluator);
}

static bool product_of_throw(struct value *result, struct value throw, const void *product,
                             struct evaluator *evaluator) {
    return dice_read_throw(result, product, throw, evaluator);
}

/* As the product of a throw of one value, which fails for all but a number. */
static bool factor_of(struct value *result, struct value value, const void *product,
                      struct evaluator *evaluator) {
    const struct value throw = throw_value(&evaluator->store, &(struct item){value, 1}, 1);
    return dice_read_throw(result, product, throw, evaluator);
}

/* It may replace the die, which may be NULL. */
static struct pmf *product_of_dice(struct pmf **die, const struct pmf *count,
                                   const struct node *product, struct evaluator *evaluator) {
    if (*die && (*die)->boxed && count->dist->length > 0 && dist_max(count->dist) > 0)
        *die = dice_pmf_map(*die, factor_of, product, evaluator);
    return *die ? product_of_copies(*die, count, product->at, evaluator) : NULL;
}

/* Whether a number is only sums of dice, whose moments need no table but those of single dice. */
static bool only_adds_dice(const struct node *node, const struct evaluator *evaluator) {
    if (!node->random)
        return true;
    if (!dice_has_moment_rule(node, evaluator) || node->conditional || is_open(node, evaluator))
        return false;
    for (size_t i = 0; node->kind == NODE_CHAIN && i < node->count; i++)
        if (!only_adds_dice(node->operands[i], evaluator))
            return false;
    const struct node *copies = copies_read(node);
    return node->kind == NODE_CHAIN || node->kind == NODE_DIE ||
           (copies && only_adds_dice(copies->operands[0], evaluator));
}

/* The table of a large number of dice takes long, so their greatest sum is afforded first. */
static bool afford_most_copies(const struct node *reading, const struct node *throw,
                               struct evaluator *evaluator) {
    const struct node *count = dice_copies_behind(throw)->operands[0];
    if (!count->random || evaluator->work.repeats > 1 || !only_adds_dice(count, evaluator))
        return true;
    struct moments moments;
    dice_moments_start(&moments);
    const enum attempt found =
        dice_moments_of(&moments, count, &(struct moment_rules){.order = 1}, evaluator);
    const double most =
        found == ATTEMPT_DONE && moments.has_end[1] ? mpq_get_d(moments.ends[1]) : 0;
    dice_moments_finish(&moments);
    if (most < MANY_DICE)
        return found != ATTEMPT_FAILED;
    struct pmf *die = dice_contribution(reading, throw, evaluator);
    const bool ok = die && dice_afford_copies(die->dist, most, &evaluator->work);
    dice_pmf_release(die, evaluator);
    return ok;
}

static struct pmf *read_copies(const struct node *reading, const struct node *throw,
                               struct evaluator *evaluator) {
    if (reading->kind != NODE_PRODUCT && !afford_most_copies(reading, throw, evaluator))
        return NULL;
    struct pmf *count = number_of_dice(dice_copies_behind(throw), evaluator);
    struct pmf *die = !count ? NULL
                      : reading->kind == NODE_COUNT && !rounds_die(throw)
                          ? dice_contribution(reading, throw, evaluator)
                          : scored(die_for(count, throw, evaluator), reading, evaluator);
    struct pmf *all = NULL;
    if (die && reading->kind == NODE_PRODUCT && die->dist->length <= 2) {
        /* Such dice have no more throws than products. */
        all = dice_pmf_map(dice_evaluate(throw, evaluator), product_of_throw, reading, evaluator);
    } else if (die && reading->kind == NODE_PRODUCT) {
        all = product_of_dice(&die, count, reading, evaluator);
    } else {
        all = dice_pmf_repeat(die, count, throw->at, evaluator);
    }
    return succeeding(count, succeeding(die, all, evaluator), evaluator);
}

struct pmf *dice_body_for(struct value value, const struct node *each,
                          struct evaluator *evaluator) {
    const size_t varying = evaluator->varying;
    evaluator->varying += varying < SIZE_MAX;
    evaluator->slots[each->slot] = value;
    struct pmf *pmf = dice_evaluate(each->operands[1], evaluator);
    evaluator->varying = varying;
    return pmf;
}

/* The values from `first` on, `stride` apart. Halves taken so are alike in size, and each is a
 * sample that tells early whether the whole can be afforded. */
static struct pmf *read_each(const struct node *reading, const struct node *each,
                             struct list values, size_t first, size_t stride,
                             struct evaluator *evaluator) {
    if (values.length == 0) {
        struct value zero;
        return dice_read_throw(&zero, reading, throw_value(&evaluator->store, NULL, 0), evaluator)
                   ? dice_pmf_certain(zero, evaluator)
                   : NULL;
    }
    if (first + stride >= values.length) {
        const struct item *item = &values.items[first];
        struct pmf *die = scored(dice_body_for(item->value, each, evaluator), reading, evaluator);
        struct pmf *count = dice_pmf_certain(integer_value((int64_t)item->count), evaluator);
        struct pmf *all = reading->kind == NODE_PRODUCT
                              ? product_of_dice(&die, count, reading, evaluator)
                              : dice_pmf_repeat(die, count, each->at, evaluator);
        return succeeding(count, succeeding(die, all, evaluator), evaluator);
    }
    struct pmf *even = read_each(reading, each, values, first, 2 * stride, evaluator);
    struct pmf *odd =
        even ? read_each(reading, each, values, first + stride, 2 * stride, evaluator) : NULL;
    const double half = odd ? fmax(even->bytes, odd->bytes) : 0;
    struct pmf *sum = dice_pmf_combine(
        even, (struct link){reading->kind == NODE_PRODUCT ? OP_MULTIPLY : OP_ADD, each->at}, odd,
        evaluator);
    if (!sum || half < TELLING_BYTES)
        return sum;
    /* Twice the dice have twice the rows, of twice the digits, once their sums lie close. */
    const double power = fmin(2, log2(sum->bytes / half));
    if (dice_work_afford(&evaluator->work, 0, sum->bytes * pow((double)stride, power)))
        return sum;
    dice_pmf_release(sum, evaluator);
    return NULL;
}

static struct pmf *read_all(const struct node *reading, const struct node *throw,
                            struct evaluator *evaluator) {
    struct value values;
    if (rolls_for_each(throw))
        return dice_value_of(&values, throw->operands[0], evaluator)
                   ? read_each(reading, throw, items_of(&evaluator->store, values), 0, 1, evaluator)
                   : NULL;
    if (dice_copies_behind(throw))
        return read_copies(reading, throw, evaluator);
    const bool multiplies = reading->kind == NODE_PRODUCT;
    struct pmf *all = NULL;
    for (size_t i = 0; i < throw->count && (all || i == 0); i++) {
        const struct node *member = throw->operands[i];
        struct pmf *part =
            throw->kind == NODE_POOL
                ? read_all(reading, member, evaluator)
                : scored(dice_evaluate_rounded(member, evaluator), reading, evaluator);
        if (multiplies && part && part->boxed)
            part = dice_pmf_map(part, factor_of, reading, evaluator);
        const struct link link = {multiplies ? OP_MULTIPLY : OP_ADD, member->at};
        all = i == 0 ? part : dice_pmf_combine(all, link, part, evaluator);
    }
    return all;
}

/* ---- Keeps. ---- */

/* Dice of one sort in a ranked pool, and which of their numbers is being tried. */
struct sort {
    struct pmf *parts[2];       /* the die; or its faces that stop, and those that roll again */
    struct dist *faces[2];      /* the same, as the kernel takes them */
    const struct node *explode; /* or NULL */
    struct pmf *count;
    size_t row;
};

struct ranking {
    struct sort *sorts;
    size_t sort_count;
    struct pool pool; /* without its members */
    struct keep *keeps;
    int64_t *scores;
    bool explodes;
    bool on_lattice; /* the kernel's faces are indices on it */
    struct lattice lattice;
    struct evaluator *evaluator;
};

/* Takes over the count, and gives NULL if that is. */
static struct sort *new_sort(struct ranking *ranking, struct pmf *count) {
    if (!count)
        return NULL;
    ranking->sorts = dice_reserve(ranking->sorts, ranking->sort_count + 1, sizeof *ranking->sorts);
    struct sort *sort = &ranking->sorts[ranking->sort_count++];
    *sort = (struct sort){.count = count, .row = count->dist->length - 1};
    return sort;
}

/* `node` is a throw with copies behind it, or a plain value. */
static bool add_sort(struct ranking *ranking, const struct node *node) {
    struct evaluator *evaluator = ranking->evaluator;
    const struct node *copies = node->is_throw ? dice_copies_behind(node) : NULL;
    struct sort *sort = new_sort(ranking, copies ? number_of_dice(copies, evaluator)
                                                 : dice_pmf_certain(integer_value(1), evaluator));
    if (!sort)
        return false;
    if (copies && explodes_apart(copies->operands[1])) {
        ranking->explodes = true;
        sort->explode = copies->operands[1];
        return dice_explosion_pmfs(&sort->parts[0], &sort->parts[1], sort->explode, evaluator);
    }
    sort->parts[0] =
        copies ? die_for(sort->count, node, evaluator) : dice_evaluate(node, evaluator);
    return sort->parts[0] != NULL;
}

static bool add_sort_for_each(struct ranking *ranking, const struct node *each) {
    struct evaluator *evaluator = ranking->evaluator;
    struct value throw;
    if (!dice_value_of(&throw, each->operands[0], evaluator))
        return false;
    const struct list values = items_of(&evaluator->store, throw);
    for (size_t i = 0; i < values.length; i++) {
        const struct item *item = &values.items[i];
        struct sort *sort =
            new_sort(ranking, dice_pmf_certain(integer_value((int64_t)item->count), evaluator));
        if (!sort || !(sort->parts[0] = dice_body_for(item->value, each, evaluator)))
            return false;
    }
    return true;
}

static bool add_sorts(struct ranking *ranking, const struct node *throw) {
    if (rolls_for_each(throw))
        return add_sort_for_each(ranking, throw);
    if (throw->kind != NODE_POOL && throw->kind != NODE_GROUP)
        return add_sort(ranking, throw);
    for (size_t i = 0; i < throw->count; i++)
        if (!(throw->kind == NODE_POOL ? add_sorts : add_sort)(ranking, throw->operands[i]))
            return false;
    return true;
}

/* The keeps between the reading and its dice, in the order that they act. */
static bool add_keeps(struct ranking *ranking, const struct node *reading) {
    struct evaluator *evaluator = ranking->evaluator;
    size_t *count = &ranking->pool.keep_count;
    const struct node *node = reading->operands[0];
    for (; node->kind == NODE_KEEP; node = node->operands[0])
        ++*count;
    ranking->pool.keeps = ranking->keeps = dice_alloc(*count + 2, sizeof *ranking->keeps);
    node = reading->operands[0];
    for (size_t i = *count; i-- > 0; node = node->operands[0])
        if (!dice_keep_of(&ranking->keeps[i], node, evaluator))
            return false;
    if (reading->kind != NODE_NTH)
        return true;
    uint64_t rank = 0;
    if (!dice_rank_of(&rank, reading, evaluator))
        return false;
    ranking->keeps[(*count)++] = (struct keep){true, true, rank - 1};
    ranking->keeps[(*count)++] = (struct keep){false, true, 1};
    return true;
}

/* The parts of all the sorts are numbered in turn. NULL for one that is missing. */
static struct pmf *part_at(const struct ranking *ranking, size_t part) {
    return ranking->sorts[part / 2].parts[part % 2];
}

static struct dist **faces_at(const struct ranking *ranking, size_t part) {
    return &ranking->sorts[part / 2].faces[part % 2];
}

static bool ranks_numbers(const struct ranking *ranking) {
    for (size_t i = 0; i < 2 * ranking->sort_count; i++)
        if (part_at(ranking, i) && !dice_pmf_is_numeric(part_at(ranking, i), ranking->evaluator))
            return false;
    return true;
}

/* For a count, a face is its place among all the faces, and a table has the scores. */
static enum attempt faces_as_places(struct ranking *ranking, const struct node *reading) {
    struct evaluator *evaluator = ranking->evaluator;
    struct scoring scoring;
    if (!dice_scoring_of(&scoring, reading, evaluator))
        return ATTEMPT_FAILED;
    for (size_t i = 0; i < scoring.count; i++)
        if (!is_number(scoring.tests[i].first) || !is_number(scoring.tests[i].last))
            return ATTEMPT_UNSUITED;
    struct item *all = dice_alloc(0, sizeof *all);
    size_t length = 0;
    for (size_t i = 0; i < 2 * ranking->sort_count; i++) {
        for (size_t row = 0; part_at(ranking, i) && row < part_at(ranking, i)->dist->length;
             row++) {
            all = dice_reserve(all, length + 1, sizeof *all);
            all[length++] = (struct item){dice_pmf_value(part_at(ranking, i), row, evaluator),
                                          row * 2 * ranking->sort_count + i};
        }
        if (part_at(ranking, i))
            *faces_at(ranking, i) = dice_dist_new(part_at(ranking, i)->dist->length);
    }
    dice_items_sort(&evaluator->store, all, length);
    ranking->pool.scores = ranking->scores = dice_alloc(length, sizeof *ranking->scores);
    mpz_t weight;
    mpz_init(weight);
    bool ok = true;
    for (size_t i = 0, place = 0; ok && i < length; i++) {
        const size_t part = to_size(all[i].count % (2 * (uint64_t)ranking->sort_count));
        place += i > 0 && !same_value(all[i - 1].value, all[i].value);
        mpz_set(weight, part_at(ranking, part)
                            ->dist->weights[all[i].count / (2 * (uint64_t)ranking->sort_count)]);
        dice_dist_push(*faces_at(ranking, part), (int64_t)place, weight);
        ok = dice_score(&ranking->scores[place], &scoring, all[i].value, evaluator);
    }
    mpz_clear(weight);
    dice_free(all);
    return done_if(ok);
}

/* Whether the faces are whole numbers that stay far within 64 bits, however many are added. */
static bool has_small_faces(const struct ranking *ranking) {
    for (size_t i = 0; i < 2 * ranking->sort_count; i++) {
        const struct pmf *part = part_at(ranking, i);
        if (part && part->dist->length > 0 &&
            (part->boxed || dist_min(part->dist) < INT32_MIN || dist_max(part->dist) > INT32_MAX))
            return false;
    }
    return true;
}

/* With explosions the number of dice kept may vary, so their lattice has to pass through 0. */
static enum attempt faces_as_numbers(struct ranking *ranking) {
    struct evaluator *evaluator = ranking->evaluator;
    ranking->on_lattice = !has_small_faces(ranking);
    for (size_t i = 0; ranking->on_lattice && i < 2 * ranking->sort_count; i++) {
        if (i == 0 && !ranking->explodes)
            dice_lattice_of(&ranking->lattice, part_at(ranking, i), evaluator);
        else if (part_at(ranking, i))
            dice_lattice_cover(&ranking->lattice, part_at(ranking, i), evaluator);
    }
    for (size_t i = 0; i < 2 * ranking->sort_count; i++) {
        const struct pmf *part = part_at(ranking, i);
        if (!part)
            continue;
        *faces_at(ranking, i) = ranking->on_lattice
                                    ? dice_lattice_indices(&ranking->lattice, part, 1, evaluator)
                                    : dice_dist_copy(part->dist);
        if (!*faces_at(ranking, i))
            return ATTEMPT_UNSUITED;
    }
    return ATTEMPT_DONE;
}

static void free_ranking(struct ranking *ranking) {
    for (size_t i = 0; i < 2 * ranking->sort_count; i++) {
        dice_pmf_release(part_at(ranking, i), ranking->evaluator);
        dice_dist_free(*faces_at(ranking, i));
    }
    for (size_t i = 0; i < ranking->sort_count; i++)
        dice_pmf_release(ranking->sorts[i].count, ranking->evaluator);
    dice_lattice_clear(&ranking->lattice);
    dice_free(ranking->sorts);
    dice_free(ranking->keeps);
    dice_free(ranking->scores);
}

/* `ranking` needs free_ranking() whatever the result. */
static enum attempt ranking_of(struct ranking *ranking, const struct node *reading,
                               const struct node *dice, struct evaluator *evaluator) {
    *ranking = (struct ranking){.evaluator = evaluator};
    dice_lattice_init(&ranking->lattice);
    if (!add_sorts(ranking, dice) || !add_keeps(ranking, reading))
        return ATTEMPT_FAILED;
    if (ranking->sort_count == 0 || !ranks_numbers(ranking))
        return ATTEMPT_UNSUITED;
    return reading->kind == NODE_COUNT ? faces_as_places(ranking, reading)
                                       : faces_as_numbers(ranking);
}

/* Steps down through every number of each sort, so that the largest pool comes first. */
static bool next_counts(struct ranking *ranking) {
    for (struct sort *sort = ranking->sorts; sort < ranking->sorts + ranking->sort_count; sort++) {
        if (sort->row-- > 0)
            return true;
        sort->row = sort->count->dist->length - 1;
    }
    return false;
}

/* Takes over the sums of `kept` indices, which may be NULL. */
static struct pmf *sums_on_lattice(struct dist *sums, uint64_t kept,
                                   const struct ranking *ranking) {
    struct lattice lattice;
    dice_lattice_init(&lattice);
    set_u64(mpq_numref(lattice.offset), kept);
    mpq_mul(lattice.offset, lattice.offset, ranking->lattice.offset);
    mpq_set(lattice.step, ranking->lattice.step);
    struct pmf *pmf = dice_lattice_values(&lattice, sums, ranking->evaluator);
    dice_lattice_clear(&lattice);
    return pmf;
}

/* The pool with its present numbers of dice, and the weight of those numbers. */
static enum attempt ranked_sum(struct pmf **pmf, mpz_t weight, const struct ranking *ranking) {
    struct pool_member *members = dice_alloc(ranking->sort_count, sizeof *members);
    uint64_t dice = 0;
    mpz_set_ui(weight, 1);
    for (size_t i = 0; i < ranking->sort_count; i++) {
        const struct sort *sort = &ranking->sorts[i];
        mpz_mul(weight, weight, sort->count->dist->weights[sort->row]);
        members[i] = (struct pool_member){
            sort->faces[0], sort->faces[1], (uint64_t)sort->count->dist->outcomes[sort->row],
            sort->explode ? depth_of(sort->explode, ranking->evaluator) : 0,
            sort->explode && must_stop(sort->explode, ranking->evaluator)};
        dice += members[i].count;
    }
    struct pool pool = ranking->pool;
    pool.members = members;
    pool.member_count = ranking->sort_count;
    const double full_bits =
        ranking->sort_count == 1 && !members->again ? (double)dice * dist_bits(members->die) : 0;
    pool.total_bits = dice_cut_bits_for(full_bits, ranking->evaluator);
    struct dist *sum = NULL;
    const enum attempt result = dice_pool_sum(&sum, &pool, &ranking->evaluator->work);
    dice_free(members);
    *pmf = ranking->on_lattice ? sums_on_lattice(sum, dice_pool_kept(&pool, dice), ranking)
                               : dice_pmf_of_numbers(sum, ranking->evaluator);
    *pmf = dice_note_cut(*pmf, full_bits, ranking->evaluator);
    return result == ATTEMPT_DONE ? done_if(*pmf) : result;
}

/* Over every number of dice that the sorts can have. */
static enum attempt mix_counts(struct pmf **pmf, struct ranking *ranking) {
    struct evaluator *evaluator = ranking->evaluator;
    const double repeats = evaluator->work.repeats;
    bool fixed = true;
    for (size_t i = 0; i < ranking->sort_count; i++) {
        const struct dist *count = ranking->sorts[i].count->dist;
        /* The pools are smaller on average than the first. */
        evaluator->work.repeats = repeats_within(evaluator->work.repeats, count->length / 3 + 1);
        fixed &= dist_is_fixed(count);
    }
    mpz_t weight;
    mpz_init(weight);
    enum attempt result = ranked_sum(pmf, weight, ranking);
    evaluator->work.repeats = repeats;
    if (!fixed) {
        struct mixture mixture;
        dice_mixture_init(&mixture);
        while (result == ATTEMPT_DONE) {
            result = done_if(dice_mixture_add(&mixture, weight, *pmf, evaluator));
            if (result != ATTEMPT_DONE || !next_counts(ranking))
                break;
            result = ranked_sum(pmf, weight, ranking);
        }
        *pmf = dice_mixture_finish(&mixture, result == ATTEMPT_DONE, evaluator);
        result = result == ATTEMPT_DONE ? done_if(*pmf) : result;
    }
    mpz_clear(weight);
    return result;
}

/* ---- The method. ---- */

static const struct node *under_keeps(const struct node *throw) {
    while (throw->kind == NODE_KEEP)
        throw = throw->operands[0];
    return throw;
}

static bool ranks(const struct node *reading) {
    return reading->kind == NODE_NTH || reading->operands[0]->kind == NODE_KEEP;
}

/* Whether product_of_copies() suits its dice. Those that explode apart are a random number. */
static bool has_fixed_factors(const struct node *throw) {
    for (size_t i = 0; throw->kind == NODE_POOL && i < throw->count; i++)
        if (!has_fixed_factors(throw->operands[i]))
            return false;
    return throw->kind != NODE_COPIES || !explodes_apart(throw->operands[1]);
}

bool dice_reads_independent_dice(const struct node *node, const struct evaluator *evaluator) {
    if (node->kind != NODE_TOTAL && node->kind != NODE_COUNT && node->kind != NODE_NTH &&
        node->kind != NODE_PRODUCT)
        return false;
    const struct node *dice = under_keeps(node->operands[0]);
    /* The members of a group are plain values, so it has no open throw of its own to visit. */
    if (!is_independent(dice) || (dice->kind == NODE_GROUP ? evaluator->visiting == VISIT_ALL
                                                           : visits_throws(node, evaluator)))
        return false;
    if (node->kind == NODE_PRODUCT)
        return !ranks(node) && has_fixed_factors(dice);
    return !ranks(node) || !node->conditional;
}

enum attempt dice_sum_reading(struct pmf **pmf, const struct node *reading,
                              struct evaluator *evaluator) {
    return ranks(reading) ? dice_kept_sum(pmf, reading, 0, evaluator)
                          : made(pmf, read_all(reading, reading->operands[0], evaluator));
}

enum attempt dice_kept_sum(struct pmf **pmf, const struct node *reading, int64_t ceiling,
                           struct evaluator *evaluator) {
    struct ranking ranking;
    enum attempt result =
        ranking_of(&ranking, reading, under_keeps(reading->operands[0]), evaluator);
    ranking.pool.ceiling = ranking.on_lattice ? 0 : ceiling;
    if (result == ATTEMPT_DONE)
        result = mix_counts(pmf, &ranking);
    free_ranking(&ranking);
    return result;
}
