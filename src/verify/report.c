#include "verify/report.h"

#include <inttypes.h>

#include "base/utf8.h"

static const char *const fault_names[FAULT_KINDS] = {"wrong", "missing", "extra", "duplicate"};

void dice_json_member(struct text *out, const char *name, const char *value) {
    dice_text_printf(out, ",\"%s\":\"", name);
    while (*value) {
        const uint32_t code = dice_utf8_next(&value);
        if (code < ' ' || code == '"' || code == '\\')
            dice_text_printf(out, code < ' ' ? "\\u%04x" : "\\%c", (unsigned)code);
        else
            dice_utf8_put(out, code);
    }
    text_char(out, '"');
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void put_column(struct text *out, const struct column *column, enum model model) {
    if (holds_values(column) && column->view != DICE_EXACTLY)
        text_put(out, column->view == DICE_AT_LEAST ? "at-least-" : "at-most-");
    text_put(out, dice_role_name(column->role));
    if (!dice_column_is_rounded(column))
        return;
    if (model == MODEL_SPREADSHEET) {
        text_put(out, " (as a spreadsheet rounds)");
        return;
    }
    const long count = model == MODEL_PLACES ? -column->profile.place : column->profile.digits;
    dice_text_printf(out, " (%ld %s%s)", count, model == MODEL_PLACES ? "place" : "digit",
                     plural((uint64_t)count));
}

static void put_reading(struct text *out, const struct finding *finding,
                        const struct reading *reading) {
    static const char *const forms[] = {"lines of ", "a list of ", "one list each of "};
    text_put(out, forms[reading->table->form]);
    for (size_t i = 0; i < reading->table->width; i++) {
        text_put(out, i > 0 ? ", " : "");
        put_column(out, &reading->columns[i], finding->models[i]);
    }
    if (!reading->has_sums)
        dice_text_printf(out, ", starting at %" PRId64, reading->first_sum);
    if (reading->source->dialect.point != '.')
        text_put(out, ", with decimal commas");
    else if (reading->source->dialect.thousands)
        text_put(out, ", with thousands separators");
}

static void put_fault(struct text *out, const struct fault *fault, bool names_column) {
    dice_text_printf(out, "sum %" PRId64, fault->sum);
    if (fault->kind == FAULT_MISSING) {
        text_put(out, " is missing");
        return;
    }
    if (fault->kind == FAULT_DUPLICATE)
        text_put(out, " is listed again");
    else
        dice_text_printf(out, " %s %s, expected %s",
                         fault->kind == FAULT_EXTRA ? "is impossible, but has" : "has",
                         fault->found, fault->expected);
    dice_text_printf(out, " (line %" PRIu64, fault->line + 1);
    if (names_column && fault->kind != FAULT_DUPLICATE)
        dice_text_printf(out, ", column %zu", fault->column + 1);
    text_char(out, ')');
}

static void put_error(struct text *out, double logarithm) {
    if (isinf(logarithm)) {
        text_put(out, logarithm < 0 ? "0" : "inf");
        return;
    }
    const double exponent = floor(logarithm - log10(0.995));
    dice_text_double(out, pow(10, logarithm - exponent), 1);
    dice_text_printf(out, "e%ld", (long)exponent);
}

/* A relative error below 5 * 10^-n leaves n digits right. */
static long right_digits(const struct finding *finding) {
    return (long)fmax(0, floor(log10(5) - finding->worst_error));
}

static void put_text(struct text *out, const struct finding *finding, const struct trial *trial,
                     const char *reading, const char *cause) {
    const struct table *table = trial->reading->table;
    dice_text_printf(
        out, "%s, from line %" PRIu64 ": %s\n  read as: %s\n  rows: %" PRIu64 " checked",
        dice_roll_text(trial->roll), table->first_line + 1,
        is_clean(finding) && !table->strays ? "right" : "wrong", reading, finding->rows);
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        if (kind == FAULT_WRONG || finding->faults[kind] > 0)
            dice_text_printf(out, ", %" PRIu64 " %s", finding->faults[kind], fault_names[kind]);
    if (table->strays > 0)
        dice_text_printf(out, ", %" PRIu64 " unreadable", table->strays);
    if (finding->coarse > 0)
        dice_text_printf(out, ", %" PRIu64 " too coarse to check", finding->coarse);
    text_char(out, '\n');
    for (size_t i = 0; i < finding->first_count; i++) {
        text_put(out, "  ");
        put_fault(out, &finding->first[i], table->width > 2);
        text_char(out, '\n');
    }
    if (finding->worst_error > -INFINITY) {
        text_put(out, "  worst relative error: ");
        put_error(out, finding->worst_error);
        dice_text_printf(out, " (at %" PRId64 "); digits right: %ld\n", finding->worst_sum,
                         right_digits(finding));
    } else if (finding->faults[FAULT_WRONG] == 0) {
        text_put(out, "  worst relative error: 0\n");
    }
    if (*cause)
        dice_text_printf(out, "  likely cause: %s\n", cause);
}

static void put_json(struct text *out, const struct finding *finding, const struct trial *trial,
                     const char *reading, const char *cause) {
    const struct table *table = trial->reading->table;
    dice_text_printf(out, "%s\n{\"matches\":%s", out->length ? "," : "",
                     is_clean(finding) && !table->strays ? "true" : "false");
    dice_json_member(out, "roll", dice_roll_text(trial->roll));
    dice_json_member(out, "read_as", reading);
    dice_text_printf(out,
                     ",\"line\":%" PRIu64 ",\"checked\":%" PRIu64 ",\"too_coarse\":%" PRIu64
                     ",\"unreadable\":%" PRIu64,
                     table->first_line + 1, finding->rows, finding->coarse, table->strays);
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        dice_text_printf(out, ",\"%s\":%" PRIu64, fault_names[kind], finding->faults[kind]);
    text_put(out, ",\"worst_error\":\"");
    put_error(out, finding->worst_error);
    if (finding->worst_error > -INFINITY)
        dice_text_printf(out, "\",\"digits_right\":%ld", right_digits(finding));
    else
        text_put(out, "\",\"digits_right\":null");
    if (*cause)
        dice_json_member(out, "cause", cause);
    else
        text_put(out, ",\"cause\":null");
    text_put(out, ",\"faults\":[");
    for (size_t i = 0; i < finding->first_count; i++) {
        const struct fault *fault = &finding->first[i];
        dice_text_printf(out, "%s{\"sum\":%" PRId64, i > 0 ? "," : "", fault->sum);
        dice_json_member(out, "kind", fault_names[fault->kind]);
        if (fault->kind != FAULT_MISSING)
            dice_text_printf(out, ",\"line\":%" PRIu64, fault->line + 1);
        if (*fault->found) {
            dice_json_member(out, "found", fault->found);
            dice_json_member(out, "expected", fault->expected);
        }
        text_char(out, '}');
    }
    text_put(out, "]}");
}

void dice_report_fault(struct report *report, const char *format, ...) {
    if (!report_matches(report))
        return;
    va_list arguments;
    va_start(arguments, format);
    dice_text_vprintf(&report->first_fault, format, arguments);
    va_end(arguments);
}

void dice_report_table(struct report *report, const struct finding *finding,
                       const struct trial *trial, const char *cause) {
    const struct table *table = trial->reading->table;
    const bool right = is_clean(finding) && table->strays == 0;
    if (report->tables++ == 0)
        text_put(&report->roll, dice_roll_text(trial->roll));
    report->wrong_tables += !right;
    report->rows += finding->rows;
    report->right += finding->right;
    report->coarse += finding->coarse;
    for (size_t i = 0; i < table->width; i++)
        report->faults += finding->wrong_cells[i];
    if (!right && report_matches(report)) {
        dice_text_printf(&report->first_fault, "%s: ", dice_roll_text(trial->roll));
        if (is_clean(finding))
            dice_text_printf(&report->first_fault, "line %" PRIu64 " is not a complete row",
                             table->stray_line + 1);
        else
            put_fault(&report->first_fault, &finding->first[0], table->width > 2);
    }
    if ((right ? report->tables - report->wrong_tables : report->wrong_tables) > MAX_TABLES_SHOWN)
        return;
    struct text reading = {0};
    put_reading(&reading, finding, trial->reading);
    (report->json ? put_json : put_text)(&report->details, finding, trial,
                                         dice_text_string(&reading), cause);
    dice_text_free(&reading);
}

void dice_report_finish(struct verdict *verdict, struct report *report) {
    struct text *summary = &verdict->summary;
    verdict->matches = report_matches(report);
    if (!verdict->matches)
        text_put(summary, dice_text_string(&report->first_fault));
    else if (report->tables > 1)
        dice_text_printf(summary, "%" PRIu64 " tables, %" PRIu64 " rows", report->tables,
                         report->rows);
    else
        dice_text_printf(summary, "%s, %" PRIu64 " row%s", dice_text_string(&report->roll),
                         report->rows, plural(report->rows));
    if (verdict->matches && report->coarse > 0)
        dice_text_printf(summary, " (%" PRIu64 " too coarse to check)", report->coarse);
    if (report->wrong_tables > 0 && report->tables > 1)
        dice_text_printf(summary, "; %" PRIu64 " of %" PRIu64 " tables wrong", report->wrong_tables,
                         report->tables);
    dice_text_printf(&verdict->details, report->json ? ",\"tables\":[%s]" : "%s",
                     dice_text_string(&report->details));
}

void dice_report_free(struct report *report) {
    dice_text_free(&report->roll);
    dice_text_free(&report->first_fault);
    dice_text_free(&report->details);
}

void dice_verdict_put(struct text *out, struct verdict *verdict, bool json) {
    const char *word = verdict->matches ? "OK" : "MISMATCH";
    const char *summary = dice_text_string(&verdict->summary);
    const char *details = dice_text_string(&verdict->details);
    if (!json) {
        dice_text_printf(out, "%s %s\n%s", word, summary, details);
        return;
    }
    dice_text_printf(out, "{\"verdict\":\"%s\",\"matches\":%s", word,
                     verdict->matches ? "true" : "false");
    dice_json_member(out, "summary", summary);
    dice_text_printf(out, "%s}\n", details);
}

void dice_verdict_free(struct verdict *verdict) {
    dice_text_free(&verdict->summary);
    dice_text_free(&verdict->details);
}
