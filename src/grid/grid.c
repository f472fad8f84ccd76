#include "grid/grid.h"

#include "grid/event.h"
#include "plan/solve.h"

void dice_axis_clear(struct axis *axis) {
    for (size_t i = 0; i < axis->count; i++) {
        dice_free(axis->values[i].text);
        mpq_clear(axis->values[i].number);
    }
    dice_free(axis->values);
    dice_free(axis->name);
    *axis = (struct axis){0};
}

void dice_grid_free(struct grid *grid) {
    for (size_t i = 0; i < grid->formula_count; i++) {
        dice_free(grid->formulas[i].text);
        dice_free(grid->formulas[i].label);
        dice_script_free(grid->formulas[i].tree);
        dice_model_free(grid->formulas[i].model);
    }
    for (size_t i = 0; i < grid->loop_count; i++)
        dice_axis_clear(&grid->loops[i]);
    dice_axis_clear(&grid->sweep);
    dice_free(grid->formulas);
    dice_free(grid->loops);
    dice_anydice_free(grid->program);
    if (grid->script)
        dice_script_free(grid->script);
}

static struct parameter parameter_at(const struct axis *axis, size_t place) {
    return (struct parameter){axis->name, axis->values[place].text, axis->values[place].number};
}

size_t dice_grid_parameters(struct parameter *parameters, const struct grid *grid, size_t index) {
    const size_t swept = grid->sweep.count > 0;
    size_t rest = index / grid->formula_count;
    for (size_t i = grid->loop_count; i-- > 0; rest /= grid->loops[i].count)
        parameters[swept + i] = parameter_at(&grid->loops[i], rest % grid->loops[i].count);
    if (swept)
        parameters[0] = parameter_at(&grid->sweep, rest);
    return swept + grid->loop_count;
}

/* Appends "n=3 t=5", from the `first` parameter on. */
static void put_values(struct text *out, const struct grid *grid, size_t index, size_t first) {
    struct parameter parameters[MAX_PARAMETERS];
    const size_t count = dice_grid_parameters(parameters, grid, index);
    for (size_t i = first; i < count; i++)
        dice_text_printf(out, "%s%s=%s", i > first ? " " : "", parameters[i].name,
                         parameters[i].text);
}

static void put_place(struct text *out, const struct grid *grid, size_t index, size_t first) {
    const struct formula *formula = grid_formula(grid, index);
    const bool has_values = first < (grid->sweep.count > 0) + grid->loop_count;
    if (grid->formula_count > 1 || !has_values)
        dice_text_printf(out, "%s%s", formula->label ? formula->label : formula->text,
                         has_values ? " " : "");
    put_values(out, grid, index, first);
}

void dice_grid_heading(struct text *out, const struct grid *grid, size_t column) {
    put_place(out, grid, column, grid->sweep.count > 0);
}

void dice_grid_place(struct text *out, const struct grid *grid, size_t index) {
    put_place(out, grid, index, 0);
}

bool dice_grid_blame(const struct grid *grid, size_t index, dice_context *context) {
    if (!grid_has_names(grid) || context->status == DICE_CANCELLED)
        return false;
    struct text words = {0};
    text_put(&words, " (at ");
    put_values(&words, grid, index, 0);
    text_char(&words, ')');
    dice_amend_error(context, dice_text_string(&words));
    dice_text_free(&words);
    return false;
}

bool dice_grid_model(struct model **model, const struct grid *grid, size_t index,
                     dice_context *context) {
    struct formula *formula = &grid->formulas[index % grid->formula_count];
    const bool is_first = index < grid->formula_count;
    if (formula->model && (is_first || formula->model->parameters_used == 0)) {
        dice_model_share(*model = formula->model);
        return true;
    }
    struct parameter parameters[MAX_PARAMETERS];
    const struct scope scope = {grid->script, parameters,
                                dice_grid_parameters(parameters, grid, index)};
    *model = NULL;
    const bool ok =
        formula->kind == FORMULA_IN_SCRIPT
            ? dice_model_of_script(model, to_size(formula->number), &scope, context)
            : (formula->tree || dice_tree_read(&formula->tree, formula->text, &scope, context)) &&
                  dice_model_of_tree(model, formula->tree, &scope, context);
    if (ok && is_first)
        dice_model_share(formula->model = *model);
    return ok;
}

/* A single NdS needs no caret to show where it went wrong. */
static bool explain_failure(const struct grid *grid, size_t index, dice_context *context) {
    const struct formula *formula = grid_formula(grid, index);
    const char *letter = strchr(formula->text, 'd');
    if (formula->kind == FORMULA_NOTATION && letter && !strchr(letter + 1, 'd') &&
        formula->text[strspn(formula->text, "0123456789d")] == '\0')
        context->message[strcspn(context->message, "\n")] = '\0';
    return dice_grid_blame(grid, index, context);
}

bool dice_grid_forecast(struct cost *least, const struct grid *grid, size_t index, enum need need,
                        dice_context *context) {
    *least = (struct cost){0, 0, 0};
    if (!has_model(grid_formula(grid, index)))
        return true;
    struct model *model = NULL;
    const bool ok = dice_grid_model_to_solve(&model, grid, index, need, context) &&
                    dice_forecast(least, model, need, context);
    dice_model_free(model);
    return ok || explain_failure(grid, index, context);
}

bool dice_grid_solve(dice_roll **roll, const struct grid *grid, size_t index, enum need need,
                     dice_context *context) {
    const struct formula *formula = grid_formula(grid, index);
    struct model *model = NULL;
    *roll = NULL;
    const bool ok = formula->kind == FORMULA_PLAIN
                        ? dice_roll_plain(roll, formula->number, grid->sides, context) == DICE_OK
                    : formula->kind == FORMULA_OUTPUT
                        ? dice_anydice_roll(roll, grid->program, to_size(formula->number), need)
                        : dice_grid_model_to_solve(&model, grid, index, need, context) &&
                              dice_solve(roll, model, need, context);
    dice_model_free(model);
    if (!ok)
        return explain_failure(grid, index, context);
    context->used.memory += dice_roll_bytes(*roll);
    return true;
}

void dice_grid_release(dice_roll *roll, dice_context *context) {
    if (roll)
        context->used.memory = fmax(0, context->used.memory - dice_roll_bytes(roll));
    dice_roll_free(roll);
}
