#include "verify/judge/claim.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verify/judge/labels.h"

void dice_claim_rows(struct claim *claim, uint64_t first, uint64_t count) {
    claim->first_row = first;
    claim->entries = claim->rows = count;
    for (size_t i = 0; i < claim->width; i++)
        claim->columns[i].profile = (struct profile){0};
    for (uint64_t i = 0; i < count * claim->width; i++) {
        const struct cell cell = claim_cell(claim, i / claim->width, to_size(i % claim->width));
        dice_profile_add(&claim->columns[i % claim->width].profile, &cell);
    }
}

void dice_claim_read(struct claim *claim, uint64_t from) {
    claim->key = NO_KEY;
    claim->width = claim->table.width;
    claim->columns = dice_alloc(claim->width, sizeof *claim->columns);
    dice_claim_rows(claim, 0, claim->table.rows);
    if (claim->headings)
        dice_label_columns(claim, from);
}

void dice_claim_free(struct claim *claim) {
    dice_free(claim->columns);
    dice_free(claim->order);
}

size_t dice_count_values(const struct claim *claim) {
    size_t count = 0;
    for (size_t i = 0; i < claim->width; i++)
        count += holds_values(&claim->columns[i]);
    return count;
}

uint64_t dice_row_line(const struct claim *claim, uint64_t row) {
    uint64_t line = 0;
    /* The first cell may be that of the row above, repeated. */
    const uint64_t first = claim->first_row + row;
    const bool repeats = first > 0 && claim->width > 1 &&
                         claim_cell(claim, row, 0).offset ==
                             table_cell(claim->input, &claim->table, first - 1, 0).offset;
    for (size_t i = repeats; i < claim->width && (line == 0 || claim->table.form == TABLE_JOINT);
         i++)
        line = max_u64(line, claim_cell(claim, row, i).line);
    return line;
}

/* ---- The --columns option. ---- */

static const char *const role_names[] = {
    [ROLE_VALUE] = "value",  [ROLE_DENOMINATOR] = "denominator",
    [ROLE_KEY] = "sum",      [ROLE_INDEX] = "index",
    [ROLE_SKIPPED] = "skip", [ROLE_ELSEWHERE] = "skip"};

void dice_put_column(struct text *out, const struct column *column) {
    if (holds_values(column) && column->meaning.relation != EXACTLY_IT)
        dice_text_printf(out, "%s-", dice_relation_name(column->meaning.relation));
    text_put(out, holds_values(column) ? dice_unit_name(column->meaning.unit)
                                       : role_names[column->role]);
}

const char *dice_put_columns(struct text *out, const struct claim *claim, size_t column,
                             const char *name) {
    for (size_t i = 0; i < claim->width; i++) {
        const struct column *own = &claim->columns[i];
        const bool overrides =
            own->meaning.relation == EXACTLY_IT && !(own->relations & ONLY(EXACTLY_IT));
        text_put(out, i > 0 ? "," : "--columns ");
        if (name && i == column) {
            text_put(out, name);
        } else if (own->role == ROLE_KEY && i != claim->key) {
            text_put(out, "skip");
        } else if (holds_values(own) && (!own->fits || (column == claim->key && name))) {
            text_put(out, "value");
        } else {
            text_put(out, holds_values(own) && overrides ? "exactly-" : "");
            dice_put_column(out, own);
        }
    }
    return dice_text_string(out);
}

/* Reads one name, such as at-least-percent, and the comma after it. It leaves the sets empty where
 * the name does not say. */
static bool read_name(struct column *column, const char **cursor) {
    const char *at = *cursor, *end = at + strcspn(at, ",");
    *cursor = end + (*end == ',');
    column->role = ROLE_VALUE;
    column->named = true;
    column->units = column->relations = 0;
    for (unsigned relation = 0; relation < RELATIONS && !column->relations; relation++) {
        const char *rest = dice_after_any(at, dice_relation_name((enum relation)relation));
        if (rest && *rest == '-')
            column->relations = ONLY(relation), at = rest + 1;
    }
    for (unsigned unit = 0; unit < UNITS; unit++)
        column->units |=
            dice_after_any(at, dice_unit_name((enum unit)unit)) == end ? ONLY(unit) : 0;
    for (unsigned role = 0; role < COUNT_OF(role_names); role++) {
        if (dice_after_any(at, role_names[role]) == end) {
            column->role = (enum role)role;
            return true;
        }
    }
    return column->units != 0;
}

