#include "posix/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "posix/process.h"

enum { DEFAULT_WIDTH = 80, WIDEST = 1000, BAR_CELLS = 30, BAR_LABELS = 28 };

/* In seconds. */
#define FIRST_DRAWN_AFTER 1.0
#define DRAWN_EVERY 0.1

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static size_t terminal_width(FILE *file) {
    const char *columns = getenv("COLUMNS");
    const long asked = columns ? strtol(columns, NULL, 10) : 0;
    if (asked > 0 && asked <= WIDEST)
        return (size_t)asked;
    struct winsize size = {0};
    return ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                          : DEFAULT_WIDTH;
}

static bool locale_has_unicode(void) {
    const bool unicode = setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    (void)setlocale(LC_CTYPE, "C");
    return unicode;
}

static bool has_escapes(FILE *file) {
    const char *kind = getenv("TERM");
    return isatty(fileno(file)) && !(kind && strcmp(kind, "dumb") == 0);
}

static bool wants_colour(FILE *file) {
    const char *refusal = getenv("NO_COLOR");
    return has_escapes(file) && !(refusal && *refusal);
}

dice_display display_of(FILE *file) {
    return (dice_display){.terminal = isatty(fileno(file)),
                          .unicode = locale_has_unicode(),
                          .colour = wants_colour(file),
                          .width = terminal_width(file),
                          .typed_input = isatty(STDIN_FILENO)};
}

/* The time is what is left, or else what has passed. */
static void draw(double done, double time) {
    const int cells = (int)fmax(0, fmin(BAR_CELLS, (double)terminal_width(stderr) - BAR_LABELS));
    char bar[BAR_CELLS + 1] = "";
    for (int i = 0; i < cells; i++)
        bar[i] = i < (int)(done * cells) ? '#' : '-';
    char clock[BAR_LABELS] = "";
    if (time < 1e6) {
        const int seconds = (int)ceil(time);
        (void)snprintf(clock, sizeof clock, "  %d:%02d %s", seconds / 60, seconds % 60,
                       done > 0 ? "left" : "so far");
    }
    char line[BAR_CELLS + 2 * BAR_LABELS];
    if (done > 0)
        (void)snprintf(line, sizeof line, "[%s] %2d%%%s", bar, (int)(100 * done), clock);
    else
        (void)snprintf(line, sizeof line, "[%s]%s", bar, clock);
    show_status_line(line);
}

static bool on_progress(double done, void *data) {
    struct progress_bar *bar = data;
    const double now = seconds_now();
    if (done >= 1 || done < bar->last_done || bar->last_done == 0) {
        bar->stage_started = now;
        bar->stage_done = done < 1 ? done : 0;
    }
    bar->last_done = done < 1 ? done : 0;
    if (done >= 1) {
        show_status_line("");
    } else if (now > bar->next_draw) {
        const double risen = done - bar->stage_done;
        bar->next_draw = now + DRAWN_EVERY;
        draw(done, done == 0   ? now - bar->started
                   : risen > 0 ? (now - bar->stage_started) * (1 - done) / risen
                               : INFINITY);
    }
    return true;
}

void start_progress(struct progress_bar *bar, dice_context *context) {
    const double now = seconds_now();
    *bar = (struct progress_bar){.started = now, .next_draw = now + FIRST_DRAWN_AFTER};
    if (has_escapes(stderr))
        dice_set_progress(on_progress, bar, context);
    dice_set_cancel_delay(INFINITY, context); /* a signal ends the process */
}

void make_way(struct progress_bar *bar, bool ends_line) {
    show_status_line("");
    bar->next_draw = ends_line ? seconds_now() + FIRST_DRAWN_AFTER : INFINITY;
}
