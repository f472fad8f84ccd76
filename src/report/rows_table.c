#include "report/rows_table.h"

#include "base/host.h"
#include "base/pipeline.h"
#include "cells/approximation.h"
#include "cells/columns.h"
#include "cells/statistic.h"
#include "grid/notes.h"
#include "report/rests.h"
#include "report/sections.h"
#include "report/tuning.h"
#include "roll/rows.h"

/* ---- At a terminal, each roll's mean and standard deviation ---- */

/* It is for a glance, so it has at most so many digits. */
enum { FOOTER_DIGITS = 6 };

/* A large value is written out, to one place, rather than with an exponent. One that cannot be
 * found in time is left empty. */
static void put_brief(struct text *out, struct summary *summary, enum statistic which,
                      uint64_t digits, dice_context *context) {
    const size_t start = out->length;
    context->precision = (struct precision){DICE_DIGITS, digits, DICE_ROUND_HALF_EVEN};
    if (!dice_statistic_put(out, summary, which, false, context) ||
        !strstr(dice_text_string(out) + start, "e+"))
        return;
    out->length = start;
    context->precision = (struct precision){DICE_PLACES, 1, DICE_ROUND_HALF_EVEN};
    if (dice_statistic_put(out, summary, which, false, context) &&
        out->data[out->length - 1] == '0')
        out->length -= strlen(".0");
}

static void put_footer_line(struct text *out, const struct section *section,
                            struct summary *summaries, enum statistic which, uint64_t digits) {
    const struct report *report = section->report;
    dice_text_printf(out, "%s%s%s", section->lead ? section->lead : "", section->lead ? "\t" : "",
                     which == STAT_MEAN ? "mean" : "sd");
    for (size_t i = 0; i < section->count; i++) {
        text_char(out, '\t');
        put_brief(out, &summaries[i], which, digits, report->context);
        dice_text_repeat(out, '\t', report->layout.column_count - 1);
    }
    text_char(out, '\n');
}

static void put_empty_line(struct text *out, const struct section *section) {
    dice_text_repeat(out, '\t', section->sheet->table.column_count - 1);
    text_char(out, '\n');
}

static bool write_footer(const struct section *section, const struct lineup *lineup) {
    if (!lineup->numeric || !section->report->grid)
        return true;
    dice_context *context = section->report->context;
    struct summary *summaries = dice_alloc(section->count, sizeof *summaries);
    for (size_t i = 0; i < section->count; i++)
        dice_summary_init(&summaries[i], lineup->rolls[section->first + i]);
    const struct precision precision = context->precision;
    const uint64_t digits =
        precision.scale == DICE_DIGITS ? min_u64(precision.count, FOOTER_DIGITS) : FOOTER_DIGITS;
    struct work scope;
    dice_work_open(&scope, EXTRA_SECONDS, context);
    struct text lines = {0};
    if (!section->lead)
        put_empty_line(&lines, section);
    put_footer_line(&lines, section, summaries, STAT_MEAN, digits);
    put_footer_line(&lines, section, summaries, STAT_SD, digits);
    if (section->lead && section->first + section->count < lineup->count)
        put_empty_line(&lines, section);
    context->precision = precision;
    dice_work_close(&scope);
    for (size_t i = 0; i < section->count; i++)
        dice_summary_clear(&summaries[i]);
    dice_free(summaries);
    const bool ok = dice_advance(context, 1) && dice_sheet_rows(section->sheet, &lines);
    dice_text_free(&lines);
    return ok;
}

/* ---- The rows ---- */

struct plans {
    const struct lineup *lineup;
    struct row_plan *each;
    struct cost cost; /* of the whole report */
    double rows;
    uint64_t rows_taken;
    struct outcome_style style;
};

/* What the rolls of one section take. */
struct estimate {
    struct cost cost;
    double rows, row_bytes;
};

struct stream {
    const struct section *section;
    struct plans *plans;
    struct parameter parameters[MAX_PARAMETERS]; /* of the first roll, for a template */
    dice_rows **rows;
    size_t batch_rows;
    uint64_t first_row; /* among those of the whole report */
    bool failed;        /* in counting */
};

