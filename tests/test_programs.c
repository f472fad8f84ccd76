/* Random programs in the whole language, against a player that throws every die. */
#include "suites.h"

#include "chances.h"
#include "plan/parse.h"
#include "program.h"
#include "roll/outcomes.h"

enum { PROGRAMS = 2500 };

static void compare_row(const struct plays *plays, const char *outcome, const mpq_t chance,
                        const char *text) {
    size_t at = 0;
    while (at < plays->count && strcmp(plays->each[at].outcome, outcome) != 0)
        at++;
    if (at == plays->count || !mpq_equal(plays->each[at].chance, chance))
        ck_abort_msg("%s: wrong chance of %s", text, outcome);
}

static void compare(const dice_roll *roll, const struct plays *plays, const char *text) {
    mpq_t chance;
    mpq_init(chance);
    size_t count = 0;
    for (int64_t sum = roll->min - 1; sum < roll->max; count++) {
        ck_assert(dice_roll_next(&sum, roll, sum + 1, context));
        ck_assert(exact_chance(chance, roll, event_between(sum, sum)));
        struct text outcome = {0};
        dice_outcome_put(&outcome, roll, sum, (struct outcome_style){.exact = true});
        compare_row(plays, dice_text_string(&outcome), chance, text);
        dice_text_free(&outcome);
    }
    ck_assert_msg(count == plays->count, "%s: rows are missing", text);
    mpq_clear(chance);
}

/* The mean for order 1, and otherwise a central moment. False unless all outcomes are numbers. */
static bool played_moment(mpq_t moment, const struct plays *plays, unsigned order) {
    mpq_t centre, term;
    mpq_inits(centre, term, NULL);
    bool numbers = order == 1 || played_moment(centre, plays, 1);
    mpq_set_ui(moment, 0, 1);
    for (size_t i = 0; numbers && i < plays->count; i++) {
        numbers = mpq_set_str(term, plays->each[i].outcome, 10) == 0;
        if (!numbers)
            break;
        mpq_sub(term, term, centre);
        mpz_pow_ui(mpq_numref(term), mpq_numref(term), order);
        mpz_pow_ui(mpq_denref(term), mpq_denref(term), order);
        mpq_mul(term, term, plays->each[i].chance);
        mpq_add(moment, moment, term);
    }
    mpq_clears(centre, term, NULL);
    return numbers;
}

static void compare_moments(const dice_roll *roll, unsigned highest, const struct plays *plays,
                            const char *text) {
    struct bounds found;
    mpq_t expected;
    dice_bounds_init(&found);
    mpq_init(expected);
    for (unsigned order = 1; order <= highest && played_moment(expected, plays, order); order++) {
        ck_assert_msg(dice_roll_moment(&found, roll, order, EXACTLY, context), "%s: %s", text,
                      dice_message(context));
        ck_assert_msg(mpq_equal(found.low, expected), "%s: wrong moment %u", text, order);
    }
    mpq_clear(expected);
    dice_bounds_clear(&found);
}

/* Each need has plans of its own. */
static void check_need(const char *text, enum need need, const struct plays *plays) {
    dice_roll *roll = NULL;
    const bool solved = dice_roll_read(&roll, text, NULL, need, context);
    if (plays->count == 0) {
        ck_assert_msg(!solved && strstr(dice_message(context), "never met"),
                      "%s: its conditions never hold", text);
        return;
    }
    ck_assert_msg(solved, "%s: %s", text, dice_message(context));
    if (need < NEED_MOMENTS)
        compare(roll, plays, text);
    else
        compare_moments(roll, need == NEED_MEAN ? 1 : need == NEED_VARIANCE ? 2 : 4, plays, text);
    char kept[96];
    if (need < NEED_DECIMALS && mpq_cmp_ui(plays->kept, 1, 1) < 0 &&
        gmp_snprintf(kept, sizeof kept, "chance %Qd.", plays->kept) < 40)
        ck_assert_msg(strstr(dice_roll_notes(roll), kept), "%s: no note of %s", text, kept);
    if (need == NEED_COUNTS) /* the canonical text is the same roll */
        check_need(dice_roll_text(roll), NEED_FRACTIONS, plays);
    dice_roll_free(roll);
}

static void check_program(const char *text, const struct plays *plays) {
    static const enum need needs[] = {NEED_COUNTS, NEED_DECIMALS, NEED_MOMENTS, NEED_VARIANCE,
                                      NEED_MEAN};
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        check_need(text, needs[i], plays);
}

START_TEST(programs_match_the_player) {
    dice_set_depth(PLAYER_DEPTH, context);
    int played = 0;
    for (int i = 0; i < PROGRAMS; i++) {
        struct test_program program;
        struct plays plays;
        make_program(&program);
        if (play_program(&plays, &program)) {
            check_program(dice_text_string(&program.text), &plays);
            played += plays.count > 1;
        }
        free_plays(&plays);
        free_program(&program);
    }
    ck_assert_int_gt(played, PROGRAMS / 4);
}
END_TEST

Suite *programs_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("programs", &tests);
    tcase_add_test(tests, programs_match_the_player);
    return suite;
}
