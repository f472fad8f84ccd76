#include "report/answers.h"

#include "cells/approximation.h"
#include "cells/columns.h"
#include "cells/statistic.h"
#include "cells/values.h"
#include "grid/visit.h"
#include "report/inquiry.h"
#include "report/sections.h"
#include "report/tuning.h"

/* ---- Asking each roll ---- */

/* Those that are not sums. */
enum { DECIMAL_STATISTICS = 5 };

static bool put_chance_line(struct inquiry *inquiry, const struct value_source *source,
                            struct event_set events) {
    const struct report *report = inquiry->report;
    dice_context *context = report->context;
    struct row row;
    struct value_writer writer;
    dice_row_init(&row, NULL);
    dice_value_writer_init(&writer, source, SIZE_MAX);
    const struct template_line line = {.roll = source->roll,
                                       .parameters = inquiry->parameters,
                                       .sum = report->question->event_name,
                                       .writer = &writer,
                                       .row = &row,
                                       .events = events};
    bool ok = dice_roll_chance(&row, line.roll, line.events,
                               dice_bits_for(&report->layout, context->precision), context);
    if (ok && !dice_template_put(&inquiry->cells, &report->template, &line)) {
        dice_value_writer_fail(&writer, context);
        ok = false;
    }
    dice_value_writer_clear(&writer);
    dice_row_clear(&row);
    return ok;
}

static bool put_chance(struct inquiry *inquiry, const dice_roll *roll, struct event_set events,
                       size_t index) {
    struct report *report = inquiry->report;
    const struct layout *layout = &report->layout;
    dice_context *context = report->context;
    struct value_source source;
    struct cost fits = {0, 0, 0};
    bool ok = dice_value_source_init(&source, roll, layout, context);
    for (const struct event *part = events.parts; ok && part < events.parts + events.count;
         part++) {
        const double length = (double)distance(event_low(*part), event_high(*part)) + 1;
        fits.seconds += dice_approximation_seconds(&source, length);
        ok = dice_check_approximations(&source, *part, context);
    }
    ok = ok && dice_afford(fits, "this approximation", "leave it out", context) &&
         (layout->pattern
              ? put_chance_line(inquiry, &source, events)
              : dice_chance_cells(&inquiry->cells, inquiry->heights, &source, events, context));
    context->used.seconds += fits.seconds;
    if (ok)
        dice_report_keep_total(report, index, &source);
    dice_value_source_clear(&source);
    return ok;
}

/* The events' parts are for dice_free(). */
static bool events_asked(struct event_set *events, const dice_roll *roll,
                         const struct report *report) {
    if (!roll->is_event)
        return dice_sums_in_set(events, roll, &report->question->outcomes, report->context);
    mpq_t one;
    mpq_init(one);
    mpq_set_ui(one, 1, 1);
    struct event *holds = dice_alloc(1, sizeof *holds);
    *holds = dice_sums_of_row(roll, one, DICE_EXACTLY);
    *events = one_event(holds);
    mpq_clear(one);
    return true;
}

static bool answer_chance(struct inquiry *inquiry, const dice_roll *roll, size_t index) {
    const struct outcome_set *outcomes = &inquiry->report->question->outcomes;
    dice_context *context = inquiry->report->context;
    for (size_t i = 0; i < outcomes->name_count; i++)
        inquiry->known_names[i] |= dice_roll_knows_name(roll, outcomes->names[i]);
    const bool needs_numbers = outcomes->range_count > 0 && roll->list &&
                               roll->list->numbers == 0 && inquiry->report->count == 1;
    struct event_set events = {0};
    const bool ok = (!needs_numbers || dice_need_numbers(roll, "--sum with a number", context)) &&
                    events_asked(&events, roll, inquiry->report) &&
                    put_chance(inquiry, roll, events, index);
    dice_free((void *)events.parts);
    return ok;
}

/* A name that no roll knows is a slip, and not an impossible outcome. */
static bool check_names(const struct inquiry *inquiry) {
    const struct outcome_set *outcomes = &inquiry->report->question->outcomes;
    for (size_t i = 0; i < outcomes->name_count; i++)
        if (!inquiry->known_names[i])
            return FAIL(inquiry->report->context, DICE_BAD_INPUT,
                        "'%.60s' is not an outcome; --sum takes a number, a range such as 3..10, "
                        "or an outcome as the table shows it",
                        outcomes->names[i]);
    return true;
}

static bool answer_quantiles(struct inquiry *inquiry, const dice_roll *roll) {
    const struct report *report = inquiry->report;
    const struct axis *levels = &report->question->levels;
    for (size_t i = 0; i < levels->count; i++) {
        int64_t sum = 0;
        if (!dice_quantile_sum(&sum, roll, levels->values[i].number, report->context))
            return false;
        dice_outcome_put(&inquiry->cells, roll, sum, layout_outcome_style(&report->layout));
        text_char(&inquiry->cells, '\0');
        if (inquiry->heights)
            inquiry->heights[i] = dice_outcome_double(roll, sum);
    }
    return true;
}

