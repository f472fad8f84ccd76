#include "verify/columns.h"

#include "base/integer.h"
#include "base/memory.h"
#include "verify/labels.h"

const char *dice_role_name(enum role role) {
    static const char *const names[ROLE_LIMIT] = {
        "probability", "count", "percent",     "one-in", "numerator", "total", "mod",
        "normal",      "value", "denominator", "sum",    "index",     "skip"};
    return names[role];
}

/* Reads one name of the --columns option, such as at-least-percent, and the comma after it. */
static bool read_column_name(struct column *column, const char **cursor) {
    const char *at = *cursor;
    const bool at_least = dice_starts_with(at, "at-least-");
    if (at_least || dice_starts_with(at, "at-most-")) {
        column->view = at_least ? DICE_AT_LEAST : DICE_AT_MOST;
        column->view_known = true;
        at = strchr(at + strlen("at-"), '-') + 1;
    }
    const size_t length = strcspn(at, ",");
    *cursor = at + length + (at[length] == ',');
    for (enum role role = 0; role < ROLE_LIMIT; role++) {
        if (length == strlen(dice_role_name(role)) && dice_starts_with(at, dice_role_name(role))) {
            column->role = role;
            column->not_counts = false;
            return true;
        }
    }
    return false;
}

bool dice_check_column_names(const char *names, dice_context *context) {
    struct column column = {0};
    size_t sums = 0, values = 0;
    for (bool in_pair = false; *names || in_pair; in_pair = column.role == ROLE_NUMERATOR) {
        if (!read_column_name(&column, &names))
            return FAIL(context, DICE_BAD_INPUT,
                        "--columns takes these, with commas between: sum index skip value count "
                        "probability percent one-in numerator,denominator total mod normal; "
                        "a value may start with at-least- or at-most-");
        if (in_pair != (column.role == ROLE_DENOMINATOR))
            return FAIL(context, DICE_BAD_INPUT, "in --columns, denominator follows numerator");
        sums += column.role == ROLE_SUM;
        values += holds_values(&column);
    }
    return (sums <= 1 && values > 0) ||
           FAIL(context, DICE_BAD_INPUT, "--columns needs a value, and at most one sum");
}

static bool apply_column_names(struct reading *reading, dice_context *context) {
    const char *names = reading->settings->columns;
    size_t count = 0;
    for (; *names && count < reading->table->width; count++)
        read_column_name(&reading->columns[count], &names);
    return (!*names && count == reading->table->width) ||
           FAIL(context, DICE_BAD_INPUT,
                "--columns needs one name for each number in a row; the table at line %llu has %zu",
                (unsigned long long)reading->table->first_line + 1, reading->table->width);
}

static double rough_value(const struct token *cell, struct source *source) {
    const struct numeral *numeral = &cell->numeral;
    const char *text = dice_spool_at(source->spool, cell->offset);
    double value = 0;
    long used = 0;
    for (size_t i = numeral->mantissa_start; i < numeral->mantissa_end && used < 17 && *text; i++) {
        if (is_digit(text[i])) {
            value = value * 10 + (text[i] - '0');
            used += value > 0;
        }
    }
    return used ? value * pow(10, (double)(numeral->digits - used + numeral->place)) : 0;
}

static void add_to_profile(struct profile *profile, const struct numeral *numeral, int64_t previous,
                           uint64_t row) {
    const int64_t value = numeral->integer;
    if (row == 0) {
        *profile = (struct profile){.first = value, .min = value, .max = value, .place = LONG_MAX};
        profile->whole = profile->integers = true;
        profile->rising = profile->falling = profile->consecutive = profile->constant = true;
    }
    const bool decimal = numeral->kind == NUMERAL_DECIMAL;
    const bool zero = decimal && numeral->digits == 0;
    profile->whole = profile->whole && numeral->whole;
    profile->integers = profile->integers && numeral->kind != NUMERAL_FRACTION &&
                        (numeral->whole || numeral->place >= 0);
    profile->rising = profile->rising && numeral->whole && (row == 0 || value > previous);
    profile->falling = profile->falling && numeral->whole && (row == 0 || value < previous);
    profile->consecutive =
        profile->consecutive && profile->rising && distance(profile->first, value) == row;
    profile->constant = profile->constant && numeral->whole && value == profile->first;
    profile->min = value < profile->min ? value : profile->min;
    profile->max = value > profile->max ? value : profile->max;
    profile->leading_zeros += zero && profile->leading_zeros == row;
    profile->zeros += zero;
    profile->any_percent |= numeral->percent;
    profile->any_exponent |= numeral->has_exponent;
    profile->any_one_in |= numeral->one_in;
    profile->any_decimal |= decimal;
    if (decimal && numeral->digits > profile->digits)
        profile->digits = numeral->digits;
    if (numeral->has_exponent && numeral->digits > profile->exponent_digits)
        profile->exponent_digits = numeral->digits;
    if (!numeral->has_exponent && numeral->place < profile->plain_place)
        profile->plain_place = numeral->place;
    if (decimal && numeral->place < profile->place)
        profile->place = numeral->place;
}

bool dice_reading_init(struct reading *reading, const struct table *table, struct source *source,
                       const struct verify_settings *settings, dice_context *context) {
    *reading = (struct reading){.table = table, .source = source, .settings = settings};
    struct token cells[MAX_WIDTH + 1];
    int64_t previous[MAX_WIDTH] = {0};
    struct table_cursor cursor;
    dice_cursor_rewind(&cursor, table);
    while (dice_cursor_next(cells, &cursor, table, source)) {
        for (size_t i = 0; i < table->width; i++) {
            struct profile *profile = &reading->columns[i].profile;
            add_to_profile(profile, &cells[i].numeral, previous[i], cursor.row - 1);
            previous[i] = cells[i].numeral.integer;
            profile->total += rough_value(&cells[i], source);
        }
    }
    for (size_t i = 0; i < table->width; i++)
        reading->columns[i].role = ROLE_VALUE;
    dice_read_labels(reading);
    for (size_t i = 0; i < table->width && settings->has_view; i++) {
        reading->columns[i].view = settings->view;
        reading->columns[i].view_known = true;
    }
    return !settings->columns || apply_column_names(reading, context);
}

