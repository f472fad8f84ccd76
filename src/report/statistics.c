/* The answers to --stats, --mean and --variance, for rolls of numbers and of tuples. */
#include "cells/columns.h"
#include "cells/statistic.h"
#include "eval/evaluator.h"
#include "model/project.h"
#include "plan/solve.h"
#include "report/inquiry.h"
#include "roll/lazy.h"
#include "roll/tuples.h"
#include "sums/raw_moments.h"

static const char *const statistic_names[STATISTICS] = {
    "min", "max", "mean", "variance", "sd", "median", "mode", "skewness", "kurtosis"};

/* Those that are on the scale of the sums, so that they can share a picture. */
static const enum statistic drawn[] = {STAT_MIN, STAT_MEDIAN, STAT_MEAN, STAT_MAX, STAT_SD};

static enum statistic statistic_of(const struct report *report, size_t line) {
    if (asks_one_moment(report->question))
        return report->question->kind == ASK_MEAN ? STAT_MEAN : STAT_VARIANCE;
    return layout_is_picture(&report->layout) ? drawn[line] : (enum statistic)line;
}

/* The moments of a roll may be within reach when its ends, its median or its mode are not. Nor
 * can bounds show that a skewness is 0, and an unbounded roll may lack its higher moments. */
static bool put_statistic(struct inquiry *inquiry, struct summary *summary, enum statistic which,
                          bool exact) {
    dice_context *context = inquiry->report->context;
    if (dice_statistic_put(&inquiry->cells, summary, which, exact, context))
        return true;
    const bool is_outcome =
        which == STAT_MIN || which == STAT_MAX || which == STAT_MEDIAN || which == STAT_MODE;
    const bool unproven = context->status == DICE_BAD_INPUT && summary->roll->lazy &&
                          context->method == DICE_METHOD_AUTO;
    const struct lazy_methods *methods = unproven ? summary->roll->lazy->methods : NULL;
    const bool lacking =
        !is_outcome && methods && methods->lacks_moment && methods->lacks_moment(summary->roll);
    const bool is_too_large =
        context->status == DICE_OVER_LIMIT && (is_outcome || (which == STAT_SKEWNESS && !exact));
    const bool passed_over =
        is_too_large ||
        (unproven && (is_outcome ||
                      (inquiry->report->question->kind == ASK_STATISTICS && (!exact || lacking))));
    if (!passed_over)
        return false;
    const char *word = lacking ? "undefined" : "unknown";
    struct text line = {0};
    dice_text_printf(&line, "the %s is %s: %s", statistic_names[which], word, context->message);
    dice_notes_add(&inquiry->notes, dice_text_string(&line), context);
    dice_text_free(&line);
    text_put(&inquiry->cells, word);
    return true;
}

/* NAN for a statistic that is not a number, or is over the limits. */
static bool find_height(double *height, struct summary *summary, enum statistic which,
                        dice_context *context) {
    const struct precision asked = context->precision;
    context->precision = (struct precision){DICE_DIGITS, 17, DICE_ROUND_HALF_EVEN};
    const bool rounds = summary->rounds_outcomes;
    summary->rounds_outcomes = true;
    struct text value = {0};
    const bool ok = dice_statistic_put(&value, summary, which, false, context);
    context->precision = asked;
    summary->rounds_outcomes = rounds;
    mpfr_t number;
    mpfr_init2(number, 53);
    *height = ok && mpfr_set_str(number, dice_text_string(&value), 10, MPFR_RNDN) == 0
                  ? mpfr_get_d(number, MPFR_RNDN)
                  : NAN;
    mpfr_clear(number);
    dice_text_free(&value);
    return ok || context->status == DICE_OVER_LIMIT;
}

/* The cell after the layout's columns is a spare decimal. */
static bool is_exact_cell(const struct layout *layout, size_t cell) {
    return cell < layout->column_count && layout->columns[cell] == DICE_COLUMN_EXACT;
}

