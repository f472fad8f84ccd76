/* --explain: the plan of each roll, as a table with a row for each part. */
#include <inttypes.h>

#include "format/sheet.h"
#include "grid/event.h"
#include "model/print.h"
#include "plan/solve.h"
#include "report/state.h"

enum { PART_WIDTH = 40 };

static void put_rows(struct text *out, const struct plan *plan) {
    if (plan->rows > 0)
        dice_put_figure(out, plan->rows);
}

static void put_work(struct text *out, const struct plan *plan) {
    if (plan->is_deferred) {
        text_put(out, "known as it runs");
        return;
    }
    text_put(out, plan->cost.seconds < 1e-3 && plan->is_small ? "under "
                  : plan->is_small                            ? ""
                                                              : "at least ");
    dice_put_seconds(out, fmax(plan->cost.seconds, 1e-3));
}

static void put_plan(struct sheet *sheet, const struct plan *plan, const struct model *model,
                     size_t level) {
    struct text *part = dice_sheet_open(sheet);
    for (size_t i = 0; i < level; i++)
        text_put(part, ". ");
    dice_node_print(part, plan->node, model, PART_WIDTH);
    dice_sheet_close(sheet);
    dice_sheet_text(sheet, plan->method);
    put_rows(dice_sheet_open(sheet), plan);
    dice_sheet_close(sheet);
    put_work(dice_sheet_open(sheet), plan);
    dice_sheet_close(sheet);
    for (size_t i = 0; i < plan->part_count; i++)
        put_plan(sheet, &plan->parts[i], model, level + 1);
}

static bool plan_one(struct roll_plan *plan, const struct report *report, size_t index) {
    const struct grid *grid = report->grid;
    const struct formula *formula = grid_formula(grid, index);
    dice_context *context = report->context;
    struct model *model = NULL;
    struct text plain = {0};
    dice_text_printf(&plain, "%" PRIu64 "d%" PRIu64, formula->number, grid->sides);
    const bool ok =
        (formula->kind == FORMULA_PLAIN
             ? dice_model_read(&model, plain.data, NULL, context)
             : dice_grid_model_to_solve(&model, grid, index, dice_report_need(report), context)) &&
        dice_plan_roll(plan, model, dice_report_need(report), PLAN_TO_SHOW, context);
    dice_model_free(model);
    dice_text_free(&plain);
    return ok || dice_grid_blame(grid, index, context);
}

/* Of a grid, it explains each formula at the names' last values, which are usually the hardest. */
static bool write_plans(const struct sink *out, const struct report *report) {
    const size_t count = report->grid->formula_count;
    struct roll_plan *plans = dice_alloc(count, sizeof *plans);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = plan_one(&plans[i], report, grid_size(report->grid) - count + i);
    struct sheet sheet;
    dice_sheet_init(&sheet, out, &report->layout, report->context);
    dice_sheet_name(&sheet, "plan", "The plan, and the work of each part alone");
    dice_table_add_column(&sheet.table, NULL, "part", CELL_TEXT, PART_WIDTH);
    dice_table_add_column(&sheet.table, NULL, "method", CELL_TEXT, PART_WIDTH);
    dice_table_add_column(&sheet.table, NULL, "outcomes", CELL_TEXT, 0);
    dice_table_add_column(&sheet.table, NULL, "work", CELL_TEXT, 0);
    for (size_t i = 0; i < count; i++) {
        if (ok)
            put_plan(&sheet, &plans[i].root, plans[i].model, 0);
        dice_roll_plan_free(&plans[i]);
    }
    dice_free(plans);
    return dice_sheet_finish(&sheet, ok);
}

bool dice_report_plan(const struct sink *out, const struct grid *grid,
                      const struct question *question, const struct layout *layout,
                      dice_context *context) {
    if (layout_is_picture(layout))
        return FAIL(context, DICE_BAD_INPUT,
                    "a plan has no chart; choose text, csv, json, markdown or latex");
    struct report report;
    const bool ok = dice_report_init(&report, grid, grid_size(grid), question, layout, context) &&
                    write_plans(out, &report);
    dice_report_clear(&report);
    return ok;
}