void dice_answers_keep(struct answers *answers, size_t index, struct text *cells,
                       dice_context *context) {
    answers->cells[index] = dice_resize(NULL, cells->length + 1, 1);
    memcpy(answers->cells[index], dice_text_string(cells), cells->length + 1);
    context->used.memory += ANSWER_BYTES + (double)cells->length;
    cells->length = 0;
}

static struct cost price(const dice_roll *roll, void *data) {
    const struct report *report = ((const struct inquiry *)data)->report;
    const size_t levels = report->question->levels.count;
    if (levels > 1)
        return (struct cost){(double)levels * dice_quantile_seconds(roll), 0, 0};
    if (report->question->kind != ASK_CHANCE) {
        const struct cost one = dice_decimal_cost(report->context->precision);
        const double decimals = report->question->kind == ASK_STATISTICS ? DECIMAL_STATISTICS : 1;
        return (struct cost){decimals * one.seconds, one.memory, decimals * one.output};
    }
    /* If the event cannot be read, the visit says why. */
    struct event_set events;
    const struct cost cost =
        events_asked(&events, roll, report)
            ? dice_chance_cells_cost(roll, &report->layout, events, report->context)
            : (struct cost){0, 0, 0};
    dice_free((void *)events.parts);
    return cost;
}

static bool answer(struct inquiry *inquiry, const dice_roll *roll, size_t index) {
    dice_context *context = inquiry->report->context;
    switch (inquiry->report->question->kind) {
    case ASK_QUANTILE:
        return dice_need_numbers(roll, "--quantile", context) && answer_quantiles(inquiry, roll);
    case ASK_MEAN:
        return dice_need_numbers(roll, "--mean", context) && dice_answer_moment(inquiry, roll);
    case ASK_VARIANCE:
        return dice_need_numbers(roll, "--variance", context) && dice_answer_moment(inquiry, roll);
    case ASK_STATISTICS:
        return dice_answer_statistics(inquiry, roll, index);
    case ASK_ROWS:
    case ASK_CHANCE:
        break;
    }
    return answer_chance(inquiry, roll, index);
}

static bool answer_roll(dice_roll *roll, size_t index, void *data) {
    struct inquiry *inquiry = data;
    struct report *report = inquiry->report;
    struct answers *answers = inquiry->answers;
    dice_report_keep_roll(report, index, roll);
    dice_grid_parameters(inquiry->parameters, report->grid, index);
    inquiry->heights = answers->heights ? &answers->heights[index * answers->line_count] : NULL;
    const bool counts =
        report->question->kind == ASK_CHANCE && dice_report_need(report) != NEED_DECIMALS;
    if (!dice_afford(price(roll, data), "this question",
                     counts ? "ask for a decimal, which needs no counts" : NULL, report->context) ||
        !answer(inquiry, roll, index))
        return false;
    dice_answers_keep(answers, index, &inquiry->cells, report->context);
    inquiry->answered++;
    return true;
}

void dice_answers_init(struct answers *answers, const struct report *report, size_t line_count) {
    *answers = (struct answers){.line_count = line_count,
                                .cell_count = report->layout.column_count,
                                .cells = dice_alloc(report->count, sizeof(char *)),
                                .count = report->count};
    if (layout_is_picture(&report->layout))
        answers->heights = dice_alloc(report->count * line_count, sizeof *answers->heights);
}

static bool names_question(const struct layout *layout) {
    return layout->format == DICE_FORMAT_CSV && layout->header;
}

static void init_quantiles(struct answers *answers, const struct report *report) {
    const struct axis *levels = &report->question->levels;
    const bool json = report->layout.format == DICE_FORMAT_JSON;
    dice_answers_init(answers, report, levels->count);
    answers->cell_count = 1;
    if (levels->count == 1 && !json && !names_question(&report->layout))
        return;
    answers->keys = dice_alloc(levels->count, sizeof(char *));
    for (size_t i = 0; i < levels->count; i++) {
        struct text level = {0};
        if (json)
            dice_rational_put(&level, levels->values[i].number);
        else
            text_put(&level, levels->values[i].text);
        answers->keys[i] = dice_text_release(&level);
    }
}

