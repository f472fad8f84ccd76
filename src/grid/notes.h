/* Notes from many rolls: each is shown once, and only so many are. {0} is none so far. */
#ifndef DICE_GRID_NOTES_H
#define DICE_GRID_NOTES_H

#include "base/context.h"

/* Thousands of rolls may each have a note of their own, which would bury the result. */
enum { MOST_NOTES = 20 };

struct notes {
    struct text shown; /* the lines so far, each between newlines */
    size_t count;
};

void dice_notes_add(struct notes *notes, const char *line, const dice_context *context);
bool dice_notes_have(struct notes *notes, const char *line);
bool dice_notes_have_room(const struct notes *notes);
void dice_notes_clear(struct notes *notes);

/* A note for each line of a roll's notes. */
void dice_note_lines(const char *lines, const dice_context *context);

/* Takes the first of some lines, without its end. False if there are none. */
bool dice_next_note(struct text *line, const char **lines);

#endif
