// Calls to the gateway. Each ends with a reply or a `ServiceError`, however the server behaves.
import { randomId, tabStore } from "../storage.js";
import { apiKey, replaceKey } from "./key.js";

/** How long the server may stay silent. The routes that generate text take seconds even when all is well. */
const PATIENCE_SECONDS = { write: 60, transfer: 40, other: 15 };
const SESSION_KEY = "fairverse.session";

export const MAX_TEXT_CHARS = 1000;
export const MAX_TEXTS = 1024;

/** The end of a line that is too long to send, as the rhyme is there. */
export const clipped = (text) => [...text].slice(-MAX_TEXT_CHARS).join("");

export class ServiceError extends Error {
  /** `code` is the gRPC status. */
  constructor(message, code) {
    super(message);
    this.code = code;
  }

  get isTemporary() {
    return ["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"].includes(this.code);
  }
}

/** Keeps this writer on one variant during a rollout. */
export const session = tabStore.get(SESSION_KEY) ?? randomId();
tabStore.set(SESSION_KEY, session);

/** A proxy's error page has no such body, and then counts as a server that cannot be reached. */
const errorOf = ({ error }) => new ServiceError(error.message, error.code);

/** One attempt, which is a GET if it has no body. `read` gets a successful response, and a way to restart the timer. */
async function attempt({ route, body, signal, accept }, key, read) {
  const silence = new AbortController();
  let timer;
  const restartTimer = () => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), 1000 * (PATIENCE_SECONDS[route] ?? PATIENCE_SECONDS.other));
  };
  restartTimer();
  try {
    const response = await fetch(`v1/${route}`, {
      signal: AbortSignal.any([silence.signal, signal].filter(Boolean)),
      headers: { accept, "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw errorOf(await response.json());
    return await read(response, restartTimer);
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    if (silence.signal.aborted) throw new ServiceError("the server is not answering", "DEADLINE_EXCEEDED");
    throw new ServiceError("the server cannot be reached", "UNAVAILABLE");
  } finally {
    clearTimeout(timer);
  }
}

async function send(request, read) {
  for (;;) {
    const key = apiKey();
    try {
      return await attempt(request, key, read);
    } catch (error) {
      if (error.code !== "UNAUTHENTICATED") throw error;
      if (!(await replaceKey(key))) throw new ServiceError(key ? "the API key is wrong" : "this server needs an API key", error.code);
    }
  }
}

export const call = (route, body, signal) => send({ route, body, signal, accept: "application/json" }, (response) => response.json());

/** Reads server-sent events, which `EventSource` cannot POST for. `onData` gets the unnamed ones; `done` is the reply. */
export function stream(route, body, signal, onData) {
  return send({ route, body, signal, accept: "text/event-stream" }, async (response, restartTimer) => {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unread = ""; ; restartTimer()) {
      const { value, done } = await reader.read();
      if (done || signal.aborted) throw new ServiceError("the connection was lost", "UNAVAILABLE");
      const events = (unread + value).split("\n\n");
      unread = events.pop();
      for (const event of events) {
        const [, name, json] = event.match(/^(?:event: (\w+)\n)?data: (.*)$/s);
        const data = JSON.parse(json);
        if (name === "done") return data;
        if (name === "error") throw errorOf(data);
        onData(data);
      }
    }
  });
}

/** For what does not change while the page is open. A failure is not remembered. */
export function once(route) {
  let reply;
  return () =>
    (reply ??= call(route).catch((error) => {
      reply = undefined;
      throw error;
    }));
}
