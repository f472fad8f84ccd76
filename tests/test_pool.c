/* Each algorithm for a kept sum, against a visit to every throw and against the others. */
#include <stdlib.h>

#include "pool/generator.h"
#include "pool/kept/kept.h"
#include "suites.h"
#include "support.h"

enum { MOST_DICE = 7 };

static struct work new_work(void) {
    return (struct work){.context = context, .repeats = 1};
}

/* Fair, or with gaps that make its sums packed or tallied. */
static struct dist *random_die(size_t most_faces) {
    static const uint64_t gaps[] = {1, 1, 3, 1000};
    const size_t faces = 2 + (size_t)random_below(most_faces - 1);
    const uint64_t gap = gaps[random_below(COUNT_OF(gaps))];
    const int64_t stride = 1 + (int64_t)random_below(2);
    const bool fair = random_below(2);
    struct dist *die = dice_dist_new(faces);
    mpz_t weight;
    mpz_init(weight);
    for (int64_t face = (int64_t)random_below(5) - 2; die->length < faces;
         face += stride * (1 + (int64_t)random_below(gap))) {
        mpz_set_ui(weight, fair ? 1 : 1 + (unsigned long)random_below(9));
        mpz_mul_2exp(weight, weight, fair || random_below(8) ? 0 : 70);
        dice_dist_push(die, face, weight);
    }
    mpz_clear(weight);
    return die;
}

/* Frees `actual`. */
static void assert_same(struct dist *actual, const struct dist *expected) {
    ck_assert_msg(actual != NULL, "%s", dice_message(context));
    ck_assert_uint_eq(actual->length, expected->length);
    bool same = true;
    for (size_t i = 0; i < actual->length; i++)
        same = same && actual->outcomes[i] == expected->outcomes[i] &&
               mpz_cmp(actual->weights[i], expected->weights[i]) == 0;
    ck_assert(same);
    dice_dist_free(actual);
}

static int ascending(const void *left, const void *right) {
    return compare_i64(*(const int64_t *)left, *(const int64_t *)right);
}

static struct dist *by_every_throw(const struct kept_plan *plan) {
    const struct composition *composition = plan->compositions;
    const struct dist *dice[MOST_DICE];
    size_t rows[MOST_DICE] = {0};
    size_t count = 0;
    for (size_t kind = 0; kind < plan->kind_count; kind++)
        for (uint64_t i = 0; i < composition->counts[kind]; i++)
            dice[count++] = plan->kinds[kind];
    struct tally tally = {0};
    mpz_t ways;
    mpz_init(ways);
    for (size_t turned = 0; turned < count;) {
        int64_t faces[MOST_DICE];
        mpz_set_ui(ways, 1);
        for (size_t i = 0; i < count; i++) {
            faces[i] = dice[i]->outcomes[rows[i]];
            mpz_mul(ways, ways, dice[i]->weights[rows[i]]);
        }
        qsort(faces, count, sizeof *faces, ascending);
        int64_t sum = 0;
        for (uint64_t i = 0; i < composition->kept; i++)
            sum += faces[composition->below + i];
        mpz_ptr weight = dice_tally_at(&tally, sum);
        mpz_add(weight, weight, ways);
        for (turned = 0; turned < count && ++rows[turned] == dice[turned]->length; turned++)
            rows[turned] = 0;
    }
    mpz_clear(ways);
    return dice_tally_finish(&tally);
}

