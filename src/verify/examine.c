#include "verify/examine.h"

#include <inttypes.h>

#include "base/integer.h"
#include "base/memory.h"
#include "verify/labels.h"

enum { MAX_GUESSES = 4 };

/* A table judged against one roll. */
struct hearing {
    struct reading reading; /* a copy, which owns nothing */
    struct entries entries;
    struct trial trial;
    struct finding finding;
};

static bool prepare(struct hearing *hearing, const struct reading *reading, const dice_roll *roll,
                    struct rule rule, dice_context *context) {
    hearing->reading = *reading;
    hearing->trial = (struct trial){
        .reading = &hearing->reading, .entries = &hearing->entries, .roll = roll, .rule = rule};
    dice_place_sums(&hearing->reading, roll);
    return dice_entries_init(&hearing->entries, &hearing->reading, context) &&
           dice_identify_columns(&hearing->trial, context);
}

static bool is_right_for(const struct reading *reading, const dice_roll *roll, struct rule rule,
                         dice_context *context) {
    struct hearing hearing;
    const bool right = prepare(&hearing, reading, roll, rule, context) &&
                       dice_reproduces(&hearing.trial, context) &&
                       dice_judge(&hearing.finding, &hearing.trial, context) &&
                       is_clean(&hearing.finding) && hearing.finding.right > 0;
    dice_entries_free(&hearing.entries);
    return right;
}

/* Plain rolls that would give a table of this extent, the likeliest first. */
static size_t guess_dice(struct dice_group *guesses, const struct reading *given, uint64_t sides,
                         bool any_sides) {
    struct reading reading = *given;
    dice_place_sums(&reading, NULL);
    const struct profile *sums = &reading.columns[reading.sum_column].profile;
    const uint64_t rows = reading.table->rows;
    const uint64_t span = reading.has_sums ? distance(sums->min, sums->max) : rows - 1;
    const uint64_t zeros = reading.columns[reading.table->width - 1].profile.leading_zeros;
    const uint64_t top = reading.has_sums ? magnitude(sums->max) : rows - 1;
    size_t count = 0;
    if (sides < 2 || rows < 2)
        return 0;
    if (reading.has_sums && sums->min > 0 && top <= (uint64_t)sums->min * sides &&
        span < 2 * rows && span % (sides - 1) != 0)
        guesses[count++] = (struct dice_group){(uint64_t)sums->min, sides};
    const bool padded = zeros > 0 && (!reading.has_sums || sums->min <= 1);
    if (padded && (reading.has_sums || span % (sides - 1) != 0))
        guesses[count++] = (struct dice_group){(top + 1) / sides, sides};
    else
        guesses[count++] =
            (struct dice_group){(min_u64(span, 2 * rows) + sides - 2) / (sides - 1), sides};
    if (padded)
        guesses[count++] = (struct dice_group){(top + 1) / sides, sides};
    if (any_sides && reading.has_sums && sums->min > 0 && top % (uint64_t)sums->min == 0 &&
        span < rows)
        guesses[count++] = (struct dice_group){(uint64_t)sums->min, top / (uint64_t)sums->min};
    return count;
}

/* The first guess for which the table is right; failing that, the first if `or_first`, or NULL. */
static dice_roll *infer_roll(const struct reading *reading, uint64_t sides, bool any_sides,
                             bool or_first, struct rule rule, dice_context *context) {
    struct dice_group guesses[MAX_GUESSES];
    const size_t count = guess_dice(guesses, reading, sides, any_sides);
    dice_roll *roll = NULL;
    for (size_t i = 0; i < count && (count > 1 || !or_first); i++) {
        if (dice_roll_plain(&roll, guesses[i].dice, guesses[i].sides, context) == DICE_OK &&
            is_right_for(reading, roll, rule, context))
            return roll;
        dice_roll_free(roll);
        roll = NULL;
    }
    if (or_first && count > 0)
        dice_roll_plain(&roll, guesses[0].dice, guesses[0].sides, context);
    return roll;
}

static void explain(struct text *cause, struct hearing *hearing, const struct reading *reading,
                    dice_context *context) {
    const dice_roll *roll = hearing->trial.roll;
    const uint64_t *faults = hearing->finding.faults;
    dice_find_cause(cause, &hearing->finding, &hearing->trial, context);
    /* A guess must not cost much more than the roll that was asked for. */
    if (cause->length > 0 || faults[FAULT_MISSING] + faults[FAULT_EXTRA] == 0 ||
        (double)reading->table->rows > 4 * dice_roll_rows(roll) + 10000)
        return;
    const uint64_t sides = sole_group(roll) ? sole_group(roll)->sides : DEFAULT_SIDES;
    dice_roll *other = infer_roll(reading, sides, true, false, hearing->trial.rule, context);
    if (other && other->fair.count == 1)
        dice_text_printf(cause, "another number of %s: the table is right for %s",
                         other->fair.groups[0].sides == sides ? "dice" : "sides",
                         dice_roll_text(other));
    dice_roll_free(other);
}

/* Rows numbered from 0 or 1 may be positions in a list, or sums that are wrong. Only a slip of
 * one is taken for the latter without asking. */
