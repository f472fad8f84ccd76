/* Each hypothesis describes a faulty program. It is named only if it reproduces the whole table. */
#include <float.h>

#include "base/integer.h"
#include "base/memory.h"
#include "verify/judge.h"

static const struct overflow overflows[] = {
    {0, false, false}, {32, true, false}, {32, false, false}, {64, true, false}, {64, false, false},
    {32, true, true},  {32, false, true}, {64, true, true},   {64, false, true}};

static void put_overflow(struct text *cause, const char *what, struct overflow how) {
    if (how.bits > 0)
        dice_text_printf(cause, "%s%s %s at %u bits (%s)", cause->length ? ", and " : "", what,
                         how.saturates ? "saturated" : "wrapped", how.bits,
                         how.is_signed ? "signed" : "unsigned");
}

static bool blame_integers(struct text *cause, struct trial trial, dice_context *context) {
    const double bits = dice_roll_bits(trial.roll);
    for (size_t i = 1; i < COUNT_OF(overflows) * COUNT_OF(overflows); i++) {
        trial.count_overflow = overflows[i % COUNT_OF(overflows)];
        trial.total_overflow = overflows[i / COUNT_OF(overflows)];
        if (trial.count_overflow.saturates || bits + 1 < trial.count_overflow.bits ||
            bits + 1 < trial.total_overflow.bits || !dice_reproduces(&trial, context))
            continue;
        put_overflow(cause, "the counts", trial.count_overflow);
        put_overflow(cause, "the total", trial.total_overflow);
        return true;
    }
    return false;
}

static bool blame_shift(struct text *cause, struct trial trial, dice_context *context) {
    const struct profile *sums = &trial.reading->columns[trial.reading->sum_column].profile;
    const int64_t first = trial.reading->has_sums ? sums->min : trial.reading->first_sum;
    const int64_t shifts[] = {1, -1, (int64_t)distance(trial.roll->min, first)};
    trial.reading->follows_roll = false;
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        trial.shift = shifts[i];
        if (trial.shift == 0 || !dice_reproduces(&trial, context))
            continue;
        if (magnitude(trial.shift) == 1)
            text_put(cause, "the sums are shifted by one");
        else
            dice_text_printf(cause, "the sums are shifted by %llu",
                             (unsigned long long)magnitude(trial.shift));
        text_put(cause, trial.shift > 0 ? " (too high)" : " (too low)");
        return true;
    }
    return false;
}

static bool blame_rounding(struct text *cause, const struct finding *finding, struct trial trial,
                           dice_context *context) {
    /* An error grows by about one rounding with each die. */
    const double steps = 8 + 2 * fmin(dice_roll_bits(trial.roll), 200);
    const struct {
        double tolerance;
        long underflow;
        uint64_t least_wrong; /* a few wrong rows are more likely typed than computed */
        const char *text;
    } hypotheses[] = {
        {0, 0, 2, "values were truncated, not rounded"},
        {1e-12, DBL_MIN_EXP - DBL_MANT_DIG + 12, 1, "the smallest values underflow a double"},
        {steps * DBL_EPSILON, 0, 3, "double precision, where exact values were needed"},
        {steps * FLT_EPSILON / 2, FLT_MIN_EXP - FLT_MANT_DIG + 8, 3, "single precision (float)"}};
    mpq_t tolerance;
    mpq_init(tolerance);
    const struct rule given = trial.rule;
    for (size_t i = 0; i < COUNT_OF(hypotheses) && cause->length == 0; i++) {
        mpq_set_d(tolerance, hypotheses[i].tolerance);
        trial.rule = (struct rule){tolerance, i > 1, i == 0, hypotheses[i].underflow};
        if (i < 2)
            trial.rule.tolerance = given.tolerance;
        /* Errors far smaller than a float's come from something else. */
        const bool too_fine = i == 3 && finding->worst_error < log10((double)FLT_EPSILON) - 2;
        if (finding->faults[FAULT_WRONG] >= hypotheses[i].least_wrong && !too_fine &&
            dice_reproduces(&trial, context))
            text_put(cause, hypotheses[i].text);
    }
    mpq_clear(tolerance);
    return cause->length > 0;
}