bool dice_answer_question(struct answers *answers, struct report *report) {
    const struct layout *layout = &report->layout;
    const struct question *question = report->question;
    if (question->kind == ASK_STATISTICS)
        dice_init_statistics(answers, report);
    else if (question->kind == ASK_QUANTILE)
        init_quantiles(answers, report);
    else
        dice_answers_init(answers, report, 1);
    answers->are_chances = question->kind == ASK_CHANCE;
    if (answers->are_chances && names_question(layout)) {
        answers->keys = dice_alloc(1, sizeof(char *));
        answers->keys[0] = dice_copy_string(question->event_name);
    }
    for (size_t i = 0; asks_one_moment(question) && i < layout->column_count; i++)
        if (layout->columns[i] != DICE_COLUMN_DECIMAL && layout->columns[i] != DICE_COLUMN_EXACT)
            return FAIL(report->context, DICE_BAD_INPUT,
                        "with --%s, a template's values are {decimal} and {exact}",
                        report->question->kind == ASK_MEAN ? "mean" : "variance");
    const struct grid_visitor visitor = {
        .price = price,
        .visit = answer_roll,
        .solve = question->kind == ASK_STATISTICS ? dice_solve_for_statistics : NULL,
        .asks_decimal = (question->kind == ASK_CHANCE || asks_one_moment(question)) &&
                        !layout->pattern && dice_columns_need(layout) == NEED_DECIMALS,
        .shows_totals = layout->format == DICE_FORMAT_JSON};
    struct inquiry inquiry = {.answers = answers,
                              .report = report,
                              .known_names =
                                  dice_alloc(question->outcomes.name_count, sizeof(bool))};
    const bool ok = dice_grid_visit(report->grid, dice_report_need(report), &visitor, &inquiry,
                                    report->context) &&
                    check_names(&inquiry);
    dice_free(inquiry.known_names);
    dice_text_free(&inquiry.cells);
    dice_notes_clear(&inquiry.notes);
    return ok;
}

void dice_answers_clear(struct answers *answers) {
    for (size_t i = 0; answers->keys && i < answers->line_count; i++)
        dice_free(answers->keys[i]);
    for (size_t i = 0; i < answers->count; i++)
        dice_free(answers->cells[i]);
    for (size_t i = 0; answers->parts && i < answers->line_count; i++)
        dice_free(answers->parts[i]);
    dice_free(answers->parts);
    dice_free(answers->keys);
    dice_free(answers->cells);
    dice_free(answers->heights);
}

/* ---- A table's rows as answers, to draw each outcome against a sweep ---- */

/* More lines than this cannot be told apart in a picture. */
enum { MOST_OUTCOME_LINES = 40 };

/* The outcomes that any roll has, up to one more than a picture takes. */
static bool list_outcomes(struct roll_sum *outcomes, size_t *count, const struct lineup *lineup,
                          dice_context *context) {
    for (size_t i = 0; i < lineup->count && *count <= MOST_OUTCOME_LINES; i++) {
        const int64_t last = lineup->windows[i].high;
        struct roll_sum next = {lineup->rolls[i], lineup->windows[i].low};
        for (size_t place = 0; next.sum <= last && *count <= MOST_OUTCOME_LINES; next.sum++) {
            if (!dice_roll_next(&next.sum, next.roll, next.sum, context))
                return false;
            if (next.sum > last)
                break;
            while (place < *count && compare_outcomes(outcomes[place], next) < 0)
                place++;
            if (place == *count || compare_outcomes(outcomes[place], next) > 0) {
                memmove(&outcomes[place + 1], &outcomes[place], ((*count)++ - place) * sizeof next);
                outcomes[place] = next;
            }
            if (next.sum == last)
                break;
        }
    }
    return true;
}

/* Each roll's chance of one outcome stands for those of all the lines. */
static bool afford_lines(const struct lineup *lineup, const struct report *report,
                         struct roll_sum outcome, size_t line_count) {
    struct cost cost = {0, 0, 0};
    for (size_t i = 0; i < lineup->count; i++) {
        const struct event event =
            dice_event_of_outcome(lineup->rolls[i], outcome, report->layout.view);
        const struct cost line = dice_chance_cells_cost(lineup->rolls[i], &report->layout,
                                                        one_event(&event), report->context);
        const double seconds = line.seconds + dice_approximation_row_seconds(&lineup->sources[i]);
        cost.seconds += (double)line_count * seconds;
        cost.memory += (double)line_count * BAR_COPIES * line.output;
    }
    return dice_afford(cost, "this picture", "ask for fewer values, rows or digits",
                       report->context);
}