/* Rounds 0 and 1 are small enough to enumerate; round 2 takes a sweep as its reference. */
START_TEST(every_algorithm_gives_the_same_kept_sum) {
    for (int run = 0; run < (_i < 2 ? 150 : 40); run++) {
        struct dist *dice[] = {random_die(4), random_die(4)};
        uint64_t counts[] = {1 + random_below(_i < 2 ? 4 : 24), _i == 1 ? 1 + random_below(3) : 0};
        const uint64_t count = counts[0] + counts[1];
        struct composition composition = {counts, .below = random_below(count)};
        composition.above = random_below(count - composition.below);
        composition.above = run % 4 == 0 ? count - composition.below - 1 : composition.above;
        composition.kept = count - composition.below - composition.above;
        mpz_init_set_ui(composition.weight, 1);
        const struct pool pool = {0};
        const struct kept_plan plan = {&pool, (const struct dist *[]){dice[0], dice[1]},
                                       _i == 1 ? 2 : 1, &composition, 1};
        struct work work = new_work();
        struct dist *expected =
            _i < 2 ? by_every_throw(&plan)
                   : dice_kept_sweep(&plan, (struct kept_route){true, true}, &work);
        const bool dense =
            dist_width(dice[0], 1) < 100 && (_i != 1 || dist_width(dice[1], 1) < 100);
        for (int route = 0; route < (dense || _i < 2 ? 4 : 2); route++)
            assert_same(dice_kept_sweep(&plan, (struct kept_route){route % 2, route < 2}, &work),
                        expected);
        if (_i != 1 && dense && composition.kept < count)
            assert_same(dice_drop_ends(dice[0], &composition, &work), expected);
        if (_i != 1 && composition.kept == 1)
            assert_same(dice_keep_one(dice[0], &composition, 0, &work), expected);
        mpz_clear(composition.weight);
        dice_dist_free(expected);
        dice_dist_free(dice[0]);
        dice_dist_free(dice[1]);
    }
}
END_TEST

START_TEST(the_formula_for_fair_dice_matches_the_sweep) {
    for (int run = 0; run < 60; run++) {
        /* The last few have binomials of several words, and more rows than are taken at once. */
        const size_t sides = 2 + (size_t)random_below(run < 55 ? 12 : 4);
        uint64_t count = run < 55 ? 1 + random_below(30) : 120 + random_below(60);
        mpz_t *ones = dice_integers_new(sides);
        for (size_t i = 0; i < sides; i++)
            mpz_set_ui(ones[i], 1);
        struct dist *die = dice_dist_of_dense(ones, sides, 0, 1);
        struct composition composition = {&count, .below = random_below(min_u64(count, 30))};
        composition.kept = count - composition.below;
        mpz_init_set_ui(composition.weight, 1);
        const struct kept_plan plan = {&(struct pool){0}, (const struct dist *[]){die}, 1,
                                       &composition, 1};
        struct work work = new_work();
        struct dist *expected = dice_kept_sweep(&plan, (struct kept_route){false, false}, &work);
        assert_same(dice_keep_fair(sides, count, composition.kept, &work), expected);
        mpz_clear(composition.weight);
        dice_dist_free(expected);
        dice_dist_free(die);
    }
}
END_TEST

static int64_t lowered(int64_t sum, const void *ceiling) {
    return min_i64(sum, *(const int64_t *)ceiling);
}

/* Takes over both. */
static void assert_same_up_to(struct dist *actual, struct dist *whole, int64_t ceiling) {
    struct work work = new_work();
    ck_assert(actual && whole);
    whole = replacing(whole, dice_dist_map(whole, lowered, &ceiling, &work));
    actual = replacing(actual, dice_dist_map(actual, lowered, &ceiling, &work));
    dice_dist_reduce(whole);
    dice_dist_reduce(actual);
    assert_same(actual, whole);
    dice_dist_free(whole);
}

START_TEST(a_ceiling_changes_no_sum_below_it) {
    for (int run = 0; run < 100; run++) {
        struct dist *die = random_die(7);
        for (size_t i = 0; i < die->length; i++)
            die->outcomes[i] += 2;
        uint64_t count = 1 + random_below(5);
        struct composition composition = {&count, .below = random_below(count)};
        composition.kept = count - composition.below;
        mpz_init_set_ui(composition.weight, 1);
        const struct kept_plan plan = {&(struct pool){0}, (const struct dist *[]){die}, 1,
                                       &composition, 1};
        const int64_t ceiling = (int64_t)composition.kept * dist_min(die) + 1 +
                                (int64_t)random_below(composition.kept * (uint64_t)dist_max(die));
        struct work work = new_work();
        assert_same_up_to(dice_keep_up_to(die, &composition, ceiling, &work), by_every_throw(&plan),
                          ceiling);
        struct dist *counts = dice_dist_new(2);
        for (int64_t dice = run % 3; dice < 2 + run % 3; dice++) {
            mpz_set_ui(composition.weight, 1 + (unsigned long)random_below(5));
            dice_dist_push(counts, 2 * dice, composition.weight);
        }
        assert_same_up_to(dice_dist_horner(die, counts, ceiling, &work),
                          dice_dist_repeat(die, counts, &work), ceiling);
        mpz_clear(composition.weight);
        dice_dist_free(counts);
        dice_dist_free(die);
    }
}
END_TEST