static bool has_doubtful_index(const struct hearing *hearing, const struct reading *given,
                               dice_context *context) {
    const struct reading *reading = &hearing->reading;
    const struct profile *sums = &reading->columns[reading->sum_column].profile;
    const dice_roll *roll = hearing->trial.roll;
    if (!reading->has_sums || given->settings->columns || !sums->consecutive ||
        (sums->first != 0 && sums->first != 1) ||
        fabs((double)roll->min - (double)sums->first) <= 1 ||
        (double)reading->table->rows != dice_roll_rows(roll))
        return false;
    struct verify_settings settings = *given->settings;
    struct reading indexed = *given;
    settings.has_first_sum = true;
    settings.first_sum = roll->min;
    indexed.settings = &settings;
    return is_right_for(&indexed, roll, hearing->trial.rule, context);
}

static bool examine_against(struct examination *examination, const struct reading *reading,
                            const dice_roll *roll, dice_context *context) {
    const uint64_t line = reading->table->first_line + 1;
    struct hearing hearing;
    struct text cause = {0};
    bool ok = prepare(&hearing, reading, roll, examination->rule, context) &&
              dice_judge(&hearing.finding, &hearing.trial, context);
    const struct finding *finding = &hearing.finding;
    if (ok && is_clean(finding) && finding->right == 0)
        ok =
            FAIL(context, DICE_BAD_INPUT,
                 "the table at line %" PRIu64 " shows nothing to check: its values are too coarse, "
                 "or only an approximation; print more digits, or name the values with --columns",
                 line);
    if (ok && !is_clean(finding) && has_doubtful_index(&hearing, reading, context))
        ok = FAIL(context, DICE_BAD_INPUT,
                  "the first column at line %" PRIu64 " could be a row index or wrong sums; "
                  "say which with --columns index,value or --columns sum,value",
                  line);
    if (ok && !is_clean(finding) && examination->report.wrong_tables < MAX_TABLES_SHOWN)
        explain(&cause, &hearing, reading, context);
    if (ok)
        dice_report_table(&examination->report, finding, &hearing.trial, dice_text_string(&cause));
    dice_entries_free(&hearing.entries);
    dice_text_free(&cause);
    return ok;
}

static bool same_roll(const dice_roll *a, const dice_roll *b) {
    return strcmp(dice_roll_text(a), dice_roll_text(b)) == 0;
}

/* Judges each roll's columns on their own. Sets `judged` unless none of them was wanted. */
static bool examine_side_by_side(bool *judged, struct examination *examination,
                                 const struct reading *reading, dice_context *context) {
    const dice_roll *wanted = examination->settings->roll;
    const size_t width = reading->table->width;
    bool done[MAX_WIDTH] = {false};
    for (size_t i = 1; i < width; i++)
        if (!reading->columns[i].roll_text)
            return true;
    bool ok = true;
    for (size_t i = 1; i < width && ok; i++) {
        if (done[i])
            continue;
        struct reading part = *reading;
        part.columns[0].role = part.columns[0].profile.whole ? ROLE_SUM : ROLE_VALUE;
        for (size_t k = 1; k < width; k++) {
            if (strcmp(part.columns[k].roll_text, part.columns[i].roll_text) == 0)
                done[k] = true;
            else
                part.columns[k].role = ROLE_IGNORED;
        }
        dice_roll *roll;
        ok = dice_roll_parse(&roll, part.columns[i].roll_text, context) == DICE_OK;
        if (ok && (!wanted || same_roll(roll, wanted))) {
            ok = examine_against(examination, &part, roll, context);
            *judged = true;
        }
        dice_roll_free(roll);
    }
    return ok;
}

static bool examine_reading(struct examination *examination, const struct reading *reading,
                            dice_context *context) {
    const struct verify_settings *settings = examination->settings;
    dice_roll *roll;
    bool lone_die = false;
    bool ok = dice_roll_of_title(&roll, &lone_die, reading, context) || settings->roll;
    if (ok && settings->roll) {
        const bool another = roll && !same_roll(roll, settings->roll);
        examination->saw_another |= another;
        examination->saw_own_title |= roll && !another;
        dice_roll_free(roll);
        return (another && examination->own_tables_only) ||
               examine_against(examination, reading, settings->roll, context);
    }
    uint64_t sides = expected_sides(settings);
    /* "3 dice (d8)" gives only the sides. */
    if (roll && lone_die && sole_group(roll) && roll->min == 1) {
        sides = sole_group(roll)->sides;
        dice_roll_free(roll);
        roll = NULL;
    }
    if (ok && !roll)
        roll = infer_roll(reading, sides, !settings->sides && !lone_die, true, examination->rule,
                          context);
    ok = ok &&
         (roll || FAIL(context, DICE_BAD_INPUT,
                       "cannot tell which roll the table at line %" PRIu64
                       " is for; give the roll in place of auto",
                       reading->table->first_line + 1)) &&
         examine_against(examination, reading, roll, context);
    dice_roll_free(roll);
    return ok;
}

bool dice_examine_table(struct examination *examination, const struct table *table,
                        dice_context *context) {
    struct reading reading;
    bool judged = false;
    const bool ok =
        dice_reading_init(&reading, table, examination->source, examination->settings, context) &&
        examine_side_by_side(&judged, examination, &reading, context) &&
        (judged || examine_reading(examination, &reading, context));
    dice_reading_free(&reading);
    return ok;
}
