/* Settles which roll a table is about, judges it, and adds it to the report. */
#ifndef DICE_VERIFY_EXAMINE_H
#define DICE_VERIFY_EXAMINE_H

#include "verify/report.h"

struct examination {
    const struct verify_settings *settings;
    struct source *source;
    struct rule rule;
    struct report report;
    bool own_tables_only;            /* skip those whose title names another roll */
    bool saw_own_title, saw_another; /* roll in a title, when one was given */
};

/* DICE_BAD_INPUT: the table is ambiguous. */
bool dice_examine_table(struct examination *examination, const struct table *table,
                        dice_context *context);

#endif
