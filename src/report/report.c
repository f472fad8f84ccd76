/* Which writer serves which question, and the public calls that write text. */
#include "report/report.h"

#include "cells/columns.h"
#include "cells/values.h"
#include "eval/shared.h"
#include "number/environment.h"
#include "recursion/shared_graphs.h"
#include "report/answers.h"
#include "report/picture/picture.h"
#include "report/rows_table.h"
#include "roll/deferred.h"

static bool write_answers(const struct sink *out, struct report *report,
                          const struct lineup *lineup) {
    struct answers answers;
    const bool ok =
        (lineup ? dice_answer_rows(&answers, report, lineup)
                : dice_answer_question(&answers, report)) &&
        (layout_is_picture(&report->layout) ? dice_draw_sweep(out, report, &answers)
                                            : dice_write_answers(out, report, &answers));
    dice_answers_clear(&answers);
    return ok;
}

static bool write_rows(const struct sink *out, struct report *report, const struct lineup *lineup) {
    if (!layout_is_picture(&report->layout))
        return dice_write_rows(out, report, lineup);
    return report_sweep(report) ? write_answers(out, report, lineup)
                                : dice_draw(out, report, lineup);
}

bool dice_report(const struct sink *out, const struct grid *grid, const struct question *question,
                 const struct layout *layout, dice_context *context) {
    struct report report;
    struct lineup lineup = {0};
    bool ok = dice_report_init(&report, grid, grid_size(grid), question, layout, context);
    if (grid_size(grid) > 1)
        dice_start_sharing(context);
    if (question->kind == ASK_ROWS)
        ok = ok && dice_lineup_solve(&lineup, &report) && write_rows(out, &report, &lineup);
    else
        ok = ok && write_answers(out, &report, NULL);
    dice_free_shared_graphs(context);
    if (grid_size(grid) > 1)
        dice_stop_sharing(context);
    dice_lineup_clear(&lineup, context);
    dice_report_clear(&report);
    return ok;
}

bool dice_report_rows(const struct sink *out, struct roll_list list, const struct layout *layout,
                      dice_context *context) {
    const struct question question = {.kind = ASK_ROWS};
    struct report report;
    struct lineup lineup = {0};
    const bool ok = dice_report_init(&report, NULL, list.count, &question, layout, context) &&
                    dice_lineup_borrow(&lineup, list, &report) && write_rows(out, &report, &lineup);
    dice_lineup_clear(&lineup, context);
    dice_report_clear(&report);
    return ok;
}

bool dice_report_chance(const struct sink *out, const char *name, const mpz_t ways,
                        const mpz_t total, const struct layout *layout, dice_context *context) {
    if (!dice_check_columns(layout, false, context))
        return false;
    struct sheet sheet;
    dice_sheet_init(&sheet, out, layout, context);
    dice_sheet_name(&sheet, name, layout->title);
    dice_add_value_columns(&sheet.table, NULL, 0, context);
    dice_sheet_chance(&sheet, ways, total);
    return dice_sheet_finish(&sheet, true);
}

/* ---- Public calls ---- */

dice_status dice_value_text(char **text, dice_column column, const mpz_t ways, const mpz_t total,
                            dice_context *context) {
    *text = NULL;
    if (mpz_sgn(total) <= 0)
        return status_of(FAIL(context, DICE_BAD_INPUT, "a total must be at least 1"), context);
    if (!dice_check_columns(&(struct layout){.columns = &column, .column_count = 1}, false,
                            context))
        return context->status;
    struct text value = {0};
    const struct environment host = enter_mpfr();
    dice_chance_put(&value, column, ways, total, context);
    leave_mpfr(host);
    *text = dice_text_release(&value);
    return DICE_OK;
}

static dice_status write_to_file(FILE *out, const dice_roll *roll, const struct layout *layout,
                                 dice_context *context) {
    const struct sink sink = dice_file_sink(out);
    const struct environment host = dice_begin_call(context);
    const enum need need = layout->pattern ? NEED_COUNTS : dice_columns_need(layout);
    const bool ok = dice_roll_for(&roll, need, context) &&
                    dice_report_rows(&sink, (struct roll_list){&roll, 1}, layout, context);
    return dice_end_call(host, ok, context);
}

dice_status dice_write_table(FILE *out, const dice_roll *roll, dice_view view,
                             const dice_column *columns, size_t column_count, dice_format format,
                             dice_context *context) {
    static const dice_column chart_column = DICE_COLUMN_DECIMAL;
    const bool chart = format == DICE_FORMAT_SVG;
    const struct layout layout = {.format = format,
                                  .view = view,
                                  .columns = chart ? &chart_column : columns,
                                  .column_count = chart ? 1 : column_count};
    return write_to_file(out, roll, &layout, context);
}

dice_status dice_write_template(FILE *out, const dice_roll *roll, dice_view view,
                                const char *pattern, dice_context *context) {
    const struct layout layout = {.view = view, .pattern = pattern};
    return write_to_file(out, roll, &layout, context);
}
