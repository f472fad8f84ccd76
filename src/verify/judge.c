#include "verify/judge.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "number/decimal.h"

bool dice_walk_start(struct walk *walk, const struct trial *trial, dice_context *context) {
    *walk = (struct walk){.trial = trial};
    if (!dice_truth_init(&walk->truth, trial->roll, context))
        return false;
    walk->truth.count_overflow = trial->count_overflow;
    walk->truth.total_overflow = trial->total_overflow;
    for (size_t i = 0; i < trial->reading->table->width; i++)
        if (trial->reading->columns[i].role == ROLE_NORMAL)
            dice_truth_allows_normal(&walk->truth, context);
    dice_comparer_init(&walk->comparer, trial->rule);
    dice_entries_rewind(trial->entries);
    return true;
}

bool dice_walk_next(struct walk *walk) {
    struct entry *entry = &walk->entry;
    if (!dice_entries_next(entry, walk->trial->entries))
        return false;
    if (walk->trial->reading->follows_roll)
        entry->sum = walk->truth.next_sum;
    const int64_t sum = offset_by(entry->sum, 0 - (uint64_t)walk->trial->shift);
    walk->duplicate = walk->rows++ > 0 && sum <= walk->truth.sum;
    if (!walk->duplicate)
        dice_truth_seek(&walk->truth, sum);
    return true;
}

void dice_walk_free(struct walk *walk) {
    dice_truth_free(&walk->truth);
    dice_comparer_free(&walk->comparer);
}

/* Keeps both ends of a long value, since either may be where it is wrong. */
static void store_value(char *out, struct text *text) {
    const size_t half = VALUE_BYTES / 2 - 4;
    const char *string = dice_text_string(text);
    if (text->length < VALUE_BYTES)
        memcpy(out, string, text->length + 1);
    else
        (void)snprintf(out, VALUE_BYTES, "%.*s...%s", (int)half, string,
                       string + text->length - half);
    for (; *out; out++)
        if (*out == NARROW_SPACE || *out == QUOTED_COMMA)
            *out = *out == NARROW_SPACE ? ' ' : ',';
    text->length = 0;
}

static void put_cell(struct text *out, const struct reading *reading, uint64_t offset) {
    struct numeral numeral;
    const char *text = dice_spool_at(reading->source->spool, offset);
    if (dice_numeral_scan(&numeral, text, reading->source->dialect))
        text_append(out, text, numeral.length);
}

static void put_expected(struct text *out, struct comparer *comparer, const struct column *column) {
    const struct exact *expected = &comparer->expected;
    if (mpz_sgn(expected->denominator) == 0) {
        text_put(out, "inf");
    } else if (mpz_cmp_ui(expected->denominator, 1) == 0 && expected->tens == 0) {
        dice_text_mpz(out, expected->numerator);
    } else if (comparer->numeral.kind == NUMERAL_FRACTION && expected->tens == 0) {
        dice_text_mpz(out, expected->numerator);
        text_char(out, '/');
        dice_text_mpz(out, expected->denominator);
    } else {
        const uint64_t digits = max_size((size_t)column->profile.digits + 2, 6);
        struct decimal_writer writer;
        dice_decimal_init(&writer, (struct precision){DICE_DIGITS, digits, DICE_ROUND_HALF_EVEN});
        dice_decimal_ratio(out, &writer, expected->numerator, expected->denominator,
                           expected->tens);
        dice_decimal_clear(&writer);
    }
    if (comparer->numeral.percent)
        text_char(out, '%');
}

/* Where to describe a fault, if it is among the first. */
static struct fault *note_fault(struct finding *finding, enum fault_kind kind, int64_t sum) {
    finding->faults[kind]++;
    if (finding->first_count == MAX_FAULTS)
        return NULL;
    struct fault *fault = &finding->first[finding->first_count++];
    *fault = (struct fault){.kind = kind, .sum = sum};
    return fault;
}

static void note_wrong_cell(struct finding *finding, struct walk *walk, size_t position) {
    const struct reading *reading = walk->trial->reading;
    const struct column *column = &reading->columns[position];
    const bool possible = mpz_sgn(walk->truth.count) > 0;
    struct fault *fault =
        note_fault(finding, possible ? FAULT_WRONG : FAULT_EXTRA, walk->entry.sum);
    if (!fault)
        return;
    struct text text = {0};
    fault->line = walk->entry.line;
    fault->column = position;
    put_cell(&text, reading, walk->entry.offsets[position]);
    if (column->role == ROLE_NUMERATOR) {
        text_char(&text, '/');
        put_cell(&text, reading, walk->entry.offsets[position + 1]);
    }
    store_value(fault->found, &text);
    put_expected(&text, &walk->comparer, column);
    store_value(fault->expected, &text);
    dice_text_free(&text);
}

