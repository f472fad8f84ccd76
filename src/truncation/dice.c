/* The interpreter's rules for dice, waits and the named distributions. */
#include <float.h>

#include "eval/parts.h"
#include "eval/truncate.h"
#include "truncation/interpreter.h"

struct coupling dice_analyse_amount(const struct node *operand, struct analysis *analysis) {
    return dice_analyse_at_least(
        0, operand, "this number can be negative; rule that out with max(0, ...)", analysis);
}

static struct coupling probability_of(const struct node *operand, struct analysis *analysis) {
    static const char message[] =
        "this probability can be outside 0 to 1; rule that out with min() or max()";
    const struct coupling p = dice_analyse_node(operand, analysis);
    /* The margins allow for ranges that were rounded outwards. */
    dice_check_domain(operand, &p, (struct range){-INFINITY, -0x1p-40}, operand->at, message,
                      analysis);
    dice_check_domain(operand, &p, (struct range){1 + 0x1p-40, INFINITY}, operand->at, message,
                      analysis);
    return p;
}

struct coupling dice_analyse_test(const struct coupling *value, const struct node *test,
                                  struct analysis *analysis) {
    const struct coupling either = dice_coupling_within((struct range){0, 1}, 1);
    if (test->count == 0)
        return values_agree(value) ? either : dice_coupling_loosened(either);
    const bool between = test->test.kind == TEST_RANGE;
    const struct coupling first = dice_analyse_node(test->operands[0], analysis);
    const struct coupling passes =
        dice_coupling_apply(value, between ? OP_AT_LEAST : test->test.comparison, &first, false);
    if (!between)
        return passes;
    const struct coupling last = dice_analyse_node(test->operands[1], analysis);
    const struct coupling under = dice_coupling_apply(value, OP_AT_MOST, &last, false);
    return dice_coupling_apply(&passes, OP_AND, &under, false);
}

/* 1 + E for an exponential E, whose q-norm is at most q. */
#define ONE_AND_EXPONENTIAL ((struct norm){1.001, 1, .slope = 1})

/* The trials up to a success are at most 1 + E / r, where r = -log(1 - p) >= p for its chance p. */
static struct norm norm_of_trials(const struct dist *successes, const struct dist *failures) {
    const double rate = failures->length > 0 ? -dice_log2_share(failures, successes) * log(2) : 1;
    return (struct norm){1.001 - dice_log2_share(successes, failures), 1,
                         .slope = rate > 0x1p-50 ? 1.001 / rate : 0};
}

struct coupling dice_analyse_numbered_die(const struct node *die, struct analysis *analysis) {
    const struct coupling sides = dice_analyse_at_least(
        1, die->operands[0], "this die can have no faces; it needs at least 1 side", analysis);
    struct coupling face = dice_coupling_within((struct range){1, fmax(1, sides.range.high)}, 1);
    face.norm = sides.norm;
    face.unbounded[1] = sides.unbounded[1];
    return dice_given_operand(face, &sides, die);
}

/* For NODE_FACES and NODE_DECK. */
struct coupling dice_analyse_faces(const struct node *node, struct analysis *analysis) {
    struct coupling all = dice_unknown(node);
    for (size_t i = 0; i < node->count; i++) {
        const struct node *face = node->operands[i];
        for (size_t j = 1; j < face->count; j++) {
            const struct coupling value = dice_analyse_node(face->operands[j], analysis);
            all = i == 0 && j == 1 ? value : dice_coupling_either(&all, &value, false);
        }
    }
    all = dice_coupling_unproven(all);
    if (node->is_throw) {
        all.count = dice_unknown(node).count;
        all.count_norm = NO_NORM;
        all.others = INFINITY;
    }
    if (!values_agree(&all))
        all = dice_diverged(all, node);
    for (size_t i = 0; i < node->count; i++) {
        const struct coupling weight = dice_analyse_node(node->operands[i]->operands[0], analysis);
        all = dice_given_operand(all, &weight, node);
    }
    return all;
}

/* The norm of how often the die under a reroll or an explosion is rolled, up to a face that fails
 * the test. That needs the die's table, so a probe goes without it. */
