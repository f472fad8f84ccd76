/* One die: its faces, its rerolls and its explosions. */
#include "eval/parts.h"
#include "eval/truncate.h"

bool dice_sides_of(int64_t *sides, const struct node *die, struct evaluator *evaluator) {
    return dice_number_of(sides, die->operands[0], "the number of sides", evaluator) &&
           (*sides > 0 || FAULT(evaluator, die->operands[0]->at,
                                "this die can have no faces; it needs at least 1 side"));
}

static struct pmf *numbered_die(const struct node *node, struct evaluator *evaluator) {
    int64_t sides = 0;
    if (!dice_sides_of(&sides, node, evaluator) ||
        !dice_work_charge(&evaluator->work, table_seconds((double)sides, 1),
                          table_bytes((double)sides, 1)))
        return NULL;
    struct dist *die = dice_dist_new(to_size(sides));
    for (; die->length < to_size(sides); die->length++) {
        die->outcomes[die->length] = (int64_t)die->length + 1;
        mpz_init_set_ui(die->weights[die->length], 1);
    }
    set_i64(die->total, sides);
    return dice_pmf_of_numbers(die, evaluator);
}

/* The NODE_DIE of a side such as `d20`, or NULL. */
static const struct node *lone_die(const struct node *side) {
    const struct node *copies = side->kind == NODE_TOTAL ? side->operands[0] : side;
    return copies->kind == NODE_COPIES && copies->operands[0]->kind == NODE_NUMBER &&
                   copies->operands[0]->number == 1 && copies->operands[1]->kind == NODE_DIE
               ? copies->operands[1]
               : NULL;
}

bool dice_compares_die(const struct node *node, const struct evaluator *evaluator) {
    return is_comparing(node) && evaluator->visiting != VISIT_ALL && lone_die(rolled_side(node));
}

enum attempt dice_count_passing_faces(struct pmf **pmf, const struct node *node,
                                      struct evaluator *evaluator) {
    const bool second = node->operands[1]->random;
    int64_t sides = 0;
    struct value bound;
    if (!dice_sides_of(&sides, lone_die(node->operands[second]), evaluator) ||
        !dice_value_of(&bound, node->operands[!second], evaluator))
        return ATTEMPT_FAILED;
    if (bound.kind != VALUE_INTEGER)
        return ATTEMPT_UNSUITED;
    const int64_t below = bound.id < 1 ? 0 : min_i64(bound.id - 1, sides);
    const int64_t at = bound.id >= 1 && bound.id <= sides;
    const int64_t faces[] = {below, at, sides - below - at};
    int64_t passing = 0;
    for (int i = 0; i < 3; i++)
        passing += dice_compares(second ? 1 - i : i - 1, node->links[1].op, 0) ? faces[i] : 0;
    mpz_t ways, total;
    mpz_inits(ways, total, NULL);
    set_i64(ways, passing);
    set_i64(total, sides);
    *pmf = dice_pmf_of_numbers(dice_dist_chance(ways, total), evaluator);
    mpz_clears(ways, total, NULL);
    return done_if(*pmf);
}

/* Finds the least number that makes every weight whole, and affords the faces. */
static bool scale_of(mpz_t scale, const struct node *node, struct evaluator *evaluator) {
    mpq_t weight;
    mpq_init(weight);
    mpz_set_ui(scale, 1);
    double rows = 0;
    double bits = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < node->count; i++) {
        struct value first;
        uint64_t count = 0;
        ok = dice_face_of(&first, &count, weight, node->operands[i], evaluator);
        mpz_lcm(scale, scale, mpq_denref(weight));
        bits = fmax(bits, bits_of(mpq_numref(weight)));
        rows += mpq_sgn(weight) ? (double)count : 0;
    }
    mpq_clear(weight);
    const struct cost cost = dice_pairwise_cost(rows, rows, bits + bits_of(scale), 1);
    return ok &&
           (rows > 0 ||
            FAULT(evaluator, node->at, "this die can have no faces; give one a weight above 0")) &&
           dice_work_afford(&evaluator->work, cost.seconds, cost.memory);
}