struct batch {
    size_t length;
    uint64_t first_row;
    struct roll_sum *outcomes;
    struct row *cells;    /* row by row, one for each roll */
    struct event *events; /* what each cell is the chance of */
    struct value_writer *writers;
    struct value_writer *failed; /* or NULL */
    struct text text, sum;
    struct outcome_set row_outcomes; /* what a row stands for, if the Poisson column needs it */
};

static void *new_batch(const void *job) {
    const struct stream *stream = job;
    const struct section *section = stream->section;
    struct batch *batch = dice_alloc(1, sizeof *batch);
    batch->outcomes = dice_alloc(stream->batch_rows, sizeof *batch->outcomes);
    batch->events = dice_alloc(stream->batch_rows * section->count, sizeof *batch->events);
    batch->cells = dice_alloc(stream->batch_rows * section->count, sizeof *batch->cells);
    for (size_t i = 0; i < stream->batch_rows * section->count; i++)
        dice_row_init(&batch->cells[i], &stream->plans->each[section->first + i % section->count]);
    if (!stream->plans->lineup->plain &&
        layout_has(&section->report->layout, DICE_COLUMN_POISSON)) {
        batch->row_outcomes.ranges = dice_alloc(1, sizeof *batch->row_outcomes.ranges);
        batch->row_outcomes.range_count = 1;
        dice_range_init(batch->row_outcomes.ranges);
    }
    batch->writers = dice_alloc(section->count, sizeof *batch->writers);
    for (size_t i = 0; i < section->count; i++)
        dice_value_writer_init(&batch->writers[i],
                               &stream->plans->lineup->sources[section->first + i], section->count);
    return batch;
}

static void free_batch(void *memory, const void *job) {
    struct batch *batch = memory;
    const struct stream *stream = job;
    for (size_t i = 0; i < stream->batch_rows * stream->section->count; i++)
        dice_row_clear(&batch->cells[i]);
    for (size_t i = 0; i < stream->section->count; i++)
        dice_value_writer_clear(&batch->writers[i]);
    dice_text_free(&batch->text);
    dice_text_free(&batch->sum);
    dice_outcome_set_clear(&batch->row_outcomes);
    dice_free(batch->writers);
    dice_free(batch->cells);
    dice_free(batch->events);
    dice_free(batch->outcomes);
    dice_free(batch);
}

static bool next_outcome(struct roll_sum *least, const struct stream *stream) {
    const struct section *section = stream->section;
    least->roll = NULL;
    for (size_t i = 0; i < section->count; i++) {
        struct roll_sum next = {stream->plans->lineup->rolls[section->first + i], 0};
        if (dice_rows_peek(&next.sum, stream->rows[i]) &&
            (!least->roll || compare_outcomes(next, *least) < 0))
            *least = next;
    }
    return least->roll != NULL;
}

static bool take_row(struct batch *batch, const struct stream *stream) {
    const struct section *section = stream->section;
    const struct lineup *lineup = stream->plans->lineup;
    const dice_view view = section->report->layout.view;
    const struct roll_sum outcome = batch->outcomes[batch->length];
    for (size_t i = 0, cell = batch->length * section->count; i < section->count; i++, cell++) {
        struct roll_sum next = {lineup->rolls[section->first + i], outcome.sum};
        const bool has_sum = lineup->plain || (dice_rows_peek(&next.sum, stream->rows[i]) &&
                                               compare_outcomes(next, outcome) == 0);
        batch->events[cell] = has_sum ? event_of_row(next.sum, view)
                                      : dice_event_of_outcome(next.roll, outcome, view);
        if (!(has_sum ? dice_rows_take(&batch->cells[cell], next.sum, stream->rows[i])
                      : dice_rows_take_impossible(&batch->cells[cell], batch->events[cell],
                                                  stream->rows[i])))
            return false;
    }
    return true;
}

