#include "format/align.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/utf8.h"

/* A longer cell would wrap anyway, so others are not padded to match it. */
enum { WIDEST_PADDING = 120, GAP = 2 };

struct cell {
    const char *text;
    size_t length;
    size_t before, after; /* its width on each side of the point */
};

/* A line on its way out. Spaces are written only before more text, so that no line ends in them. */
struct line {
    struct text *out;
    size_t owed;
};

static struct cell next_cell(const char **cursor, enum cell_kind kind) {
    struct cell cell = {*cursor, strcspn(*cursor, "\t\n"), 0, 0};
    cell.before = cell_is_text(kind)   ? 0
                  : kind == CELL_INDEX ? cell.length
                                       : strspn(cell.text, "-0123456789inf"); /* inf is whole */
    cell.after = dice_utf8_width(cell.text + cell.before, cell.length - cell.before);
    *cursor += cell.length + 1;
    return cell;
}

static size_t width_of(const struct extent *extent) {
    return max_size(extent->least, extent->before + extent->after);
}

static size_t width_between(const struct aligner *aligner, size_t first, size_t end) {
    size_t width = 0;
    for (size_t i = first; i < end; i++)
        width += width_of(&aligner->extents[i]) + GAP;
    return width;
}

static void measure_rows(struct aligner *aligner, const char *rows) {
    const struct table *table = aligner->table;
    while (*rows) {
        bool summary = false;
        for (size_t i = 0; i < table->column_count; i++) {
            struct extent *extent = &aligner->extents[i];
            const struct cell cell = next_cell(&rows, table->columns[i].kind);
            summary |= table->columns[i].kind == CELL_INDEX && is_letter(*cell.text);
            if (summary) {
                extent->least = max_size(extent->least, cell.before + cell.after);
            } else if (cell.before + cell.after <= WIDEST_PADDING) {
                extent->before = max_size(extent->before, cell.before);
                extent->after = max_size(extent->after, cell.after);
            }
        }
    }
}

/* Where the title says the name that the columns share, each is headed by its group alone. */
static const char *heading_of(const struct table_column *column, bool shared) {
    return shared && column->group ? column->group : column->brief;
}

static size_t shown_width(const char *string) {
    struct text shown = {0};
    dice_utf8_put_printable(&shown, string);
    const size_t width = dice_utf8_width(dice_text_string(&shown), shown.length);
    dice_text_free(&shown);
    return width;
}

static void measure_headings(struct aligner *aligner) {
    const struct table *table = aligner->table;
    const bool shared = dice_shared_name(table) != NULL;
    for (size_t i = 0; i < table->column_count; i++)
        aligner->extents[i].least = max_size(aligner->extents[i].least,
                                             shown_width(heading_of(&table->columns[i], shared)));
    for (size_t first = 0, end = 0; first < table->column_count; first = end) {
        end = dice_group_end(table, first);
        const char *group = table->columns[first].group;
        const size_t needed = group ? shown_width(group) + GAP : 0;
        const size_t spanned = width_between(aligner, first, end);
        if (needed > spanned)
            aligner->extents[end - 1].least =
                width_of(&aligner->extents[end - 1]) + needed - spanned;
    }
}

static void put_padded(struct line *line, size_t indent, struct cell cell, size_t width) {
    const size_t used = indent + cell.before + cell.after;
    line->owed += indent;
    if (cell.length > 0) {
        dice_text_repeat(line->out, ' ', line->owed);
        text_append(line->out, cell.text, cell.length);
        line->owed = 0;
    }
    line->owed += GAP + (width > used ? width - used : 0);
}

/* Whole numbers stand right under their heading, and the rest left. */
static void put_cell(struct line *line, struct cell cell, const struct extent *extent) {
    const size_t width = width_of(extent);
    const size_t length = cell.before + cell.after;
    const size_t flush_right = width - min_size(width, length);
    const size_t at_point = extent->before - min_size(extent->before, cell.before);
    put_padded(line, extent->after == 0 ? flush_right : min_size(at_point, flush_right), cell,
               width);
}

static void put_heading(struct line *line, const char *heading, size_t width, bool right) {
    struct text shown = {0};
    dice_utf8_put_printable(&shown, heading);
    const struct cell cell = {shown.data, shown.length, 0, shown_width(heading)};
    put_padded(line, right ? width - min_size(width, cell.after) : 0, cell, width);
    dice_text_free(&shown);
}

static void put_groups(struct text *out, const struct aligner *aligner, size_t keys,
                       struct block block) {
    struct line line = {out, width_between(aligner, 0, keys)};
    for (size_t first = block.first, end = 0; first < block.end; first = end) {
        end = dice_group_end(aligner->table, first);
        const char *group = aligner->table->columns[first].group;
        put_heading(&line, group ? group : "", width_between(aligner, first, end) - GAP, false);
    }
    text_char(out, '\n');
}

static void put_headings(struct text *out, const struct aligner *aligner, size_t keys,
                         struct block block) {
    const bool shared = dice_shared_name(aligner->table) != NULL;
    if (!shared && block.first < block.end)
        put_groups(out, aligner, keys, block);
    struct line line = {out, 0};
    for (size_t i = 0; i < block.end; i++) {
        const struct extent *extent = &aligner->extents[i];
        if (block_shows(i, keys, block))
            put_heading(&line, heading_of(&aligner->table->columns[i], shared), width_of(extent),
                        extent->after == 0);
    }
    text_char(out, '\n');
}

static void put_rows(struct text *out, const struct aligner *aligner, const char *rows, size_t keys,
                     struct block block) {
    const struct table *table = aligner->table;
    for (; *rows; text_char(out, '\n')) {
        struct line line = {out, 0};
        for (size_t i = 0; i < table->column_count; i++) {
            if (block_shows(i, keys, block))
                put_cell(&line, next_cell(&rows, table->columns[i].kind), &aligner->extents[i]);
            else
                rows += strcspn(rows, "\t\n") + 1;
        }
    }
}

/* As many whole groups as fit, and at least one. */
static size_t block_end(const struct aligner *aligner, size_t keys, size_t first, size_t width) {
    size_t used = width_between(aligner, 0, keys);
    size_t end = first;
    while (end < aligner->table->column_count) {
        const size_t next = dice_group_end(aligner->table, end);
        used += width_between(aligner, end, next);
        if (end > first && width > 0 && used > width + GAP)
            break;
        end = next;
    }
    return end;
}

void dice_align(struct text *out, struct aligner *aligner, const char *rows, size_t width) {
    const struct table *table = aligner->table;
    const bool starts = !aligner->extents;
    if (starts)
        aligner->extents = dice_alloc(table->column_count, sizeof *aligner->extents);
    measure_rows(aligner, rows);
    if (starts) {
        struct text caption = {0};
        dice_table_caption(&caption, table);
        dice_utf8_put_printable(out, dice_text_string(&caption));
        text_char(out, '\n');
        dice_text_free(&caption);
        measure_headings(aligner);
    }
    const size_t keys = dice_table_keys(table);
    struct block block = {keys, keys};
    do {
        text_put(out, block.end > keys ? "\n" : "");
        block = (struct block){block.end, block_end(aligner, keys, block.end, width)};
        if (starts)
            put_headings(out, aligner, keys, block);
        put_rows(out, aligner, rows, keys, block);
    } while (block.end < table->column_count);
}
