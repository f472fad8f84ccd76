#include "format/table.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "format/escape.h"
#include "format/latex.h"

static const struct {
    const char *before, *between, *after;
} frames[] = {
    [DICE_FORMAT_TEXT] = {"", "\t", "\n"},        [DICE_FORMAT_CSV] = {"", ",", "\n"},
    [DICE_FORMAT_JSON] = {"\n{", ",", "}"},       [DICE_FORMAT_MARKDOWN] = {"| ", " | ", " |\n"},
    [DICE_FORMAT_LATEX] = {"", " & ", " \\\\\n"},
};

/* A JSON object must not repeat a key, so a name that is taken gets a number. */
static void make_unique(struct text *name, const struct table *table) {
    size_t count = 1;
    for (size_t i = 0; i < table->column_count; i++) {
        const char *other = table->columns[i].name;
        count += strncmp(other, dice_text_string(name), name->length) == 0 &&
                 (other[name->length] == '\0' || strncmp(other + name->length, " #", 2) == 0);
    }
    if (count > 1)
        dice_text_printf(name, " #%zu", count);
}

void dice_table_add_column(struct table *table, const char *group, const char *name,
                           enum cell_kind kind, size_t width) {
    struct text full = {0};
    dice_text_printf(&full, "%s%s%s", group ? group : "", group && *name ? " " : "", name);
    const size_t brief = full.length - strlen(name);
    if (table->layout->format == DICE_FORMAT_JSON)
        make_unique(&full, table);
    char *whole = dice_text_release(&full);
    table->columns = dice_reserve(table->columns, table->column_count + 1, sizeof *table->columns);
    table->columns[table->column_count++] = (struct table_column){
        whole, whole + brief, group ? dice_copy_string(group) : NULL, kind, width};
}

void dice_table_clear(struct table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        dice_free(table->columns[i].name);
        dice_free(table->columns[i].group);
    }
    dice_free(table->columns);
    dice_text_free(&table->title);
    dice_text_free(&table->json_opening);
}

size_t dice_table_keys(const struct table *table) {
    size_t keys = 0;
    while (keys < table->column_count && !table->columns[keys].group)
        keys++;
    return keys;
}

/* Two rolls may have one label, so a group also ends where its first name comes again. */
size_t dice_group_end(const struct table *table, size_t first) {
    const struct table_column *start = &table->columns[first];
    size_t end = first + 1;
    while (start->group && end < table->column_count && table->columns[end].group &&
           strcmp(table->columns[end].group, start->group) == 0 &&
           strcmp(table->columns[end].brief, start->brief) != 0)
        end++;
    return end;
}

const char *dice_shared_name(const struct table *table) {
    const size_t keys = dice_table_keys(table);
    for (size_t i = keys; i < table->column_count; i++)
        if (!table->columns[i].group ||
            strcmp(table->columns[i].brief, table->columns[keys].brief) != 0)
            return NULL;
    return keys < table->column_count ? table->columns[keys].brief : NULL;
}

void dice_table_caption(struct text *out, const struct table *table) {
    const char *shared = dice_shared_name(table);
    text_append(out, table->title.data, table->title.length);
    text_put(out, view_words(table->layout->view));
    /* A title such as "2d6, mean" has said it already. */
    if (shared && *shared && !strstr(dice_text_string(out), shared))
        dice_text_printf(out, " (%s)", shared);
}

static void put_name(struct text *out, const struct table_column *column, dice_format format) {
    if (format != DICE_FORMAT_CSV || column->kind != CELL_FRACTION) {
        dice_escape(out, column->name, format);
        return;
    }
    struct text name = {0};
    for (int part = 0; part < 2; part++) {
        name.length = 0;
        dice_text_printf(&name, "%s_%s", column->name, part == 0 ? "numerator" : "denominator");
        text_put(out, part == 0 ? "" : ",");
        dice_escape(out, dice_text_string(&name), format);
    }
    dice_text_free(&name);
}