static bool count_rows(void *memory, void *job) {
    struct batch *batch = memory;
    struct stream *stream = job;
    for (batch->length = 0; !stream->failed && batch->length < stream->batch_rows &&
                            next_outcome(&batch->outcomes[batch->length], stream);
         batch->length += !stream->failed)
        stream->failed = !take_row(batch, stream);
    batch->first_row = stream->plans->rows_taken;
    stream->plans->rows_taken += batch->length;
    return batch->length > 0;
}

static void put_line(struct batch *batch, size_t index, const struct stream *stream) {
    const struct report *report = stream->section->report;
    const struct roll_sum outcome = batch->outcomes[index];
    batch->sum.length = 0;
    dice_outcome_put(&batch->sum, outcome.roll, outcome.sum, stream->plans->style);
    const struct template_line line = {.roll = stream->plans->lineup->rolls[stream->section->first],
                                       .parameters = stream->parameters,
                                       .sum = dice_text_string(&batch->sum),
                                       .writer = batch->writers,
                                       .row = &batch->cells[index],
                                       .events = one_event(&batch->events[index])};
    if (!dice_template_put(&batch->text, &report->template, &line))
        batch->failed = batch->writers;
}

static void put_row(struct batch *batch, size_t index, const struct stream *stream) {
    const struct section *section = stream->section;
    const struct layout *layout = &section->report->layout;
    const struct table *table = &section->sheet->table;
    const struct roll_sum outcome = batch->outcomes[index];
    const struct row *cells = &batch->cells[index * section->count];
    struct text *out = &batch->text;
    struct number_range *range = batch->row_outcomes.ranges;
    if (range) {
        dice_outcome_number(range->low, outcome.roll, outcome.sum);
        dice_range_of_row(range, range->low, layout->view);
    }
    size_t column = 0;
    size_t start =
        dice_cell_open(out, table, column, batch->first_row + index == stream->first_row);
    if (section->lead) {
        text_put(out, section->lead);
        dice_cell_close(out, table, column++, start);
        start = dice_cell_open(out, table, column, false);
    }
    dice_outcome_put(out, outcome.roll, outcome.sum, stream->plans->style);
    dice_cell_close(out, table, column++, start);
    for (size_t i = 0; i < section->count; i++) {
        struct value_writer *writer = &batch->writers[i];
        const dice_roll *roll = writer->source->roll;
        const bool omitted =
            layout->omit_impossible && (outcome.sum < roll->min || outcome.sum > roll->max);
        struct event_set events = one_event(&batch->events[index * section->count + i]);
        events.outcomes = batch->row_outcomes.range_count > 0 ? &batch->row_outcomes : NULL;
        for (size_t j = 0; j < layout->column_count; j++) {
            start = dice_cell_open(out, table, column, false);
            if (!omitted && !dice_value_put(out, writer, layout->columns[j], &cells[i], events)) {
                batch->failed = writer;
                return;
            }
            dice_cell_close(out, table, column++, start);
        }
    }
}

static void put_rows(void *memory, const void *job) {
    struct batch *batch = memory;
    const struct stream *stream = job;
    for (size_t i = 0; i < batch->length && !batch->failed; i++) {
        if (stream->section->report->layout.pattern)
            put_line(batch, i, stream);
        else
            put_row(batch, i, stream);
    }
}

static bool write_rows(double *done, void *memory, void *job) {
    struct batch *batch = memory;
    const struct stream *stream = job;
    /* The number of rows is an estimate, and 1 would say that all are written. */
    *done = fmin((double)(batch->first_row + batch->length) / stream->plans->rows, 0.999);
    if (!batch->failed)
        return dice_sheet_rows(stream->section->sheet, &batch->text);
    dice_value_writer_fail(batch->failed, stream->section->report->context);
    return false;
}

/* Roughly the bits of the longest outcome that some rolls show. */
static double outcome_bits(const struct lineup *lineup, size_t first, size_t count) {
    double bits = 0;
    for (size_t i = first; i < first + count; i++)
        if (!event_is_empty(lineup->windows[i]))
            bits = fmax(bits, fmax(dice_outcome_bits(lineup->rolls[i], lineup->windows[i].low),
                                   dice_outcome_bits(lineup->rolls[i], lineup->windows[i].high)));
    return bits;
}

