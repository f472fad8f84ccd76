/* Inside the library a function that can fail returns false, and leaves the status and the
 * message in the context. The public functions turn that into a dice_status. */
#ifndef DICE_BASE_CONTEXT_H
#define DICE_BASE_CONTEXT_H

#include "base/text.h"

struct cost {
    double seconds; /* on one core */
    double memory;  /* bytes */
    double output;  /* bytes */
};

/* How a method ended. One that does not suit its input leaves no error, and another is tried. */
enum attempt { ATTEMPT_FAILED, ATTEMPT_UNSUITED, ATTEMPT_DONE };

static inline enum attempt done_if(bool ok) {
    return ok ? ATTEMPT_DONE : ATTEMPT_FAILED;
}

struct precision {
    dice_scale scale;
    uint64_t count;
    dice_rounding rounding;
};

/* Where in a roll or a file an error lies. Lines and columns count from 1, and columns count
 * characters of the text as it was typed. */
struct position {
    char *source; /* the file's name, or the roll itself; NULL if the error has no place */
    bool in_file;
    size_t line, column;
    char *reason; /* the message as it was before the place was added */
    dice_rewrite *rewrites;
    size_t rewrite_count;
};

struct dice_context {
    dice_status status;
    char *message;
    struct position position; /* dice_set_error() clears it */
    struct cost limits;
    double cancel_delay; /* the longest step, while there is a progress callback */
    /* The steps of a public call share one budget: `used` is the work that they have done and the
     * memory that they still hold. */
    struct cost used;
    unsigned calls;        /* the public calls under way, one inside another */
    bool in_request;       /* only a request's messages may name command-line options */
    struct work *work;     /* the innermost open scope of the budget, or NULL */
    const dice_host *host; /* NULL outside a request; see host.h */
    struct text *notes;    /* if not NULL, it gets a line for each note too */
    unsigned threads;
    dice_progress_fn *progress;
    void *progress_data;
    double done;                   /* as last reported */
    struct pipeline_run *pipeline; /* while other threads are at work for it; or NULL */
    dice_method method;
    uint64_t depth;
    struct precision precision;
    mpz_t modulus;
    struct shared_parts *shared_parts;   /* among the rolls of a grid; or NULL */
    struct shared_graphs *shared_graphs; /* the same, once a recursion has one */
    struct known_means *known_means;     /* while mean() solves an unbounded roll; or NULL */
};

/* A context for questions on another thread, with the same limits. It shows no progress, but is
 * cancelled with `context`, which has to outlast it. */
dice_context *dice_helper_context(const dice_context *context);

PRINTF_LIKE(3, 4)
void dice_set_error(dice_context *context, dice_status status, const char *format, ...);

/* Records an error and is false. A macro, so that static analysis sees the value. */
#define FAIL(...) (dice_set_error(__VA_ARGS__), false)

/* Records errno's reason after a message such as "cannot write". Always false. */
PRINTF_LIKE(2, 3) bool dice_fail_errno(dice_context *context, const char *format, ...);

/* Adds words to the end of the error's first line. Its position and rewrites stay. */
void dice_amend_error(dice_context *context, const char *words);

/* Hands an error, with its position, from one context to another. */
void dice_move_error(dice_context *to, dice_context *from);

/* The words for a request's user, which may name options, or else those for a C caller. */
static inline const char *wording(const dice_context *context, const char *in_request,
                                  const char *in_library) {
    return context->in_request ? in_request : in_library;
}

static inline dice_status status_of(bool ok, const dice_context *context) {
    return ok ? DICE_OK : context->status;
}

/* Reports progress. False, with the error set, if the caller cancels. */
bool dice_advance(dice_context *context, double done);

#endif
