/* What the terminal can show, and the progress bar. */
#ifndef DICE_POSIX_TERMINAL_H
#define DICE_POSIX_TERMINAL_H

#include "dicecalc.h"

double seconds_now(void);

dice_display display_of(FILE *file);

struct progress_bar {
    double started, next_draw, last_done;
    double stage_started, stage_done; /* the time and the share since which the share has risen */
};

/* Draws progress on standard error once work has lasted a second, if that is a terminal. */
void start_progress(struct progress_bar *bar, dice_context *context);

/* Erases the bar for text that is about to reach the terminal. It comes back only after a quiet
 * second, and never in the middle of a line. */
void make_way(struct progress_bar *bar, bool ends_line);

#endif
