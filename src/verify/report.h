/* Findings as text or JSON. */
#ifndef DICE_VERIFY_REPORT_H
#define DICE_VERIFY_REPORT_H

#include "verify/judge.h"

enum { MAX_TABLES_SHOWN = 50 }; /* of the right ones, and again of the wrong ones */

/* The report so far. Start it as {json}. */
struct report {
    bool json;
    uint64_t tables, wrong_tables;
    uint64_t rows, right, coarse, faults;
    struct text roll;        /* of the first table */
    struct text first_fault; /* the summary of the first wrong table */
    struct text details;
};

void dice_report_table(struct report *report, const struct finding *finding,
                       const struct trial *trial, const char *cause);

/* A fault that belongs to no table. */
PRINTF_LIKE(2, 3) void dice_report_fault(struct report *report, const char *format, ...);

static inline bool report_matches(const struct report *report) {
    return report->first_fault.length == 0;
}

void dice_report_finish(struct verdict *verdict, struct report *report);
void dice_report_free(struct report *report);

#endif
