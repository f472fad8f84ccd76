/* The rolls of one request, as a grid: a column for each roll named and each combination of the
 * loops' values, and a row for each value of the sweep. A roll is read and solved only when it is
 * asked for. Its index is row * column_count + column. */
#ifndef DICE_GRID_GRID_H
#define DICE_GRID_GRID_H

#include "anydice/anydice.h"
#include "lang/lang.h"
#include "number/event.h"
#include "roll/roll.h"

enum { MOST_COLUMNS = 10000, MOST_SWEEP_VALUES = 100000, MOST_GRID_ROLLS = 1000000 };

/* A name, and the values that it takes in turn. */
struct axis {
    char *name;
    struct axis_value {
        char *text; /* 3, 0.1, 1/3 */
        mpq_t number;
    } * values;
    size_t count;
};

/* A roll as it was named, before any name has a value. */
struct formula {
    enum { FORMULA_NOTATION, FORMULA_PLAIN, FORMULA_IN_SCRIPT, FORMULA_OUTPUT } kind;
    uint64_t number; /* of plain dice, of the roll in the script, or of the program's output */
    char *text;      /* as it was written, with its label */
    char *label;     /* or NULL */
    /* Kept once they are made: the parsed notation, and its model at each name's first value. */
    struct script *tree;
    struct model *model;
};

/* It owns everything that it points to. {0} is an empty one. */
struct grid {
    struct formula *formulas;
    size_t formula_count;
    struct axis *loops; /* across the columns the first is slowest, and the formula fastest */
    size_t loop_count;
    struct axis sweep; /* no values if there is none */
    struct script *script;
    struct anydice *program; /* or NULL */
    uint64_t sides;          /* of plain dice */
    size_t row_count, column_count;

    /* Unless NULL, only the chance of this is wanted; see event.h. */
    const struct number_range *event;
    bool shows_totals;

    /* Whether output for programs names a column by its roll, as 3d6, rather than as n=3. */
    bool named_by_roll;
};

void dice_axis_clear(struct axis *axis);
void dice_grid_free(struct grid *grid);

static inline size_t grid_size(const struct grid *grid) {
    return grid->row_count * grid->column_count;
}

static inline const struct formula *grid_formula(const struct grid *grid, size_t index) {
    return &grid->formulas[index % grid->formula_count];
}

static inline bool has_model(const struct formula *formula) {
    return formula->kind != FORMULA_PLAIN && formula->kind != FORMULA_OUTPUT;
}

/* Whether any name takes a value. */
static inline bool grid_has_names(const struct grid *grid) {
    return grid->loop_count > 0 || grid->sweep.count > 0;
}

/* Fills in the names' values for one roll, the sweep's first, and returns how many there are.
 * `parameters` has room for MAX_PARAMETERS. */
size_t dice_grid_parameters(struct parameter *parameters, const struct grid *grid, size_t index);

/* Appends what tells a column from the others: "n=3 t=5", after its formula if there are several.
 */
void dice_grid_heading(struct text *out, const struct grid *grid, size_t column);

/* The same for one roll, with the sweep's value too. */
void dice_grid_place(struct text *out, const struct grid *grid, size_t index);

/* Reads one roll whose formula has a model. */
bool dice_grid_model(struct model **model, const struct grid *grid, size_t index,
                     dice_context *context);

/* Finds a mistake in one roll, or too much work, without solving it. Among several rolls, `least`
 * is a lower bound on its cost. */
bool dice_grid_forecast(struct cost *least, const struct grid *grid, size_t index, enum need need,
                        dice_context *context);

/* The roll's memory counts against the request until dice_grid_release(), which accepts NULL.
 * Its notes are the caller's to pass on, with dice_note_lines(). */
bool dice_grid_solve(dice_roll **roll, const struct grid *grid, size_t index, enum need need,
                     dice_context *context);
void dice_grid_release(dice_roll *roll, dice_context *context);

/* Adds the names' values for this roll to the context's error. Always false. */
bool dice_grid_blame(const struct grid *grid, size_t index, dice_context *context);

#endif
