#include "verify/shapes.h"

/* Joins a list of sums and the lists of that length beside it into one table. */
static void join_lists(struct table *table, bool has_sums, struct scanner *scanner,
                       struct source *source) {
    while (table->width < MAX_LISTS) {
        struct table list = {0};
        struct scanner ahead = *scanner;
        bool counts_up;
        if (!dice_match_run(&list, &counts_up, &ahead, source) || list.width != 1 ||
            list.rows != table->rows || has_sums == counts_up)
            return;
        has_sums = true;
        table->form = TABLE_LISTS;
        table->starts[table->width++] = *scanner;
        *scanner = ahead;
    }
}

/* The "(1-20)" or "[2, 12]" of a title. */
static bool is_range(const struct table *table, struct source *source) {
    struct scanner scanner = table->starts[0];
    struct token low, high;
    return table->width == 1 && table->rows == 2 && dice_scan(&low, &scanner, source) &&
           dice_scan(&high, &scanner, source) && low.numeral.whole && high.numeral.whole &&
           low.numeral.integer < high.numeral.integer && !follows(&low, &high);
}

static bool match_table(struct table *table, const struct token *first, struct finder *finder) {
    const struct table empty = {.starts = {finder->scanner},
                                .preamble = finder->preamble,
                                .offset = first->offset,
                                .first_line = first->line};
    *table = empty;
    if (first->starts_line && finder->scanner.depth == 0 &&
        dice_match_lines(table, &finder->scanner, finder->source, finder->sides))
        return true;
    *table = empty;
    bool counts_up;
    struct scanner end = finder->scanner;
    if (!dice_match_run(table, &counts_up, &end, finder->source))
        return false;
    /* A few figures after words are more likely a title's or a footer's: "2d4",5,1.58,2,8. */
    const bool after_words = first->words || (!first->starts_line && finder->line_has_words);
    const bool few = table->rows < (table->width == 1 ? 6U : 3U);
    if (few && after_words && (!first->opens || is_range(table, finder->source)) &&
        !finder->takes_short_lists)
        return false;
    finder->scanner = end;
    if (table->width == 1)
        join_lists(table, counts_up, &finder->scanner, finder->source);
    return true;
}

/* Passes over a number that starts no table. A line of several without words, or one like the
 * last table's, is a stray row. */
static void skip_loose(struct finder *finder, const struct token *token, struct scanner after) {
    if (token->starts_line) {
        struct token cells[MAX_WIDTH + 1];
        struct line line = {.cells = cells};
        struct scanner ahead = finder->last_loose = finder->scanner;
        dice_read_line(&line, &ahead, finder->source);
        finder->line_has_words = !line.wordless;
        const bool like_row =
            finder->previous.width > 0 && dice_line_is_row(&line, &finder->previous);
        if ((like_row || (line.wordless && line.count > 1)) && finder->strays++ == 0)
            finder->stray_line = token->line;
    }
    finder->loose_digits += (uint64_t)token->numeral.digits + 1;
    finder->loose = *token;
    finder->scanner = after;
}

/* Whether what was passed over just before the table is one more of its rows. A faulty first row
 * can keep a table from starting there, and must not pass for a title. */
static bool follows_own_row(const struct table *table, const struct finder *finder) {
    if (finder->loose.numeral.length == 0 ||
        (table->width == 1 && finder->loose.line != table->first_line))
        return false;
    struct token cells[MAX_WIDTH + 1];
    if (table->form == TABLE_LINES) {
        struct line line = {.cells = cells};
        struct scanner before = finder->last_loose;
        dice_read_line(&line, &before, finder->source);
        return line.count == table->width && dice_line_is_row(&line, table) &&
               before.line + 1 >= table->first_line;
    }
    struct scanner ahead = table->starts[0];
    for (size_t i = 0; i <= table->width; i++)
        if (table->form != TABLE_RUN || !dice_scan(&cells[i], &ahead, finder->source))
            return false;
    return cells[0].gap == cells[table->width].gap &&
           (table->width == 1 || finder->loose.gap == cells[table->width - 1].gap);
}

/* With nothing better in the input, its last line of numbers is a table of one row. */
static bool match_single_row(struct table *table, struct finder *finder) {
    struct token cells[MAX_WIDTH + 1];
    struct line line = {.cells = cells};
    struct scanner ahead = finder->last_loose;
    dice_read_line(&line, &ahead, finder->source);
    if (line.count == 0 || line.count > MAX_WIDTH || (line.count == 1 && !line.wordless))
        return false;
    *table = (struct table){.rows = 1,
                            .starts = {finder->last_loose},
                            .offset = cells[0].offset,
                            .first_line = cells[0].line};
    dice_shape_like_line(table, &line, line.count);
    finder->strays -= line.wordless && line.count > 1;
    for (size_t i = 0; i < line.count && finder->source->rows_only; i++)
        finder->loose_digits -= (uint64_t)cells[i].numeral.digits + 1;
    return true;
}

/* Moves to the row behind a prompt, if the token is the first on such a line. */
static bool skip_prompt(struct finder *finder, const struct token *token) {
    struct source *source = finder->source;
    struct scanner row;
    if (!token->starts_line || !token->words || finder->scanner.depth > 0)
        return false;
    const enum prompt prompt = dice_find_prompt(&row, finder->scanner, source);
    if (prompt == PROMPT_NONE)
        return false;
    if (prompt == PROMPT_POSSIBLE && !source->trusts_prompts) {
        source->doubted_prompt = true;
        return false;
    }
    finder->scanner = row;
    return true;
}

static bool search(struct table *table, struct finder *finder) {
    struct source *source = finder->source;
    bool found = false;
    while (!found && finder->scanner.offset < source->spool->size && !source->oversized_line &&
           !source->spool->failed) {
        struct token token;
        struct scanner after = finder->scanner;
        if (!dice_scan_in_line(&token, &after, source))
            finder->scanner = after;
        else if (!source->oversized_line && !skip_prompt(finder, &token) &&
                 !(found = match_table(table, &token, finder)))
            skip_loose(finder, &token, after);
    }
    return found;
}

bool dice_find_table(struct table *table, struct finder *finder) {
    finder->loose = (struct token){0};
    bool found = search(table, finder);
    if (found && follows_own_row(table, finder))
        add_stray(table, finder->loose.line);
    if (!found && finder->tables == 0) {
        *finder = (struct finder){.source = finder->source, .takes_short_lists = true};
        found = search(table, finder) || match_single_row(table, finder);
    }
    if (found && table->form == TABLE_LINES)
        finder->previous = *table;
    finder->tables += found;
    finder->preamble = finder->scanner.offset;
    return found && !finder->source->oversized_line;
}

void dice_cursor_rewind(struct table_cursor *cursor, const struct table *table) {
    memcpy(cursor->scanners, table->starts, sizeof cursor->scanners);
    cursor->row = 0;
}

bool dice_cursor_next(struct token *cells, struct table_cursor *cursor, const struct table *table,
                      struct source *source) {
    if (cursor->row == table->rows)
        return false;
    cursor->row++;
    if (table->form == TABLE_LINES) {
        struct line line = {.cells = cells};
        while (cursor->scanners[0].offset < source->spool->size) {
            dice_read_line(&line, &cursor->scanners[0], source);
            if (cursor->row == 1 || dice_line_is_row(&line, table))
                return true;
        }
        return false;
    }
    for (size_t i = 0; i < table->width; i++)
        if (!dice_scan(&cells[i], &cursor->scanners[table->form == TABLE_LISTS ? i : 0], source))
            return false;
    return true;
}
