/**
 * The work behind one result: its progress, its Stop button, its notes and its error. The root's
 * `data-state` is working, done, failed or stopped, and it is `stale` while it shows an old result.
 */
import { Failure, run } from "../engine/client";
import { stopDownload } from "../engine/files";
import type { Answer, Readings } from "../engine/protocol";
import { extend, type Command } from "../state/commands";
import { commandLine } from "../state/shell";
import { abbreviate, button, capitalise, copy, make, part } from "./dom";
import { headline, inPageTerms } from "./wording";

export type Run = <K extends keyof Readings>(
  command: Command,
  reading: K,
) => Promise<Answer<Readings[K]>>;
type Work = (run: Run) => Promise<void>;

/** Work waits for a pause this long in the typing. */
const TYPING_MS = 140;
/** Work that ends sooner shows no progress bar, which would only flicker. */
const PATIENCE_MS = 300;

export const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** The answer of a run, or its failure. */
export async function attempt<T>(answer: Promise<T>): Promise<T | Failure> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** A command to copy, where the page cannot do the job. */
function instead(command: Command): HTMLElement {
  const line = commandLine(command);
  const shown = make("pre", "", abbreviate(line, 600));
  return make(
    "div",
    "instead",
    shown,
    button("Copy", "", () => void copy(line, "Command copied.")),
  );
}

addEventListener("keydown", ({ key, defaultPrevented }) => {
  if (key !== "Escape" || defaultPrevented) return;
  for (const stop of document.querySelectorAll<HTMLElement>(".working button"))
    if (stop.offsetParent) stop.click();
});

interface Options {
  /** The command that a user would type, if that is not the one that failed. */
  shownAs?: () => Command;
  /** Shows an error somewhere else, and returns true; or is given null when there is none. */
  divert?: (failure: Failure | null) => boolean;
}

export class Task {
  private readonly bar = make("progress");
  private readonly clock = make("span");
  private readonly working: HTMLElement;
  private readonly alert = make("div", "alert");
  private readonly notes = make("ul", "notes");
  private controller = new AbortController();
  private last: Command = { args: [] };
  private answered = false;
  private key: string | null = null;
  private work: Work = () => Promise.resolve();

  constructor(
    private readonly root: HTMLElement,
    private readonly options: Options = {},
  ) {
    this.bar.setAttribute("aria-label", "Progress");
    this.working = make(
      "div",
      "working",
      this.clock,
      this.bar,
      button("Stop", "", () => this.stop()),
    );
    this.working.hidden = true;
    this.alert.setAttribute("role", "alert");
    this.notes.setAttribute("aria-label", "Notes");
    part(root, "status").append(this.working, this.alert, this.notes);
  }

  /** Starts `work` in place of what was running, unless `inputs` are as they were. */
  follow(inputs: unknown, work: Work): void {
    const key = JSON.stringify(inputs);
    if (key === this.key) return;
    const delay = this.key === null ? 0 : TYPING_MS;
    this.key = key;
    this.start(work, delay);
  }

  start(work: Work, delay = 0): void {
    this.controller.abort();
    this.controller = new AbortController();
    const { signal } = this.controller;
    this.work = work;
    this.answered = false;
    this.root.dataset.state = "working";
    this.bar.removeAttribute("value");
    const started = performance.now();
    const tick = (): void => {
      if (signal.aborted || this.root.dataset.state !== "working") return;
      const seconds = Math.floor((performance.now() - started) / 1000);
      this.clock.textContent = seconds > 0 ? `Working, ${seconds} s` : "Working";
      this.working.hidden = false;
      this.clearAlert();
      if (!this.answered) this.root.classList.add("stale");
      setTimeout(tick, 1000);
    };
    setTimeout(tick, delay + PATIENCE_MS);
    setTimeout(() => {
      if (!signal.aborted) void this.perform(work, signal);
    }, delay);
  }

  /** Says that what is on show now belongs to this work, which may still have more to add. */
  answer(notes: string[]): void {
    this.answered = true;
    this.root.classList.remove("stale");
    this.clearAlert();
    const distinct = [...new Set(notes)].slice(0, 20).map((note) => inPageTerms(note, this.last));
    this.notes.replaceChildren(
      ...distinct.map((note) => make("li", "", make("b", "", "Note: "), note)),
    );
  }

  private clearAlert(): void {
    this.alert.replaceChildren();
    this.options.divert?.(null);
  }

  private stop(): void {
    const hadFocus = this.working.contains(document.activeElement);
    this.controller.abort();
    stopDownload();
    const again = this.again("Run again");
    this.finish("stopped", make("p", "", "Stopped. ", again));
    if (hadFocus) again.focus();
  }

  private again(label: string): HTMLElement {
    return button(label, "", () => this.start(this.work));
  }

  private finish(state: string, ...message: Node[]): void {
    this.root.dataset.state = state;
    this.root.classList.toggle("stale", state !== "done" && !this.answered);
    this.working.hidden = true;
    this.alert.replaceChildren(...message);
    if (state !== "done") this.notes.replaceChildren();
  }

  private async perform(work: Work, signal: AbortSignal): Promise<void> {
    try {
      await work((command, reading) => {
        this.bar.removeAttribute("value");
        this.last = command;
        return run(command, reading, signal, (done) => {
          // With no value, the bar shows that the end is unknown.
          if (done > 0) this.bar.value = done;
          else this.bar.removeAttribute("value");
        });
      });
      if (!signal.aborted) this.finish("done");
    } catch (error) {
      if (signal.aborted) return;
      this.clearAlert();
      const diverted = error instanceof Failure && this.options.divert?.(error);
      this.finish("failed", ...(diverted ? [] : this.explain(error)));
    }
  }

  private explain(error: unknown): Node[] {
    const say = (...text: (Node | string)[]): HTMLElement => make("p", "", ...text);
    if (!(error instanceof Failure)) return [say(`The page failed: ${String(error)}`)];
    const message = headline(error);
    const command = this.options.shownAs?.() ?? error.command;
    switch (error.reason) {
      case "input":
        return [say(make("strong", "", "Error: "), message)];
      case "limit":
        if (!error.message.includes("--no-limit"))
          return [say(make("strong", "", "Over a limit: "), message)];
        return [
          say(
            make("strong", "", "This is too big for a browser. "),
            `${capitalise(message)}. The dicecalc command can go further:`,
          ),
          instead(extend(command, "--no-limit")),
        ];
      case "memory":
        return [
          say(
            make("strong", "", "The browser ran out of memory. "),
            "Try something smaller, or the dicecalc command:",
          ),
          instead(command),
        ];
      case "crash":
        return [
          say(`The engine failed here (${error.message}). Try the dicecalc command:`),
          instead(command),
        ];
      case "download":
        return [
          say(`The engine could not be loaded (${error.message}). `, this.again("Try again")),
        ];
    }
  }
}