/* Ends the cell that began at `start`. A program never gets a rounded value in an exact column. */
static void end_cell(struct inquiry *inquiry, size_t start, bool falls_short) {
    const struct layout *layout = &inquiry->report->layout;
    if (falls_short && is_for_programs(layout)) {
        inquiry->cells.length = start;
        inquiry->answers->adds_decimal |= inquiry->answers->cell_count > layout->column_count;
    }
    text_char(&inquiry->cells, '\0');
}

static bool answer_statistics(struct inquiry *inquiry, const dice_roll *roll, size_t line_count) {
    const struct report *report = inquiry->report;
    struct summary summary;
    dice_summary_init(&summary, roll);
    summary.rounds_outcomes = is_for_programs(&report->layout);
    bool ok = true;
    for (size_t line = 0; ok && line < line_count; line++) {
        const enum statistic which = statistic_of(report, line);
        for (size_t i = 0; ok && i < inquiry->answers->cell_count; i++) {
            const bool exact = is_exact_cell(&report->layout, i);
            const size_t start = inquiry->cells.length;
            ok = put_statistic(inquiry, &summary, which, exact) &&
                 dice_advance(report->context, report->context->done);
            end_cell(inquiry, start, exact && summary.rounded);
        }
        ok = ok && (!inquiry->heights ||
                    find_height(&inquiry->heights[line], &summary, which, report->context));
    }
    dice_summary_clear(&summary);
    return ok;
}

static void put_pair(struct inquiry *inquiry, const struct covariances *covariances, size_t a,
                     size_t b) {
    const struct report *report = inquiry->report;
    const struct precision precision = report->context->precision;
    for (size_t i = 0; i < inquiry->answers->cell_count; i++) {
        dice_fraction_or_decimal_put(&inquiry->cells, covariance_of(covariances, a, b),
                                     is_exact_cell(&report->layout, i), precision);
        text_char(&inquiry->cells, '\0');
    }
    for (size_t i = 0; i < inquiry->answers->cell_count; i++) {
        const bool exact = is_exact_cell(&report->layout, i);
        const size_t start = inquiry->cells.length;
        const bool rounded =
            dice_correlation_put(&inquiry->cells, covariances, a, b, exact, precision);
        end_cell(inquiry, start, exact && rounded);
    }
}

static void add_line(struct answers *answers, size_t a, size_t b, const char *statistic) {
    struct text parts = {0};
    dice_text_printf(&parts, "%zu", a + 1);
    if (b > a)
        dice_text_printf(&parts, ",%zu", b + 1);
    answers->parts[answers->line_count] = dice_text_release(&parts);
    answers->keys[answers->line_count++] = dice_copy_string(statistic);
}

static void set_tuple_lines(struct answers *answers, size_t parts) {
    while (answers->line_count > 0)
        dice_free(answers->keys[--answers->line_count]);
    const size_t count = parts * (STATISTICS + parts - 1);
    answers->keys = dice_resize((void *)answers->keys, count, sizeof(char *));
    answers->parts = dice_alloc(count, sizeof(char *));
    for (size_t a = 0; a < parts; a++)
        for (size_t i = 0; i < STATISTICS; i++)
            add_line(answers, a, a, statistic_names[i]);
    for (size_t a = 0; a < parts; a++) {
        for (size_t b = a + 1; b < parts; b++) {
            add_line(answers, a, b, "covariance");
            add_line(answers, a, b, "correlation");
        }
    }
}

static bool answer_held_tuple(struct inquiry *inquiry, const dice_roll *roll) {
    const size_t parts = inquiry->parts;
    struct covariances covariances;
    bool ok = dice_find_covariances(&covariances, roll, inquiry->report->context);
    for (size_t a = 0; ok && a < parts; a++) {
        dice_roll *part = dice_roll_of_part(roll, a);
        ok = answer_statistics(inquiry, part, STATISTICS);
        dice_roll_free(part);
    }
    for (size_t a = 0; ok && a < parts; a++)
        for (size_t b = a + 1; b < parts; b++)
            put_pair(inquiry, &covariances, a, b);
    dice_covariances_clear(&covariances);
    return ok;
}