bool dice_answer_rows(struct answers *answers, const struct report *report,
                      const struct lineup *lineup) {
    dice_context *context = report->context;
    static const char *const words[] = {
        [DICE_EXACTLY] = "sum ", [DICE_AT_MOST] = "at most ", [DICE_AT_LEAST] = "at least "};
    struct roll_sum outcomes[MOST_OUTCOME_LINES + 1];
    size_t count = 0;
    *answers = (struct answers){0};
    if (!list_outcomes(outcomes, &count, lineup, context))
        return false;
    if (count == 0)
        return FAIL(context, DICE_BAD_INPUT, "no possible sum lies within --rows; widen it");
    if (count > MOST_OUTCOME_LINES)
        return FAIL(
            context, DICE_BAD_INPUT,
            "a picture of a sweep has a line for each outcome, and here there are more than "
            "%d; ask for --mean, --sum or --quantile, or choose some with --rows",
            MOST_OUTCOME_LINES);
    if (!afford_lines(lineup, report, outcomes[count / 2], count))
        return false;
    dice_answers_init(answers, report, count);
    answers->are_chances = true;
    answers->keys = dice_alloc(count, sizeof(char *));
    struct text text = {0};
    for (size_t line = 0; line < count; line++) {
        text_put(&text, lineup->numeric ? words[report->layout.view] : "");
        dice_outcome_put(&text, outcomes[line].roll, outcomes[line].sum,
                         layout_outcome_style(&report->layout));
        answers->keys[line] = dice_text_release(&text);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < lineup->count; i++) {
        for (size_t line = 0; ok && line < count; line++) {
            const struct event event =
                dice_event_of_outcome(lineup->rolls[i], outcomes[line], report->layout.view);
            ok = dice_chance_cells(&text, &answers->heights[i * count + line], &lineup->sources[i],
                                   one_event(&event), context);
        }
        dice_answers_keep(answers, i, &text, context);
        ok = ok && dice_advance(context, (double)(i + 1) / (double)lineup->count);
    }
    dice_text_free(&text);
    return ok;
}

/* ---- Answers as a table ---- */

static void add_moment_columns(struct table *table, const char *group, bool is_mean) {
    const struct layout *layout = table->layout;
    const char *name = is_mean ? "mean" : "variance";
    const char *exact_name = is_mean ? "mean_exact" : "variance_exact";
    for (size_t i = 0; i < layout->column_count; i++) {
        const bool exact = layout->columns[i] == DICE_COLUMN_EXACT;
        dice_table_add_column(table, group, exact ? exact_name : name,
                              exact ? CELL_FRACTION : CELL_DECIMAL, 0);
        if (exact && layout->column_count == 1)
            table->columns[table->column_count - 1].brief = name;
    }
}

static void add_columns(const struct section *section, void *data) {
    const struct answers *answers = data;
    const struct report *report = section->report;
    const bool quantiles = report->question->kind == ASK_QUANTILE;
    struct table *table = &section->sheet->table;
    if (answers->parts)
        dice_table_add_column(table, NULL, "part", CELL_TEXT, 0);
    if (answers->keys)
        dice_table_add_column(table, NULL,
                              quantiles              ? "quantile"
                              : answers->are_chances ? "event"
                                                     : "statistic",
                              quantiles ? CELL_DECIMAL : CELL_TEXT, 0);
    for (size_t i = 0; i < section->count; i++) {
        char *group = dice_section_group(section, i);
        if (quantiles)
            dice_table_add_column(table, group, "sum", CELL_INDEX, 0);
        else if (asks_one_moment(report->question))
            add_moment_columns(table, group, report->question->kind == ASK_MEAN);
        else
            dice_add_value_columns(table, group, 0, report->context);
        if (answers->adds_decimal)
            dice_table_add_column(table, group, "decimal", CELL_DECIMAL, 0);
        dice_free(group);
    }
}

static bool fill(const struct section *section, void *data) {
    const struct answers *answers = data;
    const struct report *report = section->report;
    struct sheet *sheet = section->sheet;
    if (report->layout.pattern) {
        text_put(&sheet->held, answers->cells[section->first]);
        return true;
    }
    const size_t shown =
        min_size(answers->cell_count, report->layout.column_count + answers->adds_decimal);
    const char **cursors = dice_alloc(section->count, sizeof(char *));
    for (size_t i = 0; i < section->count; i++)
        cursors[i] = answers->cells[section->first + i];
    for (size_t line = 0; line < answers->line_count; line++) {
        if (section->lead)
            dice_sheet_text(sheet, section->lead);
        if (answers->parts)
            dice_sheet_text(sheet, answers->parts[line]);
        if (answers->keys)
            dice_sheet_text(sheet, answers->keys[line]);
        for (size_t i = 0; i < section->count; i++)
            for (size_t j = 0; j < answers->cell_count; j++, cursors[i] = next_string(cursors[i]))
                if (j < shown)
                    dice_sheet_text(sheet, cursors[i]);
    }
    dice_free((void *)cursors);
    return true;
}

bool dice_write_answers(const struct sink *out, const struct report *report,
                        const struct answers *answers) {
    static const struct section_writer writer = {add_columns, fill};
    return dice_report_write(out, report, &writer, (void *)answers);
}