static struct pmf *listed_die(const struct node *node, struct evaluator *evaluator) {
    mpz_t scale, whole;
    mpq_t weight;
    mpz_inits(scale, whole, NULL);
    mpq_init(weight);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    bool ok = scale_of(scale, node, evaluator);
    for (size_t i = 0; ok && i < node->count; i++) {
        struct value first = {0};
        uint64_t count = 0;
        ok = dice_face_of(&first, &count, weight, node->operands[i], evaluator);
        mpz_divexact(whole, scale, mpq_denref(weight));
        mpz_mul(whole, whole, mpq_numref(weight));
        for (uint64_t j = 0; ok && mpz_sgn(whole) && j < count; j++)
            ok = dice_mixture_add_value(
                &mixture, whole, (struct value){first.kind, offset_by(first.id, j)}, evaluator);
    }
    mixture.uneven |= mpz_cmp_ui(scale, 1) > 0;
    mpz_clears(scale, whole, NULL);
    mpq_clear(weight);
    return dice_mixture_finish(&mixture, ok, evaluator);
}

/* The die under a reroll or an explosion. */
static struct pmf *inner_die(const struct node *node, struct evaluator *evaluator) {
    if (node->operands[0]->conditional)
        return NO_PMF(evaluator, node->at,
                      "a roll with a condition cannot be rolled again; write the reroll with let "
                      "and if");
    struct pmf *die = dice_evaluate(node->operands[0], evaluator);
    for (size_t row = 0; node->kind == NODE_EXPLODE && die && die->boxed && row < die->dist->length;
         row++)
        if (!dice_check_number(dice_pmf_value(die, row, evaluator), "each face of an exploding die",
                               node->operands[0]->at, evaluator))
            die = succeeding(die, NULL, evaluator);
    return die;
}

static struct value top_face(const struct pmf *die, const struct evaluator *evaluator) {
    struct value top = dice_pmf_value(die, die->dist->length - 1, evaluator);
    for (size_t row = 0; die->boxed && row < die->dist->length; row++)
        if (dice_value_order(&evaluator->store, dice_pmf_value(die, row, evaluator), top) > 0)
            top = dice_pmf_value(die, row, evaluator);
    return top;
}

/* Sets parts[0] to the rows that fail the node's test, and parts[1] to those that pass. */
static bool split(struct dist *parts[2], const struct pmf *die, const struct node *node,
                  struct evaluator *evaluator) {
    const struct dist *dist = die->dist;
    struct filter filter;
    parts[0] = parts[1] = NULL;
    if (!dice_filter_of(&filter, node->operands[1], evaluator) ||
        !dice_work_charge(&evaluator->work,
                          table_seconds((double)dist->length, bits_of(dist->total)), die->bytes))
        return false;
    if (filter.kind == TEST_TOP_FACE)
        filter = (struct filter){TEST_COMPARE, OP_EQUAL, top_face(die, evaluator), {0}, NULL};
    parts[0] = dice_dist_new(dist->length);
    parts[1] = dice_dist_new(dist->length);
    mpz_t weight;
    mpz_init(weight);
    bool ok = true;
    for (size_t i = 0; ok && i < dist->length; i++) {
        bool passes = false;
        ok = dice_filter_passes(&passes, &filter, dice_pmf_value(die, i, evaluator), evaluator);
        mpz_set(weight, dist->weights[i]);
        dice_dist_push(parts[passes], dist->outcomes[i], weight);
    }
    mpz_clear(weight);
    for (int i = 0; !ok && i < 2; i++)
        parts[i] = replacing(parts[i], NULL);
    return ok;
}