static struct estimate estimate_rolls(const struct plans *plans, const struct report *report,
                                      size_t first, size_t count) {
    const struct layout *layout = &report->layout;
    const struct event span = dice_lineup_span(plans->lineup, first, count);
    struct cost row = {TABLE_ROW_SECONDS, 0,
                       SUM_BYTES + (layout->pattern ? (double)strlen(layout->pattern) : 0)};
    struct estimate whole = {{0, 0, 0}, 0, 0};
    for (size_t i = first; i < first + count; i++) {
        const struct row_plan *plan = &plans->each[i];
        const double bits = dice_roll_bits(plan->roll);
        whole.cost = cost_sum(whole.cost, plan->cost);
        whole.rows += plan->rows;
        whole.row_bytes +=
            plan->form == ROW_BOUNDED ? BOUNDED_ROW_BYTES : COUNTED_ROW_BYTES + bits / 8;
        row = cost_sum(row, dice_columns_cost(layout, plan->form, bits, report->context));
        row.seconds += dice_approximation_row_seconds(&plans->lineup->sources[i]);
    }
    if (plans->lineup->plain) {
        whole.rows = fmin(whole.rows, (double)distance(span.low, span.high) + 1);
    } else {
        const double bits = outcome_bits(plans->lineup, first, count);
        row.seconds += (double)count * RATIONAL_ROW_SECONDS + dice_print_seconds(bits);
        row.output += bits * DIGITS_PER_BIT;
    }
    whole.row_bytes += row.output;
    whole.cost = cost_sum(whole.cost, (struct cost){whole.rows * row.seconds,
                                                    row.memory + ROW_COPIES * whole.row_bytes,
                                                    whole.rows * row.output});
    return whole;
}

static void add_columns(const struct section *section, void *data) {
    const struct plans *plans = data;
    const struct lineup *lineup = plans->lineup;
    const struct report *report = section->report;
    struct table *table = &section->sheet->table;
    const double digits = lineup->numeric && report->layout.format == DICE_FORMAT_LATEX
                              ? outcome_bits(lineup, 0, lineup->count) * DIGITS_PER_BIT
                              : 0;
    table->on_a4 |= !lineup->numeric;
    /* A page's margins have room for a few digits more than it was sized for. */
    dice_table_add_column(table, NULL, lineup->numeric ? "sum" : "outcome",
                          lineup->numeric ? CELL_INDEX : CELL_OUTCOME,
                          digits < 9 ? 6 : to_size(digits) + 1);
    for (size_t i = 0; i < section->count; i++) {
        double bits = 0; /* only a page needs to know its widest cell beforehand */
        const size_t end = report->layout.format == DICE_FORMAT_LATEX ? report->count : 0;
        for (size_t j = i; j < end; j += report->width)
            bits = fmax(bits, dice_roll_bits(plans->lineup->rolls[j]));
        char *group = dice_section_group(section, i);
        dice_add_value_columns(table, group, bits, report->context);
        dice_free(group);
    }
    section->sheet->patient = plans->cost.seconds < PATIENT_SECONDS;
}

