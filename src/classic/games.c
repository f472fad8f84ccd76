/* The tables of games. Their rules are files of examples/, in the notation. */
#include "classic/fill.h"

#include <inttypes.h>

#include "classic/examples.h"
#include "grid/visit.h"
#include "plan/parse.h"

/* About the most that the totals of poker and craps have. */
enum { GAME_TOTAL_BITS = 64 };

static bool read_example(struct script **script, const struct example *example,
                         dice_context *context) {
    return dice_script_read(script, example->path, example->text, strlen(example->text), context);
}

static bool solve(dice_roll **roll, const char *text, const struct script *script,
                  dice_context *context) {
    return dice_roll_read(roll, text, &(struct scope){.script = script}, NEED_COUNTS, context);
}

struct chance {
    mpz_t ways, total;
};

/* Of the outcomes low..high. */
static bool find_chance(struct chance *chance, const dice_roll *roll, int64_t low, int64_t high,
                        dice_context *context) {
    return dice_roll_ways(chance->ways, roll, low, high, context) == DICE_OK &&
           dice_roll_total(chance->total, roll, context) == DICE_OK;
}

static bool put_chance(struct sheet *sheet, const dice_roll *roll, int64_t low, int64_t high) {
    struct chance chance;
    mpz_inits(chance.ways, chance.total, NULL);
    const bool ok = find_chance(&chance, roll, low, high, sheet->context);
    if (ok)
        dice_sheet_chance(sheet, chance.ways, chance.total);
    mpz_clears(chance.ways, chance.total, NULL);
    return ok;
}

/* A hyphen or an underscore may stand for a space. */
static bool is_named(const char *typed, const char *name) {
    for (; *name; typed++, name++)
        if (lower_case(*typed) != *name && !(*name == ' ' && is_one_of(*typed, "-_")))
            return false;
    return *typed == '\0';
}

/* The names that an axis chooses among; if it has no values, it takes them all in turn. */
struct menu {
    const struct axis *axis;
    const char *const *names;
    size_t count;
};

static size_t chosen_count(struct menu menu) {
    return menu.axis->count > 0 ? menu.axis->count : menu.count;
}

/* The place of the i-th choice among the names, or their count if it is none of them. */
static size_t chosen(struct menu menu, size_t i) {
    if (menu.axis->count == 0)
        return i;
    const struct axis_value *value = &menu.axis->values[i];
    size_t place = 0;
    while (place < menu.count && whole_value(value) != place + 1 &&
           !is_named(value->text, menu.names[place]))
        place++;
    return place;
}

static bool check_menu(struct menu menu, dice_context *context) {
    size_t i = 0;
    while (i < menu.axis->count && chosen(menu, i) < menu.count)
        i++;
    if (i == menu.axis->count)
        return true;
    struct text names = {0};
    for (size_t place = 0; place < menu.count; place++)
        dice_text_printf(&names, "%s, ", menu.names[place]);
    dice_set_error(context, DICE_BAD_INPUT, "there is no %s '%.60s'; choose among %sor 1..%zu",
                   menu.axis->name, menu.axis->values[i].text, dice_text_string(&names),
                   menu.count);
    dice_text_free(&names);
    return false;
}

