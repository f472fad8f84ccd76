#include "grid/notes.h"

#include "base/host.h"

bool dice_notes_have_room(const struct notes *notes) {
    return notes->count <= MOST_NOTES;
}

bool dice_notes_have(struct notes *notes, const char *line) {
    struct text framed = {0};
    dice_text_printf(&framed, "\n%s\n", line);
    const bool shown = strstr(dice_text_string(&notes->shown), dice_text_string(&framed)) != NULL;
    dice_text_free(&framed);
    return shown;
}

void dice_notes_add(struct notes *notes, const char *line, const dice_context *context) {
    if (!dice_notes_have_room(notes) || dice_notes_have(notes, line))
        return;
    dice_text_printf(&notes->shown, "\n%s\n", line);
    dice_note(context, "%s", notes->count++ < MOST_NOTES ? line : "further notes are left out");
}

void dice_notes_clear(struct notes *notes) {
    dice_text_free(&notes->shown);
}

bool dice_next_note(struct text *line, const char **lines) {
    if (**lines == '\0')
        return false;
    line->length = 0;
    text_append(line, *lines, strcspn(*lines, "\n"));
    *lines += line->length + ((*lines)[line->length] == '\n');
    return true;
}

void dice_note_lines(const char *lines, const dice_context *context) {
    struct notes notes = {0};
    struct text line = {0};
    while (dice_next_note(&line, &lines))
        dice_notes_add(&notes, dice_text_string(&line), context);
    dice_text_free(&line);
    dice_notes_clear(&notes);
}