/* The cells of a pair, if they are the same at each corner of the bounds on the variances of the
 * two parts and on their covariance. */
static bool put_settled_pair(struct inquiry *inquiry, const struct bounds *moments) {
    struct covariances corner = {2, dice_fractions_new(4)};
    struct text *cells = &inquiry->cells;
    const size_t start = cells->length;
    size_t length = 0;
    bool settled = true;
    for (int i = 0; i < 2; i++)
        settled &= mpq_sgn(moments[i].low) > 0 || bounds_are_exact(&moments[i]);
    for (int i = 0; settled && i < 4; i++) {
        mpq_set(covariance_of(&corner, 0, 0), i & 1 ? moments[0].high : moments[0].low);
        mpq_set(covariance_of(&corner, 1, 1), i & 1 ? moments[1].high : moments[1].low);
        mpq_set(covariance_of(&corner, 0, 1), i & 2 ? moments[2].high : moments[2].low);
        put_pair(inquiry, &corner, 0, 1);
        length = i == 0 ? cells->length - start : length;
        settled = cells->length == start + (i == 0 ? 1 : 2) * length &&
                  memcmp(cells->data + start, cells->data + cells->length - length, length) == 0;
        cells->length = start + (settled ? length : 0);
    }
    dice_covariances_clear(&corner);
    return settled;
}

/* From the variances of two parts and of their sum, which is NULL if they are independent. */
static bool put_pair_of_rolls(struct inquiry *inquiry, const dice_roll *const rolls[3]) {
    dice_context *context = inquiry->report->context;
    const mpfr_prec_t first = layout_has(&inquiry->report->layout, DICE_COLUMN_EXACT)
                                  ? EXACTLY
                                  : dice_decimal_bits(context->precision);
    struct bounds moments[3];
    for (int i = 0; i < 3; i++)
        dice_bounds_init(&moments[i]);
    bool ok = true;
    bool settled = false;
    for (mpfr_prec_t bits = first; ok && !settled; bits = dice_more_bits(bits, first)) {
        for (int i = 0; ok && i < 3 && rolls[i]; i++)
            ok = dice_roll_moment(&moments[i], rolls[i], 2, bits, context);
        for (int i = 0; rolls[2] && i < 2; i++)
            dice_bounds_subtract(&moments[2], &moments[2], &moments[i]);
        mpq_div_2exp(moments[2].low, moments[2].low, 1);
        mpq_div_2exp(moments[2].high, moments[2].high, 1);
        settled = ok && put_settled_pair(inquiry, moments);
    }
    for (int i = 0; i < 3; i++)
        dice_bounds_clear(&moments[i]);
    return ok;
}

/* One part, or the sum of two. Its moments alone will do if more is over the limits. */
static bool solve_parts(dice_roll **roll, const struct model *model, size_t length, size_t a,
                        size_t b, dice_context *context) {
    const struct model *projected = dice_model_projected(model, length, a, b);
    bool ok = a == b && dice_solve(roll, projected, NEED_DECIMALS, context);
    if (!ok && (a != b || context->status == DICE_OVER_LIMIT))
        ok = dice_solve(roll, projected, NEED_MOMENTS, context);
    dice_model_free(projected);
    return ok;
}

static void add_other_notes(struct inquiry *inquiry, const dice_roll *part,
                            const dice_roll *shown) {
    struct text line = {0};
    for (const char *rest = dice_roll_notes(part); dice_next_note(&line, &rest);) {
        if (!strstr(dice_roll_notes(shown), dice_text_string(&line)))
            dice_notes_add(&inquiry->notes, dice_text_string(&line), inquiry->report->context);
    }
    dice_text_free(&line);
}

/* Each part is solved as a roll of its own, and so is the sum of each pair. `roll` is the first
 * part, or else the whole. */