/* The roll's outcomes are the names of the hands, from the best down. */
static bool put_hands(struct sheet *sheet, const dice_roll *roll,
                      const struct classic_request *request) {
    const size_t count = to_size(roll->max) + 1;
    const char **names = dice_alloc(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = dice_outcome_names(roll)[i];
    const struct menu hands = {&request->axes[AXIS_ROWS], names, count};
    bool ok = check_menu(hands, sheet->context) &&
              dice_afford_cells(sheet, request, (double)chosen_count(hands), GAME_TOTAL_BITS, 0);
    add_column(sheet, "hand", CELL_TEXT);
    dice_add_book_values(sheet, NULL);
    for (size_t i = 0; ok && i < chosen_count(hands); i++) {
        const int64_t hand = (int64_t)chosen(hands, i);
        dice_sheet_text(sheet, names[hand]);
        ok = put_chance(sheet, roll, request->view == DICE_AT_LEAST ? 0 : hand,
                        request->view == DICE_AT_MOST ? roll->max : hand) &&
             dice_row_done(sheet, i + 1, chosen_count(hands));
    }
    dice_free((void *)names);
    return ok;
}

static bool fill_hands(struct sheet *sheet, const struct example *example, const char *text,
                       const struct classic_request *request) {
    struct script *script = NULL;
    dice_roll *roll = NULL;
    const bool ok = read_example(&script, example, sheet->context) &&
                    solve(&roll, text, script, sheet->context) && put_hands(sheet, roll, request);
    dice_roll_free(roll);
    dice_script_free(script);
    return ok;
}

bool dice_fill_poker(struct sheet *sheet, const struct classic_request *request) {
    return fill_hands(sheet, &dice_example_poker, "poker(draw(5, cards))", request);
}

bool dice_fill_poker_dice(struct sheet *sheet, const struct classic_request *request) {
    char text[48];
    (void)snprintf(text, sizeof text, "poker_dice(5d%" PRIu64 ")", request->sides);
    return fill_hands(sheet, &dice_example_poker_dice, text, request);
}

/* A table that is a grid of rolls. Their chances wait here until all are known. */
struct waiting {
    const struct sheet *sheet;
    struct chance *chances;
};

static struct cost price_cell(const dice_roll *roll, void *data) {
    const struct waiting *waiting = data;
    struct cost cost = dice_cells_cost(waiting->sheet, 1, dice_roll_bits(roll), 0);
    cost.memory = 2 * integer_bytes(dice_roll_bits(roll));
    return cost;
}

static bool visit_cell(dice_roll *roll, size_t index, void *data) {
    const struct waiting *waiting = data;
    return find_chance(&waiting->chances[index], roll, 1, 1, waiting->sheet->context);
}

/* Each cell is the chance that a definition gives 1, for the values of its row and its column. */
static bool fill_grid(struct sheet *sheet, const struct example *example, const char *definition,
                      const struct classic_request *request) {
    const struct axis *rows = &request->axes[AXIS_ROWS];
    struct axis columns = request->axes[AXIS_COLUMNS];
    if ((uint64_t)rows->count * columns.count > MOST_GRID_ROLLS)
        return FAIL(sheet->context, DICE_OVER_LIMIT,
                    "this table takes at most %d cells; ask for fewer", MOST_GRID_ROLLS);
    char text[64];
    (void)snprintf(text, sizeof text, "%s(%s, %s)", definition, rows->name, columns.name);
    /* It borrows everything but its script. */
    struct grid grid = {.formulas = &(struct formula){.kind = FORMULA_NOTATION, .text = text},
                        .formula_count = 1,
                        .loops = &columns,
                        .loop_count = 1,
                        .sweep = *rows,
                        .row_count = rows->count,
                        .column_count = columns.count};
    const size_t cells = grid_size(&grid);
    struct chance *chances = dice_alloc(cells, sizeof *chances);
    for (size_t i = 0; i < cells; i++)
        mpz_inits(chances[i].ways, chances[i].total, NULL);
    const bool ok =
        read_example(&grid.script, example, sheet->context) &&
        dice_grid_visit(&grid, NEED_COUNTS,
                        &(struct grid_visitor){.price = price_cell, .visit = visit_cell},
                        &(struct waiting){sheet, chances}, sheet->context);
    add_column(sheet, rows->name, CELL_INDEX);
    dice_add_named_columns(sheet, &columns);
    for (size_t row = 0; ok && !sheet->failed && row < rows->count; row++) {
        dice_put_key(sheet, &rows->values[row]);
        for (size_t i = row * columns.count; i < (row + 1) * columns.count; i++)
            dice_sheet_chance(sheet, chances[i].ways, chances[i].total);
    }
    for (size_t i = 0; i < cells; i++)
        mpz_clears(chances[i].ways, chances[i].total, NULL);
    dice_free(chances);
    dice_model_free(grid.formulas->model);
    dice_script_free(grid.formulas->tree);
    dice_script_free(grid.script);
    return ok;
}

bool dice_fill_birthday(struct sheet *sheet, const struct classic_request *request) {
    return fill_grid(sheet, &dice_example_birthday, "shared", request);
}

bool dice_fill_matching(struct sheet *sheet, const struct classic_request *request) {
    return fill_grid(sheet, &dice_example_matching, "exactly", request);
}

bool dice_fill_runs(struct sheet *sheet, const struct classic_request *request) {
    return fill_grid(sheet, &dice_example_runs, "reaches", request);
}

bool dice_fill_secretary(struct sheet *sheet, const struct classic_request *request) {
    return fill_grid(sheet, &dice_example_secretary, "hires_best", request);
}

/* The columns for craps: the definition that each asks of a first throw, and its roll for any. */
static const char *const craps_names[] = {"thrown", "wins if thrown", "thrown and wins"};
static const struct {
    const char *of_throw, *of_any;
} craps_rolls[] = {{"thrown", "1"}, {"wins_after", "wins"}, {"wins_by", "wins"}};

/* Reading and solving one of them, as measured on the whole table. */
#define CRAPS_CELL_SECONDS 2e-4

static bool put_craps_cell(struct sheet *sheet, const struct script *script,
                           const struct axis_value *first, size_t column) {
    char text[32];
    (void)snprintf(text, sizeof text, "%s(%s)", craps_rolls[column].of_throw, first->text);
    dice_roll *roll = NULL;
    const bool ok = solve(&roll, value_is_word(first) ? craps_rolls[column].of_any : text, script,
                          sheet->context) &&
                    put_chance(sheet, roll, 1, 1);
    dice_roll_free(roll);
    return ok;
}

bool dice_fill_craps(struct sheet *sheet, const struct classic_request *request) {
    const struct axis *throws = &request->axes[AXIS_ROWS];
    const struct menu columns = {&request->axes[AXIS_COLUMNS], craps_names, COUNT_OF(craps_names)};
    const double cells = (double)throws->count * (double)chosen_count(columns);
    struct script *script = NULL;
    bool ok =
        check_menu(columns, sheet->context) &&
        dice_afford_cells(sheet, request, cells, GAME_TOTAL_BITS, cells * CRAPS_CELL_SECONDS) &&
        read_example(&script, &dice_example_craps, sheet->context);
    add_column(sheet, "throw", CELL_INDEX);
    for (size_t i = 0; ok && i < chosen_count(columns); i++)
        dice_add_book_values(sheet, craps_names[chosen(columns, i)]);
    for (size_t row = 0; ok && row < throws->count; row++) {
        dice_put_key(sheet, &throws->values[row]);
        for (size_t i = 0; ok && i < chosen_count(columns); i++)
            ok = put_craps_cell(sheet, script, &throws->values[row], chosen(columns, i));
        ok = ok && dice_row_done(sheet, row + 1, throws->count);
    }
    dice_script_free(script);
    return ok;
}
