/* Finds the tables in the input, by their shape alone, and walks their rows.
 *
 * A table is made of lines that have the same words between their numbers, or it is a run of
 * numbers whose separators repeat with some period: an array, pairs, a dict, JSON. */
#ifndef DICE_VERIFY_TABLE_H
#define DICE_VERIFY_TABLE_H

#include "verify/scanner.h"

enum { MAX_WIDTH = 128, MAX_LISTS = 8 };

enum table_form {
    TABLE_LINES,
    TABLE_RUN,
    TABLE_LISTS /* a run for each column */
};

struct table {
    enum table_form form;
    size_t width;
    uint64_t rows;
    struct scanner starts[MAX_LISTS]; /* one, or one for each list */
    uint64_t words[MAX_WIDTH + 1];    /* of a line: before each number, and after the last */
    uint64_t preamble, offset;        /* where the text before it starts, and its first number */
    uint64_t first_line;
    uint64_t strays, stray_line; /* lines that look like rows but do not fit, and the first */
};

/* Start it as {source, sides}. */
struct finder {
    struct source *source;
    uint64_t sides; /* if not 0, a complete table of such dice ends without a break */
    struct scanner scanner, last_loose;
    struct token loose; /* the last number passed over since the last table, or else zeroed */
    uint64_t preamble;
    struct table previous; /* the last that was made of lines; its width is 0 if there was none */
    bool line_has_words, takes_short_lists;
    uint64_t tables;
    uint64_t loose_digits; /* in numbers outside any table */
    uint64_t strays, stray_line;
};

bool dice_find_table(struct table *table, struct finder *finder);

struct table_cursor {
    struct scanner scanners[MAX_LISTS];
    uint64_t row;
};

void dice_cursor_rewind(struct table_cursor *cursor, const struct table *table);

/* `cells` has room for MAX_WIDTH + 1 tokens. */
bool dice_cursor_next(struct token *cells, struct table_cursor *cursor, const struct table *table,
                      struct source *source);

#endif
