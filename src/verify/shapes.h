/* The two shapes of table. Each function tries the text at `scanner`, and on success fills in the
 * table's shape and moves past it. */
#ifndef DICE_VERIFY_SHAPES_H
#define DICE_VERIFY_SHAPES_H

#include "verify/table.h"

/* The numbers of one line. */
struct line {
    struct token *cells; /* room for MAX_WIDTH + 1; the one after the last is the trailing text */
    size_t count;        /* above MAX_WIDTH if there are too many, and the rest is then unread */
    bool wordless;
};

void dice_read_line(struct line *line, struct scanner *scanner, struct source *source);
bool dice_line_is_row(const struct line *line, const struct table *table);
void dice_shape_like_line(struct table *table, const struct line *line, size_t width);

bool dice_match_lines(struct table *table, struct scanner *scanner, struct source *source,
                      uint64_t sides);

/* Whether a line's numbers are the start of a list that goes on with `next`, on the next line. */
bool dice_line_wraps(const struct token *tokens, size_t count, const struct token *next);

/* `counts_up` tells whether the run is a single list of consecutive integers. */
bool dice_match_run(struct table *table, bool *counts_up, struct scanner *scanner,
                    struct source *source);

enum prompt { PROMPT_NONE, PROMPT_POSSIBLE, PROMPT_CERTAIN };

/* Whether the line at `scanner`, which starts with words, is a prompt and then a row. If it may be,
 * `start` is where the row begins. */
enum prompt dice_find_prompt(struct scanner *start, struct scanner scanner, struct source *source);

static inline bool follows(const struct token *before, const struct token *after) {
    return before->numeral.whole && after->numeral.whole && before->numeral.integer < INT64_MAX &&
           before->numeral.integer + 1 == after->numeral.integer;
}

static inline bool same_integer(const struct token *a, const struct token *b) {
    return a->numeral.whole && b->numeral.whole && a->numeral.integer == b->numeral.integer;
}

static inline void add_stray(struct table *table, uint64_t line) {
    if (table->strays++ == 0)
        table->stray_line = line;
}

#endif