/* A face comes up on the second roll, or on the first if it is not rerolled. */
static struct dist *reroll_once(const struct dist *die, const struct dist *rerolled,
                                struct work *work) {
    struct dist *result = dice_dist_copy(die);
    if (rerolled->length == 0)
        return result;
    mpz_t either;
    mpz_init(either);
    mpz_add(either, rerolled->total, die->total);
    for (size_t i = 0, j = 0; i < die->length; i++) {
        const bool again = j < rerolled->length && rerolled->outcomes[j] == die->outcomes[i];
        mpz_mul(result->weights[i], die->weights[i], again ? rerolled->total : either);
        j += again;
    }
    mpz_mul(result->total, die->total, die->total);
    mpz_clear(either);
    dice_dist_reduce(result);
    work->uneven = true;
    return result;
}

/* Each `ro` that splits a die squares its total, so a long run of them is hopeless at once. */
static bool afford_rerolls(const struct pmf *die, const struct node **steps, size_t count,
                           struct evaluator *evaluator) {
    double bits = dist_bits(die->dist);
    for (size_t i = 0; count > 1 && i < count && steps[i]->kind == NODE_REROLL_ONCE; i++) {
        struct dist *parts[2];
        if (!split(parts, die, steps[i], evaluator))
            return false;
        if (parts[0]->length > 0 && parts[1]->length > 0)
            bits = fmin(2 * bits, 1e30);
        dice_dist_free(parts[0]);
        dice_dist_free(parts[1]);
    }
    return dice_work_afford(&evaluator->work, 2 * gcd_seconds(bits),
                            table_bytes((double)die->dist->length, bits));
}

/* A die that may never end is kept only if it does, while that chance is being found. Each reroll
 * runs the risk again. Takes over the parts. */
static struct pmf *reroll_at_risk(struct pmf *die, struct dist *parts[2], const struct node *step,
                                  struct evaluator *evaluator) {
    mpq_t kept, again;
    mpq_inits(kept, again, NULL);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    set_fraction(kept, parts[0]->total, die->dist->total);
    set_fraction(again, parts[1]->total, die->dist->total);
    struct pmf *result =
        (die->boxed ? dice_pmf_of_boxes : dice_pmf_of_numbers)(parts[0], evaluator);
    if (result && step->kind == NODE_REROLL_ONCE) {
        const bool ok =
            (result->dist->length == 0 ||
             dice_mixture_add(&mixture, result->dist->total, shared(result), evaluator)) &&
            dice_mixture_add(&mixture, parts[1]->total, shared(die), evaluator);
        result = succeeding(result, dice_mixture_finish(&mixture, ok, evaluator), evaluator);
        mpq_set(kept, die->kept);
    } else {
        dice_mixture_finish(&mixture, false, evaluator);
        mpq_mul(again, again, die->kept);
        mpz_sub(mpq_numref(again), mpq_denref(again), mpq_numref(again));
        mpq_div(kept, kept, again);
        mpq_mul(kept, kept, die->kept);
    }
    result = dice_pmf_keeping(result, kept, evaluator);
    dice_dist_free(parts[1]);
    mpq_clears(kept, again, NULL);
    return succeeding(die, result, evaluator);
}

/* Takes over `die`. */
static struct pmf *reroll(struct pmf *die, const struct node *step, struct evaluator *evaluator) {
    const double bits = bits_of(die->dist->total);
    const double seconds =
        4 * (double)die->dist->length * dice_product_seconds(bits, bits) + 8 * gcd_seconds(bits);
    struct dist *parts[2];
    if (!dice_work_charge(&evaluator->work, seconds,
                          2 * die->bytes + dice_number_cost(2 * bits).memory) ||
        !split(parts, die, step, evaluator))
        return succeeding(die, NULL, evaluator);
    if (die->kept && parts[1]->length > 0)
        return reroll_at_risk(die, parts, step, evaluator);
    struct dist *result = parts[0];
    if (step->kind == NODE_REROLL_ONCE)
        result = replacing(result, reroll_once(die->dist, parts[1], &evaluator->work));
    else if (result->length == 0)
        result = replacing(result, NO_PMF(evaluator, step->at,
                                          "this rerolls every face, so it never ends; narrow the "
                                          "test"));
    dice_dist_free(parts[1]);
    struct pmf *pmf = (die->boxed ? dice_pmf_of_boxes : dice_pmf_of_numbers)(result, evaluator);
    return succeeding(die, dice_pmf_keeping(pmf, die->kept, evaluator), evaluator);
}