static bool fill_section(const struct section *section, void *data) {
    static const struct pipeline stages = {new_batch, free_batch, count_rows, put_rows, write_rows};
    struct plans *plans = data;
    const struct report *report = section->report;
    dice_context *context = report->context;
    const struct estimate estimate = estimate_rolls(plans, report, section->first, section->count);
    const double batch_rows = fmin(BATCH_BYTES / estimate.row_bytes,
                                   BATCH_SECONDS * estimate.rows / (estimate.cost.seconds + 1e-9));
    struct stream stream = {.section = section,
                            .plans = plans,
                            .rows = dice_alloc(section->count, sizeof(dice_rows *)),
                            .batch_rows = to_size(fmin(batch_rows, estimate.rows)) + 1,
                            .first_row = plans->rows_taken};
    if (report->grid)
        dice_grid_parameters(stream.parameters, report->grid, section->first);
    bool ok = true;
    bool serial = false;
    for (size_t i = 0; ok && i < section->count; i++) {
        serial |= plans->each[section->first + i].serial;
        ok = dice_rows_start(&stream.rows[i], &plans->each[section->first + i], context);
    }
    ok = ok &&
         dice_pipeline_run(&stages, &stream, serial ? 0 : estimate.cost.seconds,
                           (double)stream.batch_rows * estimate.row_bytes * ROW_COPIES, context) &&
         !stream.failed;
    for (size_t i = 0; i < section->count; i++)
        dice_rows_free(stream.rows[i]);
    dice_free(stream.rows);
    if (ok && report->layout.format == DICE_FORMAT_JSON)
        return dice_put_json_rest(section->json_members, plans->lineup, section->first, report);
    return ok && (!report->layout.terminal || write_footer(section, plans->lineup));
}

static bool plan_report(struct plans *plans, const struct report *report) {
    const struct layout *layout = &report->layout;
    const struct lineup *lineup = plans->lineup;
    dice_context *context = report->context;
    const mpfr_prec_t bits = dice_decimal_bits(context->precision);
    for (size_t i = 0; i < lineup->count; i++) {
        if (!dice_rows_plan_window(&plans->each[i], lineup->rolls[i], lineup->windows[i],
                                   layout->view, dice_form_for(layout, context->precision), bits,
                                   context))
            return false;
        plans->each[i].negligible_bits = context->precision.scale == DICE_PLACES ? (double)bits : 0;
    }
    for (size_t first = 0; first < lineup->count; first += report->width) {
        const struct estimate section = estimate_rolls(plans, report, first, report->width);
        const double memory = fmax(plans->cost.memory, section.cost.memory);
        plans->cost = cost_sum(plans->cost, section.cost);
        plans->cost.memory = memory;
        plans->rows += section.rows;
    }
    bool ok = dice_afford(plans->cost, "this table", dice_rows_advice(plans->each), context);
    for (size_t i = 0; ok && i < lineup->count; i++)
        ok = dice_rows_prepare(&plans->each[i], context);
    return ok;
}

static bool withhold(const char *bytes, size_t length, void *text) {
    text_append(text, bytes, length);
    return true;
}

/* A roll with no total cannot always tell beforehand whether a row's digits can be settled. */
static bool may_refuse_rows(const struct lineup *lineup) {
    for (size_t i = 0; i < lineup->count; i++)
        if (!dice_roll_has_total(lineup->rolls[i]))
            return true;
    return false;
}

static bool write_table(const struct sink *out, const struct report *report, struct plans *plans) {
    static const struct section_writer writer = {add_columns, fill_section};
    if (!may_refuse_rows(plans->lineup) || plans->cost.output > WITHHELD_BYTES)
        return dice_report_write(out, report, &writer, plans);
    struct text table = {0};
    const bool ok = dice_report_write(&(struct sink){withhold, &table}, report, &writer, plans) &&
                    dice_write_text(out, &table, report->context);
    dice_text_free(&table);
    return ok;
}

bool dice_write_rows(const struct sink *out, const struct report *report,
                     const struct lineup *lineup) {
    struct plans plans = {.lineup = lineup,
                          .each = dice_alloc(lineup->count, sizeof *plans.each),
                          .style = layout_outcome_style(&report->layout)};
    struct text rests = {0};
    bool ok = plan_report(&plans, report) && dice_describe_rests(&rests, lineup, report);
    /* At a terminal, a later note would land within the JSON. */
    if (ok && report->layout.format == DICE_FORMAT_JSON) {
        dice_note_lines(dice_text_string(&rests), report->context);
        rests.length = 0;
    }
    ok = ok && write_table(out, report, &plans);
    if (ok && plans.rows_taken == 0)
        dice_note(report->context, "no possible sum lies within --rows");
    if (ok)
        dice_note_lines(dice_text_string(&rests), report->context);
    dice_text_free(&rests);
    dice_free(plans.each);
    return ok;
}