bool dice_check_column_names(const char *names, dice_context *context) {
    struct column column = {0};
    size_t keys = 0, values = 0;
    for (bool in_pair = false; *names || in_pair; in_pair = column.units == ONLY(UNIT_NUMERATOR)) {
        if (!read_name(&column, &names))
            return FAIL(
                context, DICE_BAD_INPUT,
                "--columns takes these, with commas between: sum index skip value count "
                "probability percent per-mille one-in numerator,denominator total mod "
                "probability-mod normal poisson odds-against odds-for x-times-p square-times-p "
                "variance-term bar; a value may start with exactly-, at-least-, at-most-, "
                "more-than- or less-than-");
        if (in_pair != (column.role == ROLE_DENOMINATOR))
            return FAIL(context, DICE_BAD_INPUT, "in --columns, denominator follows numerator");
        keys += column.role == ROLE_KEY;
        values += holds_values(&column);
    }
    return (keys <= 1 && values > 0) ||
           FAIL(context, DICE_BAD_INPUT, "--columns needs a value, and at most one sum");
}

bool dice_name_columns(struct claim *claim) {
    const char *names = claim->settings->columns;
    size_t count = 1;
    for (const char *at = names; at && *at; at++)
        count += *at == ',';
    /* A column of the sweep's values needs no name. */
    const size_t first = claim->settings->grid && count + 1 == claim->width;
    for (size_t i = first; names && i < claim->width; i++)
        read_name(&claim->columns[i], &names);
    return !names || first + count == claim->width ||
           FAIL(claim->context, DICE_BAD_INPUT,
                "--columns needs one name for each number in a row; the table at line %" PRIu64
                " has %zu",
                dice_row_line(claim, 0), claim->width);
}

/* ---- Roles. ---- */

/* 0 for a column that cannot hold the keys. */
static int key_score(const struct claim *claim, const struct column *column,
                     const struct reference *reference) {
    const struct profile *profile = &column->profile;
    if (column->named || !holds_values(column))
        return column->role == ROLE_KEY;
    if (profile->any & (IS_NAME | IS_EITHER))
        return 100;
    const bool is_first = column == claim->columns, sparse = reference && !reference->whole;
    const bool headed = (column->label.kinds & (WORD_KEY | WORD_TARGET)) && !column->label.units;
    const bool ordered =
        is_ordered(profile) || (profile->falls == 0 && 2 * profile->rises + 1 >= profile->rows);
    const bool inside = reference &&
                        profile->min >= reference->least - fabs(reference->least) / 100 &&
                        profile->max <= reference->greatest + fabs(reference->greatest) / 100;
    const bool spans =
        inside && profile->min == reference->least && profile->max == reference->greatest;
    const bool has_form =
        is_whole_column(column) || (sparse && (inside || is_first)) ||
        (is_first && (headed || (ordered && profile->max > 2 && profile->steps > 0)));
    /* Counts repeat: they rise, and then fall. */
    const bool varies = 4 * (profile->max - profile->min + 1) >= 3 * (double)profile->rows &&
                        (inside || !reference || profile->rises != profile->falls ||
                         profile->first != profile->last);
    if (claim->width < 2 || 2 * profile->blanks > profile->rows ||
        (profile->any & (IS_PERCENT | IS_BAR)) ||
        (column->label.units && !(column->label.kinds & WORD_KEY) && !is_first) || !has_form ||
        !(headed || ordered || sparse || varies || (inside && claim->table.irregular)))
        return 0;
    return 3 + 12 * headed + 2 * ordered + 4 * inside + 2 * spans +
           2 * (2 * profile->steps >= profile->rows) - is_index(column) -
           2 * (column->label.units != 0) - 2 * is_constant(column);
}

size_t dice_find_key(const struct claim *claim, const struct reference *reference) {
    size_t key = NO_KEY;
    int best = 0;
    for (size_t i = 0; i < claim->width; i++) {
        const int score = key_score(claim, &claim->columns[i], reference);
        key = score > best ? i : key;
        best = score > best ? score : best;
    }
    return key;
}

static bool copies(const struct claim *claim, size_t i, size_t other) {
    bool same = !claim->columns[i].label.units && i != other;
    for (uint64_t row = 0; row < claim->rows && same; row++)
        same = claim_cell(claim, row, i).value == claim_cell(claim, row, other).value;
    return same;
}