void dice_reading_free(struct reading *reading) {
    for (size_t i = 0; i < reading->table->width; i++)
        dice_free(reading->columns[i].roll_text);
    dice_text_free(&reading->preamble);
}

static bool is_index(const struct profile *profile) {
    return profile->consecutive && (profile->first == 0 || profile->first == 1);
}

/* How unlike the roll's sums a column is; INFINITY if it cannot be them. */
static double unlikeness(const struct reading *reading, size_t i, const dice_roll *roll) {
    const struct profile *profile = &reading->columns[i].profile;
    const double rows = (double)reading->table->rows;
    const bool ordered = profile->rising || profile->falling;
    if (!profile->whole || (profile->constant && rows > 1))
        return INFINITY;
    const double span = (double)distance(profile->min, profile->max);
    /* Counts rise and fall, start at 1, and are seldom spread as sums are. */
    const bool dense = span + 1 >= 0.75 * rows && span <= 1.25 * rows;
    const bool may_be_sums = i == 0 && (dense || profile->min != 1);
    if (!roll && span + 1 == rows)
        return ordered ? 0.5 * is_index(profile) : 2;
    if (!roll)
        return may_be_sums || (i == 0 && ordered) ? 5 : INFINITY;
    const double off = fabs((double)profile->min - (double)roll->min) +
                       fabs((double)profile->max - (double)roll->max);
    return ordered ? off : off == 0 || may_be_sums ? off + 0.5 : INFINITY;
}

static void choose_sum_column(struct reading *reading, const dice_roll *roll) {
    const size_t width = reading->table->width;
    double least = INFINITY;
    size_t best = 0;
    for (size_t i = 0; i < width && width > 1; i++) {
        if (reading->columns[i].role == ROLE_SUM)
            return;
        /* Sums come first, after any index or label; only a close match may stand elsewhere. */
        const double score = unlikeness(reading, i, roll);
        const bool leads = i == 0 || (i + 1 < width && (is_index(&reading->columns[0].profile) ||
                                                        reading->columns[i - 1].profile.constant));
        const bool close = score < 1 || (reading->columns[i].profile.consecutive &&
                                         score < (double)reading->table->rows / 2);
        if (reading->columns[i].role == ROLE_VALUE && score < least &&
            (leads || (close && isinf(least)) || (score == 0 && width == 2 && least > 4))) {
            least = score;
            best = i;
        }
    }
    if (!isinf(least))
        reading->columns[best].role = ROLE_SUM;
}

/* A list may be padded with zeros, so that a value's position is its sum. */
static int64_t first_sum_of_list(const struct reading *reading, const dice_roll *roll) {
    const uint64_t rows = reading->table->rows;
    const struct profile *values = &reading->columns[reading->table->width - 1].profile;
    if (roll->min <= 0 || rows < (uint64_t)roll->max)
        return roll->min;
    if (rows == (uint64_t)roll->max && values->leading_zeros + 1 >= (uint64_t)roll->min)
        return 1;
    return values->leading_zeros >= (uint64_t)roll->min ? 0 : roll->min;
}

/* In "a sum of 9 with 3 dice has 25 ways" the 3 is no value. */
static void ignore_dice_in_sentences(struct reading *reading, const struct dice_group *group) {
    const struct table *table = reading->table;
    size_t values = 0;
    for (size_t i = 0; i < table->width; i++)
        values += holds_values(&reading->columns[i]);
    for (size_t i = 0; i < table->width && values > 1; i++) {
        struct column *column = &reading->columns[i];
        const uint64_t number = (uint64_t)column->profile.first;
        if (column->role == ROLE_VALUE && column->profile.constant && table->words[i + 1] &&
            table->rows > 1 && (number == group->dice || number == group->sides)) {
            column->role = ROLE_IGNORED;
            values--;
        }
    }
}

void dice_place_sums(struct reading *reading, const dice_roll *roll) {
    const struct verify_settings *settings = reading->settings;
    const size_t width = reading->table->width;
    if (!settings->columns && !settings->has_first_sum)
        choose_sum_column(reading, roll);
    for (size_t i = 0; i < width; i++) {
        if (reading->columns[i].role == ROLE_SUM) {
            reading->has_sums = true;
            reading->sum_column = i;
        }
    }
    for (size_t i = 0; i < reading->sum_column && reading->sum_column + 1 < width; i++) {
        struct column *column = &reading->columns[i];
        if (!settings->columns && column->role == ROLE_VALUE && is_index(&column->profile))
            column->role = ROLE_INDEX;
        else if (!settings->columns && column->role == ROLE_VALUE && column->profile.constant)
            column->role = ROLE_IGNORED;
    }
    if (!settings->columns && roll && sole_group(roll))
        ignore_dice_in_sentences(reading, sole_group(roll));
    if (settings->has_first_sum) {
        reading->first_sum = settings->first_sum;
        if (!settings->columns && width > 1 && is_index(&reading->columns[0].profile))
            reading->columns[0].role = ROLE_INDEX;
    } else if (roll) {
        reading->first_sum = first_sum_of_list(reading, roll);
        reading->follows_roll =
            !reading->has_sums && (double)reading->table->rows == dice_roll_rows(roll);
    }
}
