#include "verify/labels.h"

#include "base/integer.h"
#include "base/memory.h"

enum {
    PREAMBLE_BYTES = 8192,
    LABEL_BYTES = 200,
    HEADER_LINES = 5,
    TITLE_BYTES = 400,
    TITLE_TRIALS = 200
};

/* Copies at most the last `most` bytes of from..to, with newlines between the lines. */
static void copy_text(struct text *out, struct spool *spool, uint64_t from, uint64_t to,
                      uint64_t most) {
    for (uint64_t at = to - min_u64(to - from, most); at < to; at++) {
        const char c = *dice_spool_at(spool, at);
        text_char(out, (char)(c ? c : '\n'));
    }
    dice_text_string(out);
}

static bool mentions(const char *label, const char *const *phrases) {
    for (const char *at = label; *at; at++) {
        if (at > label && is_letter(at[-1]) && is_letter(*at))
            continue;
        for (const char *const *phrase = phrases; *phrase; phrase++)
            if (dice_starts_with(at, *phrase))
                return true;
    }
    return false;
}

#define MENTIONS(label, ...) mentions(label, (const char *const[]){__VA_ARGS__, NULL})

static void apply_label(struct column *column, const char *label) {
    const bool at_least =
        MENTIONS(label, ">=", "at least", "at_least", "at-least", "atleast", "or more", "\\ge");
    const bool at_most =
        MENTIONS(label, "<=", "at most", "at_most", "at-most", "atmost", "or less", "cdf", "\\le");
    if (at_least != at_most) {
        column->view = at_least ? DICE_AT_LEAST : DICE_AT_MOST;
        column->view_known = true;
    }
    if (MENTIONS(label, "normal") && !MENTIONS(label, "normali"))
        column->role = ROLE_NORMAL;
    else if (MENTIONS(label, "one_in", "one in", "one-in"))
        column->role = ROLE_ONE_IN;
    else if (MENTIONS(label, "percent", "%"))
        column->role = ROLE_PERCENT;
    else if (MENTIONS(label, "prob", "chance", "decimal"))
        column->not_counts = true;
}

/* dicecalc heads rolls that stand side by side as "2d6 decimal". */
static void apply_header(struct column *column, const char *header, bool side_by_side) {
    const char *space = strrchr(header, ' ');
    if (side_by_side && space) {
        column->roll_text = dice_copy_string(header);
        column->roll_text[space - header] = '\0';
        header = space + 1;
    }
    apply_label(column, header);
}

static bool names_roll_and_column(const char *header) {
    const char *space = strrchr(header, ' ');
    if (!space || !MENTIONS(space, "decimal", "exact", "unreduced", "count", "percent", "one_in",
                            "mod", "normal"))
        return false;
    for (const char *at = header; at < space; at++)
        if (dice_notation_length(at))
            return true;
    return false;
}

/* Splits a line into trimmed cells, each ended by a zero byte, and counts those that hold text. */
static size_t split_header(struct text *cells, const char *line, const char *separator) {
    size_t count = 0, start = cells->length = 0;
    bool quoted = false;
    for (const char *at = line;; at++) {
        const bool ends = !*at || *at == '\n';
        if (*at == '"') {
            quoted = !quoted;
        } else if (ends || (!quoted && strncmp(at, separator, strlen(separator)) == 0)) {
            while (cells->length > start && is_one_of(cells->data[cells->length - 1], " \t\\"))
                cells->length--;
            if (cells->length > start) {
                text_char(cells, '\0');
                count++;
            }
            start = cells->length;
        } else if (cells->length > start || !is_one_of(*at, " \t")) {
            text_char(cells, *at);
        }
        if (ends)
            return count;
    }
}

static bool try_header(struct reading *reading, const char *line) {
    static const char *const separators[] = {"\t", "|", "&", ";", ",", "  ", " "};
    const size_t width = reading->table->width;
    struct text cells = {0};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(separators) && !found; i++) {
        found = split_header(&cells, line, separators[i]) == width;
        /* Single spaces split titles too: "Percent chances" heads no particular column. */
        if (found && i + 1 == COUNT_OF(separators))
            found = width > 2 && MENTIONS(cells.data, "sum", "total", "value", "outcome", "roll");
    }
    const char *cell = cells.data;
    for (size_t i = 0; i < width && found; i++, cell += strlen(cell) + 1) {
        if (i > 0 || width == 1)
            apply_header(&reading->columns[i], cell, names_roll_and_column(cell));
    }
    dice_text_free(&cells);
    return found;
}