/* What one column's values have in common. */
struct survey {
    bool overflowed; /* each is what a double gives once the total or the count is infinite */
    bool negative;
    double total, squares, largest_square; /* the squares are (found - true)^2 / true */
    uint64_t cells;
};

static void survey_cell(struct survey *survey, struct walk *walk, size_t position) {
    const struct column *column = &walk->trial->reading->columns[position];
    const struct comparison result = compare_as(walk, position, column);
    const struct comparer *comparer = &walk->comparer;
    const bool counts = column->role == ROLE_COUNT;
    if (mpfr_nan_p(comparer->found_real))
        survey->overflowed &= bits_of(walk->truth.count) >= DBL_MAX_EXP - 1;
    else
        survey->overflowed &= counts ? result.error < -12 : mpfr_zero_p(comparer->found_real);
    const double scale = column->role == ROLE_PERCENT ? 100 : counts ? column->profile.total : 1;
    const double found = mpfr_get_d(comparer->found_real, MPFR_RNDN) / scale;
    const double chance = mpz_get_d(walk->truth.count) / mpz_get_d(walk->truth.total);
    survey->total += found;
    survey->negative |= found < 0 || (found > 0 && chance == 0);
    if (chance > 1e-3) {
        const double square = (found - chance) * (found - chance) / chance;
        survey->squares += square;
        survey->largest_square = fmax(survey->largest_square, square);
        survey->cells++;
    }
}

/* In N random throws each square has a mean of about 1/N, and none dwarfs the rest. */
static bool blame_sampling(struct text *cause, const struct survey *survey,
                           const struct column *column, uint64_t wrong) {
    const double throws = ((double)survey->cells - 1) / survey->squares;
    const double rounding =
        dice_column_is_rounded(column) ? pow(10, (double)column->profile.place) : 0;
    const double slack = fmin(rounding * (double)(wrong + survey->cells) / 2, 0.02) + 1e-4;
    const double counted = column->role == ROLE_COUNT ? column->profile.total : throws;
    if (survey->negative || survey->cells < 4 || 2 * wrong <= survey->cells ||
        !(fabs(survey->total - 1) < slack) ||
        !(throws > 5 * (double)survey->cells && throws < 1e11) ||
        survey->largest_square > 0.8 * survey->squares || fabs(log10(counted / throws)) > 1)
        return false;
    text_put(cause, "it looks like a simulation, of roughly ");
    dice_text_double(cause, column->role == ROLE_COUNT ? counted : pow(10, round(log10(throws))),
                     0);
    text_put(cause, " throws");
    return true;
}

static bool blame_by_survey(struct text *cause, const struct finding *finding,
                            const struct trial *trial, size_t position, dice_context *context) {
    const struct column *column = &trial->reading->columns[position];
    struct walk walk;
    if (!dice_walk_start(&walk, trial, context))
        return false;
    struct survey survey = {.overflowed = dice_roll_bits(trial->roll) >= DBL_MAX_EXP};
    while (dice_walk_next(&walk))
        survey_cell(&survey, &walk, position);
    dice_walk_free(&walk);
    if (survey.overflowed) {
        text_put(cause, column->role == ROLE_COUNT ? "the largest counts overflow a double"
                                                   : "the total overflows a double");
        return true;
    }
    return column->view == DICE_EXACTLY &&
           blame_sampling(cause, &survey, column, finding->wrong_cells[position]);
}

void dice_find_cause(struct text *cause, const struct finding *finding, const struct trial *trial,
                     dice_context *context) {
    struct reading *reading = trial->reading;
    size_t position = 0;
    while (position < reading->table->width && finding->wrong_cells[position] == 0)
        position++;
    if (position == reading->table->width || blame_integers(cause, *trial, context) ||
        blame_rounding(cause, finding, *trial, context) || blame_shift(cause, *trial, context))
        return;
    blame_by_survey(cause, finding, trial, position, context);
}
