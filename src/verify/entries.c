#include "verify/entries.h"

#include <stdlib.h>

#include "base/integer.h"
#include "base/memory.h"

enum { SUM, LINE, OFFSETS }; /* the words of a sorted record */

static int compare_records(const void *left, const void *right) {
    const uint64_t *a = left, *b = right;
    if (a[SUM] != b[SUM])
        return (int64_t)a[SUM] < (int64_t)b[SUM] ? -1 : 1;
    return (a[OFFSETS] > b[OFFSETS]) - (a[OFFSETS] < b[OFFSETS]);
}

bool dice_entries_init(struct entries *entries, const struct reading *reading,
                       dice_context *context) {
    *entries = (struct entries){.reading = reading};
    dice_entries_rewind(entries);
    if (!reading->has_sums)
        return true;
    const struct profile *sums = &reading->columns[reading->sum_column].profile;
    if (!sums->whole)
        return FAIL(context, DICE_BAD_INPUT, "the sum named by --columns is not always an integer");
    if (sums->rising)
        return true;
    const size_t width = reading->table->width, bytes = (OFFSETS + width) * sizeof(uint64_t);
    const struct cost cost = {.memory = 2 * (double)reading->table->rows * (double)bytes};
    if (!dice_afford(cost, "sorting these rows", "print them in ascending order", context))
        return false;
    uint64_t *sorted = dice_alloc((size_t)reading->table->rows, bytes);
    struct entry entry;
    for (uint64_t *record = sorted; dice_entries_next(&entry, entries); record += OFFSETS + width) {
        record[SUM] = (uint64_t)entry.sum;
        record[LINE] = entry.line;
        memcpy(record + OFFSETS, entry.offsets, width * sizeof *record);
        entries->count++;
    }
    qsort(sorted, (size_t)entries->count, bytes, compare_records);
    entries->sorted = sorted;
    return true;
}

void dice_entries_rewind(struct entries *entries) {
    dice_cursor_rewind(&entries->cursor, entries->reading->table);
    entries->next = 0;
}

bool dice_entries_next(struct entry *entry, struct entries *entries) {
    const struct reading *reading = entries->reading;
    const size_t width = reading->table->width;
    if (entries->sorted) {
        if (entries->next == entries->count)
            return false;
        const uint64_t *record = entries->sorted + entries->next++ * (OFFSETS + width);
        entry->sum = (int64_t)record[SUM];
        entry->line = record[LINE];
        memcpy(entry->offsets, record + OFFSETS, width * sizeof *record);
        return true;
    }
    struct token cells[MAX_WIDTH + 1];
    if (!dice_cursor_next(cells, &entries->cursor, reading->table, reading->source))
        return false;
    const uint64_t position =
        min_u64(entries->cursor.row - 1, distance(reading->first_sum, INT64_MAX));
    entry->sum = reading->has_sums ? cells[reading->sum_column].numeral.integer
                                   : offset_by(reading->first_sum, position);
    entry->line = cells[0].line;
    for (size_t i = 0; i < width; i++)
        entry->offsets[i] = cells[i].offset;
    return true;
}

void dice_entries_free(struct entries *entries) {
    dice_free(entries->sorted);
}