static bool answer_by_parts(struct inquiry *inquiry, const dice_roll *roll, size_t index) {
    dice_context *context = inquiry->report->context;
    const size_t parts = inquiry->parts;
    const bool has_first = dice_tuple_parts(roll) == 0;
    struct model *model = NULL;
    dice_roll **rolls = dice_alloc(parts, sizeof(dice_roll *));
    bool ok = dice_grid_model(&model, inquiry->report->grid, index, context) &&
              (!has_first || answer_statistics(inquiry, roll, STATISTICS));
    for (size_t a = has_first; ok && a < parts; a++) {
        ok = solve_parts(&rolls[a], model, parts, a, a, context) &&
             answer_statistics(inquiry, rolls[a], STATISTICS);
        if (ok && has_first)
            add_other_notes(inquiry, rolls[a], roll);
    }
    for (size_t a = 0; ok && a < parts; a++) {
        for (size_t b = a + 1; ok && b < parts; b++) {
            dice_roll *sum = NULL;
            ok = (dice_has_independent_parts(model) ||
                  solve_parts(&sum, model, parts, a, b, context)) &&
                 put_pair_of_rolls(
                     inquiry, (const dice_roll *[]){rolls[a] ? rolls[a] : roll, rolls[b], sum});
            dice_roll_free(sum);
        }
    }
    for (size_t a = 0; a < parts; a++)
        dice_roll_free(rolls[a]);
    dice_free((void *)rolls);
    dice_model_free(model);
    return ok;
}

/* Covariances need exact chances, which a roll that was solved for decimals may lack. */
static bool answer_tuple(struct inquiry *inquiry, const dice_roll *roll, size_t index) {
    const struct report *report = inquiry->report;
    if (inquiry->heights)
        return FAIL(report->context, DICE_BAD_INPUT,
                    "a tuple's statistics have no picture; ask for the table, or take a part, as "
                    "in 'let (a, b) = ROLL in a'");
    if (!inquiry->answers->parts)
        set_tuple_lines(inquiry->answers, inquiry->parts);
    if (dice_tuple_parts(roll) == 0)
        return answer_by_parts(inquiry, roll, index);
    dice_roll *exact = NULL;
    bool ok = roll->held || roll->inexact_ends ||
              dice_grid_solve(&exact, report->grid, index, NEED_FRACTIONS, report->context);
    roll = exact ? exact : roll;
    ok = ok &&
         (roll->held ? answer_held_tuple(inquiry, roll) : answer_by_parts(inquiry, roll, index));
    dice_grid_release(exact, report->context);
    return ok;
}

/* The length of a roll's tuples, if its model shows that without solving it; or 0. The caller frees
 * the model. */
static size_t known_length(struct model **model, const struct grid *grid, size_t index,
                           dice_context *context) {
    *model = NULL;
    return has_model(grid_formula(grid, index)) && dice_grid_model(model, grid, index, context)
               ? dice_model_tuple_length(*model)
               : 0;
}

/* A recursion would be solved again for each part, and an unbounded table has to be anyway. */
static bool parts_are_cheaper(const struct model *model, size_t length, dice_context *context) {
    const struct node *root = model->root;
    if (is_open_at(root, context->depth))
        return !root->recursive;
    struct cost whole, part;
    if (!dice_forecast(&whole, model, NEED_FRACTIONS, context))
        return context->status == DICE_OVER_LIMIT;
    const struct model *first = dice_model_projected(model, length, 0, 0);
    const bool cheaper = dice_forecast(&part, first, NEED_DECIMALS, context) &&
                         whole.seconds > (double)length * (double)length * part.seconds;
    dice_model_free(first);
    return cheaper;
}