static bool is_reroll(const struct node *node) {
    return node->kind == NODE_REROLL_ONCE || node->kind == NODE_REROLL;
}

/* A run of rerolls is followed in a loop, since it may be long. */
static struct pmf *rerolled_die(const struct node *last, struct evaluator *evaluator) {
    size_t count = 1;
    for (const struct node *node = last; is_reroll(node->operands[0]); node = node->operands[0])
        count++;
    const struct node **steps = dice_alloc(count, sizeof(const struct node *));
    for (size_t i = count; i-- > 0; last = last->operands[0])
        steps[i] = last;
    struct pmf *die = inner_die(steps[0], evaluator);
    if (die && !afford_rerolls(die, steps, count, evaluator))
        die = succeeding(die, NULL, evaluator);
    for (size_t i = 0; die && i < count; i++)
        die = reroll(die, steps[i], evaluator);
    dice_free(steps);
    return die;
}

bool dice_split_die(struct pmf *parts[2], const struct node *node, struct evaluator *evaluator) {
    struct pmf *die = inner_die(node, evaluator);
    struct dist *rows[2];
    const bool ok = die && split(rows, die, node, evaluator);
    for (int i = 0; i < 2; i++)
        parts[i] =
            !ok ? NULL
                : (die->boxed && rows[i]->length > 0 ? dice_pmf_of_boxes
                                                     : dice_pmf_of_numbers)(rows[i], evaluator);
    dice_pmf_release(die, evaluator);
    return ok;
}

static void remember_explosion(mpq_ptr *greatest, const struct dist *last,
                               const struct dist *again) {
    mpq_t chance;
    mpq_init(chance);
    mpz_set(mpq_numref(chance), again->total);
    mpz_add(mpq_denref(chance), again->total, last->total);
    mpq_canonicalize(chance);
    if (!*greatest)
        mpq_init(*greatest = dice_alloc(1, sizeof **greatest));
    if (mpq_cmp(chance, *greatest) > 0)
        mpq_swap(chance, *greatest);
    mpq_clear(chance);
}

bool dice_explosion_pmfs(struct pmf **last, struct pmf **again, const struct node *explode,
                         struct evaluator *evaluator) {
    struct pmf *parts[2];
    const bool ok = dice_split_die(parts, explode, evaluator);
    *last = parts[0];
    *again = parts[1];
    if (ok && (*again)->dist->length > 0 && !explode->explosion.once)
        remember_explosion(&evaluator->explosions[explode->id], (*last)->dist, (*again)->dist);
    if (!ok || (*last)->dist->length > 0 || !must_stop(explode, evaluator))
        return ok;
    *last = succeeding(*last, NULL, evaluator);
    *again = succeeding(*again, NULL, evaluator);
    return FAULT(evaluator, explode->at,
                 "every face explodes, so this roll never ends, with chance 1; narrow the test, or "
                 "cap it with %s",
                 wording(evaluator->work.context, "--depth N", "a depth"));
}

uint64_t dice_truncated_depth(const struct node *explode, struct evaluator *evaluator) {
    struct pmf *last, *again;
    if (!dice_explosion_pmfs(&last, &again, explode, evaluator))
        return INT64_MAX;
    uint64_t depth = 0;
    if (again->dist->length > 0) {
        depth = dice_explosion_depth(last->dist, again->dist, evaluator);
        dice_note_tail(-dice_log2_share(again->dist, last->dist) * (double)depth, evaluator);
        evaluator->work.uneven = true;
    }
    dice_pmf_release(last, evaluator);
    dice_pmf_release(again, evaluator);
    return depth;
}

