/* Tables whose numbers follow each other with separators that repeat. */
#include "verify/shapes.h"

enum { MAX_PERIOD = 24, LOOKAHEAD = 4 * MAX_PERIOD };

/* Whether the token can belong to the same run as the one before it. Outside brackets only a
 * list of fractional values may wrap, since there a new line usually is a new row. */
static bool stays_in_run(const struct token *token, const struct token *before, bool wraps) {
    if (token->line == before->line || token->enclosed)
        return true;
    return wraps && token->line == before->line + 1 && token->words == 0;
}

/* How many of the tokens repeat their separators with this period. The first one's is free. */
static size_t periodic_length(const struct token *tokens, size_t count, size_t period) {
    size_t length = period + 1;
    while (length < count && tokens[length].gap == tokens[length - period].gap)
        length++;
    return length < count ? length : count;
}

/* Whether every `period`-th token counts up, as sums do. */
static bool has_sums(const struct token *tokens, size_t length, size_t period) {
    for (size_t i = period; i < length && i <= 3 * period; i += period)
        if (!follows(&tokens[i - period], &tokens[i]))
            return false;
    return true;
}

static size_t find_period(const struct token *tokens, size_t count) {
    const size_t list = periodic_length(tokens, count, 1);
    size_t best = list >= 3 || (list == 2 && tokens[0].opens) ? 1 : 0;
    size_t best_length = best ? list : 0;
    for (size_t period = 2; period <= MAX_PERIOD && 2 * period <= count; period++) {
        const size_t length = periodic_length(tokens, count, period);
        /* A few long rows without sums are lists, one after another. */
        const bool lists = list == period && period > 3 &&
                           (!has_sums(tokens, length, period) || has_sums(tokens, period, 1));
        if (length >= 2 * period && length > best_length + (best > 0 ? period / 2 : 0) && !lists) {
            best = period;
            best_length = length;
        }
    }
    /* 2 0.03 3 0.06 4 0.08: only the numbers tell where the rows begin. */
    for (size_t period = 2; best == 1 && period <= 4; period++)
        if (list > 3 * period && has_sums(tokens, list, period))
            return period;
    return best;
}

bool dice_match_run(struct table *table, bool *counts_up, struct scanner *scanner,
                    struct source *source) {
    struct token tokens[LOOKAHEAD];
    struct scanner ahead = *scanner;
    size_t count = 0;
    bool wraps = false;
    while (count < LOOKAHEAD && dice_scan(&tokens[count], &ahead, source) &&
           (count == 0 || stays_in_run(&tokens[count], &tokens[count - 1], wraps))) {
        if (count++ == 2)
            wraps = !tokens[0].numeral.whole && !tokens[2].numeral.whole && ahead.depth == 0;
    }
    const size_t period = count >= 2 ? find_period(tokens, count) : 0;
    if (period == 0)
        return false;

    struct token token, before = tokens[0];
    *counts_up = period == 1;
    ahead = *scanner;
    table->form = TABLE_RUN;
    table->width = period;
    uint64_t taken = 0;
    while (dice_scan(&token, &ahead, source)) {
        if (taken > 0 && (!stays_in_run(&token, &before, wraps) ||
                          token.gap != tokens[(taken - 1) % period + 1].gap))
            break;
        *counts_up = *counts_up && (taken == 0 || follows(&before, &token));
        before = token;
        *scanner = ahead;
        taken++;
    }
    table->rows = taken / period;
    if (taken % period != 0)
        add_stray(table, before.line);
    return true;
}
