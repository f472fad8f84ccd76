#include "report/state.h"

#include "base/integer.h"
#include "base/memory.h"
#include "cells/columns.h"
#include "cells/values.h"

static bool asks_only_for_range(const struct question *question, const struct layout *layout,
                                const dice_context *context) {
    return question->kind == ASK_CHANCE && question->outcomes.range_count == 1 &&
           question->outcomes.name_count == 0 && !question->outcomes.grouped && !layout->pattern &&
           !layout_has(layout, DICE_COLUMN_NORMAL) && !layout_has(layout, DICE_COLUMN_POISSON) &&
           context->method == DICE_METHOD_AUTO;
}

bool dice_report_init(struct report *report, const struct grid *grid, size_t count,
                      const struct question *question, const struct layout *layout,
                      dice_context *context) {
    *report = (struct report){.grid = grid,
                              .question = question,
                              .layout = *layout,
                              .count = count,
                              .width = grid ? grid->column_count : count,
                              .identities = dice_alloc(count, sizeof *report->identities),
                              .context = context};
    if ((unsigned)layout->format > DICE_FORMAT_SVG || (unsigned)layout->view > DICE_AT_LEAST)
        return FAIL(context, DICE_BAD_INPUT, "unknown format or view");
    if (grid && asks_only_for_range(question, layout, context)) {
        report->grid_of_event = *grid;
        report->grid_of_event.event = question->outcomes.ranges;
        report->grid_of_event.shows_totals = layout->format == DICE_FORMAT_JSON;
        report->grid = &report->grid_of_event;
    }
    if (layout->pattern) {
        struct parameter names[MAX_PARAMETERS];
        const struct scope scope = {NULL, names, grid ? dice_grid_parameters(names, grid, 0) : 0};
        if (!dice_template_parse(&report->template, layout->pattern, &scope, context))
            return false;
        report->layout.columns = report->template.columns;
        report->layout.column_count = report->template.column_count;
    }
    return dice_check_columns(&report->layout, true, context);
}

void dice_report_clear(struct report *report) {
    for (size_t i = 0; i < report->count; i++) {
        dice_free(report->identities[i].text);
        dice_free(report->identities[i].label);
        dice_free(report->identities[i].total);
        dice_free(report->identities[i].conditions);
    }
    dice_free(report->identities);
    dice_template_clear(&report->template);
}

enum need dice_report_need(const struct report *report) {
    const struct layout *layout = &report->layout;
    if (asks_one_moment(report->question))
        return report->question->kind == ASK_MEAN ? NEED_MEAN : NEED_VARIANCE;
    if (report->question->kind == ASK_QUANTILE || report->question->kind == ASK_STATISTICS)
        return NEED_DECIMALS;
    return dice_columns_need(layout);
}

void dice_put_json_chance(struct text *out, mpq_srcptr exact, const char *decimal) {
    text_put(out, exact ? "\"exact\":\"" : "\"exact\":null");
    if (exact) {
        dice_rational_put(out, exact);
        text_char(out, '"');
    }
    if (decimal)
        dice_text_printf(out, ",\"decimal\":\"%s\"", decimal);
    else
        text_put(out, ",\"decimal\":null");
}

static char *json_conditions(const dice_roll *roll, dice_context *context) {
    struct text decimal = {0};
    struct text json = {0};
    if (roll->conditions)
        dice_chance_put(&decimal, DICE_COLUMN_DECIMAL, mpq_numref(roll->conditions),
                        mpq_denref(roll->conditions), context);
    dice_put_json_chance(&json, roll->conditions,
                         roll->conditions ? dice_text_string(&decimal) : roll->rough_conditions);
    dice_text_free(&decimal);
    context->used.memory += (double)json.length;
    return dice_text_release(&json);
}

void dice_report_keep_roll(struct report *report, size_t index, const dice_roll *roll) {
    struct identity *identity = &report->identities[index];
    identity->text = dice_copy_string(roll->text);
    identity->label = roll->label ? dice_copy_string(roll->label) : NULL;
    if (report->layout.format == DICE_FORMAT_JSON && (roll->conditions || roll->rough_conditions))
        identity->conditions = json_conditions(roll, report->context);
}

void dice_report_keep_total(struct report *report, size_t index,
                            const struct value_source *source) {
    if (report->layout.format != DICE_FORMAT_JSON || !source->has_total || source->roll->is_event)
        return;
    struct text total = {0};
    dice_text_mpz(&total, source->total);
    report->context->used.memory += (double)total.length;
    report->identities[index].total = dice_text_release(&total);
}