struct dist *dice_explode(const struct dist *again, const struct dist *last,
                          const struct node *explode, struct evaluator *evaluator) {
    return (must_stop(explode, evaluator) ? dice_dist_explode_and_stop : dice_dist_explode)(
        again, last, depth_of(explode, evaluator), &evaluator->work);
}

/* For faces that are not all small whole numbers. Each step puts one more roll before the rest. */
static struct pmf *explode_values(struct pmf *again, struct pmf *last, const struct node *explode,
                                  struct evaluator *evaluator) {
    const uint64_t depth = again->dist->length > 0 ? depth_of(explode, evaluator) : 0;
    if (!dice_work_afford(&evaluator->work, (double)depth * (double)depth * RATIONAL_SECONDS, 0))
        return NULL;
    struct pmf *sum = dice_pmf_certain(integer_value(0), evaluator);
    for (uint64_t step = 0; sum && step <= depth; step++) {
        struct mixture mixture;
        dice_mixture_init(&mixture);
        bool ok = last->dist->length == 0 ||
                  dice_mixture_add(&mixture, last->dist->total, shared(last), evaluator);
        if (ok && again->dist->length > 0 && (step > 0 || !must_stop(explode, evaluator)))
            ok =
                dice_mixture_add(&mixture, again->dist->total,
                                 dice_pmf_combine(shared(again), (struct link){OP_ADD, explode->at},
                                                  shared(sum), evaluator),
                                 evaluator);
        mixture.uneven = true;
        sum = succeeding(sum, dice_mixture_finish(&mixture, ok, evaluator), evaluator);
    }
    return sum;
}

/* Takes over `pmf`, which may be NULL or empty. */
static struct pmf *shifted(struct pmf *pmf, int64_t amount, const struct node *explode,
                           struct evaluator *evaluator) {
    return !pmf || pmf->dist->length == 0 || !explode->explosion.penetrates
               ? pmf
               : dice_pmf_combine(pmf, (struct link){OP_ADD, explode->at},
                                  dice_pmf_certain(integer_value(amount), evaluator), evaluator);
}

static double largest_face(const struct pmf *part) {
    const struct dist *dist = part->dist;
    return part->boxed ? INFINITY
           : dist->length > 0
               ? (double)max_u64(magnitude(dist_min(dist)), magnitude(dist_max(dist)))
               : 0;
}

static bool has_small_sums(const struct pmf *last, const struct pmf *again,
                           const struct node *explode, struct evaluator *evaluator) {
    const double face = fmax(largest_face(last), largest_face(again));
    return face < 0x1p20 || face * ((double)depth_of(explode, evaluator) + 1) < 0x1p62;
}

/* To count each extra roll one less, count every roll one less and add 1 at the end. */
static struct pmf *exploding_die(const struct node *node, struct evaluator *evaluator) {
    struct pmf *last, *again;
    if (!dice_explosion_pmfs(&last, &again, node, evaluator))
        return NULL;
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    last = shifted(last, -1, node, evaluator);
    again = shifted(again, -1, node, evaluator);
    struct pmf *sum = NULL;
    if (last && again)
        sum = !has_small_sums(last, again, node, evaluator)
                  ? explode_values(again, last, node, evaluator)
                  : dice_pmf_of_numbers(dice_explode(again->dist, last->dist, node, evaluator),
                                        evaluator);
    sum = shifted(sum, 1, node, evaluator);
    evaluator->work.bits = bits;
    return succeeding(last, succeeding(again, sum, evaluator), evaluator);
}

struct pmf *dice_evaluate_die(const struct node *die, struct evaluator *evaluator) {
    return (die->kind == NODE_DIE       ? numbered_die
            : die->kind == NODE_FACES   ? listed_die
            : die->kind == NODE_EXPLODE ? exploding_die
                                        : rerolled_die)(die, evaluator);
}