static void put_names(struct text *out, const struct table *table) {
    const dice_format format = table->layout->format;
    for (size_t i = 0; i < table->column_count; i++) {
        text_put(out, i == 0 ? frames[format].before : frames[format].between);
        put_name(out, &table->columns[i], format);
    }
    text_put(out, frames[format].after);
}

void dice_table_head(struct text *out, const struct table *table) {
    const struct layout *layout = table->layout;
    if (layout->format == DICE_FORMAT_JSON) {
        text_append(out, table->json_opening.data, table->json_opening.length);
        text_put(out, "\"rows\":[");
    } else if (layout->format == DICE_FORMAT_LATEX) {
        dice_latex_open(out, table);
        put_names(out, table);
        text_put(out, LATEX_AFTER_NAMES);
    } else if (layout->format != DICE_FORMAT_TEXT || layout->header) {
        put_names(out, table);
    }
    if (layout->format == DICE_FORMAT_MARKDOWN) {
        for (size_t i = 0; i < table->column_count; i++)
            text_put(out, cell_is_text(table->columns[i].kind) ? "| --- " : "| ---: ");
        text_put(out, "|\n");
    }
}

void dice_table_foot(struct text *out, const struct table *table) {
    if (table->layout->format == DICE_FORMAT_JSON)
        dice_text_printf(out, "\n]%s", table->json_closing);
    if (table->layout->format == DICE_FORMAT_LATEX)
        text_put(out, LATEX_AFTER_ROWS LATEX_END);
}

size_t dice_cell_open(struct text *out, const struct table *table, size_t column, bool first_row) {
    const dice_format format = table->layout->format;
    if (format == DICE_FORMAT_JSON && column == 0 && !first_row)
        text_char(out, ',');
    text_put(out, column == 0 ? frames[format].before : frames[format].between);
    if (format == DICE_FORMAT_JSON) {
        /* Keys are the program's own words, so they need no escaping. */
        text_char(out, '"');
        text_put(out, table->columns[column].name);
        text_put(out, cell_is_value(table->columns[column].kind) ? "\":\"" : "\":");
    }
    return out->length;
}

/* Takes the cell's text back out; the caller frees it. */
static char *take_cell(struct text *out, size_t start) {
    char *cell = dice_copy_string(dice_text_string(out) + start);
    out->length = start;
    return cell;
}

/* Spreadsheets turn 1/18 into a date. */
static void split_fraction(struct text *out, size_t start) {
    char *slash = memchr(out->data + start, '/', out->length - start);
    if (slash) {
        *slash = ',';
        return;
    }
    const char *cell = dice_text_string(out) + start;
    text_put(out, *cell && cell[strspn(cell, "-0123456789")] == '\0' ? ",1" : ",");
}

void dice_cell_close(struct text *out, const struct table *table, size_t column, size_t start) {
    const struct layout *layout = table->layout;
    const enum cell_kind kind = table->columns[column].kind;
    const bool empty = out->length == start;
    const bool is_text =
        layout->format == DICE_FORMAT_JSON ? kind == CELL_TEXT : cell_is_text(kind);
    const bool is_plain = is_text && layout->format == DICE_FORMAT_TEXT &&
                          dice_is_plain_cell(dice_text_string(out) + start);
    if ((is_text && !is_plain) || layout->format == DICE_FORMAT_LATEX) {
        char *cell = take_cell(out, start);
        if (!is_text)
            dice_latex_number(out, cell);
        else if (layout->terminal)
            dice_utf8_put_printable(out, cell);
        else
            dice_escape(out, cell, layout->format);
        dice_free(cell);
    } else if (layout->format == DICE_FORMAT_JSON && empty) {
        out->length -= cell_is_value(kind); /* its opening quote */
        text_put(out, "null");
    } else if (layout->format == DICE_FORMAT_JSON && cell_is_value(kind)) {
        text_char(out, '"');
    } else if (layout->format == DICE_FORMAT_CSV && kind == CELL_FRACTION) {
        split_fraction(out, start);
    } else if (layout->terminal && kind == CELL_PERCENT && !empty) {
        text_char(out, '%');
    }
    if (column + 1 == table->column_count)
        text_put(out, frames[layout->format].after);
}