static struct norm norm_of_tries(const struct node *node, struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    struct pmf *parts[2];
    if (isinf(evaluator->truncation.tail_bits) || analysis->probing ||
        !dice_can_evaluate(node, analysis) ||
        !dice_excuse(dice_split_die(parts, node, evaluator), analysis))
        return NO_NORM;
    const struct norm tries =
        parts[0]->dist->length > 0 ? norm_of_trials(parts[0]->dist, parts[1]->dist) : NO_NORM;
    dice_pmf_release(parts[0], evaluator);
    dice_pmf_release(parts[1], evaluator);
    return tries;
}

/* A die that is rolled again takes as many more truncations. */
struct coupling dice_analyse_reroll(const struct node *reroll, struct analysis *analysis) {
    struct coupling die = dice_analyse_node(reroll->operands[0], analysis);
    const struct coupling again = dice_analyse_test(&die, reroll->operands[1], analysis);
    const struct norm tries = reroll->kind == NODE_REROLL_ONCE ? dice_norm_up_to(2)
                              : is_open(reroll, analysis->evaluator)
                                  ? norm_of_tries(reroll, analysis)
                                  : NO_NORM;
    die.truncations = dice_norm_product(die.truncations, tries);
    /* The true die may stop less often than the truncated one, unless they always agree on it. */
    die.norm = values_agree(&again) ? dice_norm_product(die.norm, tries) : NO_NORM;
    die.reciprocal = NO_NORM;
    const struct coupling far = dice_coupling_narrowed(die, die.mismatch);
    if (values_agree(&die) || dice_analyse_test(&far, reroll->operands[1], analysis).range.high > 0)
        die = dice_coupling_unproven(die);
    return dice_coupling_tightened(values_agree(&again) ? die : dice_diverged(die, reroll));
}

/* The rolls of an explosion whose faces are known only by their range. */
static struct coupling of_abstract_rolls(const struct node *explode, const struct coupling *face,
                                         struct analysis *analysis) {
    const struct evaluator *evaluator = analysis->evaluator;
    const struct node *test = explode->operands[1];
    const bool tests_agree = test->test.kind == TEST_TOP_FACE
                                 ? values_agree(face)
                                 : range_is_empty(dice_analyse_test(face, test, analysis).mismatch);
    struct coupling rolls = *face;
    if (must_stop(explode, evaluator)) {
        /* A numbered die that stops at all does so with a chance of 1 in its sides. */
        const struct norm sides = dice_norm_product(face->norm, ONE_AND_EXPONENTIAL);
        const struct norm count = explode->operands[0]->kind == NODE_DIE ? sides
                                  : tests_agree && is_open(explode->operands[0], evaluator)
                                      ? norm_of_tries(explode, analysis)
                                      : NO_NORM;
        rolls = dice_coupling_exploded(face, face, dice_least_depth(evaluator), count);

        rolls.truncations = dice_norm_sum(
            UNIT_NORM, dice_norm_product(face->truncations,
                                         dice_norm_up_to((double)evaluator->truncation.reach + 1)));
    } else {
        rolls.count.high = rolls.others = (double)depth_of(explode, analysis->evaluator) + 1;
        rolls.count_norm = dice_norm_up_to(rolls.count.high);
        rolls.truncations = dice_norm_product(face->truncations, rolls.count_norm);
    }
    if (!tests_agree || !values_agree(face)) {
        rolls.extra = rolls.range;
        rolls = dice_coupling_subset(rolls);
    }
    return dice_coupling_tightened(rolls);
}

struct coupling dice_analyse_rolls(const struct node *explode, struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    const struct coupling face = dice_analyse_node(explode->operands[0], analysis);
    if (explode->operands[1]->test.kind == TEST_TOP_FACE &&
        is_open(explode->operands[0], evaluator))
        dice_check_domain(
            explode->operands[0], &face, (struct range){DBL_MAX, INFINITY}, explode->at,
            "this roll has no top face to explode on; give a test, as in !>10", analysis);
    struct pmf *parts[2];
    if (!must_stop(explode, evaluator) || is_open(explode->operands[0], evaluator) ||
        !dice_can_evaluate(explode, analysis) ||
        !dice_excuse(dice_explosion_pmfs(&parts[0], &parts[1], explode, evaluator), analysis))
        return of_abstract_rolls(explode, &face, analysis);
    const struct dist *last = parts[0]->dist;
    const struct dist *again = parts[1]->dist;
    struct coupling rolls = dice_coupling_of_pmf(parts[0], evaluator);
    if (again->length > 0) {
        const struct coupling extra = dice_coupling_of_pmf(parts[1], evaluator);
        rolls = dice_coupling_exploded(&rolls, &extra,
                                       (double)dice_explosion_depth(last, again, evaluator),
                                       norm_of_trials(last, again));

        rolls.endless = extra.range;
    }
    dice_pmf_release(parts[0], evaluator);
    dice_pmf_release(parts[1], evaluator);
    return rolls;
}