static void assign_roles(struct claim *claim) {
    const size_t arity = claim->reference->names.arity;
    struct column *columns = claim->columns;
    claim->key = dice_find_key(claim, claim->reference);
    claim->key_parts = 1;
    if (arity > 1 && (claim->key == NO_KEY || !(columns[claim->key].profile.all & IS_NAME)) &&
        dice_count_values(claim) > arity) {
        claim->key = !holds_values(columns) ||
                     (is_index(columns) && claim->width > arity + 1 && claim->rows > 2);
        claim->key_parts = arity;
    }
    if (claim->key == NO_KEY)
        return;
    for (size_t i = 0; i < claim->key_parts; i++)
        columns[claim->key + i].role = ROLE_KEY;
    for (size_t i = 0; i < claim->width; i++) {
        if (!holds_values(&columns[i]) || columns[i].named || dice_count_values(claim) == 1)
            continue;
        if (copies(claim, i, claim->key))
            columns[i].role = ROLE_KEY;
        else if (i < claim->key && !columns[i].label.units && is_constant(&columns[i]))
            columns[i].role = ROLE_SKIPPED;
        else if (is_index(&columns[i]) &&
                 (i < claim->key ? !columns[i].label.units
                                 : columns->role == ROLE_INDEX && copies(claim, i, 0)))
            columns[i].role = ROLE_INDEX;
    }
    if (claim->settings->first_sum && is_index(&columns[claim->key]) &&
        !columns[claim->key].named) {
        columns[claim->key].role = ROLE_INDEX;
        claim->key = NO_KEY;
    }
}

/* ---- Rows. ---- */

static struct event key_in_list(const struct claim *claim, uint64_t row) {
    const struct reference *reference = claim->reference;
    const bool from_end = claim->table.elided_row > 0 && row >= claim->table.elided_row;
    const int64_t outcome = from_end ? offset_by(reference->roll->max, row + 1 - claim->rows)
                                     : offset_by(claim->first_outcome, row);
    if (from_end || claim->follows_roll || reference->whole)
        return claim->follows_roll && !from_end ? empty_event() : event_between(outcome, outcome);
    mpq_t number;
    mpq_init(number);
    set_whole(number, outcome);
    const struct event key = dice_locate_number(reference, number);
    mpq_clear(number);
    return key;
}

static struct entry entry_of_row(const struct claim *claim, uint64_t row) {
    if (claim->key == NO_KEY)
        return (struct entry){key_in_list(claim, row), row, false};
    struct cell cells[MAX_WIDTH];
    cells[0] = claim_cell(claim, row, claim->key);
    for (size_t i = 1; i < claim->key_parts; i++)
        cells[i] = claim_cell(claim, row, claim->key + i);
    struct entry entry = {dice_locate(claim->reference, claim->input, cells, claim->key_parts), row,
                          false};
    const bool is_usual =
        cells->marks == claim->model[0].marks &&
        (claim->model[1].length
             ? claim_cell(claim, row, claim->key + 1).marks == claim->model[1].marks
             : cells->after == claim->model[0].after && row + 1 < claim->rows);
    const bool follows_name = row == 0 && claim->table.form != TABLE_ROWS && cells->word;
    if (is_usual || follows_name || claim->reference->names.count > 0)
        return entry;
    const unsigned relations = dice_key_relations(claim, cells);
    const unsigned own = is_single(relations) ? relations : relations & ~ONLY(EXACTLY_IT);
    entry.has_relation = is_single(own) && relations != claim->key_relations &&
                         (own != ONLY(EXACTLY_IT) || claim->key_relations);
    entry.key =
        entry.has_relation ? dice_related(entry.key, (enum relation)first_member(own)) : entry.key;
    return entry;
}

struct entry dice_claim_entry(const struct claim *claim, uint64_t position) {
    const bool descends = claim->key != NO_KEY && claim->columns[claim->key].profile.falls > 0;
    return claim->order ? claim->order[position]
                        : entry_of_row(claim, descends ? claim->rows - 1 - position : position);
}

/* The key that follows "or". */
static struct event other_key(const struct claim *claim, const struct cell *key) {
    struct cell second =
        dice_scan_numeral(NULL, dice_cell_text(claim->input, key) + key->second, 0);
    second.offset = key->offset + key->second;
    return dice_locate(claim->reference, claim->input, &second, 1);
}

