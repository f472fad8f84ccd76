#include "plan/methods.h"

#include "eval/intervals.h"
#include "eval/parts.h"
#include "eval/ranking.h"
#include "eval/remainder.h"
#include "eval/terms.h"
#include "eval/underflow.h"
#include "fold/fold.h"
#include "order/order.h"
#include "phase/phase.h"
#include "plan/nested_means.h"
#include "recursion/calls.h"
#include "unbounded/short_tails.h"
#include "unbounded/unbounded.h"

const struct toolkit *dice_toolkit(void) {
    static const struct method methods[] = {
        {"Markov chain", dice_is_subproblem, dice_evaluate_subproblem},
        {"phase-type chain", dice_is_unbounded_step, dice_evaluate_unbounded_step},
        {"sum truncated as a whole", dice_is_short_tailed_sum, dice_truncate_sum},
        {"stationary distribution", dice_is_stationary, dice_find_stationary},
        {"decision diagram", dice_may_play_samples, dice_play_samples},
        {"automata over the places", dice_reads_sample, dice_read_by_automata},
        {"count of the faces that pass", dice_compares_die, dice_count_passing_faces},
        {"rows up to the bound", dice_compares_window, dice_compare_in_window},
        {"a branch for each order of the names", dice_may_rank_names, dice_branch_on_ranks},
        {"chances of intervals", dice_may_compare_long_sum, dice_evaluate_by_intervals},
        {"powers of remainders", dice_is_remainder_of_copies, dice_evaluate_remainder},
        {"likely rows of a long sum", dice_sum_may_underflow, dice_evaluate_likely_sums},
        {"powers and keeps of independent dice", dice_reads_independent_dice, dice_sum_reading},
        {"fold over the faces", dice_may_fold, dice_fold},
        {"counts of fair dice", dice_has_fair_terms, dice_evaluate_fair}};
    static const struct toolkit toolkit = {methods,
                                           COUNT_OF(methods),
                                           dice_unbounded_moment,
                                           dice_mean_by_faces,
                                           dice_moment_of_part,
                                           dice_exact_table,
                                           dice_unbounded_release};
    return &toolkit;
}
