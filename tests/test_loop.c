/* The order of a shuffled loop, and its forecast. */
#include "suites.h"

#include "base/loop.h"
#include "support.h"

START_TEST(a_loop_takes_each_turn_once) {
    const size_t count = _i < 40 ? (size_t)_i : (size_t)random_below(UINT64_C(5) * MOST_BLOCKS);
    bool *taken = dice_alloc(count, sizeof *taken);
    size_t different = 0;
    for (struct loop loop = dice_start_loop(count, (struct usage){0}); loop.done < count;
         loop.done++) {
        const size_t turn = dice_turn_of(&loop);
        different += turn < count && !taken[turn];
        taken[turn % count] = true;
    }
    ck_assert_uint_eq(different, count);
    dice_free(taken);
}
END_TEST

/* Turn i has the results from i * step on. Returns how many turns the limit lets it take. */
static size_t turns_within(double limit, size_t step) {
    enum { TURNS = 4000, RESULTS = 500, RESULT_BYTES = 5000 };
    dice_set_limits(limit * RESULT_BYTES, 600, 1e9, context);
    bool *seen = dice_alloc(TURNS * step + RESULTS, sizeof *seen);
    struct work work;
    dice_work_open(&work, INFINITY, context);
    struct loop loop = dice_start_loop(TURNS, (struct usage){0});
    for (bool ok = true; ok && loop.done < TURNS;) {
        bool *first = seen + dice_turn_of(&loop) * step;
        for (bool *result = first; result < first + RESULTS; *result++ = true)
            work.held += *result ? 0 : RESULT_BYTES;
        ok = dice_end_turn(&loop, (struct usage){0, work.held}, &work);
    }
    dice_work_close(&work);
    dice_free(seen);
    return loop.done;
}

START_TEST(a_loop_is_refused_early_only_if_it_will_not_fit) {
    const size_t step = (size_t)1 << _i;
    const double all = 3999 * (double)step + 500;
    ck_assert_uint_eq(turns_within(1.05 * all, step), 4000);
    ck_assert_uint_le(turns_within(all / 4, step), 128);
}
END_TEST

Suite *loop_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("loop", &tests);
    tcase_add_loop_test(tests, a_loop_takes_each_turn_once, 0, 44);
    tcase_add_loop_test(tests, a_loop_is_refused_early_only_if_it_will_not_fit, 3, 9);
    return suite;
}