/* Only the first gap is described; the number of missing rows is set at the end. */
static void note_gap(struct finding *finding, int64_t sum) {
    if (finding->faults[FAULT_MISSING] == 0)
        note_fault(finding, FAULT_MISSING, sum);
}

static void judge_row(struct finding *finding, uint64_t (*wrong)[MODEL_LIMIT], struct walk *walk) {
    const struct reading *reading = walk->trial->reading;
    bool right = true, checked = false;
    for (size_t i = 0; i < reading->table->width; i++) {
        const struct column *column = &reading->columns[i];
        if (!holds_values(column))
            continue;
        const struct comparison result = compare_as(walk, i, column);
        const bool passes = result.right[finding->models[i]];
        for (enum model model = 0; model < MODEL_LIMIT; model++)
            wrong[i][model] += !result.right[model];
        if (passes && (result.coarse || column->role == ROLE_NORMAL || column->role == ROLE_TOTAL))
            continue;
        checked = true;
        if (result.error > finding->worst_error) {
            finding->worst_error = result.error;
            finding->worst_sum = walk->entry.sum;
        }
        if (!passes && right)
            note_wrong_cell(finding, walk, i);
        right = right && passes;
    }
    finding->right += right && checked && mpz_sgn(walk->truth.count) > 0;
    finding->coarse += !checked;
}

/* Judges under the finding's models, and then changes each to the one that fits its column best. */
static bool judge_once(struct finding *finding, bool *changed, const struct trial *trial,
                       dice_context *context) {
    struct walk walk;
    if (!dice_walk_start(&walk, trial, context))
        return false;
    uint64_t wrong[MAX_WIDTH][MODEL_LIMIT] = {{0}};
    bool ok = true;
    while (ok && dice_walk_next(&walk)) {
        if (walk.truth.skipped)
            note_gap(finding, walk.truth.first_skipped);
        struct fault *fault = NULL;
        if (!walk.duplicate)
            judge_row(finding, wrong, &walk);
        else if ((fault = note_fault(finding, FAULT_DUPLICATE, walk.entry.sum)) != NULL)
            fault->line = walk.entry.line;
        ok = walk.rows % 256 != 0 ||
             dice_advance(context, (double)walk.rows / (double)trial->reading->table->rows);
    }
    if (walk.truth.has_next)
        note_gap(finding, walk.truth.next_sum);
    finding->rows = walk.rows;
    finding->faults[FAULT_MISSING] = (uint64_t)dice_roll_rows(trial->roll) - walk.truth.visited;
    for (size_t i = 0; i < trial->reading->table->width; i++) {
        for (enum model other = 0; other < MODEL_LIMIT; other++) {
            if (wrong[i][other] < wrong[i][finding->models[i]]) {
                finding->models[i] = other;
                *changed = true;
            }
        }
        finding->wrong_cells[i] = wrong[i][finding->models[i]];
    }
    dice_walk_free(&walk);
    return ok;
}

bool dice_judge(struct finding *finding, const struct trial *trial, dice_context *context) {
    struct finding first = {.worst_error = -INFINITY};
    for (size_t i = 0; i < trial->reading->table->width; i++)
        first.models[i] =
            trial->reading->columns[i].profile.any_exponent ? MODEL_DIGITS : MODEL_PLACES;
    bool changed = false;
    *finding = first;
    if (!judge_once(finding, &changed, trial, context))
        return false;
    if (!changed)
        return true;
    memcpy(first.models, finding->models, sizeof first.models);
    *finding = first;
    return judge_once(finding, &changed, trial, context);
}

bool dice_reproduces(const struct trial *trial, dice_context *context) {
    struct walk walk;
    if (!dice_walk_start(&walk, trial, context))
        return false;
    bool failed[MAX_WIDTH][MODEL_LIMIT] = {{false}};
    bool holds = true, informative = false;
    while (holds && dice_walk_next(&walk)) {
        for (size_t i = 0; i < trial->reading->table->width && holds; i++) {
            if (!holds_values(&trial->reading->columns[i]))
                continue;
            const struct comparison result = compare_as(&walk, i, &trial->reading->columns[i]);
            holds = false;
            for (enum model model = 0; model < MODEL_LIMIT; model++) {
                failed[i][model] |= !result.right[model];
                holds = holds || !failed[i][model];
            }
            informative = informative || walk.comparer.numeral.digits > 0;
        }
    }
    dice_walk_free(&walk);
    return holds && informative;
}