static const char *line_start(const char *text, const char *at) {
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

static void read_header(struct reading *reading) {
    const char *text = reading->preamble.data;
    const char *line = line_start(text, text + reading->preamble.length);
    for (unsigned i = 0; i < HEADER_LINES && line > text; i++) {
        line = line_start(text, line - 1);
        const char *first = line + strspn(line, " \t|+-=:");
        if (*first != '\n' && *first != '\\' && try_header(reading, line))
            return;
    }
}

/* Labels inside a row: "probability": 0.5. In P(X >= 3) = 0.5 the view stands before the sum. */
static void read_row_labels(struct reading *reading) {
    struct token cells[MAX_WIDTH + 1];
    struct table_cursor cursor;
    struct text label = {0};
    const struct table *table = reading->table;
    dice_cursor_rewind(&cursor, table);
    const bool found = dice_cursor_next(cells, &cursor, table, reading->source);
    for (size_t i = 1; i < table->width && found; i++) {
        label.length = 0;
        copy_text(&label, reading->source->spool, cells[i].start.offset, cells[i].offset,
                  LABEL_BYTES);
        const char *line = line_start(label.data, label.data + label.length);
        /* In "1 way, 2.8 percent, 1/36" the words belong to the number before them. */
        const char *comma = strrchr(line, ',');
        if (strpbrk(comma ? comma : line, ":="))
            apply_label(&reading->columns[i], comma ? comma : line);
    }
    if (found && table->width == 2 && table->form == TABLE_LINES &&
        !reading->columns[1].view_known) {
        struct column column = {0};
        const char *text = reading->preamble.data;
        apply_label(&column, line_start(text, text + reading->preamble.length));
        reading->columns[1].view = column.view;
        reading->columns[1].view_known = column.view_known;
    }
    dice_text_free(&label);
}

void dice_read_labels(struct reading *reading) {
    const struct table *table = reading->table;
    copy_text(&reading->preamble, reading->source->spool, min_u64(table->preamble, table->offset),
              table->offset, PREAMBLE_BYTES);
    if (table->form == TABLE_LINES)
        read_header(reading);
    read_row_labels(reading);
}

static bool is_name_byte(char c) {
    return is_letter(c) || is_digit(c);
}

/* The longest stretch of the line around `dice` that is valid notation. */
static bool parse_around(dice_roll **roll, const char *line, const char *dice,
                         dice_context *context) {
    const char *line_end = dice + min_u64(strcspn(dice, "\"\t\n"), TITLE_BYTES);
    const char *start = dice;
    while (start > line && !is_one_of(start[-1], "\"\t") && dice - start < TITLE_BYTES)
        start--;
    struct text candidate = {0};
    dice_status status = DICE_BAD_INPUT;
    for (unsigned trials = 0; start <= dice && status == DICE_BAD_INPUT; start++) {
        if (*start == ' ' || (start > line && is_name_byte(start[-1])) ||
            (start < dice && (trials > TITLE_TRIALS || is_one_of(*start, "-+#"))))
            continue;
        for (const char *end = line_end; end > dice && status == DICE_BAD_INPUT; end--) {
            if (end[-1] == ' ' || (end < line_end && is_name_byte(*end)))
                continue;
            candidate.length = 0;
            text_append(&candidate, start, (size_t)(end - start));
            status = dice_roll_parse(roll, dice_text_string(&candidate), context);
            trials++;
        }
    }
    dice_text_free(&candidate);
    return status == DICE_OK || status == DICE_BAD_INPUT;
}

bool dice_roll_of_title(dice_roll **roll, bool *lone_die, const struct reading *reading,
                        dice_context *context) {
    *roll = NULL;
    const char *text = reading->preamble.data;
    for (const char *end = text + reading->preamble.length; end > text;) {
        const char *line = line_start(text, end - 1);
        for (const char *at = line; at < end; at++) {
            if ((at == line || !is_name_byte(at[-1])) && dice_notation_length(at)) {
                *lone_die = !is_digit(*at);
                return parse_around(roll, line, at, context);
            }
        }
        end = line;
    }
    return true;
}
