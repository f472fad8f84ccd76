/* The state of a report: what was asked, and what is kept of each roll. */
#ifndef DICE_REPORT_STATE_H
#define DICE_REPORT_STATE_H

#include "cells/template.h"
#include "report/report.h"

struct report {
    struct grid grid_of_event; /* a copy of the caller's, which `grid` may point to */
    const struct grid *grid;   /* NULL if the rolls came solved */
    const struct question *question;
    struct layout layout; /* with a template's columns in place of the caller's */
    struct template template;
    size_t count, width; /* of all the rolls, and of those side by side */

    /* What the output says of each roll, which may be gone by then. */
    struct identity {
        char *text;
        char *label;              /* or NULL */
        char *total, *conditions; /* as JSON, for that format; or NULL */
    } * identities;
    dice_context *context;
};

/* The caller clears the report even after a failure. */
bool dice_report_init(struct report *report, const struct grid *grid, size_t count,
                      const struct question *question, const struct layout *layout,
                      dice_context *context);
void dice_report_clear(struct report *report);

/* The most that the question and the columns ask of a roll. */
enum need dice_report_need(const struct report *report);

/* Remember what the output says of a roll, and the total that its source has. */
void dice_report_keep_roll(struct report *report, size_t index, const dice_roll *roll);
void dice_report_keep_total(struct report *report, size_t index, const struct value_source *source);

/* Appends "exact":...,"decimal":... for JSON. Either may be NULL, for one that is not known. */
void dice_put_json_chance(struct text *out, mpq_srcptr exact, const char *decimal);

static inline struct outcome_style layout_outcome_style(const struct layout *layout) {
    return (struct outcome_style){.exact = layout_has(layout, DICE_COLUMN_EXACT),
                                  .json = layout->format == DICE_FORMAT_JSON};
}

static inline const struct axis *report_sweep(const struct report *report) {
    return report->grid && report->grid->sweep.count > 0 ? &report->grid->sweep : NULL;
}

#endif
