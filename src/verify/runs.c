/* Tables whose numbers follow each other with separators that repeat. */
#include "verify/shapes.h"

enum { MAX_PERIOD = 24, LOOKAHEAD = 4 * MAX_PERIOD };

/* Outside brackets a new line usually is a new row, so a run needs a reason to go on. */
enum flow {
    FLOW_LINE,    /* it ends with its line */
    FLOW_WRAPPED, /* a list, or pairs, several to a line */
    FLOW_RECORDS  /* each row takes several labelled lines */
};

static bool stays_in_run(const struct token *token, const struct token *before, enum flow flow) {
    if (token->line == before->line || token->enclosed)
        return true;
    if (flow == FLOW_RECORDS)
        return token->line <= before->line + 3 && token->words != 0;
    return flow == FLOW_WRAPPED && token->line == before->line + 1;
}

/* Where a list wraps, the line break may stand in for the separator that `model` has. */
static void mend_gap(struct token *token, const struct token *model, enum flow flow) {
    if (flow == FLOW_WRAPPED && token->starts_line && token->gap == 0)
        token->gap = model->gap;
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
    const bool pair = tokens[0].opens && !tokens[1].words && !tokens[1].bracketed;
    size_t best = list >= 3 || pair ? 1 : 0;
    size_t best_length = best ? list : 0;
    for (size_t period = 2; period <= MAX_PERIOD && 2 * period <= count; period++) {
        const size_t length = periodic_length(tokens, count, period);
        /* A few long rows without sums are lists, one after another. */
        const bool lists = list == period && period > 3 && !tokens[1].words &&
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

bool dice_line_wraps(const struct token *tokens, size_t count, const struct token *next) {
    if (count < 3 || tokens[0].opens)
        return false;
    if (count % 2 == 0 && has_sums(tokens, count, 2) && follows(&tokens[count - 2], next))
        return true;
    if (!tokens[0].numeral.whole && !tokens[2].numeral.whole)
        return true;
    /* Counts start at 1, and a complete list of them would end there too. */
    bool counts = count >= 4 && tokens[0].numeral.integer == 1 && !follows(&tokens[0], next);
    for (size_t i = 0; i < count; i++)
        counts = counts && tokens[i].numeral.whole && (i == 0 || tokens[i].words == 0);
    return counts && tokens[count - 1].numeral.integer > 1 && next->numeral.integer > 1 &&
           next->words == 0;
}

/* One die's counts are all 1, so only a shorter line of them shows that they wrap. `after` stands
 * behind the first number of that line. */
static bool ones_wrap(const struct token *tokens, size_t count, struct scanner after,
                      struct source *source) {
    if (count < 3)
        return false;
    for (size_t i = 0; i <= count; i++)
        if (tokens[i].numeral.integer != 1 || (i > 0 && tokens[i].words))
            return false;
    struct token token;
    for (size_t length = 1; length < count; length++) {
        if (!dice_scan_in_line(&token, &after, source))
            return true;
        if (token.numeral.integer != 1)
            break;
    }
    return false;
}

static size_t look_ahead(struct token *tokens, enum flow *flow, struct scanner ahead,
                         struct source *source) {
    size_t count = 0;
    for (; count < LOOKAHEAD && dice_scan(&tokens[count], &ahead, source); count++) {
        struct token *token = &tokens[count];
        if (count > 0 && token->line > token[-1].line && token[-1].line == tokens[0].line &&
            !token->enclosed) {
            if (dice_line_wraps(tokens, count, token) || ones_wrap(tokens, count, ahead, source))
                *flow = FLOW_WRAPPED;
            else if (count == 1 && tokens[0].starts_line && tokens[0].words &&
                     tokens[0].numeral.whole)
                *flow = FLOW_RECORDS;
        }
        if (count > 0 && !stays_in_run(token, token - 1, *flow))
            break;
        mend_gap(token, &tokens[2], *flow);
    }
    return count;
}

bool dice_match_run(struct table *table, bool *counts_up, struct scanner *scanner,
                    struct source *source) {
    struct token tokens[LOOKAHEAD];
    enum flow flow = FLOW_LINE;
    const size_t count = look_ahead(tokens, &flow, *scanner, source);
    const size_t period = count >= 2 ? find_period(tokens, count) : 0;
    if (flow == FLOW_RECORDS &&
        (period < 2 || !has_sums(tokens, count, period) || tokens[0].words != tokens[period].words))
        return false;
    if (period == 0 || (period == 1 && source->rows_only))
        return false;

    struct token token, before = tokens[0];
    *counts_up = period == 1;
    struct scanner ahead = *scanner;
    table->form = TABLE_RUN;
    table->width = period;
    uint64_t taken = 0;
    while (dice_scan(&token, &ahead, source)) {
        mend_gap(&token, &tokens[2], flow);
        if (taken > 0 && (!stays_in_run(&token, &before, flow) ||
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
