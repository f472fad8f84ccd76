/* One die: its faces, then its rerolls and clamps. */
#include "notation/evaluator.h"

static struct dist *listed_die(const struct node *dice, struct work *work) {
    mpz_t scale, weight;
    mpz_init_set_ui(scale, 1);
    mpz_init(weight);
    double rows = 0;
    double bits = 0;
    for (size_t i = 0; i < dice->face_count; i++) {
        const struct face_range *range = &dice->faces[i];
        mpz_lcm(scale, scale, mpq_denref(range->weight));
        bits = fmax(bits, bits_of(mpq_numref(range->weight)));
        rows += mpq_sgn(range->weight) ? (double)distance(range->low, range->high) + 1 : 0;
    }
    const struct cost cost = dice_pairwise_cost(rows, rows, bits + bits_of(scale), 1);
    const bool ok = dice_work_charge(work, cost.seconds, cost.memory);
    struct tally tally = {0};
    for (size_t i = 0; ok && i < dice->face_count; i++) {
        const struct face_range *range = &dice->faces[i];
        mpz_divexact(weight, scale, mpq_denref(range->weight));
        mpz_mul(weight, weight, mpq_numref(range->weight));
        for (uint64_t j = 0; mpz_sgn(weight) && j <= distance(range->low, range->high); j++) {
            mpz_ptr sum = dice_tally_at(&tally, offset_by(range->low, j));
            mpz_add(sum, sum, weight);
        }
    }
    struct dist *die = ok ? dice_tally_finish(&tally) : NULL;
    if (die && mpz_cmp_ui(scale, 1) > 0) {
        work->uneven = true;
        dice_dist_reduce(die);
    }
    mpz_clears(scale, weight, NULL);
    return die;
}

static struct dist *numbered_die(int64_t sides, struct work *work) {
    const double rows = (double)sides;
    if (!dice_work_charge(work, table_seconds(rows, 1), table_bytes(rows, 1)))
        return NULL;
    struct dist *die = dice_dist_new((size_t)sides);
    for (; die->length < (size_t)sides; die->length++) {
        die->outcomes[die->length] = (int64_t)die->length + 1;
        mpz_init_set_ui(die->weights[die->length], 1);
    }
    set_i64(die->total, sides);
    return die;
}

struct dist *dice_faces_where(const struct dist *die, struct test test, bool passing) {
    struct dist *part = dice_dist_new(die->length);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = 0; i < die->length; i++) {
        if (passes(test, die->outcomes[i]) == passing) {
            mpz_set(weight, die->weights[i]);
            dice_dist_push(part, die->outcomes[i], weight);
        }
    }
    mpz_clear(weight);
    return part;
}

/* A face comes up on the second roll, or on the first if it fails the test. */
static void reroll_once(struct dist *die, struct test test, struct work *work) {
    mpz_t rerolled, either;
    mpz_inits(rerolled, either, NULL);
    for (size_t i = 0; i < die->length; i++)
        if (passes(test, die->outcomes[i]))
            mpz_add(rerolled, rerolled, die->weights[i]);
    if (mpz_sgn(rerolled) > 0) {
        mpz_add(either, rerolled, die->total);
        for (size_t i = 0; i < die->length; i++)
            mpz_mul(die->weights[i], die->weights[i],
                    passes(test, die->outcomes[i]) ? rerolled : either);
        mpz_mul(die->total, die->total, die->total);
        dice_dist_reduce(die);
        work->uneven = true;
    }
    mpz_clears(rerolled, either, NULL);
}

static int64_t clamp(int64_t face, const void *data) {
    const struct face_step *step = data;
    return (face < step->test.value) == (step->kind == STEP_MIN) ? step->test.value : face;
}

/* Takes over `die`. */
static struct dist *apply_step(struct dist *die, const struct face_step *step,
                               struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    if (step->kind == STEP_MIN || step->kind == STEP_MAX)
        return replacing(die, dice_dist_map(die, clamp, step, work));
    const double bits = bits_of(die->total);
    /* A gcd costs some tens of products. */
    const double seconds = ((double)die->length + 60) * dice_product_seconds(bits, bits);
    if (!dice_work_charge(work, 4 * seconds,
                          3 * dist_bytes(die) + dice_number_cost(2 * bits).memory))
        return replacing(die, NULL);
    if (step->kind == STEP_REROLL_ONCE) {
        reroll_once(die, step->test, work);
        return die;
    }
    die = replacing(die, dice_faces_where(die, step->test, false));
    if (die->length > 0)
        return die;
    return replacing(die, bad_input(evaluator, step->at,
                                    "this rerolls every face, so it never ends; narrow the test"));
}

/* Each `ro` squares the total, so a long run of them is hopeless from the start. */
static bool afford_steps(const struct dist *die, const struct modifiers *modifiers,
                         struct work *work) {
    double bits = dist_bits(die);
    for (size_t i = 0; i < modifiers->step_count; i++) {
        const struct face_step *step = &modifiers->steps[i];
        if (step->kind != STEP_REROLL_ONCE)
            break;
        const bool low = passes(step->test, dist_min(die));
        if (low != passes(step->test, dist_max(die)) ||
            (!low && step->test.value > dist_min(die) && step->test.value < dist_max(die)))
            bits = fmin(2 * bits, 1e30);
    }
    return dice_work_afford(work, 60 * dice_product_seconds(bits, bits),
                            table_bytes((double)die->length, bits));
}

struct dist *dice_make_die(const struct node *dice, int64_t sides, struct evaluator *evaluator) {
    if (!dice->faces && sides < 1)
        return bad_input(evaluator, dice->children[1]->at, NO_SIDES);
    struct work *work = &evaluator->work;
    struct dist *die = dice->faces ? listed_die(dice, work) : numbered_die(sides, work);
    if (die && !afford_steps(die, &dice->modifiers, work))
        return replacing(die, NULL);
    for (size_t i = 0; die && i < dice->modifiers.step_count; i++)
        die = apply_step(die, &dice->modifiers.steps[i], evaluator);
    return die;
}