/* Dice that stop on 2 faces of 5 roll again e times with the chance C(n+e-1, e) 2^n 3^e / 5^(n+e).
 */
START_TEST(a_cut_throw_has_the_true_chances_below_its_cap) {
    const unsigned long dice = 1 + 4 * ((unsigned long)_i % 2);
    const unsigned long depth = 3 * ((unsigned long)_i / 2);
    struct dist *last = dice_dist_point(1);
    struct dist *again = dice_dist_point(2);
    mpz_set_ui(last->total, 2);
    mpz_set_ui(again->total, 3);
    struct work work = new_work();
    struct dist *counts = dice_explosion_counts(dice, last, again, depth, true, &work);
    const size_t cap = counts->length - 1;
    ck_assert_uint_ge(cap, depth);
    double weights[100];
    double total = 0;
    for (size_t e = 0; e <= cap; e++) {
        ck_assert_int_eq(counts->outcomes[e], (int64_t)(dice + (dice + 1) * e));
        total += weights[e] = mpz_get_d(counts->weights[e]) * pow(3, (double)e);
    }
    double chance = pow(0.4, (double)dice);
    double beyond = 1 - chance;
    for (size_t e = 0; e < cap; e++) {
        ck_assert_double_eq_tol(weights[e] / total, chance, 1e-12);
        chance *= 0.6 * (double)(dice + e) / (double)(e + 1);
        beyond -= chance;
    }
    ck_assert_double_le(beyond, pow(0.6, (double)depth + 1) + 1e-12);
    dice_dist_free(counts);
    dice_dist_free(last);
    dice_dist_free(again);
}
END_TEST

/* With nothing dropped, dice that explode apart add up to what whole explosions do. */
START_TEST(explosions_apart_add_up_to_whole_ones) {
    struct dist *last = random_die(4);
    struct dist *again = random_die(3);
    const uint64_t depth = (uint64_t)_i;
    const struct pool_member member = {last, again, 3, .depth = depth};
    const struct pool pool = {&member, .member_count = 1};
    struct work work = new_work();
    struct dist *one = dice_dist_explode(again, last, depth, &work);
    struct dist *expected = replacing(one, dice_dist_power(one, member.count, &work));
    struct dist *actual = NULL;
    ck_assert_int_eq(dice_pool_sum(&actual, &pool, &work), ATTEMPT_DONE);
    dice_dist_reduce(expected);
    dice_dist_reduce(actual);
    assert_same(actual, expected);
    dice_dist_free(expected);
    dice_dist_free(last);
    dice_dist_free(again);
}
END_TEST

/* The d6s fill the quota, so no state outlives the sixth face. */
START_TEST(a_keep_that_fills_early_is_estimated_so) {
    dice_set_limits(1e9, 2, 1e9, context);
    dice_roll_free(parsed("pool(10d6,10d100000)kl10"));
}
END_TEST

Suite *pool_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("pool", &tests);
    tcase_add_loop_test(tests, every_algorithm_gives_the_same_kept_sum, 0, 3);
    tcase_add_loop_test(tests, explosions_apart_add_up_to_whole_ones, 0, 4);
    tcase_add_test(tests, the_formula_for_fair_dice_matches_the_sweep);
    tcase_add_loop_test(tests, a_cut_throw_has_the_true_chances_below_its_cap, 0, 6);
    tcase_add_test(tests, a_ceiling_changes_no_sum_below_it);
    tcase_add_test(tests, a_keep_that_fills_early_is_estimated_so);
    return suite;
}