/* To count each extra roll one less, count every roll one less and add 1 at the end. */
struct coupling dice_analyse_explosion(const struct node *explode, struct analysis *analysis) {
    struct coupling rolls = dice_analyse_rolls(explode, analysis);
    const struct coupling less =
        dice_coupling_within(point_range(explode->explosion.penetrates), 1);
    rolls.range = dice_range_apply(rolls.range, OP_SUBTRACT, less.range);
    rolls.extra = dice_range_apply(rolls.extra, OP_SUBTRACT, less.range);
    rolls.endless = dice_range_apply(rolls.endless, OP_SUBTRACT, less.range);
    rolls.mismatch = dice_range_apply(rolls.mismatch, OP_SUBTRACT, less.range);
    rolls.norm = dice_norm_sum(rolls.norm, less.norm);
    struct coupling total = dice_coupling_total(&rolls);
    /* Either end of those that go on is a face, and can come up again and again. */
    if (!range_is_empty(rolls.endless)) {
        total.unbounded[0] = rolls.endless.low < 0 && total.denominator > 0;
        total.unbounded[1] = rolls.endless.high > 0 && total.denominator > 0;
    }
    return dice_coupling_apply(&total, OP_ADD, &less, true);
}

struct coupling dice_analyse_wait(const struct node *wait, struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    const struct coupling successes = dice_analyse_amount(wait->operands[0], analysis);
    const struct coupling p = probability_of(wait->operands[1], analysis);
    const double least = fmax(0, successes.range.low);
    struct coupling trials = dice_coupling_within((struct range){least, INFINITY}, 1);
    uint64_t count = 0;
    mpq_t chance;
    mpq_init(chance);
    const bool filled = dice_can_evaluate(wait, analysis) &&
                        dice_excuse(dice_wait_of(&count, chance, wait, evaluator), analysis);
    if (p.range.low >= 1 || successes.range.high <= 0) {
        trials = successes;
    } else {
        const double failures = filled && count > 0
                                    ? (double)dice_wait_depth(count, chance, evaluator)
                                    : dice_least_depth(evaluator);
        const struct range last =
            dice_range_apply(point_range(least), OP_ADD, point_range(failures));
        trials.mismatch = (struct range){last.low, INFINITY};
        trials.unbounded[1] =
            successes.unbounded[1] > 0 ||
            (least > 0 && (p.range.high < 1 || (filled && mpq_cmp_ui(chance, 1, 1) < 0)));
        trials.norm = dice_norm_product(
            successes.norm, dice_norm_product(dice_norm_of_reciprocal(&p), ONE_AND_EXPONENTIAL));
        trials.truncations = UNIT_NORM;
    }
    mpq_clear(chance);
    return dice_given_operand(dice_given_operand(trials, &successes, wait), &p, wait);
}

/* For NODE_BINOMIAL and NODE_HYPERGEOMETRIC, which lie from 0 to their first operand. */
struct coupling dice_analyse_sample(const struct node *node, struct analysis *analysis) {
    const struct coupling all = dice_analyse_amount(node->operands[0], analysis);
    struct coupling sample = dice_coupling_within((struct range){0, fmax(0, all.range.high)}, 1);
    sample.norm = all.norm;
    sample = dice_given_operand(sample, &all, node);
    for (size_t i = 1; i < node->count; i++) {
        const struct coupling next =
            (node->kind == NODE_BINOMIAL ? probability_of : dice_analyse_amount)(node->operands[i],
                                                                                 analysis);
        if (node->kind == NODE_HYPERGEOMETRIC)
            dice_check_at_most(node->operands[i], &next, all.range.high, analysis);
        if (node->kind == NODE_BINOMIAL && next.range.low > 0)
            sample.unbounded[1] = all.unbounded[1];
        sample = dice_given_operand(sample, &next, node);
    }
    return sample;
}