/* The first part of a tuple may stand for the whole. */
bool dice_solve_for_statistics(dice_roll **roll, const struct grid *grid, size_t index,
                               enum need need, dice_context *context) {
    struct model *model = NULL;
    const size_t length = known_length(&model, grid, index, context);
    const bool by_parts = length > 0 && parts_are_cheaper(model, length, context);
    const bool ok = by_parts ? solve_parts(roll, model, length, 0, 0, context) ||
                                   dice_grid_blame(grid, index, context)
                             : dice_grid_solve(roll, grid, index, need, context) ||
                                   (context->status == DICE_OVER_LIMIT &&
                                    dice_grid_solve(roll, grid, index, NEED_MOMENTS, context));
    if (ok && by_parts)
        context->used.memory += dice_roll_bytes(*roll);
    dice_model_free(model);
    return ok;
}

bool dice_answer_statistics(struct inquiry *inquiry, const dice_roll *roll, size_t index) {
    dice_context *context = inquiry->report->context;
    struct model *model = NULL;
    const size_t parts = roll_is_numeric(roll)
                             ? known_length(&model, inquiry->report->grid, index, context)
                             : dice_tuple_parts(roll);
    dice_model_free(model);
    if (parts == 0 && !dice_need_numbers(roll, "--stats", context))
        return false;
    if (inquiry->answered > 0 && parts != inquiry->parts)
        return FAIL(context, DICE_BAD_INPUT,
                    "--stats needs rolls of one shape, all numbers or all tuples of one length; "
                    "ask for them one at a time");
    inquiry->parts = parts;
    return parts > 0 ? answer_tuple(inquiry, roll, index)
                     : answer_statistics(inquiry, roll, inquiry->answers->line_count);
}

/* --stats falls back on a decimal, but one moment is given as it was asked for or not at all. */
static bool has_exact_moment(const dice_roll *roll, const struct report *report) {
    struct bounds moment;
    dice_bounds_init(&moment);
    const bool ok = dice_roll_moment(&moment, roll, report->question->kind == ASK_MEAN ? 1 : 2,
                                     EXACTLY, report->context);
    dice_bounds_clear(&moment);
    return ok;
}

static void put_moment_line(struct inquiry *inquiry, const dice_roll *roll) {
    const struct report *report = inquiry->report;
    const char *values[] = {[DICE_COLUMN_DECIMAL] = "", [DICE_COLUMN_EXACT] = ""};
    char *cells = dice_text_release(&inquiry->cells);
    const char *cell = cells;
    for (size_t i = 0; i < report->layout.column_count; i++, cell = next_string(cell))
        values[report->layout.columns[i]] = cell;
    const struct template_line line = {.roll = roll,
                                       .parameters = inquiry->parameters,
                                       .sum = statistic_names[statistic_of(report, 0)],
                                       .values = values};
    (void)dice_template_put(&inquiry->cells, &report->template, &line);
    dice_free(cells);
}

bool dice_answer_moment(struct inquiry *inquiry, const dice_roll *roll) {
    const struct report *report = inquiry->report;
    const bool ok = (!roll->lazy || !layout_has(&report->layout, DICE_COLUMN_EXACT) ||
                     has_exact_moment(roll, report)) &&
                    answer_statistics(inquiry, roll, 1);
    if (ok && report->layout.pattern)
        put_moment_line(inquiry, roll);
    return ok;
}

void dice_init_statistics(struct answers *answers, const struct report *report) {
    const struct layout *layout = &report->layout;
    dice_answers_init(answers, report, layout_is_picture(layout) ? COUNT_OF(drawn) : STATISTICS);
    if (is_for_programs(layout) && !layout_has(layout, DICE_COLUMN_DECIMAL)) {
        answers->cell_count++;
        answers->adds_decimal = layout->format == DICE_FORMAT_JSON;
    }
    answers->keys = dice_alloc(answers->line_count, sizeof(char *));
    for (size_t i = 0; i < answers->line_count; i++)
        answers->keys[i] = dice_copy_string(statistic_names[statistic_of(report, i)]);
}

/* CSV always has a header, so there --header asks for a column that says what was asked. */
