/* Finds what each column holds by trying every meaning on a sample of the rows. The sample only
 * picks the meaning; all rows are then judged under it. */
#include "base/memory.h"
#include "verify/judge.h"

enum { SAMPLE_ROWS = 40, VIEWS = 3 };

struct score {
    uint64_t hits, misses; /* a hit is a right value other than zero */
    uint64_t near;         /* within a fifth */
};

typedef struct score column_scores[ROLE_VALUE][VIEWS];

static bool is_possible(const struct reading *reading, size_t i, enum role role, dice_view view,
                        const struct truth *truth) {
    const struct column *column = &reading->columns[i];
    const struct profile *profile = &column->profile;
    if (!holds_values(column) || (column->view_known && view != column->view))
        return false;
    if (column->role != ROLE_VALUE)
        return role == column->role;
    /* 1 2 3 4 5 6 alone is a list of sums, though it is also one die's cumulative counts. */
    if (!reading->has_sums && profile->consecutive && !column->view_known && view != DICE_EXACTLY)
        return false;
    if (profile->any_percent)
        return role == ROLE_PERCENT;
    switch (role) {
    case ROLE_COUNT:
        return !column->not_counts && !profile->any_one_in;
    case ROLE_NUMERATOR:
        return profile->integers && i + 1 < reading->table->width && column[1].role == ROLE_VALUE &&
               column[1].profile.integers;
    case ROLE_TOTAL:
        return profile->integers && reading->table->width > 2;
    case ROLE_MOD:
        return profile->integers && mpz_sgn(truth->modulus) > 0;
    case ROLE_NORMAL:
        /* It is slow, so it is not tried on a few stray numbers. */
        return !profile->integers && truth->has_normal &&
               2 * (double)reading->table->rows >= dice_roll_rows(truth->roll);
    default:
        return true;
    }
}

static void score_row(column_scores *scores, struct walk *walk) {
    const struct reading *reading = walk->trial->reading;
    for (size_t i = 0; i < reading->table->width; i++) {
        struct column guess = reading->columns[i];
        for (guess.role = 0; guess.role < ROLE_VALUE; guess.role++) {
            for (unsigned view = 0; view < VIEWS; view++) {
                guess.view = (dice_view)view;
                struct score *score = &scores[i][guess.role][view];
                /* The normal approximation is slow, and a meaning that never fits is not it. */
                if (!is_possible(reading, i, guess.role, guess.view, &walk->truth) ||
                    (guess.role == ROLE_NORMAL && score->misses > score->hits + 2))
                    continue;
                const struct comparison result = compare_as(walk, i, &guess);
                const bool right = right_somehow(result);
                score->hits += right && walk->comparer.numeral.digits > 0;
                score->misses += !right;
                score->near += !right && result.error < -0.7 && walk->comparer.numeral.digits > 0;
            }
        }
    }
}

/* The meaning to report against when none fits. */
static enum role likeliest_role(const struct column *column) {
    const struct profile *profile = &column->profile;
    if (column->role != ROLE_VALUE)
        return column->role;
    if (profile->any_percent || (!profile->integers && fabs(profile->total - 100) < 2))
        return ROLE_PERCENT;
    return profile->integers && !column->not_counts && !profile->any_one_in && profile->digits > 0
               ? ROLE_COUNT
               : ROLE_PROBABILITY;
}

static double merit(struct score score) {
    const double tried = (double)(score.hits + score.misses);
    if (score.misses == 0 && score.hits > 0)
        return 1e6;
    /* A few hits among many misses are chance. */
    const double fits = (double)(score.hits + score.near);
    return fits < 2 || 3 * fits < tried ? 0 : (double)(2 * score.hits + score.near);
}

static void choose_meaning(struct reading *reading, size_t i, column_scores scores) {
    struct column *column = &reading->columns[i];
    column->role = likeliest_role(column);
    double best = merit(scores[column->role][column->view]);
    for (enum role role = 0; role < ROLE_VALUE; role++) {
        for (unsigned view = 0; view < VIEWS; view++) {
            const struct score score = scores[role][view];
            /* These check little or nothing, so they must not excuse a wrong column. */
            const bool weak = role == ROLE_NORMAL || role == ROLE_TOTAL;
            /* Small integers resemble many things that were rounded to no places. */
            const bool vague = (role == ROLE_PERCENT || role == ROLE_ONE_IN) &&
                               column->profile.integers && !column->profile.any_one_in;
            /* One die's numerators are its counts too, but its denominators are nothing else. */
            const bool wins_tie =
                role == ROLE_NUMERATOR && best > 0 && merit(score) == best && score.misses == 0;
            if ((merit(score) > best || wins_tie) &&
                !((weak || vague) && score.misses > score.hits / 4)) {
                best = merit(score);
                column->role = role;
                column->view = (dice_view)view;
            }
        }
    }
    if (column->role == ROLE_NUMERATOR)
        column[1].role = ROLE_DENOMINATOR;
}

bool dice_identify_columns(const struct trial *trial, dice_context *context) {
    struct reading *reading = trial->reading;
    const struct table *table = reading->table;
    struct walk walk;
    if (!dice_walk_start(&walk, trial, context))
        return false;
    dice_truth_allows_normal(&walk.truth, context);
    column_scores *scores = dice_alloc(table->width, sizeof *scores);
    const uint64_t stride = table->rows / SAMPLE_ROWS + 1;
    while (dice_walk_next(&walk))
        if (!walk.duplicate && (walk.rows % stride == 0 || walk.rows == table->rows / 2))
            score_row(scores, &walk);
    dice_walk_free(&walk);
    for (size_t i = 0; i < table->width; i++)
        if (holds_values(&reading->columns[i]))
            choose_meaning(reading, i, scores[i]);
    dice_free(scores);
    return true;
}