struct event_set dice_claim_union(const struct claim *claim, uint64_t row) {
    if (claim->key == NO_KEY || !claim->order)
        return (struct event_set){0};
    const struct cell key = claim_cell(claim, row, claim->key);
    struct event *parts = NULL;
    size_t count = 0;
    if ((key.traits & IS_EITHER) && is_flipped(claim->input, AMBIGUOUS_EITHER)) {
        parts = dice_alloc(2, sizeof *parts);
        count = dice_append_event(parts, 0, dice_locate(claim->reference, claim->input, &key, 1));
        count = dice_append_event(parts, count, other_key(claim, &key));
    }
    const struct cell other = claim->table.form == TABLE_JOINT ? claim_cell(claim, row, 1) : key;
    const size_t outcomes = key.length && other.length ? 0 : claim->reference->names.count;
    for (size_t sum = 0; sum < outcomes && claim->table.form == TABLE_JOINT; sum++) {
        const char *name = dice_outcome_names(claim->reference->roll)[sum];
        const char *second = name + strcspn(name, ",");
        parts = dice_reserve(parts, count + 1, sizeof *parts);
        if (*second && (!key.length || key.value == dice_scan_numeral(NULL, name + 1, 0).value) &&
            (!other.length ||
             other.value == dice_scan_numeral(NULL, skip_spaces(second + 1), 0).value))
            count = dice_append_event(parts, count, event_between((int64_t)sum, (int64_t)sum));
    }
    return (struct event_set){parts, count, NULL};
}

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    const int order = compare_i64(anchor_of(a->key), anchor_of(b->key));
    return order                        ? order
           : a->key.high != b->key.high ? compare_i64(a->key.high, b->key.high)
                                        : compare_i64((int64_t)a->row, (int64_t)b->row);
}

static bool order_rows(struct claim *claim) {
    const struct profile *keys = &claim->columns[claim->key].profile;
    if (claim->reference->names.count == 0 && !(keys->any & IS_EITHER) &&
        max_u64(keys->rises, keys->falls) + 1 == claim->rows)
        return true;
    const uint64_t most = claim->rows * (keys->any & IS_EITHER ? 2 : 1);
    if (!dice_afford((struct cost){.memory = (double)most * sizeof *claim->order},
                     "sorting these rows", "print them in order", claim->context))
        return false;
    claim->order = dice_alloc(to_size(most), sizeof *claim->order);
    for (uint64_t row = 0; row < claim->rows; row++) {
        const struct cell key = claim_cell(claim, row, claim->key);
        claim->order[row] = entry_of_row(claim, row);
        if (key.traits & IS_EITHER)
            claim->order[claim->entries++] = (struct entry){other_key(claim, &key), row, false};
    }
    qsort(claim->order, to_size(claim->entries), sizeof *claim->order, compare_entries);
    return true;
}

/* A list starts at the roll's least outcome, unless zeros pad it from 0 or 1. */
static bool place_list(struct claim *claim) {
    const struct reference *reference = claim->reference;
    const struct verify_settings *settings = claim->settings;
    const struct profile *values = &claim->columns[claim->width - 1].profile;
    const double rows = (double)claim->rows,
                 padding = reference->least - (double)values->leading_zeros;
    const bool has_start = settings->rows && settings->rows->has_low;
    if (settings->first_sum) {
        claim->first_outcome = get_i64(mpq_numref(settings->first_sum));
        claim->follows_roll = !reference->whole;
    } else if (has_start || rows == reference->rows || reference->names.count > 0) {
        claim->follows_roll = true;
    } else if (reference->least >= 0 &&
               (rows == reference->greatest + 1 ||
                (rows == reference->greatest && reference->least > 0)) &&
               (values->leading_zeros > 0 ||
                (values->first == values->max && values->last < values->max))) {
        claim->first_outcome = rows == reference->greatest;
    } else if (values->leading_zeros > 0 && (padding == 0 || padding == 1)) {
        claim->first_outcome = (int64_t)padding;
    } else {
        claim->first_outcome = reference->roll->min;
        claim->follows_roll = !reference->whole || (values->zeros == 0 && rows < reference->rows);
    }
    const bool no_start = reference->roll->unbounded_below && !has_start && !settings->first_sum;
    return !(no_start || (claim->table.elided_row > 0 && reference->roll->unbounded_above)) ||
           FAIL(claim->context, DICE_BAD_INPUT,
                "the roll has no %s sum, so the list at line %" PRIu64
                " could %s anywhere; print the sums%s",
                no_start ? "least" : "greatest", dice_row_line(claim, 0),
                no_start ? "start" : "end",
                wording(claim->context, ", or give them with --rows", ""));
}

bool dice_claim_settle(struct claim *claim, const struct claim *given,
                       const struct reference *reference) {
    *claim = *given;
    claim->columns = dice_alloc(claim->width, sizeof *claim->columns);
    memcpy(claim->columns, given->columns, claim->width * sizeof *claim->columns);
    claim->reference = reference;
    claim->origin = given;
    if (!claim->headings)
        return true;
    assign_roles(claim);
    dice_allow_meanings(claim);
    return claim->key == NO_KEY ? place_list(claim) : order_rows(claim);
}
